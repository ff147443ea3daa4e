"""Specialises random programs, and checks that they behave as before.

Each Csmith program gets an entry function whose parameters set some of its globals. A random part
of the parameters and of the other globals is declared known. The result is run with those values
and with others, and must print what the program prints when compiled with no optimisation.

Seeds also vary how the program reaches the evaluator: as source or as optimised IR, with or without
sanitizers, with functions opaque, with budgets so small that they run out, and as a whole program
whose command line is known. With --prune, each is a whole program that is pruned.
"""

import json
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from parsers import parser_with_clang
from timing import if_it_ends

BATCH = 100
FLAGS = ["-w", "-I/usr/include/csmith"]
SANITIZERS = "-fsanitize=address,undefined -fno-sanitize-recover=all"
GLOBAL = re.compile(r"^static ((?:volatile |const )*)(\w+(?: \w+)?) (\**)([^=\n]*?)(g_\d+)(\[?)",
                    re.MULTILINE)


def run(command, folder, timeout=300):
    return subprocess.run(list(map(str, command)), cwd=folder, capture_output=True, text=True,
                          timeout=timeout, stdin=subprocess.DEVNULL)


def must(command, folder):
    result = run(command, folder)
    if result.returncode:
        raise RuntimeError(f"{' '.join(map(str, command))}\n{result.stderr[-2000:]}")
    return result.stdout


def generate(seed, choose, is_large, folder):
    size = ["--max-funcs", 6] if is_large else ["--max-funcs", 3, "--max-block-depth", 3]
    options = ["--seed", seed, "--no-packed-struct", "--concise", "--max-array-dim", 2, *size]
    if choose.random() < 0.75:
        options.append("--no-volatiles")
    return must(["csmith", *options], folder)


def add_entry(text, inputs, disturbed):
    """argv has the parameters' values, and then what to add to one of the known globals."""
    parameters = ", ".join(f"int in{i}" for i in range(len(inputs) + 1))
    entry = "".join(f"{name} = in{i}; " for i, name in enumerate(inputs))
    entry = f"void entry({parameters}) {{ {entry}func_1(); }}\n"
    arguments = ", ".join(f"atoi(argv[{i + 1}])" for i in range(len(inputs) + 1))
    call = f"{disturbed} += atoi(argv[argc - 1]); " if disturbed else ""
    head, main = re.split(r"(?=^int main)", text, flags=re.MULTILINE)
    main = main.replace("func_1();", f"{call}entry({arguments});")
    return f"int atoi(const char *);\n{head}{entry}{main}"


def some_value(choose):
    return choose.choice([0, 1, -1, choose.randrange(-9, 10), choose.randrange(-2**31, 2**31)])


