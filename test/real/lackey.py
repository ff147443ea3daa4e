"""What Valgrind's lackey sees a program do, for the scripts that compare that with a distillate."""

import itertools
import re
import resource

from timing import output_of

LACKEY = ["valgrind", "--quiet", "--tool=lackey", "--trace-mem=yes", "--basic-counts=no",
          "--vex-iropt-level=0", "--vex-guest-chase=no", "--log-fd=1"]
KINDS = {"L": "r", "S": "w", "M": "rmw"}
LINE_SIZE = 64


def symbols_of(program):
    """The address and size of each symbol that has a size."""
    rows = map(str.split, output_of("nm", "--print-size", program).splitlines())
    return {row[3]: (int(row[0], 16), int(row[1], 16)) for row in rows if len(row) == 4}


def trace(*command):
    """What lackey prints of a run, mixed with the program's own output."""
    return output_of(*LACKEY, *command)


def steps_in(log):
    """Each instruction that lackey saw: its address, size and accesses."""
    steps = []
    for kind, address, size in re.findall(r"(?m)^ ?([ILSM]) +(\w+),(\d+)$", log):
        place = int(address, 16), int(size)
        if kind == "I":
            steps.append((*place, accesses := []))
            continue
        if kind == "M" and accesses[-1:] == [("r", *place)]:
            accesses.pop()  # it reports the load of a locked instruction a second time
        accesses.append((KINDS[kind], *place))
    return steps


def calls_in(steps, entries):
    """The steps of each outermost call of a function that starts at one of `entries`."""
    calls, return_address = [], None
    for (before, size, _), step in itertools.pairwise(steps):
        if step[0] == return_address:
            return_address = None
        elif not return_address and step[0] in entries:
            return_address = before + size
            calls.append([])
        if return_address:
            calls[-1].append(step)
    return calls


def accesses_of(steps):
    return [access for _, _, accesses in steps for access in accesses]


def within(accesses, start, length):
    return [(kind, address - start, size) for kind, address, size in accesses
            if 0 <= address - start < length]


def lines_of(accesses):
    return {byte // LINE_SIZE for _, start, size in accesses for byte in range(start, start + size)}


def children_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
