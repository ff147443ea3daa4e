"""What recording costs: inside an entry function, outside it, and on the disk.

Each program is built with -O2 -g, plainly and with --mode=record. The two run in turn, several
times, and the least CPU time of each counts. The benchmark fails if an entry function takes over
twice as long, if other code takes over 5% longer, or if a billion calls leave a larger log than a
thousand. Every log is distilled, and must account for every call.
"""

import json
import sys
import tempfile
from pathlib import Path

from bench import TESTS, parser_for
from compile_time import projects

from timing import output_of

INSIDE_LIMIT, OUTSIDE_LIMIT = 2, 1.05
SECONDS_A_RUN = 0.05

# By program: its entry functions, each of which is a case, and the cases that are outside them.
PROGRAMS = {
    "lwIP": (["tcp_input"], []),
    "zlib": (["inflate", "deflate", "crc32", "adler32"], []),
    "kernels": (["find_hashed", "find_chained", "find_sorted", "add_up", "run_filters",
                 "count_parity"], []),
    "Lua": (["luaL_newstate"], ["script"]),
}


class Program:
    def __init__(self, linewise, name, entries, scratch):
        self.linewise, self.log = linewise, f"{scratch}/run.lwlog"
        files, flags = next((rest for other, *rest in projects() if other == name), ([], []))
        files = [file for file in files if file.name not in ("lua.c", "luac.c")]
        flags = [*flags, *{f"-I{file.parent}" for file in files}]
        self.plain, self.recorded = f"{scratch}/{name}", f"{scratch}/{name}-recorded"
        driver = TESTS / f"bench/record/{name.lower()}.c"
        common = ["-O2", "-g", "-w", *flags, *files, driver, "-lm"]
        output_of(linewise, "cc", *common, "-o", self.plain)
        output_of(linewise, "cc", "--mode=record", "--entry=" + ",".join(entries), *common,
                  "-o", self.recorded)

    def run(self, records, case, calls):
        """The nanoseconds a call, and the checksum."""
        command = ([self.linewise, "run", "-o", self.log, "--", self.recorded] if records
                   else [self.plain])
        time, checksum = output_of(*command, case, str(calls)).split()
        return float(time), checksum

    def compare(self, case, runs):
        """The calls that were made, and the least time of each build."""
        calls = 1
        while self.run(False, case, calls)[0] * calls < 1e9 * SECONDS_A_RUN:
            calls *= 3
        rounds = [[self.run(records, case, calls) for records in (False, True)]
                  for _ in range(runs)]
        if len({checksum for pair in rounds for _, checksum in pair}) != 1:
            sys.exit(f"{case}: recording changes the results")
        return calls, *(min(results)[0] for results in zip(*rounds))

    def distil(self, function):
        return json.loads(output_of(self.linewise, "distill", self.log, "--function", function,
                                    "-o", self.log + ".distillate", "--format", "json"))

    def paths(self, function, calls):
        """Of the latest run. The program's set-up may make calls too."""
        summary = self.distil(function)
        self.run(True, function, 1)
        counted = summary["calls"] - self.distil(function)["calls"] + 1
        if counted != calls:
            sys.exit(f"{function}: {counted} calls were counted, of {calls}")
        return summary["path_count"]

    def log_size(self, case, calls):
        self.run(True, case, calls)
        size = Path(self.log).stat().st_size
        self.paths(case, calls)
        return size


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--runs", type=int, default=15, help="default: %(default)s")
    parser.add_argument("--only", choices=PROGRAMS, help="one program")
    options = parser.parse_args()
    missed = False
    print(f"{'Nanoseconds a call':28}{'plain':>12}{'recorded':>12}{'ratio':>7}{'paths':>7}")
    with tempfile.TemporaryDirectory() as scratch:
        for name in [options.only] if options.only else PROGRAMS:
            entries, others = PROGRAMS[name]
            program = Program(options.linewise, name, entries, scratch)
            for case in others or entries:
                calls, plain, recorded = program.compare(case, options.runs)
                paths = "" if others else program.paths(case, calls)
                is_over = recorded / plain > (OUTSIDE_LIMIT if others else INSIDE_LIMIT)
                missed |= is_over
                print(f"{name + (' outside: ' if others else ': ') + case:28}{plain:12.1f}"
                      f"{recorded:12.1f}{recorded / plain:7.2f}{paths:7}"
                      f"{'  over the limit' if is_over else ''}", flush=True)
            if name == "kernels":
                few, many = (program.log_size("count_parity", calls) for calls in (10**3, 10**9))
                missed |= many > few
                print(f"Log of count_parity: {few} bytes for 1,000 calls, {many} for 1,000,000,000")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
