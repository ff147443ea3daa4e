"""Distils lwIP's receive and send from snapshots of a running driver: see docs/lwip.md.

The same driver runs under Valgrind's lackey. It fails unless each distillate is complete and
verified, has lackey's instructions and its accesses to every pcb, one by one, and has the walk of
the pcb list as one repeat; and unless a guide, with no process, gives the same lines for receive.
"""

import json
import os
import re
import sys

import corpus
import debian
from lackey import accesses_of, calls_in, children_seconds, lines_of, steps_in, symbols_of, trace
from parsers import absolute, parser_with_clang
from timing import output_of

CASES = corpus.CASES / "lwip"
# Which call of each is the driver's own: tcp_input() has called tcp_output() before.
CALLS = {"tcp_input": 1, "tcp_write": 1, "tcp_output": 2}


def build_driver(options):
    library, driver = corpus.lwip_library(), options.work / "driver"
    options.work.mkdir(parents=True, exist_ok=True)
    debian.run([options.clang, "-O2", "-gdwarf-4", *library.flags, *library.sources,
                CASES / "driver.c", "-o", driver], options.work)
    return driver


class Run:
    """The driver's three calls as lackey saw them, and its pcbs in the order of their list."""

    def __init__(self, driver, connections):
        log = trace(driver, str(connections))
        symbols = symbols_of(driver)
        bias = int(re.search(r"main (0x\w+)", log)[1], 16) - symbols["main"][0]
        self.starts = {name: start + bias for name, (start, _) in symbols.items()}
        self.pcbs = [range(int(start, 16), int(start, 16) + int(size))
                     for start, size in re.findall(r"pcb (0x\w+) (\d+)", log)]
        calls = calls_in(steps_in(log), {self.starts[function] for function in CALLS})
        self.calls = dict(zip(CALLS, calls, strict=True))

    def is_at(self, instruction, step):
        """glibc's instructions are only counted, as it may be loaded anywhere."""
        function, _, offset = instruction.rpartition("+")
        start = self.starts.get(function.rpartition(":")[2])
        return start is None or start + int(offset, 16) == step[0]

    def has_run(self, instructions, steps):
        return len(instructions) == len(steps) and all(map(self.is_at, instructions, steps))

    def pcb_accesses(self, function):
        return [access for access in accesses_of(self.calls[function])
                if any(access[1] in pcb for pcb in self.pcbs)]

    def connection_lines(self, accesses):
        return lines_of(access for access in accesses if access[1] in self.pcbs[-1])


def unroll(path, run, steps):
    """The path's instructions, and its accesses with the trips of the walk before each. The number
    of trips is the distillate's, and lackey says which lap each took."""
    instructions, data, done, walked = [], [], {"instructions": 0, "data": 0}, 0

    def take(spans):
        instructions.extend(path["instructions"][slice(*spans["instructions"])])
        data.extend((access, walked) for access in path["data"][slice(*spans["data"])])

    def is_next(lap):
        body = path["instructions"][slice(*lap["instructions"])]
        return run.has_run(body + body[:1], steps[len(instructions):][:len(body) + 1])

    for repeat in path.get("repeats", []):
        take({key: (done[key], repeat["laps"][0][key][0]) for key in done})
        for _ in range(path["inputs"][repeat["counter"]]):
            take(next(filter(is_next, repeat["laps"]), repeat["laps"][0]))
            walked += walks_list(repeat)
        done = {key: repeat["laps"][-1][key][1] for key in done}
    take({key: (done[key], None) for key in done})
    return instructions, data


def walks_list(repeat):
    return "tcp_active_pcbs" in repeat["variables"].values()


