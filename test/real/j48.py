"""Checks that `linewise train` grows and prunes the same trees as Weka's J48.

Both learn from the same runs: seeded random ones, with noise, ties and missing counts, and with
--mini-programs the simulated runs that the shipped tree comes from. Two trees are the same if
they test the same events in the same places, and each leaf has the same class, runs and errors.
It needs Java, so it is not part of ctest.
"""

import json
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import debian
from parsers import parser_for

CLASSES = ["good", "bad-fs", "bad-ma"]
LINE = re.compile(r"(?:\|   )*(\S+) (<=|>) [^:\s]+(?:: (\S+) \(([\d.]+)(?:/([\d.]+))?\))?")


def write_random_runs(folder, seed):
    """Files as `perf stat -x,` writes them, in which the classes overlap."""
    chance = random.Random(seed)
    events = chance.randint(2, 8)
    centres = [[chance.uniform(0, 3) for _ in range(events)] for _ in CLASSES]
    grain, missing = chance.choice([1, 1, 500]), chance.choice([0, 0, 0.05, 0.2])
    for name in CLASSES:
        (folder / name).mkdir(parents=True)
    for run in range(chance.choice([60, 200, 900])):
        label = run if run < len(CLASSES) else chance.randrange(len(CLASSES))
        lines = ["1000000,,instructions,1000,100.00,,"]
        for event, centre in enumerate(centres[label]):
            count = int(1000 * chance.lognormvariate(centre, 0.9)) // grain * grain
            lines.append(f"<not counted>,,e{event},0,0.00,," if chance.random() < missing
                         else f"{count},,e{event},500,50.00,,")
        (folder / CLASSES[label] / f"all-{run}.csv").write_text("\n".join(lines) + "\n")


def flatten_ours(node):
    """In preorder: an event for a test, and (class, runs, errors) for a leaf."""
    if "runs" not in node:
        return [node["event"], *flatten_ours(node["at_most"]), *flatten_ours(node["above"])]
    runs = [node["runs"].get(name, 0) for name in CLASSES]
    return [(CLASSES[runs.index(max(runs))], sum(runs), sum(runs) - max(runs))]


def flatten_wekas(text):
    nodes = []
    for match in filter(None, map(LINE.fullmatch, text.splitlines())):
        event, side, label, runs, errors = match.groups()
        if side == "<=":
            nodes.append(event)
        if label:
            nodes.append((label, float(runs), float(errors or 0)))
    return nodes


def is_same(ours, wekas):
    """Weka prints two decimals."""
    if isinstance(ours, str) or isinstance(wekas, str):
        return ours == wekas
    return ours[0] == wekas[0] and all(abs(a - b) < 0.011 for a, b in zip(ours[1:], wekas[1:]))


def j48(arff, *options):
    jar = debian.binary("weka") / "usr/share/java/weka.jar"
    return subprocess.run(["java", "-XX:TieredStopAtLevel=1", "-cp", jar,
                           "weka.classifiers.trees.J48", "-t", arff, *options],
                          check=True, capture_output=True, text=True).stdout


def compare(name, linewise, folder, *source):
    """Prints a row. Returns whether the trees are the same, and whether a subtree was raised."""
    arff = folder / "runs.arff"
    result = json.loads(subprocess.check_output(
        [linewise, "train", *source, "--all-events", "--arff", arff, "-o", folder / "tree",
         "--format", "json"]))
    ours, wekas = flatten_ours(result["tree"]["root"]), flatten_wekas(j48(arff, "-no-cv"))
    same = len(ours) == len(wekas) and all(map(is_same, ours, wekas))
    raised = wekas != flatten_wekas(j48(arff, "-no-cv", "-S"))
    print(f"{name:14} {result['runs']:5} runs {len(ours):4} nodes  "
          f"{'same' if same else 'DIFFERENT'}{', with raising' if raised else ''}", flush=True)
    return same, raised


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--seeds", type=int, default=40)
    parser.add_argument("--mini-programs", action="store_true")
    arguments = parser.parse_args()
    results = []
    with tempfile.TemporaryDirectory() as scratch:
        for seed in range(arguments.seeds):
            folder = Path(scratch, str(seed))
            write_random_runs(folder, seed)
            results.append(compare(f"seed {seed}", arguments.linewise, folder,
                                   "--perf-stat", folder))
        if arguments.mini_programs:
            results.append(compare("mini-programs", arguments.linewise, Path(scratch)))
    same, raised = map(sum, zip(*results))
    print(f"{same} of {len(results)} trees are the same; {raised} had a subtree raised")
    return same != len(results)


if __name__ == "__main__":
    sys.exit(main())
