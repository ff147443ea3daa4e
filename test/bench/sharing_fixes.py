"""Whether the fixes that --mode=sharing suggests pay, in plain builds of the scenarios.

Each time is the least wall time of several runs, so this needs two idle cores. It fails if a fix
does not make its scenario faster.
"""

import subprocess
import sys
import tempfile
import time

from bench import TESTS, parser_for

from timing import output_of

ROUNDS = 20_000_000


def seconds(program, scenario):
    start = time.perf_counter()
    subprocess.run([program, scenario, str(ROUNDS)], check=True)
    return time.perf_counter() - start


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--runs", type=int, default=5, help="default: %(default)s")
    options = parser.parse_args()
    clang = output_of(options.linewise, "cc", "-print-prog-name=clang").strip()
    slower = []
    with tempfile.TemporaryDirectory() as scratch:
        programs = {f"{scratch}/shared": [], f"{scratch}/fixed": ["-DFIXED"]}
        for program, flags in programs.items():
            output_of(clang, "-O2", *flags, TESTS / "cases/sharing/false.c", "-o", program)
        print(f"{'':12}{'shared':>9}{'fixed':>9}{'speed-up':>10}")
        for scenario in output_of(f"{scratch}/shared").split():
            runs = [[seconds(each, scenario) for each in programs] for _ in range(options.runs)]
            shared, fixed = map(min, zip(*runs))
            print(f"{scenario:12}{shared:7.3f} s{fixed:7.3f} s{shared / fixed:10.1f}", flush=True)
            slower += [scenario] * (fixed >= shared)
    sys.exit(f"no faster: {', '.join(slower)}" if slower else 0)


if __name__ == "__main__":
    main()
