"""Compares the native runs of `linewise verify --dump`, on standard input, with a second account.

  oracles.py lackey IN_PLACE   Valgrind's lackey, watching the same code from the same state
  oracles.py python PROGRAM    the program that `linewise show --format python` wrote
"""

import json
import mmap
import re
import runpy
import struct
import subprocess
import sys

PAGE_SIZE = 4096
GENERAL = "rax rcx rdx rbx rsp rbp rsi rdi r8 r9 r10 r11 r12 r13 r14 r15".split()
VECTORS = [name.format(number) for number in range(16)
           for name in ("xmm{}", "xmm{}_1", "ymm{}_2", "ymm{}_3")]
RIGHTS = {"r": mmap.PROT_READ, "w": mmap.PROT_WRITE, "x": mmap.PROT_EXEC}
LACKEY = ["valgrind", "--quiet", "--tool=lackey", "--trace-mem=yes", "--basic-counts=no",
          "--vex-iropt-level=0", "--vex-guest-chase=no", "--log-fd=1"]
LACKEY_KINDS = {"r": "L", "w": "S", "rmw": "M"}


def compare(run, what, native, other):
    for number, (ours, theirs) in enumerate(zip([*native, None], [*other, None])):
        if ours != theirs:
            sys.exit(f"path {run['path']}, witness {run['witness']}: {what} {number} is {ours} "
                     f"in the native run, but {theirs}")
    return len(native)


def packed(run):
    """A run as in_place.c reads it."""
    pages = {int(address): (sum(RIGHTS[right] for right in page["rights"]),
                            bytes.fromhex(page["bytes"]))
             for address, page in run["pages"].items()}
    offset = run["return_address"] % PAGE_SIZE
    pages[run["return_address"] - offset] = (mmap.PROT_READ | mmap.PROT_EXEC,
                                             bytes(offset) + b"\x0f\x0b")
    names = [*GENERAL, "rflags", "rip", "fs_base", "gs_base", *VECTORS]
    words = [*(run["registers"][name] for name in names), len(pages)]
    return struct.pack(f"{len(words)}Q", *words) + b"".join(
        struct.pack(f"QQ{PAGE_SIZE}s", address, *page) for address, page in pages.items())


def as_records(run):
    """A run in lackey's terms. It does not see prefetches."""
    return [record for address, size, accesses in run["steps"]
            for record in [("I", address, size), *((LACKEY_KINDS[kind], *place)
                           for kind, *place in accesses if kind != "prefetch")]]


def take_run(records, run):
    """Lackey's records from a run's entry to its return."""
    next(record for record in records if record[:2] == ("I", run["registers"]["rip"]))
    taken = [("I", *run["steps"][0][:2])]
    for record in records:
        if record[:2] == ("I", run["return_address"]):
            break
        # It reports the load of a locked instruction, or of xchg, a second time.
        if record[0] == "M" and taken[-1] == ("L", *record[1:]):
            taken.pop()
        taken.append(record)
    return taken


def lackey(runs, in_place):
    runs = [run for run in runs if run["end"] == "return"]
    log = subprocess.run([*LACKEY, in_place], input=b"".join(map(packed, runs)),
                         stdout=subprocess.PIPE, check=True).stdout.decode()
    records = ((kind, int(address, 16), int(size))
               for kind, address, size in re.findall(r"(?m)^ ?([ILSM]) +(\w+),(\d+)$", log))
    return [compare(run, "record", as_records(run), take_run(records, run)) for run in runs]


def check_program(module, run):
    pages = {int(address): bytes.fromhex(page["bytes"]) for address, page in run["pages"].items()}

    def memory(address, size):
        return bytes(pages[at - at % PAGE_SIZE][at % PAGE_SIZE]
                     for at in range(address, address + size))

    state = {**run["inputs"], "memory": memory, "addresses": run["regions"]}
    accesses = [tuple(access) for *_, accesses in run["steps"] for access in accesses]
    instructions = [tuple(step[:2]) for step in run["steps"]]
    return (compare(run, "access", accesses, map(tuple, module["f_dcache"](**state))) +
            compare(run, "instruction", instructions,
                    (instruction[:2] for instruction in module["f_icache"](**state))))


def python(runs, program):
    module = runpy.run_path(program)
    return [check_program(module, run) for run in runs]


def main():
    oracle, *arguments = sys.argv[1:]
    counts = {"lackey": lackey, "python": python}[oracle](map(json.loads, sys.stdin), *arguments)
    if not counts:
        sys.exit("there was no run to compare")
    print(f"{oracle} agrees on {len(counts)} runs and {sum(counts)} records")


if __name__ == "__main__":
    main()
