"""Distils real code and has the processor check every path: see docs/verifying.md.

It fails on any difference, on a complete path that is not verified, and on a path that is
incomplete for anything but a budget, an endless loop or code that was not given.
"""

import collections
import functools
import json
import os
import resource
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import corpus
from parsers import absolute, parser_with_clang

EXCUSES = ("budget spent", "out of time", "the solver could not decide", "code that was not given",
           "only another thread or a device can end")


class Runner:
    def __init__(self, options):
        self.options = options
        self.compilers = {"clang": options.clang, "gcc": "gcc"}

    def objects(self, library, build):
        command = [self.compilers[build[0]], build[1], "-g", *library.flags]
        return [corpus.compile_file(command, source, self.options.work)
                for source in library.sources]

    def distill_command(self, job):
        return [self.options.linewise, "distill", *self.objects(job.library, job.build),
                *job.library.given, "--function", job.function, "-j", "1", *job.budgets,
                *(word for condition in job.assumptions for word in ("--assume", condition))]

    def verify(self, job):
        """The report of `verify`, or the message of the command that failed."""
        with tempfile.NamedTemporaryFile(dir=self.options.work, suffix=".distillate") as file:
            for command in ([*self.distill_command(job), "-o", file.name],
                            [self.options.linewise, "verify", file.name, "--format=json", "-j1",
                             f"--samples={self.options.samples}"]):
                result = subprocess.run(command, capture_output=True, text=True)
                if result.returncode not in (0, 1, 3):
                    return f"{command[1]} exited with {result.returncode}: {result.stderr}"
        return json.loads(result.stdout)


@functools.cache
def is_call(library, position):
    """Whether the line at `file.c:12` calls something. A jump table's does not."""
    name, _, number = position.partition(":")
    lines = [source.read_text().splitlines()[int(number) - 1] for source in library.sources
             if isinstance(source, Path) and source.name == name]
    return any("(" in line and "switch" not in line for line in lines)


def is_excused(job, path):
    if path["verdict"] != "incomplete" or not job.budgets:
        return path["verdict"] == "verified"
    if "unknown pointer" in path["reason"]:  # a callback is code that was not given
        return is_call(job.library, path["source"])
    return any(excuse in path["reason"] for excuse in EXCUSES)


def complaints(job, report):
    if isinstance(report, str):
        return [report]
    return [json.dumps(path) for path in report["paths"] if not is_excused(job, path)]


def count(report):
    if isinstance(report, str):
        return collections.Counter()
    counts = collections.Counter(path["verdict"] for path in report["paths"])
    counts.update(distillates=1, whole=int(report["verified"]),
                  instructions=report["instructions"], accesses=report["accesses"],
                  samples=report["samples"])
    return counts


def print_totals(totals):
    columns = ["subjects", "distillates", "whole", "verified", "different", "not verifiable",
               "incomplete", "samples", "instructions", "accesses"]
    rows = {**totals, "all": sum(totals.values(), collections.Counter())}
    print(" " * 7, *(f"{column:>10}" for column in columns))
    for suite, counts in rows.items():
        print(f"{suite:7}", *(f"{counts[column]:{max(len(column), 10)},}" for column in columns))
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"{usage.ru_utime + usage.ru_stime:.0f} CPU seconds")


def check(runner, jobs):
    """Prints what went wrong and the totals, and returns the number of failures."""
    totals = collections.defaultdict(collections.Counter)
    subjects = collections.defaultdict(set)  # those with a verified path
    failures = 0
    with ThreadPoolExecutor(runner.options.jobs) as pool:
        for job, report in zip(jobs, pool.map(runner.verify, jobs)):
            if found := complaints(job, report):
                failures += 1
                print(f"FAIL {job.suite} {job.name} {' '.join(job.build)}", *found[:3],
                      shlex.join(map(str, runner.distill_command(job))), sep="\n  ", flush=True)
            counts = count(report)
            totals[job.suite] += counts
            if counts["verified"]:
                subjects[job.suite].add(job.name)
    for suite, counts in totals.items():
        counts["subjects"] = len(subjects[suite])
        if 4 * counts["subjects"] < 3 * len({job.name for job in jobs if job.suite == suite}):
            failures += 1
            print(f"FAIL {suite}: over a quarter of its subjects have no verified path")
    print_totals(totals)
    return failures


def parse_options():
    parser = parser_with_clang(__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=", ".join(corpus.SUITES))
    parser.add_argument("--work", type=absolute, required=True,
                        help="the folder that keeps the objects")
    parser.add_argument("--full", action="store_true", help="run everything, not a sample")
    parser.add_argument("--only", metavar="NAME", help="one subject, such as inflate or csmith7")
    parser.add_argument("--samples", type=int, default=8, help="to try near each path")
    parser.add_argument("-j", "--jobs", type=int, default=len(os.sched_getaffinity(0)))
    options = parser.parse_args()
    for suite in set(options.suites) - set(corpus.SUITES):
        parser.error(f"there is no suite called {suite}")
    return options


def main():
    options = parse_options()
    options.work.mkdir(parents=True, exist_ok=True)
    jobs = [job for suite in options.suites or corpus.SUITES
            for job in corpus.SUITES[suite]()
            if (job.name == options.only if options.only else options.full or job.in_sample)]
    if not jobs:
        sys.exit(f"nothing is called {options.only}")
    failures = check(Runner(options), jobs)
    sys.exit(f"{failures} failed" if failures else 0)


if __name__ == "__main__":
    main()
