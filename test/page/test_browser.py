"""Each kind of page in Chromium: what it shows against the command's JSON, and the keyboard."""

import json
import tempfile
import unittest
from pathlib import Path

from browser import Browser
from common import EXAMPLES, HERE, ROOT, linewise, make_hostile, run_logged
from selenium.webdriver.common.keys import Keys

CONNECTIONS = EXAMPLES / "connections.c"

# The least contrast between a text and what is behind it, as WCAG reckons it.
CONTRAST = """
const canvas = new OffscreenCanvas(1, 1).getContext('2d', {willReadFrequently: true});
const luminance = (colour) => {
  canvas.fillStyle = colour;
  canvas.fillRect(0, 0, 1, 1);
  const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((byte) =>
    (byte < 11 ? byte / 3294.6 : ((byte / 255 + 0.055) / 1.055) ** 2.4));
  return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
};
const behind = (node) => {
  const colour = getComputedStyle(node).backgroundColor;
  return colour === 'rgba(0, 0, 0, 0)' ? behind(node.parentElement) : colour;
};
return Math.min(...[...document.querySelectorAll('body :not(script)')]
  .filter((node) => [...node.childNodes].some((child) => child instanceof Text))
  .map((node) => luminance(getComputedStyle(node).color) / luminance(behind(node)))
  .map((ratio) => Math.max(ratio, 1 / ratio)));
"""

# The lanes of a map as the terminal has them, from where the marks are on the screen.
LANES = """
return [...arguments[0].querySelectorAll('.lane[class*=colour]')].map((lane) => {
  const whole = lane.lastChild.getBoundingClientRect();
  const byte = (x) => Math.round(((x - whole.left) / whole.width) * 64);
  const bytes = Array(64).fill('.');
  for (const mark of lane.lastChild.children) {
    const {left, right} = mark.getBoundingClientRect();
    bytes.fill(mark.textContent, byte(left), byte(right));
  }
  return `${lane.firstChild.textContent.padEnd(12)}${bytes.join('')}`;
});
"""


