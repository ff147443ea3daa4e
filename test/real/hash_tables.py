"""Distils lookup and insert in uthash and stb_ds, from Debian's headers: see docs/hash-tables.md.

It fails unless each distillate is complete, has its chain or its probe as a repeat, and is verified
at several trip counts; and with --seconds, unless each is made in that much CPU time.
"""

import json
import sys

import corpus
import debian
from lackey import children_seconds
from parsers import BUILD, absolute, parser_with_clang
from timing import output_of

CASES = corpus.CASES / "hash"
LIBC = [CASES / "compare.c", corpus.CASES / "string.c"]
UTHASH, STB_DS = ("uthash-dev", CASES / "uthash.c", []), ("libstb-dev", CASES / "stb_ds.c", LIBC)
FUNCTIONS = {"uthash_lookup": UTHASH, "uthash_insert": UTHASH,
             "stb_lookup": STB_DS, "stb_insert": STB_DS}


def objects_of(function, options):
    package, source, libc = FUNCTIONS[function]
    compiler = [options.clang, "-O2", "-g", f"-I{debian.binary(package) / 'usr' / 'include'}"]
    return [corpus.compile_file(compiler, source, options.work),
            *(corpus.compile_file([*compiler, "-fno-builtin"], part, options.work)
              for part in libc)]


def measure(function, options):
    """Prints a row, and returns whether it meets the targets."""
    distillate, guide = options.work / f"{function}.distillate", CASES / f"{function}.guide"
    command = [options.linewise, "distill", *objects_of(function, options), "--function", function,
               "-j1", "-o", distillate, *(["--guide", guide] if guide.exists() else [])]
    start = children_seconds()
    output_of(*command)
    seconds = children_seconds() - start
    paths = json.loads(output_of(options.linewise, "verify", distillate, "--samples=8",
                                 "--format=json"))["paths"]
    counts = sorted({trips for path in paths for trips in path.get("trips", [])})
    print(f"{function:14} {len(paths):5} {sum('trips' in path for path in paths):13} "
          f"{seconds:11.2f}  {', '.join(map(str, counts))}")
    return len(counts) >= 3 and seconds < options.seconds


def main():
    parser = parser_with_clang(__doc__)
    parser.add_argument("functions", nargs="*", metavar="FUNCTION", help=", ".join(FUNCTIONS))
    parser.add_argument("--work", type=absolute, default=BUILD / "hash-tables")
    parser.add_argument("--seconds", type=float, default=float("inf"))
    options = parser.parse_args()
    for function in set(options.functions) - set(FUNCTIONS):
        parser.error(f"there is no function called {function}")
    options.work.mkdir(parents=True, exist_ok=True)
    print("function       paths with a repeat CPU seconds  verified at trip counts")
    failed = [name for name in options.functions or FUNCTIONS if not measure(name, options)]
    sys.exit(f"{', '.join(failed)} missed a target" if failed else 0)


if __name__ == "__main__":
    main()
