"""The JSON and the SARIF for sizes() in report.c. The addresses must follow from the inputs."""

import json
import sys

report, sarif = (json.load(open(path)) for path in sys.argv[1:])
assert (report["verdict"], report["complete"]) == ("leaks", True)
offsets = [lambda key: f"line+{key[0] & 63:#x}", lambda key: f"page+{key[1] * 16:#x}",
           lambda key: f"pages+{key[1] * 4096:#x}"]
seen = [["yes", "no", "no"], ["yes", "yes", "no"], ["yes", "yes", "yes"]]
for leak, offset, observers in zip(report["leaks"], offsets, seen, strict=True):
    assert leak["kind"] == "address"
    assert list(leak["seen_by"].values()) == observers
    keys = report["pairs"][leak["pair"] - 1]["secrets"][0]["values"]
    assert [run["shows"] for run in leak["runs"]] == [offset(bytes.fromhex(key)) for key in keys]

(run,) = sarif["runs"]
for result, leak in zip(run["results"], report["leaks"], strict=True):
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"]
    assert (result["ruleId"], result["level"]) == ("secret-address", "error")
    place = result["locations"][0]["physicalLocation"]
    assert f"{place['artifactLocation']['uri']}:{place['region']['startLine']}" == leak["source"]
