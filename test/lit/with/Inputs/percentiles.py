"""percentiles.py LINEWISE LOG TIMES: each percentile is within 1/64 of the range that TIMES gives.

A line of TIMES is a call's source line, and a lower and an upper bound on its nanoseconds.
"""

import json
import subprocess
import sys

linewise, log, times = sys.argv[1:]
calls = [list(map(int, line.split())) for line in open(times)]
report = json.loads(subprocess.check_output([linewise, "report", log, "--format", "json"]))
assert len(report["latency"]) == len({line for line, _, _ in calls})
for site in report["latency"]:
    own = [bounds for line, *bounds in calls if site["source"].endswith(f":{line}")]
    lower, upper = map(sorted, zip(*own))
    assert site["calls"] == len(own) == sum(bucket["calls"] for bucket in site["histogram"])
    assert sum(lower) <= site["total_ns"] <= sum(upper)
    for key, thousandths in dict(min=1, p50=500, p90=900, p99=990, p999=999, max=1000).items():
        rank = -(-len(own) * thousandths // 1000) - 1
        assert lower[rank] * 63 / 64 <= site[f"{key}_ns"] <= upper[rank] * 65 / 64, (key, site)
