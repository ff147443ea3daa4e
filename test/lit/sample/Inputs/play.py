"""play.py LINEWISE PROGRAM [SCENARIO...]: samples each scenario, and prints what is found in it.

The work grows until there are samples enough, whatever the speed of the machine.
"""

import json
import subprocess
import sys

SAMPLES = 100

linewise, program, *scenarios = sys.argv[1:]
log = f"{program}.lwlog"


def sample(scenario):
    rounds = 2_000_000
    while True:
        subprocess.run([linewise, "run", "--sample", "-o", log, "--", program, scenario,
                        str(rounds)], check=True)
        report = json.loads(subprocess.check_output([linewise, "report", log, "--format=json"]))
        sharing = report["sharing"]
        assert sharing["source"] == "samples"
        if sharing["samples"] >= SAMPLES:
            return sharing
        rounds = int(rounds * min(20, 2 * SAMPLES / (sharing["samples"] + 1)))


for scenario in scenarios or subprocess.check_output([program], text=True).split():
    found = sample(scenario)
    print(f"{scenario}: {found['verdict']}{'' if found['complete'] else ', incomplete'}")
    for each in found["findings"]:
        print(f"  {each['kind']} {each['pattern']} in {each['object']} ({each['storage']}):",
              *sorted(each["fields"])[:4])
        print(f"    {each['fix']}")
        print(f"    {'confirmed' if each['confirmed'] else 'unconfirmed'} at",
              *sorted(each["sources"]))
