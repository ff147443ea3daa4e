"""Unfolds Debian's Lua over scripts, and compares it with the same sources built plainly.

By default the script is one full of errors, coroutines, hooks and collections, which the rehearsal
does not get to. --full also rehearses those, and runs edited scripts. --speed times the benchmarks.
"""

import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import namedtuple
from pathlib import Path

import debian
from parsers import parser_with_clang

HERE = Path(__file__).resolve().parent
FLAGS = ["-w", "-DLUA_USE_POSIX"]
TARGET, MOST_SECONDS, MOST_BYTES = 2, 300, 4 << 30

# The input that is rehearsed, and the one that is timed.
BENCHMARKS = {
    "binary-trees": ("8", "14"),
    "fannkuch-redux": ("7", "10"),
    "mandelbrot": ("64", "1000"),
    "n-body": ("1000", "400000"),
    "spectral-norm": ("40", "600"),
}

Run = namedtuple("Run", "status output seconds memory")


def run(command, data="", program=None):
    """The time and the memory are those of the command and its children."""
    Path("input").write_text(data)
    with open("input") as given, tempfile.TemporaryFile() as output:
        child = subprocess.Popen(command, executable=program, stdin=given, stdout=output,
                                 stderr=output)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        output.seek(0)
        return Run(child.returncode, output.read(), usage.ru_utime + usage.ru_stime,
                   usage.ru_maxrss << 10)


def succeed(command, data="", program=None):
    result = run(command, data, program)
    if result.status or program and not result.output:
        sys.exit(f"{program or command[0]} failed:\n{result.output.decode()}")
    return result


def interpret(program, script, data):
    return succeed(["lua", f"{script}.lua"], data, f"./{program}")


def sources():
    return sorted(path for path in debian.lua().glob("*.c") if path.name != "luac.c")


def build(options, program, *flags):
    succeed([options.clang, *FLAGS, *flags, *sources(), "-lm", "-o", program])
    return program


def unfold(options, script, sample):
    """Builds a program that has the script's name. Returns the run of the analysis."""
    Path("sample").write_text(sample)
    analysis = succeed([options.linewise, "specialize", *sources(), "--format", "json",
                        "--cflags", " ".join(["-O2", "-g0", *FLAGS]), "-o", "lua.o",
                        "--argv", f"lua {script}.lua", "--file", f"{script}.lua",
                        "--snapshot", "--interpreter", "luaV_execute", "--rehearse", "sample"])
    succeed([options.clang, "lua.o", "-lm", "-o", script])
    unfolded = json.loads(analysis.output)["unfolded"]
    if unfolded["covered"] < 0.5 * unfolded["rehearsed"]:
        sys.exit(f"{script}: too little was unfolded: {unfolded}")
    return analysis


def compare(program, script, data):
    expected, found = (run(["lua", f"{script}.lua"], data, name)
                       for name in ("./plain", f"./{program}"))
    if (found.status, found.output) != (expected.status, expected.output):
        sys.exit(f"{script}.lua on {data}:\n{Path(f'{script}.lua').read_text()}\n"
                 f"gives\n{found.output}\nand not\n{expected.output}")
    return expected


def check_surprises(options, sample):
    unfold(options, "surprises", sample)
    for data in ("1000 1000000", "1000 600", "300 1"):
        output = compare("surprises", "surprises", data).output
    for sign in (b"stack traceback", b"'n%0'", b"stack overflow", b"interrupted!"):
        if sign not in output:
            sys.exit(f"surprises.lua did not print {sign}:\n{output.decode()}")
    print(f"surprises.lua, rehearsed on {sample}: the same behaviour")


def check_edits(options, script, data, count=200):
    """Each edit changes an operator, a number or a variable, and so a few words of bytecode."""
    unfold(options, script, BENCHMARKS[script][0])
    path, chooser, outputs = Path(f"{script}.lua"), random.Random(1), set()
    text = path.read_text()
    kinds = [[" + ", " - ", " * ", " / "], [" 1 ", " 2 ", " 1.0 ", ' "1" '],
             ["vx", "vy", "dx", "mass", "nothing"]]
    places = [(match, kind) for kind in kinds
              for match in re.finditer("|".join(map(re.escape, kind)), text)]
    for match, kind in chooser.choices(places, k=count):
        path.write_text(text[:match.start()] + chooser.choice(kind) + text[match.end():])
        outputs.add(compare(script, script, data).output)
    path.write_text(text)
    compare(script, "surprises", "1000 600")
    compare(script, "missing", "")
    print(f"{script}.lua: the same behaviour after {count} edits, with {len(outputs)} outputs")


def build_guided(options, script, sample):
    """With profile-guided optimisation, on the input of the rehearsal."""
    os.environ["LLVM_PROFILE_FILE"] = f"{script}.profraw"
    interpret("counting", script, sample)
    merger = Path(shutil.which(options.clang)).resolve().with_name("llvm-profdata")
    succeed([merger, "merge", f"{script}.profraw", "-o", "profile"])
    return build(options, "guided", "-O2", "-flto", "-fuse-ld=lld", "-fprofile-use=profile")


def least_times(options, programs, script, data):
    rounds = [[interpret(program, script, data) for program in programs]
              for _ in range(options.rounds)]
    if len({result.output for results in rounds for result in results}) != 1:
        sys.exit(f"{script}: the outputs differ")
    return [min(result.seconds for result in results) for results in zip(*rounds)]


def measure(options):
    peers = [build(options, f"lua{level}", level, "-flto", "-fuse-ld=lld")
             for level in ("-O2", "-O3")]
    build(options, "counting", "-O2", "-fprofile-generate")
    print("| Script | Input | Peer, s | Unfolded, s | Speed-up | Against PGO "
          "| Unfolded for the one above | Analysis, s | Analysis, MB |\n|---" + "|--:" * 8 + "|")
    analyses = {script: unfold(options, script, sample)
                for script, (sample, _) in BENCHMARKS.items()}
    ratios, names = [], list(BENCHMARKS)
    for script, other in zip(names, names[-1:] + names):
        sample, data = BENCHMARKS[script]
        own, foreign, guided, *plain = least_times(
            options, [script, other, build_guided(options, script, sample), *peers], script, data)
        ratios.append((min(plain) / own, guided / own, min(plain) / foreign))
        print(f"| `{script}` | {data} | {min(plain):.3f} | {own:.3f} |",
              *(f"{ratio:.2f} |" for ratio in ratios[-1]),
              f"{analyses[script].seconds:.0f} | {analyses[script].memory >> 20} |", flush=True)
    means = [statistics.geometric_mean(column) for column in zip(*ratios)]
    print("| Geometric mean | | | |", *(f"{mean:.2f} |" for mean in means), "| |")
    if means[0] < TARGET or any(analysis.seconds > MOST_SECONDS or analysis.memory > MOST_BYTES
                                for analysis in analyses.values()):
        sys.exit("a target is missed")


def check(options):
    build(options, "plain", "-O0")
    check_surprises(options, "200 1000000")
    if options.full:
        check_surprises(options, "400 100")
        check_edits(options, "n-body", "50")


def main():
    parser = parser_with_clang(__doc__)
    parser.add_argument("--full", action="store_true")
    parser.add_argument("--speed", action="store_true")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for folder in (HERE / "lua", HERE.parent / "bench" / "lua"):
            shutil.copytree(folder, scratch, dirs_exist_ok=True)
        os.chdir(scratch)
        (measure if options.speed else check)(options)


if __name__ == "__main__":
    main()
