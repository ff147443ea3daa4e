"""accesses.py LINEWISE OUTPUT ARGUMENT...: distils, and prints the result a fact to a line."""

import json
import subprocess
import sys


def distill(linewise, output, arguments):
    status = subprocess.run([linewise, "distill", "-o", output, *arguments],
                            stdout=subprocess.DEVNULL).returncode
    assert status in (0, 3), f"distill exited with {status}"
    return json.loads(subprocess.run([linewise, "show", output, "--format", "json"],
                                     stdout=subprocess.PIPE).stdout)


def main():
    result = distill(sys.argv[1], sys.argv[2], sys.argv[3:])
    print("level", result["level"])
    for precondition in result["preconditions"]:
        print("assumes", precondition)
    for path in result["paths"]:
        print("path", path["condition"])
        for access in path["data"]:
            print(access["kind"], access["size"],
                  *(access[key] or "-" for key in ("address", "field", "source", "instruction")),
                  sep=" | ")
        print("end", path["end"], path.get("reason", ""))
    print("complete" if result["complete"] else "unfinished")


if __name__ == "__main__":
    main()
