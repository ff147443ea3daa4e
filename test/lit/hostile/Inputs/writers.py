"""writers.py LINEWISE: no writer leaves a half-written result, whether its write fails or it is
killed, and what holds a process's data is private. It runs in a copy of the samples."""

import os
import pathlib
import resource
import signal
import stat
import subprocess
import sys

from command import ask, refuses, run, run_all, same

HERE = pathlib.Path(__file__).resolve().parent
OUT = pathlib.Path("out")
RESULT = OUT / "result"

# Each command, without its output, and whether that is private.
WRITERS = [
    (["distill", "plain.so", "-f", "total", "-o"], False),
    (["distill", "record.lwlog", "-f", "lookup", "-o"], True),
    (["merge", "recorded.distillate", "recorded.distillate", "-o"], True),
    (["merge", "record.lwlog", "-o"], True),
    (["train", "--perf-stat", "runs", "-o"], False),
    (["train", "--perf-stat", "runs", "-o", "/dev/null", "--arff"], False),
]
READERS = [
    ["show", "loops.distillate"], ["show", "loops.distillate", "--format", "python"],
    ["report", "record.lwlog", "--format", "json"], ["verify", "loops.distillate"],
    ["scale", "ir.distillate", "--symbol", "slot"], ["hitmiss", "ir.distillate"],
    ["layout", "ir.distillate", "--type", "struct session"],
    ["diff", "ir.distillate", "ir.distillate"], ["project", "count.py", "ir.distillate"],
    ["merge", "record.lwlog", "-o", "/dev/null"], ["flags"], ["show", "--help"],
]


def size_limit(size):
    return dict(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)))


def check_old_result_stays():
    same((os.listdir(OUT), RESULT.read_text()), (["result"], "old"))


def test_a_failed_write():
    for command, _ in WRITERS:
        refuses("cannot write out/result: File too large", *command, RESULT, **size_limit(100))
        same(os.listdir(OUT), [])
        RESULT.write_text("old")
        refuses("File too large", *command, RESULT, **size_limit(100))
        check_old_result_stays()
        RESULT.unlink()
        refuses("No space left on device", *command, "/dev/full")


def test_a_failed_write_of_specialised_code():
    command = "specialize", "plain.so", "-f", "lookup", "--known", "slot=3", "-o"
    refuses("No space left on device", *command, "/dev/full", preexec_fn=None)
    RESULT.write_text("old")
    run(*command, RESULT, statuses=[2], **size_limit(100))
    check_old_result_stays()
    RESULT.unlink()


def test_a_kill():
    RESULT.write_text("old")
    for command, _ in WRITERS[:-1]:
        run(*command, RESULT, statuses=[-signal.SIGKILL], env={"LD_PRELOAD": "./die.so"})
        same(RESULT.read_text(), "old")
        if has_unnamed_files():
            check_old_result_stays()
    for name in os.listdir(OUT):
        (OUT / name).unlink()


def has_unnamed_files():
    try:
        os.close(os.open(OUT, os.O_WRONLY | os.O_TMPFILE))
        return True
    except OSError:
        return False


def test_who_may_read():
    for command, is_private in WRITERS:
        RESULT.write_text("old")
        run(*command, RESULT, umask=0o002)
        same(stat.S_IMODE(RESULT.stat().st_mode), 0o600 if is_private else 0o664)
        RESULT.unlink()


def test_awkward_names():
    longest, link = OUT / ("n" * 255), OUT / "link"
    run(*WRITERS[0][0], longest)
    link.symlink_to(longest.name)
    run("distill", "plain.so", "-f", "count_call", "-o", link)
    assert link.is_symlink()
    same(ask("show", longest)["function"], "count_call")
    link.unlink()
    longest.unlink()


def test_standard_output():
    for command in READERS:
        with open("/dev/full", "w") as full:
            refuses("No space left on device", *command, stdout=full, preexec_fn=None)
    with open("printed", "w") as printed:
        refuses("cannot write to standard output: File too large", *READERS[1], stdout=printed,
                **size_limit(100))


os.makedirs(OUT, exist_ok=True)
pathlib.Path("count.py").write_text("def project(path): return 1")
subprocess.run([sys.executable, HERE.parent.parent / "classify/Inputs/runs.py", "runs"], check=True)
run_all(globals())
