"""play.py LINEWISE PROGRAM: runs each of a program's scenarios, and prints what is found in it.

Each runs on one core and on all of them, and must give the same findings.
"""

import json
import os
import subprocess
import sys

linewise, program = sys.argv[1:]
log = f"{program}.lwlog"


def findings(scenario, cores):
    subprocess.run([program, scenario], check=True, env={**os.environ, "LINEWISE_LOG": log},
                   preexec_fn=lambda: os.sched_setaffinity(0, cores))
    report = json.loads(subprocess.check_output([linewise, "report", log, "--format=json"]))
    assert not report["warnings"], report["warnings"]
    return report["sharing"]


def summary(sharing):
    return [sharing["verdict"], *((each["kind"], each["object"]) for each in sharing["findings"])]


for scenario in subprocess.check_output([program], text=True).split():
    all_cores = os.sched_getaffinity(0)
    found, alone = findings(scenario, all_cores), findings(scenario, [min(all_cores)])
    assert summary(found) == summary(alone), (scenario, found, alone)
    print(f"{scenario}: {found['verdict']}")
    for each in found["findings"]:
        print(f"  {each['kind']} {each['pattern']} in {each['object']} ({each['storage']}):",
              " ".join(sorted(each["fields"])[:4]), each.get("condition", ""))
        print(f"    {each['fix']}")
