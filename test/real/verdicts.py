"""Checks the shipped tree on programs that it was not trained on.

Each is built at three levels of optimisation, and run with the caches of three hosts, on one core
and on all. The check fails unless 99% of the verdicts are right and none is a false bad-fs.
"""

import itertools
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from parsers import parser_for

ROOT = Path(__file__).resolve().parents[2]
LEVELS = [["-O0"], ["-O2"], ["-O3", "-march=native"]]
CACHES = ["L1d=32K:8,L2=512K:8,LL=4M:16", "L1d=48K:12,L2=1280K:10,LL=48M:12",
          "L1d=64K:4,L2=1M:8,LL=128M:16"]
THREADS = ["2", "4", "8"]

# Counts cannot tell these from true sharing, since atomics or locks do the sharing. They are
# reported by themselves.
SYNCHRONISED = {"reader", "locks", "interleaved"}


def listed(executable):
    return subprocess.check_output([executable], text=True).splitlines()


def dot_products(_executable, _threads):
    return [("local", "good", []), ("shared", "bad-fs", []), ("permuted", "bad-ma", [])]


def unseen(executable, threads):
    return [(*line.split(), [threads]) for line in listed(executable)]


def scenarios(label):
    return lambda executable, _threads: [(name, label, []) for name in listed(executable)]


SUITES = {
    "docs/examples/dot.c": dot_products,
    "test/cases/verdicts/unseen.cpp": unseen,
    "test/cases/sharing/false.c": scenarios("bad-fs"),
    "test/cases/sharing/innocent.c": scenarios("good"),
}


def verdict_of(options, command, cache, cores, scratch):
    log = scratch / "log"
    subprocess.run([options.linewise, "run", "-o", log, "--cache", cache, "--", *command],
                   check=True, stdout=subprocess.DEVNULL,
                   preexec_fn=lambda: os.sched_setaffinity(0, cores))
    tree = ["--tree", options.tree] if options.tree else []
    return json.loads(subprocess.check_output(
        [options.linewise, "report", log, "--format=json", *tree]))["sharing"]


def try_build(options, source, level, scratch):
    """Yields each run's name, class and verdict."""
    executable = scratch / "program"
    subprocess.run([options.linewise, "c++" if source.endswith(".cpp") else "cc", "--mode=cache",
                    *level, "-pthread", ROOT / source, "-o", executable], check=True)
    everywhere = os.sched_getaffinity(0)
    for (cache, threads), cores in itertools.product(zip(CACHES, THREADS),
                                                     ({min(everywhere)}, everywhere)):
        for name, label, arguments in SUITES[source](executable, threads):
            found = verdict_of(options, [executable, name, *arguments], cache, cores, scratch)
            if found["verdict"] != label and name not in SYNCHRONISED:
                tests = ", ".join(f"{test['event']} {test['rate']:.3g}" for test in found["tests"])
                print(f"{name} {' '.join(arguments + level)}, {cache}, {len(cores)} cores: "
                      f"{label} was called {found['verdict']}: {tests}", flush=True)
            yield name, label, found["verdict"]


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--tree", help="instead of the shipped one")
    options = parser.parse_args()
    counts, programs = Counter(), set()
    with tempfile.TemporaryDirectory() as scratch:
        for source, level in itertools.product(SUITES, LEVELS):
            for name, label, verdict in try_build(options, source, level, Path(scratch)):
                if name in SYNCHRONISED:
                    counts.update(synchronised=1, found=verdict == label)
                    continue
                programs.add((source, name))
                counts.update(runs=1, right=verdict == label, alarms=label != verdict == "bad-fs")
    print(f"{len(programs)} programs: {counts['right']} of {counts['runs']} runs right "
          f"({counts['right'] / counts['runs']:.2%}), {counts['alarms']} false bad-fs\n"
          f"false sharing by atomics or locks: {counts['found']} of {counts['synchronised']} found")
    return counts["right"] < 0.99 * counts["runs"] or counts["alarms"] > 0


if __name__ == "__main__":
    sys.exit(main())
