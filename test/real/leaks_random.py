"""Checks that `linewise leaks` proves only what is true, on random programs.

A program moves a secret byte through variables, arrays, pointers and loops, and then looks at one
value. Coverage callbacks hash every block that it enters and every address that it uses. If two
secrets give different hashes for the same public input, it leaks, and must not be called proved.
"""

import collections
import random
import subprocess
import sys
from pathlib import Path

from parsers import parser_with_clang

LEVELS = ["-O0", "-O1", "-O2", "-Os"]
VARIABLES = ["a", "b", "c", "d"]
ARRAYS = ["left", "right", "global", "other", "out", "box->bytes", "box->link", "p", "q"]

PRELUDE = """
#include <stdint.h>
struct box { uint8_t bytes[8]; uint8_t *link; };
uint8_t global[8], other[8];
volatile uint8_t table[256];
__attribute__((noinline)) static void put(uint8_t *to, unsigned i, unsigned x) { to[i & 7] = x; }
void program(uint8_t *out, struct box *box, const uint8_t *key, unsigned n, unsigned m)
{
    uint8_t left[8] = {1, 2, 3}, right[8] = {4, 5, 6}, *p = left, *q = right, *t;
    unsigned a = n, b = m, c = 1, d = key[0];
"""

HARNESS = """
#include <stdint.h>
#include <string.h>
struct box { uint8_t bytes[8]; uint8_t *link; };
extern uint8_t global[8], other[8];
void program(uint8_t *, struct box *, const uint8_t *, unsigned, unsigned);
static uint64_t hash;
static void see(void *place) { hash = (hash ^ hash >> 29 ^ (uintptr_t)place) * 0x100000001b3; }
void __sanitizer_cov_trace_pc(void) { see(__builtin_return_address(0)); }
#define WATCH(size) void __sanitizer_cov_load##size(void *place) { see(place); } \\
                    void __sanitizer_cov_store##size(void *place) { see(place); }
WATCH(1) WATCH(2) WATCH(4) WATCH(8) WATCH(16)
static uint8_t out[8], link[8], key[8];
static struct box box;
__attribute__((noinline)) static uint64_t run(unsigned n, unsigned m, unsigned secret)
{
    for (unsigned i = 0; i < 8; i++) {
        out[i] = link[i] = box.bytes[i] = global[i] = other[i] = n * i + m;
        key[i] = secret * (2 * i + 1) >> i % 3;
    }
    box.link = link;
    hash = 0;
    program(out, &box, key, n, m);
    return hash;
}
int main(void)
{
    for (unsigned n = 0; n < 40; n++)
        for (unsigned m = 0; m < 300; m += m < 10 ? 1 : 37)
            for (uint64_t secret = 1, first = run(n, m, 0); secret < 256; secret += 1 + n % 7)
                if (run(n, m, secret) != first)
                    return 1;
    return 0;
}
"""


