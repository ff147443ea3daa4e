"""books.py LINEWISE LOG BOOKS SLACK: the report agrees with a program's own books."""

import json
import subprocess
import sys

linewise, log, books, slack = sys.argv[1:]
report = json.loads(subprocess.check_output([linewise, "report", log, "--format", "json"]))
sites = {site["callee"]: site for site in report["allocations"]}
for line in open(books):
    callee, *figures = line.split()
    *exact, peak = map(int, figures)
    site = sites.pop(callee)
    assert [site[key] for key in ("calls", "bytes", "live_bytes", "live_blocks")] == exact, site
    assert peak <= site["peak_bytes"] <= peak + int(slack), (site, peak)
assert not sites
