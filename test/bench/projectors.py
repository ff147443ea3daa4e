"""Times each projector on distillates of 131,072 paths, and fails if one takes 10 s."""

import sys
import tempfile

from bench import TESTS, parser_for

from timing import cpu_seconds

LIMIT = 10

SCRIPT = """
def project(path):
    session = path.symbol("session")
    offsets = [access.address - session for access in path.accesses]
    return len({offset // 64 for offset in offsets if offset.is_constant})
"""


def main():
    parser = parser_for(__doc__)
    linewise = parser.parse_args().linewise
    functions, slowest = ["fields", "tables", "loop"], 0
    with tempfile.TemporaryDirectory() as work:
        with open(f"{work}/script.py", "w") as file:
            file.write(SCRIPT)
        for function in functions:
            for suffix, flags in [("old", "-O2 -g"), ("new", "-O2 -g -DWIDER")]:
                cpu_seconds([
                    linewise, "distill", TESTS / "bench/sessions.c", "--function", function,
                    "--cflags", flags, "--loops=summarise", "-o", f"{work}/{function}.{suffix}",
                ])
        print("| Projector |", " | ".join(f"`{function}`" for function in functions), "|")
        for name, arguments in [
            ("hitmiss", "hitmiss {0}.old"),
            ("hitmiss --workload", "hitmiss {0}.old --workload session"),
            ("layout", "layout {0}.old --type session"),
            ("diff", "diff {0}.old {0}.new"),
            ("project", f"project {work}/script.py {{0}}.old"),
        ]:
            commands = [[linewise, *arguments.format(f"{work}/{f}").split()] for f in functions]
            times = [(cpu_seconds(c), cpu_seconds([*c, "--format=json"])) for c in commands]
            slowest = max(slowest, *map(max, times))
            cells = " | ".join(f"{text:.1f}, {json:.1f}" for text, json in times)
            print(f"| `{name}` | {cells} |", flush=True)
    return 1 if slowest >= LIMIT else 0


if __name__ == "__main__":
    sys.exit(main())
