"""What --with=alloc costs, beside heaptrack, and what the other wrappers add to one call.

The plain and the profiled program run in turn, many times, and the growth is the median of the
pairs' ratios of CPU time. The range is that median's 95% confidence interval. The benchmark fails
if a growth passes its limit, or a disarmed fault site runs more than a comparison and a branch.
"""

import json
import math
import os
import statistics
import sys
import tempfile
from pathlib import Path

from bench import TESTS, parser_for
from wrappers import count

import projects
from timing import output_of, run

# Each has a workload, its rounds, and the limit of the growth.
CASES = {"table": ("table", 100, 0.10), "churn": ("churn", 500, None), "lua": ("lua", 200, 0.03),
         "sqlite": ("sqlite", 100, 0.03), "no-lookaside": ("sqlite", 100, 0.03)}
THREADS = [1, 4]
CALLS = 1_000_000


def build(name, linewise, work):
    """The plain program and the profiled one."""
    clang = output_of(linewise, "cc", "-print-prog-name=clang").strip()
    kinds = {"plain": [[clang], [clang, "--driver-mode=g++"]],
             "alloc": projects.compilers(linewise, "--with=alloc")}
    if name in projects.PROJECTS:
        return [projects.Build(name, work / f"{name}-{kind}", compilers, "-O2").workload
                for kind, compilers in kinds.items()]
    for kind, (compiler, _) in kinds.items():
        output_of(*compiler, "-O2", projects.WORKLOADS / f"{name}.c", "-o", work / f"{name}-{kind}")
    return [work / f"{name}-{kind}" for kind in kinds]


def time_pair(commands, log, is_reversed):
    runs = {index: run(commands[index], LINEWISE_LOG=log).checked()
            for index in ((1, 0) if is_reversed else (0, 1))}
    if runs[0].data != runs[1].data:
        sys.exit(f"{commands} print different results")
    return runs[0].seconds, runs[1].seconds


def measure(name, programs, arguments, options, scratch):
    """Prints a row, and returns the growth."""
    commands, log = [[program, *map(str, arguments)] for program in programs], f"{scratch}/log"
    pairs = [time_pair(commands, log, turn % 2) for turn in range(options.pairs)]
    report = json.loads(output_of(options.linewise, "report", log, "--format", "json"))
    calls = sum(site["calls"] for site in report["allocations"])
    growths = sorted(profiled / plain - 1 for plain, profiled in pairs)
    low = max(0, int(len(growths) / 2 - 0.98 * math.sqrt(len(growths))))
    plain, growth = statistics.median(plain for plain, _ in pairs), statistics.median(growths)
    peer = run(["heaptrack", "--raw", "-o", f"{scratch}/trace", *commands[0]]).checked().seconds
    counts = [count(command)[0] for command in commands]
    print(f"{name:12}{arguments[0]:8}{plain:9.3f} s{1e9 * plain / calls:14.0f}{growth:+9.1%}"
          f"{growths[low]:+9.1%} to {growths[-1 - low]:+6.1%}{counts[1] / counts[0] - 1:+14.1%}"
          f"{peer / plain - 1:+11.0%}", flush=True)
    return growth


def compare_calls(linewise, scratch):
    """Returns the instructions that a disarmed fault site adds to a call."""
    print(f"\n{'Added to a call':16}{'instructions':>13}{'ns':>7}")
    costs = {}
    for name in ("codetags", "fault:called", "errors:called", "latency:called"):
        program = f"{scratch}/calls"
        output_of(linewise, "cc", f"--with={name}", "-O2", TESTS / "bench/wrappers/calls.c",
                  "-o", program)
        costs[name] = ((count([program, str(CALLS)])[0] - count([program, "0"])[0]) / CALLS,
                       min(run([program, 10 * CALLS], LINEWISE_LOG="").checked().seconds
                           for _ in range(5)) * 1e8 / CALLS)
    plain = costs.pop("codetags")
    for name, cost in costs.items():
        print(f"{name.partition(':')[0]:16}{cost[0] - plain[0]:13.1f}{cost[1] - plain[1]:7.1f}")
    return round(costs["fault:called"][0] - plain[0])


def use_stripped_runtime(linewise, scratch):
    """Valgrind 3.19 gives up on Clang's DWARF 5."""
    runtime = Path(linewise).parents[1] / "lib/linewise/liblinewise-rt.so"
    output_of("strip", "--strip-debug", runtime, "-o", f"{scratch}/{runtime.name}")
    os.environ["LD_LIBRARY_PATH"] = scratch


def main():
    parser = parser_for(__doc__)
    parser.add_argument("names", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--work", type=Path, help="a folder that keeps the builds for another run")
    parser.add_argument("--pairs", type=int, default=41, help="default: %(default)s")
    options = parser.parse_args()
    misses = 0
    print(f"{'':12}{'threads':>8}{'plain':>11}{'ns an alloc.':>14}{'growth':>9}{'range':>19}"
          f"{'instructions':>14}{'heaptrack':>11}")
    with tempfile.TemporaryDirectory() as scratch:
        use_stripped_runtime(options.linewise, scratch)
        for name in options.names or CASES:
            workload, rounds, limit = CASES[name]
            os.environ.pop("NO_LOOKASIDE", None)
            os.environ.update({"NO_LOOKASIDE": "1"} if name == "no-lookaside" else {})
            programs = build(workload, options.linewise, (options.work or Path(scratch)).resolve())
            for threads in THREADS:
                growth = measure(name, programs, [threads, rounds], options, scratch)
                misses += limit is not None and growth > limit
        misses += not options.names and compare_calls(options.linewise, scratch) > 2
    return int(misses > 0)


if __name__ == "__main__":
    sys.exit(main())
