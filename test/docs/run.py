"""Runs the examples in the manual, and compares what they print with what the manual shows.

A page's blocks run in order, in a scratch folder that looks like the top of the checkout, with
`linewise` on PATH. What a block is follows from its language and the words after that:

  sh            commands, which must succeed
  console       commands after "$ ", and their output
  any other     output of the latest commands

  status=N         the last command exits with N
  varies           the numbers in this output may differ from run to run
  file=NAME        not output, but a file for the commands below
  from=PATH        not output, but an excerpt of that file in the checkout
  covered-by=PATH  not run here, since that script does the same; nor is its output compared
  pattern          not run: a form to fill in, or a sketch; nor is its output compared

Commands that run `python3 test/SCRIPT` count as covered by that script.

Shown lines must appear in that order, with any others between. Spacing is ignored, and three dots
stand for any text.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WORDS = {"status", "varies", "file", "from", "covered-by", "pattern"}
SHOWN_LLVM = "19"  # other versions make other code, so only their exit codes are checked


class Mismatch(Exception):
    pass


@dataclass
class Block:
    line: int
    language: str
    words: dict
    text: str


def read_blocks(page):
    text = page.read_text()
    for match in re.finditer(r"(?ms)^( *)```(\S*)([^\n]*)\n(.*?)^\1```$", text):
        words = dict(word.partition("=")[::2] for word in match[3].split())
        yield Block(text.count("\n", 0, match.start()) + 1, match[2], words, match[4])


def squeeze(line, varies):
    return "".join((re.sub(r"\d+([,.]\d+)*", "#", line) if varies else line).split())


def compare(shown, actual, varies=False):
    remaining = (squeeze(line, varies) for line in actual.splitlines())
    for line in filter(str.strip, shown.splitlines()):
        pieces = re.split(r"(?<!\.)\.{3}(?!\.)", squeeze(line, varies))
        expression = re.compile(".*".join(map(re.escape, pieces)))
        if not any(map(expression.fullmatch, remaining)):
            raise Mismatch(f"the page shows\n{line}\nwhich is not in its place in\n{actual}")


def split_console(text):
    """The commands, with their continuation lines, and the rest."""
    command = r"(?m)^\$ ((?:.*\\\n)*.*\n)"
    return "".join(re.findall(command, text)), re.sub(command, "", text)


class Session:
    def __init__(self, folder, build, llvm):
        self.folder, self.llvm = folder, llvm
        self.output = ""  # of the latest commands; None if they were not run
        self.runs = 0
        for name in ("docs", "runtime", "test"):
            (folder / name).symlink_to(ROOT / name)
        (folder / "build").mkdir()
        for name in ("bin", "lib", "share"):
            (folder / "build" / name).symlink_to(build / name)
        self.environment = {**os.environ, "PATH": f"{build}/bin:{os.environ['PATH']}"}

    def run(self, commands, status):
        commands = re.sub(rf"\b(clang|opt)-{SHOWN_LLVM}\b", rf"\1-{self.llvm}", commands)
        first, _, last = commands.replace("\\\n", "").rstrip().rpartition("\n")
        script = f"trap 'exit 125' ERR\n{first}\ntrap - ERR\n{last}" if status else commands
        result = subprocess.run(["bash", "-eo", "pipefail", "-c", script], cwd=self.folder,
                                env=self.environment, stdin=subprocess.DEVNULL, text=True,
                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=300)
        self.output = result.stdout
        self.runs += 1
        if result.returncode != status:
            raise Mismatch(f"exit code {result.returncode}, not {status}, after\n{self.output}")

    def check_output(self, shown, block):
        if self.output is not None and self.llvm == SHOWN_LLVM:
            compare(shown, self.output, "varies" in block.words)

    def take(self, block):
        words, is_commands = block.words, block.language in ("sh", "console")
        if set(words) - WORDS:
            raise Mismatch(f"the words after a language are {sorted(WORDS)}")
        scripts = re.findall(r"python3 (test/\S+)", block.text) if is_commands else []
        scripts += [words["covered-by"]] if "covered-by" in words else []
        if not all((ROOT / script).is_file() for script in scripts):
            raise Mismatch(f"one of {scripts} does not exist")
        if "file" in words:
            (self.folder / words["file"]).write_text(block.text)
        elif "from" in words:
            compare(block.text, (ROOT / words["from"]).read_text())
        elif "pattern" in words or scripts:
            self.output = None if is_commands else self.output
        elif is_commands:
            is_console = block.language == "console"
            commands, shown = split_console(block.text) if is_console else (block.text, "")
            self.run(commands, int(words.get("status", 0)))
            self.check_output(shown, block)
        else:
            self.check_output(block.text, block)


def broken_links(page):
    prose = re.sub(r"(?s)```.*?```|`.*?`", "", page.read_text())
    for target in re.findall(r"\]\(([^):]+)\)", prose):
        name, _, anchor = target.partition("#")
        path = page.parent / name if name else page
        headings = re.findall(r"(?m)^#+ (.*)", path.read_text()) if anchor and path.exists() else []
        anchors = [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings]
        if not path.exists() or (anchor and anchor not in anchors):
            yield f"{page}: the link to {target} leads nowhere"


def check_page(page, build, llvm):
    """Returns how many blocks ran, and the failures."""
    failures = list(broken_links(page))
    with tempfile.TemporaryDirectory() as folder:
        session = Session(Path(folder), build, llvm)
        for block in read_blocks(page):
            try:
                session.take(block)
            except Mismatch as mismatch:
                failures.append(f"{page}:{block.line}: {mismatch}")
    return session.runs, failures


def main():
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pages", nargs="*", type=Path,
                        default=sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]))
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--llvm", default=SHOWN_LLVM)
    options = parser.parse_args()
    results = [check_page(page, options.build.resolve(), options.llvm) for page in options.pages]
    failures = [failure for _, some in results for failure in some]
    print(*failures, f"{sum(runs for runs, _ in results)} blocks ran; {len(failures)} failures",
          sep="\n")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
