"""Running linewise, reading a page without a browser, and a program whose names are all hostile."""

import json
import os
import re
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
EXAMPLES = ROOT / "docs" / "examples"
LINEWISE = os.environ.get("LINEWISE", str(ROOT / "build" / "bin" / "linewise"))

# Markup, both kinds of quotes, a terminal's escapes, other controls, a mark that reverses text, and
# bytes that are no UTF-8. If any of it were to run, it would set a flag or raise an exception.
PAYLOAD = (
    b"</script></pre><img src=x onerror=window.ran=1><!--&lt;\"\"\"'''\\"
    b"\x1b[31m\x1b]0;t\x07\x7f\xc2\x9b\xe2\x80\xae\xff\xc3(\r\n1/0#"
)


def linewise(*arguments, status=0, **options):
    """What it prints."""
    done = subprocess.run([LINEWISE, *arguments], capture_output=True, **options)
    if done.returncode != status:
        raise AssertionError(f"{arguments} exited with {done.returncode}: {done.stderr!r}")
    return done.stdout


def json_part(page, name):
    start = f'<script type="application/json" id="{name}-json">'.encode()
    return json.loads(page.split(start)[1].split(b"</script>")[0])


def run_logged(source, log, *flags, patch=None):
    """Builds and runs a program. `patch` may change its bytes first."""
    program = Path(log).with_suffix(".exe")
    linewise("cc", *flags, "-O2", "-g", source, "-o", program)
    if patch:
        program.write_bytes(patch(program.read_bytes()))
    linewise("run", "-o", log, "--", program)
    return log


def make_hostile(work):
    """The arguments and the exit status of each command, on hostile.c with PAYLOAD in its names.

    No compiler takes such names, so they are compiled as a run of Qs and replaced in its output.
    """
    filler = b"Q" * len(PAYLOAD)
    text = re.sub(rb"_NAME\b", b"_" + filler, (HERE / "hostile.c").read_bytes())
    source = Path(os.fsdecode(os.fsencode(work) + b"/file_" + PAYLOAD + b".c"))
    source.parent.mkdir(parents=True)
    source.write_bytes(text.replace(b"LINE", PAYLOAD.replace(b"\r\n", b"\0")))

    def patch(compiled):
        return compiled.replace(filler, PAYLOAD)

    for name, flags in [("old", []), ("new", ["-DWIDER"])]:
        path = work / f"{name}.o"
        linewise("cc", "-O2", "-g", *flags, "-c", source, "-o", path)
        path.write_bytes(patch(path.read_bytes()))
        linewise("distill", path, "-f", "entry", "-o", work / name, status=3)
    (work / "fields.py").write_text("def project(p): return [a.field for a in p.accesses]\n")
    modes = {
        "sharing": ["--mode=sharing"],
        "cache": ["--mode=cache"],
        "sites": ["--with=alloc", "--with=errors:close", "--with=latency:close"],
    }
    logs = {
        name: run_logged(source, work / f"{name}.lwlog", "-DMAIN", *flags, patch=patch)
        for name, flags in modes.items()
    }
    old = work / "old"
    return {
        "show": (["show", old], 3),
        "scale": (["scale", old, "--symbol", "record"], 3),
        "hitmiss": (["hitmiss", old], 3),
        "layout": (["layout", old, "--type", "record"], 3),
        "diff": (["diff", old, work / "new"], 3),
        "project": (["project", work / "fields.py", old], 3),
        "leaks": (["leaks", work / "old.o", "-f", "entry", "--secret", "key"], 1),
        **{name: (["report", log], 0) for name, log in logs.items()},
    }
