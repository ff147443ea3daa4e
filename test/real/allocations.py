"""Builds real projects with --with=alloc, runs their tests, and checks the profile of a workload.

Heaptrack watches the same run, and names each call by unwinding the stack. For each line of the
project, its calls, bytes, live bytes and live blocks must equal ours, and with one thread its peak.
"""

import collections
import json
import sys
import tempfile
from pathlib import Path

import projects
from parsers import parser_for
from timing import output_of

FIGURES = ["calls", "bytes", "live_bytes", "live_blocks", "peak_bytes"]
ROUNDS = 10


def read_heaptrack(path):
    """The figures of each (file name, line) that calls an allocator.

    The lines of its file define strings, code addresses, stacks and kinds of allocation (a size and
    a stack), which are numbered in order. Those that begin with + and - allocate and free.
    """
    strings, places, stacks, kinds = [""], [None], [None], []
    sites = collections.defaultdict(collections.Counter)
    for line in output_of("zstdcat" if path.suffix == ".zst" else "zcat", path).splitlines():
        tag, _, rest = line.partition(" ")
        numbers = [int(word, 16) for word in rest.split()] if tag in set("ita+-") else []
        if tag == "s":
            strings.append(rest.partition(" ")[2])
        elif tag == "i":  # an address, a module, and a function, a file and a line for each frame
            place = (Path(strings[numbers[3]]).name, numbers[4]) if len(numbers) > 4 else None
            places.append("runtime" if "liblinewise-rt" in strings[numbers[1]] else place)
        elif tag == "t":
            stacks.append(places[numbers[0]])
        elif tag == "a":
            kinds.append((numbers[0], sites[stacks[numbers[1]]]))
        elif tag == "+":
            size, site = kinds[numbers[0]]
            site.update(calls=1, bytes=size, live_bytes=size, live_blocks=1)
            site["peak_bytes"] = max(site["peak_bytes"], site["live_bytes"])
        elif tag == "-":
            size, site = kinds[numbers[0]]
            site.subtract(live_bytes=size, live_blocks=1)
    return sites


def read_report(linewise, log):
    report = json.loads(output_of(linewise, "report", log, "--format", "json"))
    if report["warnings"]:
        sys.exit(f"the report warns: {report['warnings']}")
    sites = collections.defaultdict(collections.Counter)
    for site in report["allocations"]:
        file, _, line = site["source"].rpartition(":")
        sites[Path(file).name, int(line)].update({figure: site[figure] for figure in FIGURES})
    return sites


def compare(linewise, build, threads):
    """Prints the totals, and returns the number of lines that differ."""
    with tempfile.TemporaryDirectory() as scratch:
        output_of("env", "NO_LOOKASIDE=1", f"LINEWISE_LOG={scratch}/log", "heaptrack", "-o",
                  f"{scratch}/trace", build.workload, str(threads), str(ROUNDS))
        ours = read_report(linewise, f"{scratch}/log")
        theirs = read_heaptrack(next(Path(scratch).glob("trace.*")))
    files = {file.name for file in build.folder.rglob("*.c")}
    lines = {line for line in theirs if isinstance(line, tuple) and line[0] in files} | set(ours)
    figures = FIGURES if threads == 1 else FIGURES[:-1]
    different = [line for line in sorted(lines)
                 if any(ours[line][figure] != theirs[line][figure] for figure in figures)]
    for line in different:
        print(f"FAIL {line}: ours {dict(ours[line])}, heaptrack's {dict(theirs[line])}")
    total = sum(ours.values(), collections.Counter())
    print(f"  {threads} thread(s): {total['calls']:,} calls and {total['bytes']:,} bytes at "
          f"{sum(site['calls'] > 0 for site in ours.values())} of {len(ours)} lines; "
          f"{len(different)} differ from heaptrack", flush=True)
    return len(different) + (not total["calls"])


def main():
    parser = parser_for(__doc__)
    parser.add_argument("names", nargs="*", metavar="PROJECT",
                        help=", ".join(projects.LIBRARIES_IN_C))
    parser.add_argument("--work", type=Path, help="a folder that keeps the builds for another run")
    parser.add_argument("--optimisation", default="-O2", help="default: %(default)s")
    options = parser.parse_args()
    failures = 0
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch).chmod(0o755)
        work = (options.work or Path(scratch)).resolve()
        for name in options.names or projects.LIBRARIES_IN_C:
            build = projects.Build(name, work / f"{name}-alloc",
                                   projects.compilers(options.linewise, "--with=alloc"),
                                   options.optimisation)
            print(name, flush=True)
            failures += sum(compare(options.linewise, build, threads) for threads in (1, 4))
            print(f"  its own tests: {build.test()}", flush=True)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