def pcb_accesses(path, data, pcbs):
    """The accesses through the pointers that the distillate has for pcbs, at real addresses."""
    walkers = {name: initial == "tcp_active_pcbs" for repeat in path.get("repeats", [])
               if walks_list(repeat) for name, initial in repeat["variables"].items()}
    found = []
    for access, walked in data:
        base, _, offset = access["address"].partition(" + ")
        places = {"pcb": -1, "tcp_active_pcbs": 0,
                  **{name: walked - (not is_ahead) for name, is_ahead in walkers.items()}}
        if base in places:
            found.append((access["kind"], pcbs[places[base]].start + int(offset or 0),
                          access["size"]))
    return found


def distil(options, name, *arguments):
    """The only path of a distillate that is complete and verified, and the seconds it took."""
    file, started = options.work / f"{name}.distillate", children_seconds()
    output_of(options.linewise, "distill", "-o", file, *arguments)
    seconds = children_seconds() - started
    output_of(options.linewise, "verify", file)
    [path] = json.loads(output_of(options.linewise, "show", file, "--format=json"))["paths"]
    return path, seconds


def check(options, driver, run, function):
    """Prints a row of the table, and returns what is wrong."""
    connections, steps = len(run.pcbs), run.calls[function]
    path, seconds = distil(options, f"{function}-{connections}", "--function", function,
                           f"--call={CALLS[function]}", "--snapshot", "--", driver,
                           str(connections))
    instructions, data = unroll(path, run, steps)
    ours, theirs = pcb_accesses(path, data, run.pcbs), run.pcb_accesses(function)
    trips = [path["inputs"][repeat["counter"]] for repeat in path.get("repeats", [])
             if walks_list(repeat)]
    print(f"| {connections} | `{function}` | {trips[0] if trips else ''} | {len(instructions):,} "
          f"| {len(steps):,} | {len(run.connection_lines(ours))} "
          f"| {len(run.connection_lines(theirs))} | {len(lines_of(ours))} "
          f"| {len(lines_of(theirs))} | {seconds:.2f} |", flush=True)
    faults = {"its instructions are not lackey's": not run.has_run(instructions, steps),
              "its accesses to the pcbs are not lackey's": not theirs or ours != theirs,
              "the walk is not one repeat": function == "tcp_input" and trips != [connections - 1]}
    return [f"FAIL {function} behind {connections}: {fault}"
            for fault, found in faults.items() if found]


def check_guided(options, driver, run):
    path, seconds = distil(options, "guided", driver, "--function=tcp_input",
                           f"--guide={CASES / 'receive.guide'}")
    ours = pcb_accesses(path, [(access, 0) for access in path["data"]], run.pcbs)
    theirs = run.pcb_accesses("tcp_input")
    print(f"With a guide, `tcp_input` touches {len(lines_of(ours))} lines of the pcb, and takes "
          f"{seconds:.2f} s.")
    return [] if ours == theirs else ["FAIL with a guide: the accesses to the pcb are not lackey's"]


def parse_options():
    parser = parser_with_clang(__doc__)
    parser.add_argument("--work", type=absolute, default="build/lwip",
                        help="the folder that keeps the driver and the distillates")
    parser.add_argument("--connections", type=int, nargs="+", default=[1, 10, 100])
    return parser.parse_args()


def main():
    options = parse_options()
    os.environ["LD_BIND_NOW"] = "1"  # as in a snapshot
    driver = build_driver(options)
    runs = {count: Run(driver, count) for count in options.connections}
    print("| pcbs | Function | Trips of the walk | Instructions | By lackey | Lines of the pcb "
          "| By lackey | Lines of all pcbs | By lackey | Seconds |")
    print("|--:|---" + "|--:" * 8 + "|")
    failures = [failure for run in runs.values() for function in CALLS
                for failure in check(options, driver, run, function)]
    output_of(options.linewise, "verify", "--function=tcp_output", "--call=2", "--expand",
              "--snapshot", "--", driver)
    if 1 in runs:
        failures += check_guided(options, driver, runs[1])
    sys.exit("\n".join(failures) or 0)


if __name__ == "__main__":
    main()
