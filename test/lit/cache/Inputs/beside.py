"""beside.py LINEWISE PLAIN WATCHED: wander()'s counts must be Cachegrind's, for any geometry."""

import json
import subprocess
import sys
from pathlib import Path

linewise, plain, watched = sys.argv[1:]
GEOMETRIES = [(32768, 8, 1 << 20, 16, 64), (4096, 1, 65536, 2, 64), (65536, 2, 1 << 19, 8, 64),
              (16384, 4, 1 << 18, 4, 32), (32768, 8, 1 << 20, 8, 128),
              (49152, 12, 3 << 18, 12, 64), (1024, 8, 1 << 16, 8, 64), (1 << 19, 8, 1 << 20, 8, 64)]
SLACK = 3  # the return address, and what start-up left in the caches


def cachegrind(seed, first, first_ways, last, last_ways, line):
    subprocess.run(["valgrind", "--tool=cachegrind", "--cache-sim=yes", "--log-file=/dev/null",
                    f"--D1={first},{first_ways},{line}", f"--I1=32768,8,{line}",
                    f"--LL={last},{last_ways},{line}", f"--cachegrind-out-file={plain}.out",
                    plain, str(seed)], check=True)
    text = Path(f"{plain}.out").read_text()
    events = text.partition("events:")[2].splitlines()[0].split()
    rows = text.partition("fn=wander\n")[2].partition("\nf")[0].splitlines()
    total = dict(zip(["line", *events], map(sum, zip(*(map(int, row.split()) for row in rows)))))
    return [total["Dr"] + total["Dw"], total["D1mr"] + total["D1mw"], total["DLmr"] + total["DLmw"]]


def ours(seed, first, first_ways, last, last_ways, line):
    geometry = f"L1d={first}:{first_ways},LL={last}:{last_ways},line={line}"
    subprocess.run([linewise, "run", "--cache", geometry, "-o", f"{watched}.log", "--", watched,
                    str(seed)], check=True)
    report = subprocess.check_output([linewise, "report", f"{watched}.log", "--format=json"])
    row = next(row for row in json.loads(report)["cache"]["functions"]
               if row["function"] == "wander")
    return [row["data_accesses"], row["l1d_misses"], row["ll_misses"]]


for seed, geometry in enumerate(GEOMETRIES):
    theirs, own = cachegrind(seed, *geometry), ours(seed, *geometry)
    print(geometry, theirs, own)
    assert min(own) > 10000 and all(abs(a - b) <= SLACK for a, b in zip(theirs, own))
