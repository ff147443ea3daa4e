"""Measures each page of 131,072 paths: the time to write it, its size, and its time in Chromium.

Fails if a page takes a second to load, or a tenth of one to respond.
"""

import os
import sys
import tempfile
from pathlib import Path

from bench import TESTS, parser_for
from projectors import SCRIPT

from timing import output_of, run

sys.path.append(str(TESTS / "page"))

from browser import Browser  # noqa: E402

COMMANDS = {
    "show": "show old",
    "scale": "scale old --symbol session",
    "hitmiss": "hitmiss old",
    "layout": "layout old --type session",
    "diff": "diff old new",
    "project": "project script.py old",
}

KEY = "dispatchEvent(new KeyboardEvent('keydown', {key: '%s', bubbles: true}))"
ACTIONS = {
    "Sort": "[...document.querySelectorAll('#paths th button')].at(-1).click()",
    "Choose a path": "document.querySelector('#paths tbody').%s" % (KEY % "End"),
    "Open a branch": "const tree = document.querySelector('[role=tree]');"
    + f"tree.{KEY % 'Home'}; tree.querySelector('[aria-expanded]').click()",
    "Filter": "const input = document.querySelector('#paths input');"
    "input.value = 'flags & 4'; input.dispatchEvent(new Event('input'))",
}


def busy_milliseconds(browser):
    """The CPU time of the page's thread so far, once it has drawn a frame."""
    browser.wait_for_frame()
    metrics = browser.driver.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
    return 1000 * next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime")


def use(browser, page):
    browser.driver.get("about:blank")  # lets the last page go
    browser.open("empty.html")
    browser.driver.execute_cdp_cmd("Performance.enable", {"timeDomain": "threadTicks"})
    times = [busy_milliseconds(browser)]
    for script in [None, *ACTIONS.values()]:
        if script:
            browser.run(script)
        else:
            browser.open(page)
        times.append(busy_milliseconds(browser))
    if messages := browser.messages():
        sys.exit(messages)
    return [after - before for before, after in zip(times, times[1:])]


def main():
    parser = parser_for(__doc__)
    parser.add_argument("function", nargs="?", default="tables", help="one of sessions.c")
    options = parser.parse_args()
    is_slow = False
    with tempfile.TemporaryDirectory() as work, Browser() as browser:
        os.chdir(work)
        for name, text in ("script.py", SCRIPT), ("empty.html", ""):
            with open(name, "w") as file:
                file.write(text)
        for name, flags in ("old", "-O2 -g"), ("new", "-O2 -g -DWIDER"):
            output_of(options.linewise, "distill", TESTS / "bench/sessions.c", "--function",
                      options.function, "--cflags", flags, "-o", name)
        print("| Page | Write | Size | Load |", " | ".join(ACTIONS), "|")
        for name, arguments in COMMANDS.items():
            written = run([options.linewise, *arguments.split(), "--format=html",
                           f"--sources={TESTS}/bench"]).checked()
            seconds, size = written.seconds, Path("page.html").write_bytes(written.data) / 1e6
            times = use(browser, "page.html")
            is_slow |= times[0] > 1000 or max(times[1:]) > 100
            figures = [f"{seconds:.2f} s", f"{size:.1f} MB", *(f"{time:.0f} ms" for time in times)]
            print(f"| `{name}` |", " | ".join(figures), "|", flush=True)
    return is_slow


if __name__ == "__main__":
    sys.exit(main())
