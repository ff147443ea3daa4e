"""Distils the fast paths of Linux's TCP from the kernel's own objects: see docs/linux.md.

The same objects run in a process under Valgrind's lackey. It fails unless each distillate is
complete and verified, touches the lines of the socket that lackey saw, and has a path whose
accesses to the socket are lackey's, one by one; and unless `scale` counts lackey's lines.
The first run spends minutes on the kernels.
"""

import json
import re
import shlex
import sys
from pathlib import Path

import debian
from lackey import (accesses_of, calls_in, children_seconds, lines_of, steps_in, symbols_of, trace,
                    within)
from parsers import absolute, parser_for
from timing import output_of

CASES = Path(__file__).resolve().parent.parent / "cases/linux"
VERSIONS = ["6.1", "6.12"]
OBJECTS = [*(f"net/ipv4/{name}.o" for name in ("tcp", "tcp_input", "tcp_output", "tcp_ipv4",
                                               "tcp_cong", "tcp_rate", "tcp_recovery")),
           "net/core/net_namespace.o", "net/core/skbuff.o", "lib/rbtree.o", "lib/win_minmax.o"]
# In the order in which each round of the driver calls them.
SCENARIOS = {"transmit": "__tcp_push_pending_frames", "ack": "tcp_rcv_established",
             "receive": "tcp_rcv_established"}
OWNED = ["connection", "socket_file", "outgoing"]
MOST_SECONDS = 10


def kernel_objects(tree):
    if not all((tree / name).exists() for name in OBJECTS):
        debian.run([*debian.LINUX_MAKE, *OBJECTS], tree)
    return [tree / name for name in OBJECTS]


def compile_as_kernel(tree, source, target):
    line = (tree / "net/ipv4/.tcp.o.cmd").read_text().partition(":=")[2].partition(" -c ")[0]
    words = [word for word in shlex.split(line) if not word.startswith("-Wp,")]
    debian.run([*words, "-Wno-missing-prototypes", "-c", source, "-o", target], tree)


def link_driver(tree, work):
    """The driver's definitions come first, and so replace the kernel's. What is still undefined
    gets zeroed memory, so that a call to it crashes."""
    compile_as_kernel(tree, CASES / "driver.c", work / "driver.o")
    debian.run(["clang-19", "-O1", "-fno-pie", "-c", CASES / "host.c"], work)
    debian.run(["ld", "-r", "-z", "muldefs", "-o", "all.o", "driver.o", "host.o",
                *kernel_objects(tree)], work)
    from_libc = re.compile(r"mem(cpy|move|set)|calloc|syscall|mprotect|etext|__executable_start|"
                           r"__st(art|op)___jump_table")
    missing = output_of("nm", "--undefined-only", "--just-symbols", work / "all.o").split()
    (work / "missing.s").write_text("".join(f".comm {name}, 4096, 64\n" for name in missing
                                            if not from_libc.fullmatch(name)))
    debian.run(["clang-19", "-no-pie", "-Wa,--noexecstack", "all.o", "missing.s", "-odriver"], work)
    return work / "driver"


def observe(driver):
    """For each scenario in the last round: the accesses to the socket, by offset, and the number
    of lines touched in all that the connection owns."""
    symbols = symbols_of(driver)
    entries = {symbols[function][0] for function in SCENARIOS.values()}
    calls = [accesses_of(call) for call in calls_in(steps_in(trace(driver)), entries)]
    return {scenario: (within(call, *symbols["connection"]),
                       sum(len(lines_of(within(call, *symbols[name]))) for name in OWNED))
            for scenario, call in zip(SCENARIOS, calls[-len(SCENARIOS):], strict=True)}


def socket_accesses(path):
    found = ((access, re.fullmatch(r"sk(?: \+ (\d+))?", access["address"]))
             for access in path["data"] if access["kind"] != "prefetch")
    return [(access["kind"], int(match[1] or 0), access["size"])
            for access, match in found if match]


def guides_for(version, scenario):
    names = ["socket", *(["socket-6.12"] if version == "6.12" else []),
             *(["segment"] if scenario != "transmit" else []), scenario]
    return [CASES / f"{name}.guide" for name in names]


def check(options, version, scenario, observed, owned_lines):
    """Prints a row of the table, and returns what is wrong."""
    file = options.work / f"{scenario}-{version}.distillate"
    guides = guides_for(version, scenario)
    started = children_seconds()
    output_of(options.linewise, "distill", *kernel_objects(debian.linux(version)), "-o", file,
              "--function", SCENARIOS[scenario], *(f"--guide={guide}" for guide in guides))
    seconds = children_seconds() - started
    output_of(options.linewise, "verify", file)
    shown = json.loads(output_of(options.linewise, "show", file, "--format=json"))
    scale = json.loads(output_of(options.linewise, "scale", file, "--symbol=sk", "--format=json",
                                 f"--cache-size={options.cache_size}"))
    paths = [socket_accesses(path) for path in shown["paths"]]
    ours, theirs = set().union(*map(lines_of, paths)), lines_of(observed)
    print(f"| {version} | {scenario} | {len(paths)} | {shown['max_instructions']:,} "
          f"| {len(observed)} | {len(ours)} | {len(theirs)} | {scale['max_lines']} "
          f"| {owned_lines} | {scale['outgrows_at']:,} | {seconds:.2f} |", flush=True)
    faults = {f"the lines {sorted(ours ^ theirs)} are in only one account": ours != theirs,
              "no path has lackey's accesses to the socket": observed not in paths,
              "scale counts other lines than lackey":
                  not scale["min_lines"] == scale["max_lines"] == owned_lines,
              f"distilling took over {MOST_SECONDS} s": seconds > MOST_SECONDS}
    return [f"FAIL {version} {scenario}: {fault}" for fault, found in faults.items() if found]


def parse_options():
    parser = parser_for(__doc__)
    parser.add_argument("--work", type=absolute, default="build/linux",
                        help="the folder that keeps the drivers and the distillates")
    parser.add_argument("--only", choices=VERSIONS, help="one version of Linux")
    parser.add_argument("--cache-size", default="32M")
    return parser.parse_args()


def main():
    options = parse_options()
    print("| Linux | Scenario | Paths | Instructions | Socket accesses | Socket lines | By lackey "
          f"| `scale` | By lackey | Outgrows {options.cache_size} at | Seconds |")
    print("|---|---" + "|--:" * 9 + "|")
    failures = []
    for version in [options.only] if options.only else VERSIONS:
        tree, work = debian.linux(version), options.work / version
        work.mkdir(parents=True, exist_ok=True)
        kernel_objects(tree)
        for scenario, observed in observe(link_driver(tree, work)).items():
            failures += check(options, version, scenario, *observed)
    sys.exit("\n".join(failures) or 0)


if __name__ == "__main__":
    main()
