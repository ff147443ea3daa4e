#!/usr/bin/env python3
"""make.py LINEWISE FOLDER: writes a sample of each binary format into FOLDER.

The samples of a released format are never made again: they stand for the files that users have.
When a format gains a version or a part, keep that sample beside the old ones, under a new name.
"""

import pathlib
import re
import shutil
import struct
import subprocess
import sys

HERE = pathlib.Path(__file__).resolve().parent
WORK = pathlib.Path("/tmp/linewise-samples")  # distillates name their inputs by absolute paths
LINEWISE, OUTPUT = (pathlib.Path(argument).resolve() for argument in sys.argv[1:])
WRAPPERS = ["--with=alloc", "--with=latency:lookup", "--with=fault:malloc",
            "--with=errors:open_session,open_both"]
HEADER_SIZE, MODULE, MODULE_PATH = 32, 1, 64
TREE = """{"format": "linewise-tree", "version": 1, "source": "%s", "unit": "task-clock:u",
 "root": {"event": "page-faults:u", "threshold": 1000,
          "at_most": {"runs": {"good": 5}}, "above": {"runs": {"bad-ma": 5}}}}"""


def linewise(*arguments, status=0):
    result = subprocess.run([WORK / "bin/linewise", *arguments], cwd=WORK, capture_output=True,
                            text=True)
    assert result.returncode == status, result
    return result


def build(name, *options, driver_options=()):
    """Makes NAME.so, and the program NAME that runs it."""
    linewise("cc", *options, "-O1", "-g", "-fPIC", "-fno-semantic-interposition", "-shared",
             "-nostartfiles", "-Wl,--build-id,-z,noseparate-code,-z,norelro", "sample.c",
             "-o", f"{name}.so")
    linewise("cc", *driver_options, "-O1", "-pthread", "driver.c", f"./{name}.so", "-o", name)


def name_modules_relatively(path):
    """Makes a log look for its modules in the current folder, as no other is the same elsewhere."""
    log = bytearray(path.read_bytes())
    offset = HEADER_SIZE
    while offset < len(log):
        size, kind = struct.unpack_from("<II", log, offset)
        offset += 8
        if kind == MODULE:
            old = log[offset + MODULE_PATH:offset + size]
            log[offset + MODULE_PATH:offset + size] = old.split(b"/")[-1].ljust(len(old), b"\0")
        offset += size
    path.write_bytes(log)


def run(log, program, rounds, *options):
    linewise("run", "-o", f"{log}.lwlog", *options, "--", f"./{program}", str(rounds))
    name_modules_relatively(WORK / f"{log}.lwlog")


def make_logs():
    build("record", "--mode=record", "--entry=lookup", *WRAPPERS, driver_options=["--with=alloc"])
    run("record", "record", 0)
    run("threads", "record", -1)
    build("cache", "--mode=cache", driver_options=["--mode=cache"])
    run("cache", "cache", 2000000, "--cache", "L1d=32K:8,L1i=32K:8,LL=1M:16")
    build("sharing", "--mode=sharing", driver_options=["--mode=sharing"])
    run("sharing", "sharing", 200000)
    linewise("merge", "record.lwlog", "cache.lwlog", "-o", "merged.lwlog")
    run("sampled", "plain", 400000000, "--sample")
    (WORK / "host.tree").write_text(TREE % "Other")
    refusal = linewise("run", "--counters", "host.tree", "--", "./plain", status=2).stderr
    (WORK / "host.tree").write_text(TREE % re.search("are from (.*);", refusal)[1])
    run("counters", "plain", 400000000, "--counters", "host.tree")


def make_distillates():
    guide = HERE / "samples/serve.guide"
    shutil.copy(guide, WORK)
    linewise("distill", "plain.so", "-f", "serve", "--guide", guide.name,
             "-o", "guided.distillate", status=3)
    linewise("distill", "sample.c", "--cflags", "-O1 -g", "-f", "total", "--loops", "always",
             "-o", "loops.distillate")
    linewise("distill", "plain.so", "-f", "lookup", "--level", "ir", "-o", "ir.distillate",
             status=3)
    linewise("distill", "record.lwlog", "-f", "lookup", "-o", "recorded.distillate")
    linewise("distill", "-f", "lookup", "--snapshot", "-o", "snapshot.distillate", "--", "./plain")


def main():
    WORK.mkdir()
    try:
        shutil.copytree(HERE / "source", WORK, dirs_exist_ok=True)
        for part in "bin", "lib":  # so that no sample names the user's build folder
            shutil.copytree(LINEWISE.parent.parent / part, WORK / part)
        build("plain")
        make_logs()
        make_distillates()
        for pattern in "*.so", "*.lwlog", "*.distillate":
            for path in WORK.glob(pattern):
                shutil.copyfile(path, OUTPUT / path.name)
    finally:
        shutil.rmtree(WORK)


main()
