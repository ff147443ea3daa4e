"""A result can name any file as a source. A page has only the lines and the files that it may."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from common import LINEWISE, json_part, linewise, run_logged

# Below the home folder. Every file's lines say which file and which line they are.
FILES = [
    "project/own.c",
    "project/key.pem",
    "project/.git/hidden.h",
    "project-2/other.c",
    "downloads/beside.c",
    ".ssh/id",
]
LINKS = {"project/to_key.c": "key.pem", "project/to_other.c": "../project-2/other.c"}


class Sources(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        home = cls.home = Path(cls.enterClassContext(tempfile.TemporaryDirectory())).resolve()
        for name in FILES:
            (home / name).parent.mkdir(exist_ok=True)
            (home / name).write_text("".join(f"<{name} {line}>\n" for line in range(1, 30)))
        for name, target in LINKS.items():
            (home / name).symlink_to(target)
        os.mkfifo(home / "project/pipe.c")
        (home / "project/folder.c").mkdir()
        named = [*FILES, *LINKS, "project/pipe.c", "project/folder.c", "project/../.ssh/id"]
        named = [home / name for name in named] + ["../project-2/other.c", "/dev/zero"]
        body = "".join(f'#line 10 "{name}"\nkept = malloc(1);\n' for name in named)
        source = home / "downloads/foreign.c"
        source.write_text(f"#include <stdlib.h>\nvoid *volatile kept;\nint main() {{\n{body}}}\n")
        guide = home / "guide"
        guide.write_text("stub malloc\n")
        distillate, log = home / "downloads/foreign", home / "downloads/foreign.lwlog"
        linewise("distill", source, "-f", "main", "-o", distillate, "--guide", guide)
        run_logged(source, log, "--with=alloc")
        source.unlink()
        cls.commands = [["show", distillate], ["hitmiss", distillate], ["report", log]]

    def page(self, command, folder, *options):
        environment = os.environ | {"HOME": str(self.home)}
        arguments = [LINEWISE, *command, "--format", "html", *options]
        return subprocess.run(
            arguments, cwd=self.home / folder, env=environment, capture_output=True, check=True
        )

    def assert_shown(self, folder, options, expected):
        for command in self.commands:
            with self.subTest(command[0]):
                page = self.page(command, folder, *options).stdout.decode()
                self.assertEqual([name for name in FILES if f"\\u003c{name} " in page], expected)

    def test_only_sources_below_the_current_folder(self):
        self.assert_shown("project", [], ["project/own.c"])

    def test_nothing_from_the_home_folder_or_above(self):
        self.assert_shown(".", [], [])
        self.assert_shown("/", [], [])

    def test_a_folder_that_is_named_replaces_the_current_one(self):
        self.assert_shown("project", ["--sources", "../project-2"], ["project-2/other.c"])

    def test_a_wide_folder_still_has_only_sources(self):
        expected = ["project/own.c", "project-2/other.c", "downloads/beside.c"]
        self.assert_shown("project", ["--sources", self.home], expected)

    def test_no_source(self):
        self.assert_shown("project", ["--no-source"], [])

    def own_file(self):
        files = json_part(self.page(self.commands[2], "project").stdout, "sources")
        return next(file for file in files if file["file"].endswith("own.c"))

    def test_only_the_lines_that_are_needed(self):
        expected = {str(line): f"<project/own.c {line}>" for line in range(8, 13)}
        self.assertEqual(self.own_file()["lines"], expected)

    def test_a_later_file_is_marked(self):
        self.assertFalse(self.own_file()["changed"])
        made = self.commands[2][1].stat().st_mtime
        os.utime(self.home / "project/own.c", (made + 5, made + 5))
        self.addCleanup(os.utime, self.home / "project/own.c", (made, made))
        self.assertTrue(self.own_file()["changed"])

    def test_the_user_is_told_of_files_elsewhere(self):
        self.assertIn(b"--sources FOLDER", self.page(self.commands[0], "project").stderr)

    def test_a_source_that_is_an_input(self):
        source = self.home / "project-2/input.c"
        source.write_text("int one(void) { return 1; }\n")
        page = self.page(["hitmiss", source, "-f", "one"], "project").stdout
        self.assertIn(b"int one(void)", page)

    def test_a_relative_name_is_from_the_folder_of_its_build(self):
        (self.home / "project-2/src").mkdir()
        (self.home / "project-2/src/two.c").write_text("int two(void) { return 2; }\n")
        build = dict(cwd=self.home / "project-2", check=True)
        for compiler, level in (["gcc"], "machine"), ([LINEWISE, "cc"], "ir"):
            subprocess.run([*compiler, "-O2", "-g", "-c", "src/two.c"], **build)
            command = ["hitmiss", "../two.o", "-f", "two", "--level", level]
            self.assertIn(b"int two(void)", self.page(command, "project-2/src").stdout)

    def test_bad_usage_writes_no_page(self):
        distillate = self.commands[0][1]
        for arguments in [
            ["show", distillate, "--sources", self.home],
            ["show", distillate, "--format=html", "--sources", self.home / "absent"],
            ["show", distillate, "--format=html", "--sources", self.home, "--no-source"],
            ["show", distillate, "--format=html", "--path", "2"],
            ["layout", distillate, "--format=html", "--type", "absent"],
            ["report", distillate, "--format=html"],
        ]:
            self.assertEqual(linewise(*arguments, status=2), b"")
