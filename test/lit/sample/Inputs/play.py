"""play.py LINEWISE PROGRAM [SCENARIO...]: samples each scenario, and prints what is found in it.

The work grows until the threads have had many of the scheduler's turns, whatever the speed of the
machine, and then for as long as the report asks for more.
"""

import json
import os
import subprocess
import sys

SAMPLES = 100
LEAST_SECONDS, MOST_SECONDS = 0.2, 3  # of CPU

linewise, program, *scenarios = sys.argv[1:]
log = f"{program}.lwlog"


def run(scenario, rounds):
    child = subprocess.Popen([linewise, "run", "--sample", "-o", log, "--", program, scenario,
                              str(rounds)])
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    report = subprocess.run([linewise, "report", log, "--format=json"], check=True,
                            capture_output=True)
    return json.loads(report.stdout), usage.ru_utime + usage.ru_stime


def sample(scenario):
    rounds = 2_000_000
    while True:
        report, seconds = run(scenario, rounds)
        sharing = report["sharing"]
        assert sharing["source"] == "samples"
        shortfall = max(SAMPLES / (sharing["samples"] + 1), LEAST_SECONDS / seconds)
        wants_more = any("more work" in warning for warning in report.get("warnings", []))
        if shortfall <= 1 and not (wants_more and seconds < MOST_SECONDS):
            return sharing
        rounds = int(rounds * min(20, max(2, 1.5 * shortfall)))


for scenario in scenarios or subprocess.check_output([program], text=True).split():
    found = sample(scenario)
    print(f"{scenario}: {found['verdict']}{'' if found['complete'] else ', incomplete'}")
    for each in found["findings"]:
        print(f"  {each['kind']} {each['pattern']} in {each['object']} ({each['storage']}):",
              *sorted(each["fields"])[:4])
        print(f"    {each['fix']}")
        print(f"    {'confirmed' if each['confirmed'] else 'unconfirmed'} at",
              *sorted(each["sources"]))
