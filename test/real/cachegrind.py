"""Compares `linewise hitmiss` with Cachegrind, and exits with a failure where they disagree.

    counts    the same accesses give exactly the same counts, cold and warm
    turns     a table of connections turns within 5% of where Cachegrind shows it to
    timing    prints this machine's time for a call beside the predicted misses
"""

import json
import os
import sys
import tempfile

from parsers import parser_with_clang
from timing import output_of

ROOT = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
CASES = os.path.join(ROOT, "test", "cases", "cache")

KERNELS = ["sprawl", "straddle", "transpose", "scatter"]
# L1i, L1d and LL as size and ways, and the line size.
GEOMETRIES = [
    ((32768, 8), (4096, 2), (32768, 4), 64),
    ((1024, 2), (49152, 12), (131072, 1), 64),
    ((32768, 8), (32768, 8), (33554432, 16), 64),
    ((2048, 1), (1024, 32), (24576, 3), 32),
    ((32768, 4), (8192, 4), (65536, 16), 128),
]

# A program without a C library that jumps to the kernel with nothing in the caches but its own
# first line, and that finds its way back without having written the return address.
START = """
    .globl _start
    .balign 256
_start:
    mov ${calls}, %ebx
again:
    movabs $top, %rsp
    mov $first + 24, %edi
    mov $second + 8, %esi
    mov $100, %edx
    mov $12345, %ecx
    jmp {kernel}
back:
    dec %ebx
    jnz again
    mov $60, %eax
    xor %edi, %edi
    syscall
    .balign 256
    .section .note.GNU-stack
    .section .stack, "aw"
    .skip 4096 + 8
top: .quad back
    .data  # without which Valgrind reads no symbols
    .quad 1
    .bss
first: .skip 200000
second: .skip 200000
"""


def cache_list(geometry):
    levels = zip(["L1i", "L1d", "LL"], geometry)
    return ",".join(f"{name}={size}:{ways}" for name, (size, ways) in levels) + (
        f",line={geometry[3]}"
    )


