"""What --mode=sharing, --mode=cache and run --sample cost on six real programs.

Each time is the least CPU time of several runs, taken in turn. The benchmark fails if a program's
output changes, or unless, by geometric mean:
 - exact sharing, with four threads, takes at most 2.7 times the time and twice the memory;
 - sampling, with four threads, adds at most 2%, with the time of `linewise run` itself;
 - cache mode, with one thread, is 6 times as fast as Cachegrind, and within 5% of its misses.
"""

import json
import math
import statistics
import sys
import tempfile
from pathlib import Path

from bench import parser_for

import programs
import projects
from timing import output_of, quickest, weighed

THREADS = 4
GEOMETRY = "L1d=32K:8,L1i=32K:8,LL=8M:16"
CACHEGRIND = ["valgrind", "--tool=cachegrind", "--cache-sim=yes", "--D1=32768,8,64",
              "--I1=32768,8,64", "--LL=8388608,16,64", "--log-file=/dev/null"]


def run_once(command, scratch):
    return weighed(command, LINEWISE_LOG=f"{scratch}/log", LINEWISE_CACHE=GEOMETRY).checked()


def run_in_turn(commands, runs, scratch):
    results = [[run_once(command, scratch) for command in commands] for _ in range(runs)]
    if len({run.data for turn in results for run in turn}) > 1:
        sys.exit(f"{commands} print different results")
    return [quickest(each) for each in zip(*results)]


class Bench:
    def __init__(self, options, scratch):
        self.options, self.scratch = options, scratch

    def command(self, name, mode, threads):
        linewise = self.options.linewise
        compilers = (projects.compilers(linewise, f"--mode={mode}") if mode != "plain"
                     else programs.clang_of(linewise))
        folder = (self.options.work or Path(self.scratch)).resolve() / f"{name}-{mode}"
        return programs.command(name, programs.build(name, folder, compilers), threads)

    def compare(self, name, mode, threads):
        commands = [self.command(name, kind, threads) for kind in ("plain", mode)]
        plain, watched = run_in_turn(commands, self.options.runs, self.scratch)
        report = output_of(self.options.linewise, "report", f"{self.scratch}/log", "--format=json")
        return plain, watched, json.loads(report)[mode]

    def sharing(self, name):
        plain, watched, report = self.compare(name, "sharing", THREADS)
        ratios = watched.seconds / plain.seconds, watched.memory / plain.memory
        print(f"{name:10}{plain.seconds:8.2f} s{plain.memory / 1e6:7.1f} MB{ratios[0]:8.2f}"
              f"{ratios[1]:8.2f}  {report['verdict']}", flush=True)
        return ratios

    def sample(self, name):
        """A percent is less than runs differ by, so this takes the median of neighbouring pairs."""
        plain = self.command(name, "plain", THREADS)
        log = f"{self.scratch}/log"
        sampled = [self.options.linewise, "run", "--sample", "-o", log, "--", *plain]
        pairs = [run_in_turn([plain, sampled][::order], 1, self.scratch)[::order]
                 for order in (1, -1) * self.options.runs]
        ratios = sorted(after.seconds / before.seconds for before, after in pairs)
        report = json.loads(output_of(self.options.linewise, "report", log, "--format=json"))
        sharing, ratio = report["sharing"], statistics.median(ratios)
        print(f"{name:10}{min(before.seconds for before, _ in pairs):8.2f} s{ratio - 1:+8.1%}"
              f"{ratios[0] - 1:+8.1%}{ratios[-1] - 1:+8.1%}{sharing['samples']:9}  "
              f"{sharing['verdict']}{'' if sharing['complete'] else ', incomplete'}", flush=True)
        return [ratio]

    def cache(self, name):
        plain, watched, report = self.compare(name, "cache", 1)
        counts = Path(self.scratch, "cachegrind")
        peer = run_once([*CACHEGRIND, f"--cachegrind-out-file={counts}",
                         *self.command(name, "plain", 1)], self.scratch)
        lines = dict(line.split(":", 1) for line in counts.read_text().splitlines()
                     if line.startswith(("events:", "summary:")))
        total = dict(zip(lines["events"].split(), map(int, lines["summary"].split())))
        first = report["l1d_misses"] / (total["D1mr"] + total["D1mw"])
        last = report["ll_misses"] / (total["DLmr"] + total["DLmw"])
        print(f"{name:10}{plain.seconds:8.2f} s{watched.seconds / plain.seconds:8.2f}"
              f"{peer.seconds / plain.seconds:12.1f}{peer.seconds / watched.seconds:8.1f}"
              f"{first - 1:+11.1%}{last - 1:+11.1%}", flush=True)
        return peer.seconds / watched.seconds, *(math.exp(abs(math.log(r))) for r in (first, last))


def means(measure, names):
    return [statistics.geometric_mean(column) for column in zip(*map(measure, names))]


def check_sharing(bench, names):
    print(f"{'sharing':10}{'plain':>10}{'':10}{'time':>8}{'memory':>8}  verdict")
    time, memory = means(bench.sharing, names)
    print(f"{'mean':30}{time:8.2f}{memory:8.2f}\n")
    return time <= 2.7 and memory <= 2


def check_cache(bench, names):
    print(f"{'cache':10}{'plain':>10}{'time':>8}{'Cachegrind':>12}{'ratio':>8}{'L1 misses':>11}"
          f"{'LL misses':>11}")
    ratio, first, last = means(bench.cache, names)
    print(f"{'mean':40}{ratio:8.1f}{first - 1:11.1%}{last - 1:11.1%}\n")
    return ratio >= 6 and max(first, last) <= 1.05


def check_sample(bench, names):
    print(f"{'sample':10}{'plain':>10}{'time':>8}{'least':>8}{'most':>8}{'samples':>9}  verdict")
    ratio, = means(bench.sample, names)
    print(f"{'mean':20}{ratio - 1:+8.1%}\n")
    return ratio <= 1.02


CHECKS = {"sharing": check_sharing, "sample": check_sample, "cache": check_cache}


def main():
    parser = parser_for(__doc__)
    parser.add_argument("names", nargs="*", metavar="PROGRAM", help=", ".join(programs.PROGRAMS))
    parser.add_argument("--mode", choices=CHECKS, action="append", help="default: all")
    parser.add_argument("--work", type=Path, help="a folder that keeps the builds for another run")
    parser.add_argument("--runs", type=int, default=3, help="default: %(default)s")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options, scratch)
        missed = [mode for mode in options.mode or CHECKS
                  if not CHECKS[mode](bench, options.names or programs.PROGRAMS)]
    sys.exit(f"missed: {', '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
