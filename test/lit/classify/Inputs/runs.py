"""runs.py FOLDER: makes up 60 files of `perf stat -x';'` to train on."""

import sys
from pathlib import Path

for label, snoops, misses in ("good", 1, 1), ("bad-fs", 400, 1), ("bad-ma", 1, 400):
    folder = Path(sys.argv[1], label)
    folder.mkdir(parents=True)
    for run in range(20):
        (folder / f"p{run % 4}-{run}.csv").write_text(
            "1000000;;instructions:u;500;50,00;;\n"
            f"{snoops * (100 + run)};;cpu/event=0xd2,umask=4/u;500;50,00;;\n"
            f"{misses * (100 + run)};;dTLB-load-misses:u;500;50,00;;\n"
            f"{1000 + run};;branches:u;500;50,00;;\n"
            "<not supported>;;LLC-stores:u;0;100,00;;\n")
