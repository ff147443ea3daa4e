"""check.py LINEWISE SOURCE SHARE BUILD...: each function of the source, built with each command,
must be complete, have a repeat, and agree with the processor at several trip counts and on inputs
near those. The exported Python program must agree with the same runs.

Each function gets one build in SHARE, in turn; 1 is all of them.
"""

import json
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

ORACLES = runpy.run_path(str(Path(__file__).parents[2] / "verify" / "Inputs" / "oracles.py"))
LINEWISE, SOURCE, SHARE, *BUILDS = sys.argv[1:]


def linewise(*arguments):
    result = subprocess.run([LINEWISE, *arguments], capture_output=True, text=True)
    if result.returncode:
        sys.exit(f"linewise {shlex.join(arguments)}\n{result.stdout[-3000:]}{result.stderr}")
    return result.stdout


def check(code, function, with_python):
    linewise("distill", code, "--function", function, "-j1", "--max-trips=12", "-o", "loop")
    report = json.loads(linewise("verify", "loop", "-j1", "--samples=6", "--format=json"))
    counts = {trips for path in report["paths"] for trips in path.get("trips", [])}
    if len(counts) < 3:
        sys.exit(f"{function} in {code} was replayed only at the trip counts {counts}")
    if with_python:
        Path("loop.py").write_text(linewise("show", "loop", "--format=python"))
        runs = map(json.loads, linewise("verify", "loop", "--dump").splitlines())
        assert ORACLES["python"](runs, "loop.py")


def main():
    functions = re.findall(r"(?m)^(?!static)\w.*?(\w+)\(.*\)$", Path(SOURCE).read_text())
    checked = 0
    for turn, build in enumerate(BUILDS):
        code = f"build{turn}.o"
        subprocess.run([*shlex.split(build), "-g", "-fno-builtin", "-c", SOURCE, "-o", code],
                       check=True)
        for number, function in enumerate(functions):
            if (number + turn) % int(SHARE) == 0:
                check(code, function, with_python=checked % 4 == 0)
                checked += 1
    print(f"{checked} distillates of {len(functions)} functions agree")


if __name__ == "__main__":
    main()
