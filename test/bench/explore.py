"""How fast `linewise distill` is, beside KLEE with STP.

Both start from compiled code, and the least CPU time of several runs counts. Without a KLEE, the
standard cases are compared with times recorded on another machine. The benchmark fails unless, at
the IR level and at the machine level:
 - the standard cases, and the variants, take 10 times less CPU than KLEE by geometric mean;
 - no case that has as many paths as in KLEE is slower;
 - each hash table takes under a second;
 - concrete code runs at 40 million instructions a second;
 - over 100,000 paths take under 1 GB, to distil and to scale.
"""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from bench import parser_for
from explore_cases import CONCRETE, HASHES, MANY_PATHS, STANDARD, VARIANTS, Peer

import timing

LEVELS = {"ir": ["-emit-llvm", "-o", "case.bc"], "machine": ["-o", "case.o"]}
SPEED_UP = 10
HASH_SECONDS = 1
INSTRUCTIONS_A_SECOND = 40e6
PATHS = 100_000
MEMORY = 1e9
PEER_SECONDS = 40  # of CPU, after which KLEE is stopped
REPEATED_BELOW = 5  # seconds


def fastest(command, runs):
    first = timing.run(command)
    more = runs - 1 if first.seconds < REPEATED_BELOW else 0
    return timing.quickest([first, *(timing.run(command) for _ in range(more))])


def run_klee(case, klee, runs):
    """KLEE writes no test files and solves in its own process: both spare it time."""
    version = re.search(r"LLVM version (\d+)", timing.output_of(klee, "--version"))[1]
    Path("harness.c").write_text(case.harness)
    for source, bitcode in (case.source, "peer.bc"), ("harness.c", "harness.bc"):
        subprocess.run([f"clang-{version}", "-O2", "-g", "-c", "-emit-llvm", source, "-o", bitcode],
                       check=True)
    subprocess.run([f"llvm-link-{version}", "peer.bc", "harness.bc", "-o", "whole.bc"], check=True)
    command = ["prlimit", f"--cpu={PEER_SECONDS}", klee, "--solver-backend=stp",
               "--use-forked-solver=false", "--write-no-tests", "whole.bc"]
    run = fastest(command, runs)
    if run.status < 0 and run.seconds > PEER_SECONDS - 1:
        return Peer(run.seconds, None)
    if "KLEE: ERROR" in run.checked().messages:
        sys.exit(run.messages)
    return Peer(run.seconds, int(re.search(r"done: completed paths = (\d+)", run.messages)[1]))


class Benchmark:
    def __init__(self, arguments):
        self.arguments = arguments
        self.targets = []

    def linewise(self, *arguments):
        """An incomplete result is a failure."""
        return fastest([self.arguments.linewise, *arguments], self.arguments.runs).checked()

    def distill(self, source, function, level):
        subprocess.run([self.arguments.clang, "-O2", "-g", "-c", source, *LEVELS[level]],
                       check=True)
        run = self.linewise("distill", LEVELS[level][-1], "--function", function, "--level", level,
                            "-j", "1", "-o", "case.distillate", "--format", "json")
        return run, json.loads(run.output)

    def target(self, met, text):
        self.targets.append((met, text))

    def measure_case(self, case, level, peer):
        run, summary = self.distill(case.source, case.function, level)
        name = f"{case.source.stem}, {level}"
        if peer and peer.paths == summary["path_count"] and run.seconds > peer.seconds:
            self.target(False, f"{name}: slower than KLEE on the same paths")
        if case.function in HASHES:
            self.target(run.seconds < HASH_SECONDS, f"{name}: {run.seconds:.3f} s")
        if case.function in CONCRETE:
            rate = summary["max_instructions"] / run.seconds
            self.target(rate >= INSTRUCTIONS_A_SECOND,
                        f"{name}: {rate / 1e6:.0f} million instructions a second")
        ratio = peer.seconds / run.seconds if peer else None
        print(f" | {summary['path_count']:6} {run.seconds:7.3f}",
              f"{ratio:7.1f}" if ratio else " " * 7, end="", flush=True)
        return ratio

    def compare(self, title, cases):
        print(f"\n{title:14} |  paths  KLEE s |  paths    IR s   ratio |  paths  mach s   ratio")
        ratios = {level: [] for level in LEVELS}
        for case in cases:
            klee = self.arguments.klee
            peer = run_klee(case, klee, self.arguments.runs) if klee else case.recorded
            seconds = f"{'' if peer.paths else '>'}{peer.seconds:.3f}" if peer else ""
            print(f"{case.source.stem:14} | {peer and peer.paths or '':6} {seconds:>7}", end="")
            for level in LEVELS:
                ratios[level].append(self.measure_case(case, level, peer))
            print()
        for level in LEVELS:
            if all(ratios[level]):
                mean = statistics.geometric_mean(ratios[level])
                self.target(mean >= SPEED_UP, f"{title}, {level}: {mean:.1f} times less CPU than "
                                              "KLEE by geometric mean")

    def many_paths(self, level):
        distilled, summary = self.distill(MANY_PATHS, MANY_PATHS.stem, level)
        scaled = self.linewise("scale", "case.distillate", "--symbol", "statistics")
        for command, run in ("distill", distilled), ("scale", scaled):
            self.target(summary["path_count"] >= PATHS and run.memory < MEMORY,
                        f"{command} on {summary['path_count']} paths, {level}: "
                        f"{run.memory / 1e6:.0f} MB, {run.seconds:.2f} s")


def program(name):
    found = shutil.which(name)
    if not found:
        raise argparse.ArgumentTypeError(f"there is no program '{name}'")
    return os.path.abspath(found)


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--clang", type=program, default="clang-19")
    parser.add_argument("--klee", type=program, default=shutil.which("klee"),
                        help="default: the one on PATH, if any")
    parser.add_argument("--runs", type=int, default=5)
    benchmark = Benchmark(parser.parse_args())
    if not benchmark.arguments.klee:
        print("No KLEE is installed. Its times below were recorded on another machine, so the\n"
              "ratios are rough, and the variants have none.")

    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        benchmark.compare("standard cases", STANDARD)
        benchmark.compare("variants", VARIANTS)
        for level in LEVELS:
            benchmark.many_paths(level)
    print()
    for met, text in benchmark.targets:
        print("met   " if met else "MISSED", text)
    return 0 if all(met for met, _ in benchmark.targets) else 1


if __name__ == "__main__":
    sys.exit(main())
