"""Runs whole programs natively and in the explorer at the IR level, and compares what they report.

usage: compare.py LINEWISE FOLDER PROGRAM FLAGS...

PROGRAM is a source file that uses report.h, or FIRST-LAST for the Csmith programs with those seeds.
Each FLAGS is one way to compile it to IR. Scratch files go in FOLDER.
"""

import json
import re
import signal
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
COMMON = ["-w", "-ffp-contract=off", f"-I{HERE}", "-I/usr/include/csmith"]
VARIABLE = re.compile(
    r"(?m)^(@\S+) = (?:(?!external )[a-z_()]+ )*?global (.*?)(, (comdat|align|!).*)?$")


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def leading_type(text):
    depth = 0
    for place, character in enumerate(text):
        depth += (character in "[{<") - (character in "]}>")
        if character == " " and depth == 0:
            return text[:place]


def with_start(ir):
    """Adds `start`, which calls main. To the explorer a variable's contents are unknown, so it
    first gives each its initial value."""
    constants, copies = "", ""
    for number, (name, initial, *_) in enumerate(VARIABLE.findall(ir)):
        size = f"ptrtoint (ptr getelementptr ({leading_type(initial)}, ptr null, i32 1) to i64)"
        constants += f"@initial.{number} = private constant {initial}\n"
        copies += f"call void @llvm.memcpy(ptr {name}, ptr @initial.{number}, i64 {size}, i1 0)\n"
    return f"{ir}\n{constants}define void @start() {{\n{copies}call i32 @main()\nret void\n}}\n"


def native_numbers(source, folder, *limiter):
    libraries = ["-lstdc++"] if source.suffix == ".cpp" else []
    run("clang", *COMMON, "-DNATIVE", source, HERE / "report.c", *libraries, "-lm", "-o",
        folder / "native")
    return [int(line) for line in run(*limiter, folder / "native").split()]


def explored_numbers(linewise, source, folder, flags):
    def compiled(file):
        return run("clang", *COMMON, *flags.split(), "-S", "-emit-llvm", file, "-o", "-")

    (folder / "program.ll").write_text(with_start(compiled(source)))
    (folder / "report.ll").write_text(compiled(HERE / "report.c"))
    distillate = folder / "start.distillate"
    run(linewise, "distill", folder / "program.ll", folder / "report.ll", "--function", "start",
        "-o", distillate)
    (path,) = json.loads(run(linewise, "show", distillate, "--format", "json"))["paths"]
    assert path["end"] == "return", (path["end"], path.get("reason"), path.get("source"))
    return [int(access["address"], 0) % 2**64 for access in path["data"]
            if access["kind"] == "prefetch"]


def compare(linewise, source, folder, ways, expected):
    assert expected, f"{source} reports nothing"
    for flags in ways:
        print(source, flags, flush=True)
        found = explored_numbers(linewise, source, folder, flags)
        for place, pair in enumerate(zip(expected, found, strict=True)):
            assert pair[0] == pair[1], f"report {place} is {pair[1]:#x}, not {pair[0]:#x}"


def main(linewise, folder, program, *ways):
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    seeds = re.fullmatch(r"(\d+)-(\d+)", program)
    if not seeds:
        source = Path(program)
        return compare(linewise, source, folder, ways, native_numbers(source, folder))
    compared = 0
    for seed in range(int(seeds[1]), int(seeds[2]) + 1):
        source = folder / f"csmith{seed}.c"
        source.write_text(run("csmith", "--no-argc", "--seed", str(seed), cwd=folder))
        try:
            expected = native_numbers(source, folder, "prlimit", "--cpu=1")
        except subprocess.CalledProcessError as failure:
            if failure.returncode != -signal.SIGKILL:
                raise
            print(source, "does not end natively")
            continue
        compare(linewise, source, folder, ways, expected)
        compared += 1
    assert compared


if __name__ == "__main__":
    main(*sys.argv[1:])
