"""Whatever bytes a program has in its symbols, fields, file names and lines, they stay text."""

import ast
import html.parser
import json
import os
import re
import subprocess
import sys
import tempfile
import unittest
import urllib.parse
from pathlib import Path

from common import PAYLOAD, json_part, linewise, make_hostile

DECODED = PAYLOAD.decode(errors="replace")
CONTROLS = re.compile("[\0-\t\v-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


class Elements(html.parser.HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags = set()
        self.programs = 0
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.programs += tag == "script" and not attributes

    def handle_comment(self, _):
        self.tags.add("!--")


def strings_in(value):
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        return [text for item in value for text in strings_in(item)]
    return [value] if isinstance(value, str) else []


class Names(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.work = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.commands = make_hostile(cls.work)

    def output(self, name, *options):
        """It has to be UTF-8 with no control character but the newline."""
        arguments, status = self.commands[name]
        text = linewise(*arguments, *options, status=status, cwd=self.work).decode()
        self.assertIsNone(CONTROLS.search(text))
        return text

    def assert_has(self, strings, *prefixes):
        for prefix in prefixes:
            self.assertTrue(any(prefix + DECODED in text for text in strings), prefix)

    def test_text(self):
        formats = [(name, "text") for name in self.commands]
        for name, format in formats + [("cache", "cachegrind"), ("sites", "allocinfo")]:
            with self.subTest(name, format=format):
                text = self.output(name, "--format", format)
                self.assertRegex(text, r"\\(x|u00)1b\[31m")
                self.assertNotIn("\n1/0#", text)

    def test_json(self):
        expected = {
            "show": ["callee_", "first_", "table_", "missing_"],
            "scale": ["first_"],
            "hitmiss": ["last_", "file_"],
            "layout": ["unused_", "file_"],
            "diff": ["callee_", "last_"],
            "project": ["first_"],
            "leaks": ["callee_", "table_", "file_"],
            "sharing": ["shared_", "second_", "file_"],
            "cache": ["worker_", "shared_", "first_", "file_"],
            "sites": ["missing_", "file_"],
        }
        for name in self.commands:
            with self.subTest(name):
                result = json.loads(self.output(name, "--format", "json"))
                self.assert_has(strings_in(result), *expected[name])

    def test_html(self):
        frame = {"html", "meta", "title", "style", "body", "pre", "script", "noscript", "p"}
        for name in self.commands:
            with self.subTest(name):
                page = self.output(name, "--format", "html")
                elements = Elements(page)
                self.assertEqual((elements.tags, elements.programs), (frame, 1))
                sources = json_part(page.encode(), "sources")
                self.assert_has(strings_in(sources), "file_")
                line = DECODED.replace("\r\n", "\ufffd")
                self.assertTrue(any(line in text for text in strings_in(sources)))

    def test_sarif(self):
        leak = json.loads(self.output("leaks", "--format", "sarif"))["runs"][0]["results"][0]
        location = leak["locations"][0]
        self.assertEqual(location["logicalLocations"][0]["name"], "callee_" + DECODED)
        uri = location["physicalLocation"]["artifactLocation"]["uri"]
        self.assertRegex(uri, r"^[\w/%.~-]+$")
        self.assertEqual(urllib.parse.unquote_to_bytes(uri), b"file_" + PAYLOAD + b".c")
        self.assertNotRegex(leak["message"]["text"].replace("\\\\", ""), r"(?<!\\)[][]")

    def test_python(self):
        program = self.output("show", "--format", "python")
        nodes = list(ast.walk(ast.parse(program)))
        self.assert_has([str(n.value) for n in nodes if isinstance(n, ast.Constant)], "table_")
        self.assertNotIn("1 / 0", [ast.unparse(n) for n in nodes if isinstance(n, ast.BinOp)])
        (self.work / "exported.py").write_text(program)
        for arguments in ["--help"], ["record=4096", "key=1"]:
            command = [sys.executable, self.work / "exported.py", *arguments]
            environment = os.environ | {"PYTHONUTF8": "1"}
            done = subprocess.run(command, capture_output=True, env=environment)
            self.assertEqual((done.returncode, done.stderr), (0, b""))
            self.assertIsNone(CONTROLS.search(done.stdout.decode()))