class Writer:
    """Conditions and indices are mostly public, so that most programs hang on their last line."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.counters = []

    def pick(self, *choices):
        return self.random.choice(choices)

    def public(self):
        name = self.pick("n", "m", *self.counters, *self.counters, str(self.random.randrange(9)))
        return self.pick(name, name, f"({name} + {self.pick('m', 1, 3)})", f"({name} >> 1)")

    def element(self):
        return f"{self.pick(*ARRAYS)}[{self.public()} & {self.pick(7, 7, 3, 1)}]"

    def value(self, depth=2):
        if not depth or self.random.random() < 0.3:
            return self.pick(*VARIABLES, self.element(), self.element(), self.public(),
                             f"key[{self.public()} & 7]")
        x, y = self.value(depth - 1), self.value(depth - 1)
        return self.pick(f"({x} {self.pick(*'+-*&|^')} {y})", f"({x} >> {self.pick(1, 4, 7, 8)})",
                         f"({x} << {self.pick(1, 4, 8)})", f"({x} & {self.pick(1, 15, 240, 256)})",
                         f"({x} | {self.pick(15, 254)})", f"({x} < {y})",
                         f"(({x} | {y}) - ({x} & ~{y}))")

    def condition(self):
        x = self.pick(*VARIABLES) if self.random.random() < 0.04 else self.public()
        return self.pick(f"{x} & 1", f"{x} > {self.public()}",
                         f"{x} == {self.random.randrange(30)}")

    def loop(self, depth):
        counter = f"i{len(self.counters)}"
        limit = self.pick("n", "n", "(m & 7)", "3", "20")
        self.counters.append(counter)
        body = self.block(depth - 1)
        leave = self.pick("", "", f"if ({self.condition()}) {self.pick('break', 'continue')};")
        self.counters.pop()
        head = f"for (unsigned {counter} = 0; {counter} < {limit}; {counter}++)"
        return f"{head} {{ {leave} {body} }}"

    def walk(self):
        return (f"for (t = {self.pick(*ARRAYS)}, c = {self.public()} % 9; c; c--) "
                f"*t++ = {self.value(1)};")

    def statement(self, depth):
        kind = self.random.randrange(12 if depth else 8)
        if kind < 3:
            return f"{self.pick(*VARIABLES)} = {self.pick(self.value(), *VARIABLES)};"
        if kind < 5:
            return f"{self.element()} = {self.value()};"
        if kind == 5:
            return self.pick("t = p, p = q, q = t;",
                             f"{self.pick('p', 'q')} = {self.pick(*ARRAYS)};")
        if kind < 8:
            return self.pick(self.walk(), "a = b, b = c, c = d;",
                             f"put({self.pick(*ARRAYS)}, {self.public()}, {self.value(1)});")
        if kind < 10:
            return self.loop(depth)
        return f"if ({self.condition()}) {self.block(depth - 1)} else {self.block(depth - 1)}"

    def block(self, depth):
        count = self.random.randint(1, 3)
        return "{\n" + "\n".join(self.statement(depth) for _ in range(count)) + "\n}"

    def program(self):
        seen = self.pick("a", "b", "c", self.element(), self.element(), self.element())
        sink = self.pick(f"table[{seen} & 255];", f"if ({seen} & 1) table[0];")
        return f"{PRELUDE}{self.block(2)}{self.block(2)}\n{sink}\n}}\n"


def check(options, seed, harness):
    """Whether the program leaks natively, and the exit code of `leaks`."""
    source, program = options.work / f"{seed}.c", options.work / str(seed)
    source.write_text(Writer(seed).program())
    subprocess.run([options.clang, LEVELS[seed % len(LEVELS)], "-g", "-w", "-c", source, "-o",
                    f"{program}.o", "-fno-builtin",
                    "-fsanitize-coverage=bb,no-prune,trace-pc,trace-loads,trace-stores"],
                   check=True)
    subprocess.run([options.clang, f"{program}.o", harness, "-o", program,
                    "-no-pie" if seed % 3 == 0 else "-pie"], check=True)
    leaks = subprocess.run([program]).returncode
    result = subprocess.run([options.linewise, "leaks", program, "--function", "program",
                             "--secret", "key[0:8]", "--timeout", "5"], stdout=subprocess.DEVNULL)
    return leaks, result.returncode


def main():
    parser = parser_with_clang(__doc__)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--first", type=int, default=0, help="seed")
    parser.add_argument("--count", type=int, default=16)
    options = parser.parse_args()
    options.work = options.work.resolve()
    options.work.mkdir(parents=True, exist_ok=True)
    harness = options.work / "harness.o"
    subprocess.run([options.clang, "-O2", "-c", "-xc", "-", "-o", harness], input=HARNESS,
                   text=True, check=True)

    seeds = collections.defaultdict(list)
    for seed in range(options.first, options.first + options.count):
        seeds[check(options, seed, harness)].append(seed)
    allowed = {(0, 0), (0, 1), (0, 3), (1, 1), (1, 3)}  # the harness tries only some inputs
    for (leaks, status), group in sorted(seeds.items()):
        print(f"{'leaks' if leaks else 'no leak seen'} natively, exit {status}: {len(group)}",
              "" if leaks == status else group[:20])
    return 0 if set(seeds) <= allowed else 1


if __name__ == "__main__":
    sys.exit(main())