class Case:
    def __init__(self, seed, options, folder):
        self.options, self.folder = options, folder
        self.choose = choose = random.Random(seed)
        text = generate(seed, choose, options.large, folder)
        found = GLOBAL.findall(text)
        writable = [name for qualifiers, _, stars, inner, name, _ in found
                    if "const" not in (inner if stars else qualifiers)]
        scalars = [name for qualifiers, kind, stars, _, name, array in found
                   if "int" in kind and not stars and not array and "const" not in qualifiers]
        inputs = choose.sample(scalars, min(len(scalars), choose.randrange(1, 7)))
        share = choose.choice([0, 0.5, 0.9, 1, 1])
        self.globals = [name for name in writable if name not in inputs and choose.random() < share]
        self.disturbed = next((name for name in self.globals if name in scalars), None)
        self.values = [some_value(choose) for _ in range(len(inputs) + 1)]
        self.is_whole = choose.random() < (0.3 if options.prune else 0.1)
        self.known = [i for i in range(len(self.values)) if self.is_whole or choose.random() < 0.6]
        self.functions = sorted(set(re.findall(r"\bfunc_\d+", text)))
        (folder / "program.c").write_text(add_entry(text, inputs, self.disturbed))

    def named_in(self, names, pattern):
        text = (self.folder / "program.ll").read_text()
        return [name for name in names if re.search(pattern.format(name), text, re.MULTILINE)]

    def specialize(self):
        choose, clang = self.choose, self.options.clang
        sanitizers = SANITIZERS.split() if choose.random() < 0.15 else []
        early = ["-Xclang", "-disable-llvm-passes"]
        level = choose.choice([["-O2", *early]] * 3 + [["-O0"]] + [["-O2"]] * (not sanitizers))
        must([clang, *FLAGS, *level, *sanitizers, *(early if sanitizers else []), "-S",
              "-emit-llvm", "-fno-discard-value-names", "program.c"], self.folder)
        command = [self.options.linewise, "specialize", "program.ll", "--format", "json", "-o",
                   "residual.o", "--max-steps=20000000", "--cflags",
                   " ".join([choose.choice(["-O0", "-O0", "-O1"]), *sanitizers])]
        if self.is_whole:
            command += ["--argv", " ".join(map(str, ["program", *self.values, 0]))]
        elif self.options.prune:
            command.append("--function=main")
        else:
            command.append("--function=entry")
            command += [f"--known=in{i}={self.values[i]}" for i in self.known]
            command += [f"--known={name}"
                        for name in self.named_in(self.globals, r"^@{} = [a-z_ ]*global ")]
        command += [f"--opaque={name}" for name in self.named_in(self.functions, r"@{}\(")
                    if choose.random() < 0.1]
        if choose.random() < 0.2:
            budgets = [f"--max-steps={choose.randrange(1, 3000)}",
                       f"--max-growth={choose.randrange(1, 300)}"]
            command.append(budgets[0] if self.options.prune else choose.choice(budgets))
        command += ["--prune"] * self.options.prune
        report = json.loads(must(command, self.folder))
        must([clang, "-fuse-ld=lld", *sanitizers, "residual.o", "-o", "residual"], self.folder)
        return report

    def argument_lists(self):
        is_exclusive = self.options.prune and self.is_whole
        for disturbs in (False,) if is_exclusive else (False, False, False, True, True):
            values = [self.values[i] if i in self.known else some_value(self.choose)
                      for i in range(len(self.values))]
            shift = disturbs and self.disturbed and self.choose.random() < 0.5
            if disturbs and self.known and not shift:
                values[self.choose.choice(self.known)] ^= 1
            yield [*values, int(bool(shift))]

    def expectations(self):
        """Csmith's programs need not end."""
        must([self.options.clang, *FLAGS, "-fuse-ld=lld", "program.c", "-o", "original"],
             self.folder)
        for arguments in self.argument_lists():
            if not (result := if_it_ends(["./original", *arguments], self.folder, 0.3)):
                return
            if result.returncode == 0:
                yield arguments, result.stdout


def check_in(folder, seed, options):
    case = Case(seed, options, folder)
    expected = list(case.expectations())
    if not expected:
        return Counter(endless=1)
    report = case.specialize()
    for arguments, output in expected:
        result = run(["./residual", *arguments], folder, timeout=60)
        if (result.returncode, result.stdout) != (0, output):
            raise RuntimeError(f"with {arguments} it printed {result.stdout!r}, not {output!r}\n"
                               + result.stderr[:2000])
    return Counter(programs=1, runs=len(expected), specialised=int(report["specialized"]),
                   removed=report["removed"]["instructions"],
                   residual=report["residual"]["instructions"], guards=report["residual"]["guards"])


def check(seed, options):
    try:
        with tempfile.TemporaryDirectory() as scratch:
            return check_in(options.keep or Path(scratch), seed, options)
    except (RuntimeError, subprocess.TimeoutExpired) as failure:
        print(f"seed {seed}: {failure}", flush=True)
        return Counter(failures=1)


def main():
    parser = parser_with_clang(__doc__)
    parser.add_argument("--first", type=int, default=1, help="the first seed")
    parser.add_argument("--count", type=int, default=100, help="of programs that end")
    parser.add_argument("--large", action="store_true", help="more and deeper functions")
    parser.add_argument("--prune", action="store_true")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="for the files of one seed")
    parser.add_argument("-j", "--jobs", type=int, default=1)
    options = parser.parse_args()

    total, seed = Counter(), options.first
    with ThreadPoolExecutor(options.jobs) as pool:
        while batch := min(BATCH, options.count - total["programs"] - total["failures"]):
            total = sum(pool.map(lambda seed: check(seed, options), range(seed, seed + batch)),
                        total)
            seed += batch
            print(", ".join(f"{name}: {count}" for name, count in total.items()), flush=True)
    sys.exit(1 if total["failures"] or not total["removed"] else 0)


if __name__ == "__main__":
    main()