class Bench:
    def __init__(self, options, work):
        self.options, self.work = options, work
        self.failures = 0

    def hitmiss(self, program, function, *options):
        command = [self.options.linewise, "hitmiss", program, "--function", function]
        return json.loads(output_of(*command, "--loops=summarise", "--format=json", *options))

    def cachegrind(self, geometry, functions, *command):
        """The sums of its events in those functions."""
        profile = os.path.join(self.work, "profile")
        levels = zip(["I1", "D1", "LL"], geometry)
        output_of(
            "valgrind", "--tool=cachegrind", "--cache-sim=yes", "--log-file=/dev/null",
            "--vex-iropt-level=0", "--vex-guest-chase=no", f"--cachegrind-out-file={profile}",
            *(f"--{name}={size},{ways},{geometry[3]}" for name, (size, ways) in levels), *command,
        )
        function = None
        with open(profile) as lines:
            for line in lines:
                if line.startswith("events:"):
                    sums = dict.fromkeys(line.split()[1:], 0)
                elif line.startswith("fn="):
                    function = line[3:].strip()
                elif line[0].isdigit() and function in functions:
                    for event, count in zip(sums, line.split()[1:]):
                        sums[event] += int(count)
        return {
            "instructions": sums["Ir"], "L1i": sums["I1mr"], "LLi": sums["ILmr"],
            "accesses": sums["Dr"] + sums["Dw"], "L1d": sums["D1mr"] + sums["D1mw"],
            "LLd": sums["DLmr"] + sums["DLmw"],
        }

    def build_kernel(self, kernel, calls):
        program = os.path.join(self.work, f"{kernel}{calls}")
        with open(program + ".s", "w") as file:
            file.write(START.format(kernel=kernel, calls=calls))
        output_of(
            self.options.clang, "-O2", "-gdwarf-4", "-fno-pic", "-static", "-nostdlib",
            "-Wl,--section-start=.stack=0x200000000", "-o", program, program + ".s",
            os.path.join(CASES, "kernels.c"),
        )
        return program

    def check(self, holds, *row):
        self.failures += not holds
        print("|", " | ".join(map(str, row)), "|" if holds else "| DIFFERS", flush=True)

    def compare_counts(self, kernel, geometries):
        once, twice = self.build_kernel(kernel, 1), self.build_kernel(kernel, 2)
        rows = [line.split() for line in output_of("nm", once).splitlines()]
        at = {row[-1]: int(row[0], 16) for row in rows}
        values = dict(a=at["first"] + 24, b=at["second"] + 8, rsp=at["top"], n=100, seed=12345)
        settings = [f"--set={name}={value}" for name, value in values.items()]
        for geometry in geometries:
            answer = self.hitmiss(once, kernel, "--cache", cache_list(geometry), *settings)
            cold = self.cachegrind(geometry, [kernel, "step"], once)
            both = self.cachegrind(geometry, [kernel, "step"], twice)
            expected = {"cold": cold}
            # Between two calls the driver's own line would push a small L1i about.
            if geometry[0][0] >= 32768:
                expected["warm"] = {key: both[key] - cold[key] for key in cold}
            for temperature, theirs in expected.items():
                levels = answer[temperature]
                ours = {name: level["misses"] for name, level in levels.items()}
                ours["instructions"] = levels["L1i"]["hits"] + ours["L1i"]
                ours["accesses"] = levels["L1d"]["hits"] + ours["L1d"]
                shown = theirs if ours == theirs else f"{theirs}, not {ours}"
                self.check(ours == theirs, kernel, cache_list(geometry), temperature, shown)

    def counts(self):
        for kernel in KERNELS[:2] if self.options.sample else KERNELS:
            self.compare_counts(kernel, GEOMETRIES[:2] if self.options.sample else GEOMETRIES)

    def build_table(self):
        program = os.path.join(self.work, "table")
        source = os.path.join(CASES, "table.c")
        output_of(self.options.clang, "-O2", "-gdwarf-4", "-o", program, source, "-lm")
        return program

    def real_turn(self, geometry, level, form, popularity, program):
        """By the same rule as hitmiss, from Cachegrind alone: 1% of a call's own lines miss."""
        lines = {"array": 3, "heap": 4}[form]

        def has_turned(count):
            calls = (100_000 // count + 1) * count
            runs = [(program, form, popularity, count, n) for n in ("0" * len(str(calls)), calls)]
            before, after = (self.cachegrind(geometry, [form], *run)[level] for run in runs)
            return (after - before) / calls > 0.01 * lines

        size = geometry[1 if level == "L1d" else 2][0]
        low, high = size // 64 // lines // 4, size // 64 // lines * 2
        assert not has_turned(low) and has_turned(high)
        while high - low > max(1, low // 200):
            middle = (low + high) // 2
            low, high = (low, middle) if has_turned(middle) else (middle, high)
        return low

    def turns(self):
        program = self.build_table()
        for megabytes, level, form, popularity in [
            (1, "L1d", "array", "uniform"), (1, "LLd", "array", "uniform"),
            (1, "LLd", "array", "cyclic"), (1, "LLd", "array", "zipf=1"),
            (1, "LLd", "heap", "uniform"), (32, "LLd", "array", "uniform"),
        ]:
            geometry = ((32768, 8), (32768, 8), (megabytes << 20, 16), 64)
            # glibc's malloc adds a word to each block, and rounds to 16 bytes.
            workload = f"id,{popularity}" + (",stride=208" if form == "heap" else "")
            answer = self.hitmiss(
                program, form, "--cache", cache_list(geometry), "--workload", workload
            )
            ours = answer["workload"]["turning_points"][level]["values"]
            theirs = self.real_turn(geometry, level, form, popularity, program)
            error = ours / theirs - 1
            cache = "L1d, 32K" if level == "L1d" else f"LL, {megabytes}M"
            self.check(abs(error) <= 0.05, form, popularity, cache, f"{theirs:,}", f"{ours:,.0f}",
                       f"{error:+.1%}")

    def timing(self):
        program, calls = self.build_table(), 2_000_000
        answer = self.hitmiss(program, "array", "--workload", "id=64..1M")
        print(answer["cache"], answer["workload"]["turning_points"])
        for point in answer["workload"]["curve"]:
            count = point["values"]
            times = [int(output_of(program, "array", "uniform", count, calls)) for _ in range(5)]
            misses = (f"{m['misses']:.2f}" for name, m in point["call"].items() if name[-1] == "d")
            self.check(True, f"{count:,}", *misses, f"{min(times) / calls:.1f}")


def main():
    parser = parser_with_clang(__doc__)
    parser.add_argument("parts", nargs="+", choices=["counts", "turns", "timing"])
    parser.add_argument("--sample", action="store_true", help="only a few of the counts")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        bench = Bench(options, work)
        for part in options.parts:
            getattr(bench, part)()
    return 1 if bench.failures else 0


if __name__ == "__main__":
    sys.exit(main())
