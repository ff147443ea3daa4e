"""Checks `linewise layout` on a struct with a planted cold line, and on random ones.

Each struct is built as it is and as proposed, by Clang and GCC in turn. Every path is then run
under Valgrind's lackey, and has to touch as many of the struct's lines as `layout` said.
"""

import json
import os
import random
import sys
import tempfile

from parsers import parser_with_clang
from timing import output_of

WAYS, ROOM = 3, 4096

# A program without a C library, which gives each way an object of its own.
PROGRAM = """
typedef long __attribute__((aligned(16))) wide;
{struct}
char pool[{ways} * {room}] __attribute__((aligned(64)));
volatile long sink;
{bodies}
__attribute__((force_align_arg_pointer)) void _start(void)
{{
    {calls}
    __asm__ volatile("syscall" : : "a"(60), "D"(0));
}}
"""

# A declaration, and what of it a path may use.
MEMBERS = [
    ("char {0}", ["{0}"]),
    ("short {0}", ["{0}"]),
    ("int {0}", ["{0}"]),
    ("long {0}", ["{0}"]),
    ("wide {0}", ["{0}"]),
    ("char {0} __attribute__((aligned(8)))", ["{0}"]),
    ("char {0}[{1}]", ["{0}[0]", "{0}[{1} - 1]"]),
    ("long {0}[{1}]", []),
    ("char {0}[{1}]", []),
    ("unsigned {0} : 3, {0}b : {1} % 13 + 1", ["{0}", "{0}b"]),
    ("unsigned char {0} : 1", ["{0}"]),
    ("union {{ int {0}; long {0}b[2]; }}", ["{0}", "{0}b[1]"]),
    ("struct {{ char a; long b; short c; }} {0}", ["{0}.a", "{0}.c"]),
]


def random_struct(seed):
    """Its definition, and the fields of each way."""
    dice = random.Random(seed)
    members, fields = [], []
    for i in range(dice.randint(12, 30)):
        declaration, parts = dice.choice(MEMBERS)
        name, length = f"m{i}", dice.randint(2, 24)
        members.append(declaration.format(name, length) + ";")
        fields += [part.format(name, length) for part in parts]
    if dice.random() < 0.3:
        members.append("int tail[];")
        fields.append("tail[1]")
    packing = " __attribute__((packed))" if dice.random() < 0.15 else ""
    ways = [dice.sample(fields, min(len(fields), dice.randint(2, 7))) for _ in range(WAYS)]
    return f"struct s {{ {' '.join(members)} }}{packing};", ways


def planted_struct():
    definition = "struct s { long a, b, c; char name[200]; int cold; char more[40]; };"
    return definition, [["a", "b", "cold"], ["b", "c", "cold"], ["a", "c", "cold"]]


def source_of(definition, ways):
    def body(way, fields):
        uses = (f"p->{f} = 1;" if i % 3 == 2 else f"sink = p->{f};" for i, f in enumerate(fields))
        # The last statement keeps the ways apart, and tells which one a path is.
        return f"if (way == {way}) {{ {' '.join(uses)} __asm__ volatile(\"# {way}\"); return; }}"

    bodies = " ".join(body(way, fields) for way, fields in enumerate(ways))
    function = f"__attribute__((noinline)) void f(volatile struct s *p, int way) {{ {bodies} }}"
    calls = (f"call((void *)(pool + {way} * {ROOM}), {way});" for way in range(WAYS))
    pointer = "void (*volatile call)(volatile struct s *, int) = f;"
    return PROGRAM.format(
        struct=definition, ways=WAYS, room=ROOM, bodies=f"{function}\n{pointer}",
        calls=" ".join(calls),
    )


def build(compiler, program, definition, ways):
    with open(program + ".c", "w") as file:
        file.write(source_of(definition, ways))
    flags = ["-O2", "-gdwarf-4", "-w", "-fno-pic", "-static", "-nostdlib"]
    output_of(compiler, *flags, "-Wno-packed-bitfield-compat", "-o", program, program + ".c")


def real_lines(program):
    """For each way."""
    pool = next(int(r.split()[0], 16) for r in output_of("nm", program).split("\n") if "pool" in r)
    lines = [set() for _ in range(WAYS)]
    trace = output_of("valgrind", "--tool=lackey", "--trace-mem=yes", "--log-fd=1", program)
    for row in trace.split("\n"):
        if row[:2] in (" L", " S", " M"):
            address, size = row[3:].split(",")
            first = int(address, 16) - pool
            if 0 <= first < WAYS * ROOM:
                lines[first // ROOM] |= {first // 64, (first + int(size) - 1) // 64}
    return [len(touched) for touched in lines]


def check(options, compiler, program, definition, ways):
    """The answer of `layout`, and whether it was right."""
    build(compiler, program, definition, ways)
    command = [options.linewise, "layout", program, "--function=f", "--type=s", "--format=json"]
    answer = json.loads(output_of(*command))
    paths = [p for way in range(WAYS) for p in answer["paths"] if f"way == {way}" in p["condition"]]
    is_right = [path["lines"] for path in paths] == real_lines(program)
    if answer["proposal"]:
        build(compiler, program, answer["proposal"]["c"], ways)
        is_right &= [path["proposed_lines"] for path in paths] == real_lines(program)
    return answer, is_right


def main():
    parser = parser_with_clang(__doc__)
    parser.add_argument("--count", type=int, default=200, help="of random structs")
    options = parser.parse_args()
    proposals = wrong = before = after = 0
    with tempfile.TemporaryDirectory() as work:
        for seed in range(options.count + 1):
            case = random_struct(seed) if seed else planted_struct()
            compiler = "gcc" if seed % 2 else options.clang
            answer, is_right = check(options, compiler, os.path.join(work, "program"), *case)
            if not seed:
                is_right &= [cold["field"] for cold in answer["cold_lines"]] == ["cold"]
                path = max(answer["paths"], key=lambda path: path["lines"])
                print(f"planted: {'found' if is_right else 'missed'}, and {path['lines']} lines"
                      f" became {path['proposed_lines']}")
            if not is_right:
                print(f"wrong for seed {seed}:\n{source_of(*case)}")
            proposals += bool(answer["proposal"])
            wrong += not is_right
            before += answer["mean_lines"]
            after += (answer["proposal"] or answer)["mean_lines"]
    print(f"{options.count + 1} structs, {proposals} proposals, {wrong} wrong;"
          f" the proposals spare {1 - after / before:.0%} of the lines")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
