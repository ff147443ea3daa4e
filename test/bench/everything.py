"""Times every feature through each interface, on a small input, a usual one and ten times that.

The inputs are generated from a seed, which by default is new each time. A time is the least CPU
time of a few runs. The ratio is to the row's peer or baseline, and the memory is the peak, both on
the largest input. The benchmark fails if ten times the input takes over twenty times as long and
twice the peer's growth, or if --help or a command that only reads a small distillate takes
20 ms.

With --figures, it then runs the benchmarks that have targets of their own.
"""

import contextlib
import random
import subprocess
import sys
import tempfile

from bench import TESTS, parser_for
from interfaces import SUITES, Peer, Tools

import timing

NOISE = 0.1  # seconds below which growth says nothing
START = 0.020
REPEATED_FOR = 0.5  # seconds
FINDING, INCOMPLETE = 1, 3
FIGURES = ["explore", "compile_time", "wrappers", "applications", "record", "projectors", "pages",
           "whole_program", "sharing_fixes", "specialize"]


def measure(words, runs):
    """GNU time adds to a short run, so only the first has it."""
    first = timing.weighed(words).checked(INCOMPLETE, FINDING if words[1:2] == ["leaks"] else 0)
    more = [timing.run(words) for _ in range(runs - 1 if first.seconds < REPEATED_FOR else 0)]
    first.seconds = timing.quickest([first, *more]).seconds
    return first


def run_suite(name, tools, options):
    """Each row, with its run at each size."""
    sizes, _, rows = SUITES[name]
    results = {}
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            for row in rows(tools, size, random.Random(options.seed)):
                run = measure(tools.words(row.command), options.runs)
                results.setdefault(row.name, (row, []))[1].append(run)
    return results


def growth_of(runs):
    return runs[-1].seconds / runs[-2].seconds if runs[1:] else 1


def faults_of(row, runs, results):
    """Clang itself is not linear, and what runs inside it can be no better."""
    baseline, baseline_runs = results.get(row.baseline, (None, []))
    usual_growth = max(10, growth_of(baseline_runs) if isinstance(baseline, Peer) else 0)
    if row.only_reads and runs[0].seconds >= START:
        yield "starts slowly"
    if runs[-1].seconds > NOISE and growth_of(runs) > 2 * usual_growth:
        yield "grows too fast"
    if any(run.status == INCOMPLETE for run in runs):
        yield "is incomplete"


def print_suite(name, results):
    """Returns what is wrong."""
    sizes, unit, _ = SUITES[name]
    heading = f"{name}: ms for"
    print(f"\n{heading:28}{''.join(f'{size:10,}' for size in sizes)} {unit}\n"
          f"{'':{28 + 10 * len(sizes)}}{'growth':>8}{'MB':>7}{'ratio':>8}")
    wrong = []
    for row, runs in results.values():
        growth = f"{growth_of(runs):.1f}" if runs[1:] else ""
        ratio = (f"{runs[-1].seconds / results[row.baseline][1][-1].seconds:8.2f} to {row.baseline}"
                 if row.baseline else "")
        faults = [] if isinstance(row, Peer) else list(faults_of(row, runs, results))
        print(f"{row.name:28}{''.join(f'{1e3 * run.seconds:10.1f}' for run in runs)}{growth:>8}"
              f"{runs[-1].memory / 1e6:7.0f}{ratio}{''.join(f'; {each}' for each in faults)}",
              flush=True)
        wrong += [f"{name}: {row.name} {each}" for each in faults]
    return wrong


def run_figures(options):
    for name in FIGURES:
        print(f"\n{name}.py", flush=True)
        if subprocess.call([sys.executable, TESTS / f"bench/{name}.py", "--linewise",
                            options.linewise]):
            yield f"{name}.py misses a target"


def main():
    parser = parser_for(__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=", ".join(SUITES))
    parser.add_argument("--seed", type=int, default=random.randrange(1_000_000))
    parser.add_argument("--runs", type=int, default=3, help="default: %(default)s")
    parser.add_argument("--figures", action="store_true")
    options = parser.parse_args()
    print(f"seed {options.seed}")
    tools = Tools(options.linewise)
    wrong = [fault for name in options.suites or SUITES
             for fault in print_suite(name, run_suite(name, tools, options))]
    if options.figures:
        wrong += run_figures(options)
    sys.exit("\n".join(["", *wrong]) if wrong else 0)


if __name__ == "__main__":
    main()
