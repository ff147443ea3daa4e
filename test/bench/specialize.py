"""Benchmarks the partial evaluator: the code that it makes, its guards, and its own speed.

The peer is the same source at -O3 -flto, linked with a driver that passes the known values as
constants. Fails if a target is missed.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from bench import parser_with_clang
from timing import output_of

SOURCES = Path(__file__).resolve().parent / "specialize"
# Otherwise the same code can differ in speed by a tenth, by where it happens to lie.
FLAGS = ["-O3", "-falign-functions=64"]
PATTERN = r'"[a-z]+@\\w+\\.com?$"'
SHORT = r'"name=%s id=%d flags=%x\n"'
LONG = r'"[worker] user %-12s made request number %+8d, with flags %#010x\n"'

# The source, the function, what is known, and the least speed-up.
CASES = [
    ("stack_vm", "run", "code", "collatz", 8),
    ("register_vm", "run", "code", "checksum", 8),
    ("regex", "match", "pattern", PATTERN, 3),
    ("format", "format_record", "format", SHORT, 2),
    ("format", "format_record", "format", LONG, 2),
]


def least_times(*commands, turns=7):
    """The commands take turns, so that they meet the same noise. They must print the same sum."""
    runs = [[output_of(*command, 15).split() for command in commands] for _ in range(turns)]
    if len({checksum for turn in runs for checksum, _ in turn}) != 1:
        sys.exit(f"the results differ: {runs[0]}")
    return [min(float(turn[i][1]) for turn in runs) for i in range(len(commands))]


def instructions(program, mode):
    """Of one round, without the process's start."""
    def count(rounds):
        log = subprocess.run(["valgrind", "--tool=cachegrind", "--cache-sim=no",
                              "--cachegrind-out-file=/dev/null", program, mode, str(rounds)],
                             check=True, capture_output=True, text=True).stderr
        return int(re.search(r"I\s+refs:\s+([\d,]+)", log)[1].replace(",", ""))
    return count(2) - count(1)


class Bench:
    def __init__(self, options, scratch):
        self.options, self.scratch, self.misses = options, scratch, []

    def check(self, what, holds):
        if not holds:
            self.misses.append(what)

    def link(self, name, *arguments):
        output_of(self.options.clang, *FLAGS, "-fuse-ld=lld", SOURCES / "driver.c", *arguments,
                  "-o", self.scratch / name)
        return self.scratch / name

    def specialize(self, source, function, known):
        return json.loads(output_of(
            self.options.linewise, "specialize", source, "--function", function, "--known", known,
            "--cflags", " ".join([*FLAGS, "-gdwarf-4"]), "--format", "json", "-o",
            self.scratch / "residual.o"))

    def code(self, name, function, parameter, value, target):
        source, macros = SOURCES / f"{name}.c", [f"-D{name.upper()}", f"-DKNOWN={value}"]
        self.specialize(source, function, f"{parameter}={value}")
        residual = self.link("residual", *macros, self.scratch / "residual.o")
        peer = self.link("peer", *macros, "-flto", source)
        plain = self.link("plain", *macros, "-fPIC", source)

        by_hand = [(peer, "hand")] if name.endswith("_vm") else []
        before, after, *hand = least_times((peer, "known"), (residual, "known"), *by_hand)
        original, failing = least_times((plain, "other"), (residual, "other"))
        extra = instructions(residual, "other") / instructions(plain, "other") - 1
        print(f"| `{name}` | {1e3 * before:.3f} | {1e3 * after:.3f} | {before / after:.1f} "
              f"| {target} | {f'{after / hand[0]:.2f}' if hand else ''} | {extra:+.1%} "
              f"| {failing / original - 1:+.1%} |", flush=True)
        self.check(f"{name}: speed-up", before / after >= target)
        self.check(f"{name}: against hand-written code", not hand or after / hand[0] <= 1.5)
        self.check(f"{name}: a failed guard", extra <= 0.02)

    def analysis(self, function):
        source = SOURCES / "known_work.c"
        native = self.link("native", f"-DWORK={function}", source)
        row = []
        for size in (10000, 100000):
            seconds, = least_times((native, size), turns=2)
            taken = min(self.specialize(source, function, f"size={size}")["analysis"]["seconds"]
                        for _ in range(3))
            least_times((native, size),
                        (self.link("residual", f"-DWORK={function}", self.scratch / "residual.o"),
                         size), turns=1)
            row.append((taken, taken / seconds))
            self.check(f"{function}: analysis at {size}", taken / seconds <= 100)
        growth = row[1][0] / row[0][0]
        cells = " | ".join(f"{taken:.3f} | {ratio:.0f}" for taken, ratio in row)
        print(f"| `{function}` | {cells} | {growth:.1f} |", flush=True)
        self.check(f"{function}: linear growth", growth <= 13)


def main():
    parser = parser_with_clang(__doc__)
    parser.add_argument("names", nargs="*", help="the cases to run (all)")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options, Path(scratch))
        print("| Case | `-O3 -flto`, ms | Specialised, ms | Speed-up | Target | Against by hand "
              "| Failed guard, instructions | Failed guard, time |\n|---|" + "--:|" * 7)
        for case in CASES:
            if case[0] in options.names or not options.names:
                bench.code(*case)
        print("\n| Work | Analysis at 1×, s | Against native | Analysis at 10×, s | Against native "
              "| Growth |\n|---|" + "--:|" * 5)
        for function in ("hash", "sieve", "trees"):
            if function in options.names or not options.names:
                bench.analysis(function)
    sys.exit("missed: " + "; ".join(bench.misses) if bench.misses else 0)


if __name__ == "__main__":
    main()
