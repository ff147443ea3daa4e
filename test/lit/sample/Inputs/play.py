"""Samples each scenario of a program, and prints what is found in it.

The work grows until the threads have had many of the scheduler's turns, whatever the speed of the
machine, and then for as long as the report says that it could not tell.
"""

import argparse
import json
import os
import subprocess

SAMPLES = 100
LEAST_SECONDS, MOST_SECONDS = 0.2, 5  # of CPU

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("linewise")
parser.add_argument("program")
parser.add_argument("scenarios", nargs="*")
parser.add_argument("--doubtful", action="store_true", help="more work would settle nothing")
parser.add_argument("--confirmed", action="store_true", help="give watchpoints the time they need")
options = parser.parse_args()
log = f"{options.program}.lwlog"


def run(scenario, rounds):
    child = subprocess.Popen([options.linewise, "run", "--sample", "-o", log, "--",
                              options.program, scenario, str(rounds)])
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    report = subprocess.run([options.linewise, "report", log, "--format=json"], check=True,
                            capture_output=True)
    return json.loads(report.stdout)["sharing"], usage.ru_utime + usage.ru_stime


def is_settled(sharing):
    return ((sharing["complete"] or options.doubtful) and
            (all(each["confirmed"] for each in sharing["findings"]) or not options.confirmed))


def sample(scenario):
    rounds = 2_000_000
    while True:
        sharing, seconds = run(scenario, rounds)
        assert sharing["source"] == "samples"
        shortfall = max(SAMPLES / (sharing["samples"] + 1), LEAST_SECONDS / seconds)
        if shortfall <= 1 and (is_settled(sharing) or seconds > MOST_SECONDS):
            return sharing
        rounds = int(rounds * min(20, max(2, 1.5 * shortfall)))


for scenario in (options.scenarios or
                 subprocess.check_output([options.program], text=True).split()):
    found = sample(scenario)
    print(f"{scenario}: {found['verdict']}{'' if found['complete'] else ', incomplete'}")
    for each in found["findings"]:
        print(f"  {each['kind']} {each['pattern']} in {each['object']} ({each['storage']}):",
              *sorted(each["fields"])[:4])
        print(f"    {each['fix']}")
        print(f"    {'confirmed' if each['confirmed'] else 'unconfirmed'} at",
              *sorted(each["sources"]))
