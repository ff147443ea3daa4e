"""random_programs.py HEADER COMPILER...: wraps every function of some of Csmith's programs.

Each must print the checksum that it prints unwrapped, and the wrapper must see as many calls as
-finstrument-functions does.
"""

import re
import subprocess
import sys
from pathlib import Path

SEEDS = [2, 3, 4]


def output_of(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, timeout=60).stdout


header, *compiler = sys.argv[1:]
compiler += ["-w", "-I/usr/include/csmith", "random.c", "-o", "random"]
for seed in SEEDS:
    Path("random.c").write_text(output_of("csmith", "--seed", str(seed)))
    output_of(*compiler)
    checksum = output_of("./random")
    symbols = output_of("llvm-nm", "--defined-only", "random")
    functions = ",".join(re.findall(r" t (\w+)$", symbols, re.MULTILINE))
    output_of(*compiler, "-include", header, "-finstrument-functions",
              f"-fplugin-arg-linewise-wrap=count:{functions}")
    wrapped_checksum, counts = output_of("./random").splitlines(keepends=True)
    wrapped_calls, entries = map(int, counts.split())
    assert wrapped_checksum == checksum, seed
    assert wrapped_calls == entries > 100, (seed, counts)
