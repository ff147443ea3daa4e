"""What call-site wrappers cost, in instructions as Valgrind counts them.

The limits are 2%, which is less than CPU time varies from run to run on a shared machine. The
benchmark fails if a wrapper runs 2% more instructions than the same code as a macro, or if
the plugin adds 2% to the instructions that Clang runs on files with no wrappers.
"""

import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from bench import TESTS, parser_for
from compile_time import projects

from timing import output_of

LIMIT = 0.02
ROUNDS = 1_000_000
CASES = ["inlined", "called", "by-value", "malloc", "variadic"]


def count(command):
    """The instructions that a command runs, and what it prints."""
    result = subprocess.run(
        ["valgrind", "--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=/dev/null",
         *command], check=True, capture_output=True, text=True)
    return int(re.search(r"I\s+refs:\s+([\d,]+)", result.stderr)[1].replace(",", "")), result.stdout


def compare_with_macros(clang, plugin, scratch):
    """Returns the greatest growth among the cases."""
    programs = [f"{scratch}/macros", f"{scratch}/wrappers"]
    for program, flags in zip(programs, [[], plugin]):
        output_of(clang, "-O2", *flags, f"-I{TESTS.parent}/runtime/include",
                  TESTS / "bench/wrappers/hooks.c", "-o", program)
    print(f"{'Instructions a round':24}{'macro':>10}{'wrapper':>10}{'growth':>9}")
    growths = []
    for case in CASES:
        runs = [count([program, case, str(ROUNDS)]) for program in programs]
        if runs[0][1] != runs[1][1] or f"calls {ROUNDS}\n" not in runs[1][1]:
            sys.exit(f"{case}: the macro gives {runs[0][1]!r} and the wrapper {runs[1][1]!r}")
        macro, wrapper = ((run[0] - count([program, case, "0"])[0]) / ROUNDS
                          for run, program in zip(runs, programs))
        growths.append(wrapper / macro - 1)
        print(f"{case:24}{macro:10.1f}{wrapper:10.1f}{growths[-1]:+9.1%}", flush=True)
    return max(growths)


def compare_compiling(clang, plugin, options, scratch):
    """Returns the growth over all the files.

    The front end's part is what the plugin adds under -fsyntax-only: loading it and watching for
    wrappers. The rest is embedding the IR.
    """
    print(f"\n{'Million instructions':24}{'plain':>10}{'plugin':>10}{'growth':>9}{'front end':>11}")
    rows = []
    for _, files, flags in projects():
        # Files at even steps through the order of size.
        files.sort(key=lambda file: file.stat().st_size)
        for part in range(options.files):
            file = files[(2 * part + 1) * len(files) // (2 * options.files)]
            command = [clang, "-w", *shlex.split(options.cflags), *flags, str(file)]
            rows.append([count([*command, *stage, *extra])[0]
                         for stage in (["-c", "-o", f"{scratch}/out.o"], ["-fsyntax-only"])
                         for extra in ([], plugin)])
            report_file(file.name, *rows[-1])
    return report_file("all", *map(sum, zip(*rows)))


def report_file(name, plain, with_plugin, plain_front, plugin_front):
    growth = with_plugin / plain - 1
    print(f"{name:24}{plain / 1e6:10.0f}{with_plugin / 1e6:10.0f}{growth:+9.1%}"
          f"{(plugin_front - plain_front) / plain:+11.2%}", flush=True)
    return growth


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--cflags", default="-O2 -g", help="default: %(default)s")
    parser.add_argument("--files", type=int, default=2,
                        help="how many of each project to compile; default: %(default)s")
    options = parser.parse_args()
    clang = output_of(options.linewise, "cc", "-print-prog-name=clang").strip()
    built = shlex.split(output_of(options.linewise, "flags"))[0].removeprefix("-fplugin=")
    with tempfile.TemporaryDirectory() as scratch:
        # Valgrind 3.19 gives up on Clang's DWARF 5.
        for part in Path(built).parent.glob("linewise*.so"):
            output_of("strip", "--strip-debug", part, "-o", f"{scratch}/{part.name}")
        plugin = [f"-fplugin={scratch}/linewise.so"]
        growths = [compare_with_macros(clang, plugin, scratch),
                   compare_compiling(clang, plugin, options, scratch)]
    return int(max(growths) >= LIMIT)


if __name__ == "__main__":
    sys.exit(main())
