"""inputs.py NAME...: for each path in `show`'s JSON, prints the values of those inputs."""

import json
import sys

for path in json.load(sys.stdin)["paths"]:
    print(*(path["inputs"].get(name, 0) for name in sys.argv[1:]))