class Pages(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.work = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.browser = cls.enterClassContext(Browser())

    def open(self, *arguments, status=0, cwd=ROOT):
        page = self.work / "page.html"
        page.write_bytes(linewise(*arguments, "--format=html", status=status, cwd=cwd))
        self.browser.open(page)
        self.assertEqual(self.browser.requests(), [page.as_uri()])
        self.assertEqual(self.browser.messages(), [])

    def tearDown(self):
        self.assertEqual(self.browser.messages(), [])
        self.assertEqual(self.browser.requests(), [])

    def column(self, section, number):
        return self.browser.texts(f"#{section} td:nth-child({number})")

    def tab_to(self, selector, text=""):
        test = """const node = document.activeElement;
            return node.matches(arguments[0]) && node.textContent.startsWith(arguments[1])"""
        for _ in range(40):
            self.browser.press(Keys.TAB)
            if self.browser.run(test, selector, text):
                return
        self.fail(f"Tab does not reach {selector}")

    def cursor(self, section):
        return self.browser.texts(f"#{section} .row[aria-selected] .words")[0].strip()

    def assert_maps_match_text(self, *arguments):
        lanes = self.browser.run(LANES, self.browser.one("main"))
        lines = [line[2:78] for line in linewise(*arguments).decode().split("\n")]
        starts = ("any path ", "path ", "thread ")
        self.assertEqual(lanes, [x for x in lines if x.startswith(starts) and "weight" not in x])
        self.assertTrue(lanes)

    def test_tree_by_keyboard(self):
        flags = "--mode=record", "--entry=look_up"
        log = run_logged(HERE / "server.c", self.work / "r.lwlog", *flags)
        linewise("distill", log, "-f", "look_up", "-o", self.work / "recorded")
        self.open("show", self.work / "recorded")
        self.assertEqual(self.column("paths", 2), ["600", "250", "150"])
        writing_lines = self.browser.texts("#source .row:has(.write) .margin")
        self.assertEqual(writing_lines, ["60%", "15%", "15%"])
        self.tab_to("[role=tree]")
        self.browser.press(Keys.HOME, Keys.DOWN)
        self.assertRegex(self.cursor("path-tree"), "^if .*key == key")
        self.assertEqual(self.cursor("source"), "if (entry->key == key)")
        for key, paths in (Keys.LEFT, 2), (Keys.RIGHT, 3):
            self.browser.press(key)
            self.assertEqual(len(self.browser.texts("#path-tree .joint.end")), paths)
        self.browser.press(Keys.ENTER, Keys.DOWN)
        self.assertEqual(self.cursor("source"), "return (int)++entry->hits;")
        self.browser.press(Keys.ESCAPE, Keys.END)
        self.assertEqual(self.browser.texts("#paths dt"), ["Path 3"])

    def test_many_paths(self):
        distillate = self.work / "flags"
        linewise("distill", ROOT / "test/cases/explore/isort6.c", "-f", "isort6", "-o", distillate)
        paths = json.loads(linewise("show", distillate, "--format=json"))["paths"]
        self.open("show", distillate)
        self.tab_to("#paths th button", "instructions")
        self.browser.press(Keys.ENTER, Keys.ENTER)
        paths.sort(key=lambda path: len(path["instructions"]))
        self.assertEqual(self.column("paths", 1), [str(path["number"]) for path in paths[:12]])
        self.tab_to("#paths tbody tr")
        self.browser.press(Keys.END, Keys.PAGE_UP, Keys.UP)
        chosen = paths[-14]
        self.assertEqual(self.browser.texts("#paths dd"), [chosen["condition"]])
        self.assertRegex(self.cursor("path-tree"), f"^path {chosen['number']}: return")
        self.tab_to("#paths input")
        condition = chosen["condition"].split(" && ")[-1]
        self.browser.press(condition)
        count = sum(condition in path["condition"] for path in paths)
        self.assertRegex(self.browser.texts("#paths .controls span")[0], f" of {count}$")

    def test_layout(self):
        arguments = ["layout", CONNECTIONS, "-f", "receive", "--type=connection"]
        self.open(*arguments)
        self.assertIn("1 line instead of 2.25", self.browser.one("h1").text)
        self.assert_maps_match_text(*arguments)
        self.tab_to("#paths tbody tr")
        self.browser.press(Keys.END)
        lanes = self.browser.run(LANES, self.browser.one("#cache-lines"))
        self.assertEqual([x for x in lanes if "path 1" in x], ["path 1      r" + "." * 63])

    def test_themes_and_a_narrow_window(self):
        self.open("layout", CONNECTIONS, "-f", "receive", "--type=connection")
        paper = "return getComputedStyle(document.body).backgroundColor"
        papers = []
        for scheme in "dark", "light":
            self.browser.prefer(scheme)
            papers.append(self.browser.run(paper))
            self.assertGreaterEqual(self.browser.run(CONTRAST), 4.5)
        self.assertNotEqual(*papers)
        self.tab_to("nav button")
        self.browser.press(Keys.ENTER, Keys.ENTER)
        self.assertEqual(self.browser.run(paper), papers[0])
        self.browser.resize(360, 640)
        self.addCleanup(self.browser.resize, 1440, 900)
        self.assertEqual(self.browser.run("return document.documentElement.scrollWidth"), 360)

    def test_miss_curve(self):
        arguments = ["hitmiss", CONNECTIONS, "-f", "deliver", "--mix=5", "--workload=id=1..2000"]
        arguments.append("--cache=L1d=4K:8,L2=16K:8,LL=64K:16")
        workload = json.loads(linewise(*arguments, "--format=json"))["workload"]
        self.open(*arguments)
        self.browser.wait_for_frame()
        turns = [f"{k} turns: {v['values']:,.0f}" for k, v in workload["turning_points"].items()]
        self.assertEqual([t for t in self.browser.texts("svg .series") if "turns" in t], turns)
        self.assertEqual(len(self.browser.texts("svg polyline")), 3)

    def test_call_sites(self):
        self.open("report", run_logged(HERE / "server.c", self.work / "a.lwlog", "--with=alloc"))
        self.assertEqual(self.column("allocations", 2), ["18,910", "2,000"])
        self.tab_to("#allocations th button", "live blocks")
        self.browser.press(Keys.SPACE)
        self.assertEqual(self.column("allocations", 7), ["calloc", "malloc"])
        self.tab_to("#allocations tbody tr")
        self.browser.press(Keys.SPACE)
        self.assertIn("calloc(1, 200)", self.cursor("source"))

    def test_sharing(self):
        log = run_logged(EXAMPLES / "counters.c", self.work / "s.lwlog", "--mode=sharing")
        finding = json.loads(linewise("report", log, "--format=json"))["sharing"]["findings"][0]
        self.open("report", log)
        self.assertEqual(self.browser.texts(".fix span"), [finding["fix"]])
        self.assert_maps_match_text("report", log)

    def test_whole_numbers_of_a_script_keep_their_digits(self):
        (self.work / "large.py").write_text("def project(path): return 2**64 - path.number\n")
        self.open("project", self.work / "large.py", CONNECTIONS, "-f", "receive", "--mix=1")
        self.assertEqual(self.column("paths", 3), [str(2**64 - 1)])

    def test_hostile_names_are_shown_as_text(self):
        for name, (arguments, status) in make_hostile(self.work).items():
            with self.subTest(name):
                self.open(*arguments, status=status, cwd=self.work)
                for text in self.browser.texts("main, aside .listing"):
                    self.assertIn("[31m", text)
                    self.assertNotRegex(text, "[\0-\x1f\x7f-\x9f\u202e]")
                self.assertIn("</script></pre><img", self.browser.texts("aside .listing")[0])
                self.assertFalse(self.browser.run("return window.ran || document.images.length"))

    def test_the_policy_allows_no_other_script(self):
        self.open("hitmiss", CONNECTIONS, "-f", "receive")
        page = self.work / "page.html"
        page.write_text(page.read_text() + "<script>window.ran = 1</script>")
        self.browser.open(page)
        self.assertIsNone(self.browser.run("return window.ran"))
        self.assertIn("Content Security Policy", self.browser.messages()[0])
        self.browser.requests()
