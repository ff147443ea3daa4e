"""Checks that a specialised program notices whatever happens to its setting.

docs/examples/setting.c reads the setting from a file, and another of its threads changes it in the
middle of the run. It is specialised for the file and built with ThreadSanitizer. Then the file is
changed, removed, replaced and made unreadable, and each time it must do as the original does.
"""

import json
import os
import pwd
import subprocess
import sys
import tempfile
from pathlib import Path

import debian
from parsers import parser_with_clang

SOURCE = Path(__file__).resolve().parents[2] / "docs/examples/setting.c"
FLAGS = ["-O1", "-g", "-fsanitize=thread"]
TEXT = "factor = 3\n"


def edit_in_place(path):
    """Keeps the size, the time and the inode."""
    before = path.stat()
    path.write_text(TEXT.replace("3", "4"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def replace(path, text):
    path.with_suffix(".new").write_text(text)
    path.with_suffix(".new").rename(path)


def link(path):
    path.with_suffix(".other").write_text("factor = 9\n")
    path.unlink()
    path.symlink_to(path.with_suffix(".other"))


# What is done to the file, the factor that the program then starts with, and its complaint.
CASES = {
    "unchanged": (lambda path: None, 3, ""),
    "edited, with its size and time kept": (edit_in_place, 4, ""),
    "longer": (lambda path: path.write_text("factor = 31\n"), 31, ""),
    "empty": (lambda path: path.write_text(""), 1, "stays 1"),
    "missing": (Path.unlink, 1, "No such file"),
    "replaced by its like": (lambda path: replace(path, TEXT), 3, ""),
    "replaced by another": (lambda path: replace(path, "factor = 5\n"), 5, ""),
    "replaced by a link": (link, 9, ""),
    "replaced by a folder": (lambda path: (path.unlink(), path.mkdir()), 1, "Is a directory"),
    "unreadable": (lambda path: path.chmod(0), 1, "Permission denied"),
}


def run(program, folder, change):
    """Root can read anything, so it runs the program as nobody."""
    nobody = pwd.getpwnam("nobody")
    user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
    result = subprocess.run([program, "a.conf"], cwd=folder, input=str(change or ""), text=True,
                            capture_output=True, timeout=60, env={"LC_ALL": "C"},
                            **(user if os.geteuid() == 0 else {}))
    return result.returncode, result.stdout, result.stderr


def build(options, folder):
    (folder / "a.conf").write_text(TEXT)
    report = json.loads(subprocess.check_output(
        [options.linewise, "specialize", SOURCE, "--argv", "setting a.conf", "--file", "a.conf",
         "--cflags", " ".join(FLAGS), "--format=json", "-o", "residual.o"], cwd=folder))
    if not any("change factor" in loss["reason"] for loss in report["losses"]):
        sys.exit("the factor was not known in the first place")
    debian.run([options.clang, *FLAGS, "residual.o", "-o", "residual"], folder)
    debian.run([options.clang, *FLAGS, SOURCE, "-o", "original"], folder)


def main():
    parser = parser_with_clang(__doc__)
    options = parser.parse_args()
    os.umask(0o022)
    with tempfile.TemporaryDirectory() as scratch:
        top = Path(scratch)
        top.chmod(0o755)
        build(options, top)
        for number, (name, (disturb, factor, complaint)) in enumerate(CASES.items()):
            folder = top / str(number)
            folder.mkdir()
            (folder / "a.conf").write_text(TEXT)
            disturb(folder / "a.conf")
            for change in (None, 7):
                total = sum(i * (change if change and i >= 500 else factor) for i in range(1000))
                expected, found = (run(top / each, folder, change)
                                   for each in ("original", "residual"))
                if found != expected or found[:2] != (0, f"{total}\n") or complaint not in found[2]:
                    sys.exit(f"{name}: {found}; the original gives {expected}")
            print(f"{name}: as the original, with no race")


if __name__ == "__main__":
    main()
