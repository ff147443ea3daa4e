"""Finds a wasteful struct in Expat, mends it, and guards the result: see docs/expat.md.

It fails unless each distillate is verified and has the lines that Valgrind's lackey sees; the
mended parser has the predicted lines, fewer misses under Cachegrind, and the same results in
Expat's own tests; and `diff` refuses a change that costs a line, but not one that costs none.
"""

import json
import re
import subprocess
from pathlib import Path

import corpus
import debian
from lackey import LINE_SIZE, accesses_of, calls_in, lines_of, steps_in, symbols_of, trace
from parsers import BUILD, parser_with_clang
from timing import output_of

TYPE = "struct XML_ParserStruct"
DEFINITION = re.compile(rf"(?ms)^{TYPE} {{$.*?^}};\n")
FLAGS = ["-gdwarf-4", "-fno-strict-aliasing", "-w", "-DXML_DTD=1", "-DXML_GE=1", "-DXML_NS=1",
         "-DXML_CONTEXT_BYTES=1024", "-DBYTEORDER=1234", "-DHAVE_GETRANDOM"]
CALL = 4  # of XML_Parse: the third message, by when the parser has made its pools
CONNECTIONS = 2000
TEST_PARTS = ("runtests", "chardata", "memcheck", "minicheck", "structdata")


class Expat:
    """Builds of Expat that differ only in xmlparse.c."""

    def __init__(self, options):
        self.linewise, self.work = options.linewise, options.work.resolve()
        self.tree = debian.source("expat") / "expat"
        self.work.mkdir(parents=True, exist_ok=True)
        (self.work / "expat_config.h").touch()
        self.clang = [options.clang, *FLAGS, f"-I{self.work}", f"-I{self.tree}/lib"]
        self.compile("-O2", "-c", self.tree / "lib/xmlrole.c", self.tree / "lib/xmltok.c",
                     corpus.CASES / "expat/driver.c")
        self.compile("-c", *(self.tree / f"tests/{part}.c" for part in TEST_PARTS))

    def compile(self, *arguments):
        debian.run([*self.clang, *arguments], self.work)

    def build(self, name, source):
        """Builds the driver NAME, and makes and verifies NAME.distillate."""
        (self.work / name).mkdir(exist_ok=True)
        (self.work / name / "xmlparse.c").write_text(source)
        self.compile("-O2", "-c", f"{name}/xmlparse.c", "-o", f"{name}/xmlparse.o")
        self.link(name, "driver", "driver.o")
        output_of(self.linewise, "distill", "--function=XML_Parse", "--snapshot", f"--call={CALL}",
                  "--loops=unroll", "-o", self.distillate(name), "--", *self.command(name))
        output_of(self.linewise, "verify", self.distillate(name))

    def verify_summarised(self, name):
        """No search finds names that have the hashes of Expat's tables."""
        distillate = self.distillate(f"{name}-summarised")
        output_of(self.linewise, "distill", "--function=XML_Parse", "--snapshot", f"--call={CALL}",
                  "-o", distillate, "--", *self.command(name))
        output_of(self.linewise, "verify", distillate)

    def link(self, name, program, *inputs):
        self.compile(*inputs, f"{name}/xmlparse.o", "xmlrole.o", "xmltok.o", "-lm", "-o",
                     f"{name}/{program}")

    def command(self, name, connections=1, rounds=CALL - 1):
        return [self.work / name / "driver", str(connections), str(rounds)]

    def distillate(self, name):
        return self.work / f"{name}.distillate"

    def layout(self, name, *options):
        return json.loads(output_of(self.linewise, "layout", self.distillate(name), "--type", TYPE,
                                    "--keep=m_userData", "--format=json", *options))

    def diff(self, old, new):
        result = subprocess.run([self.linewise, "diff", self.distillate(old), self.distillate(new),
                                 "--budget=lines=0"], stdout=subprocess.PIPE, text=True)
        (self.work / f"{new}.diff").write_text(result.stdout)
        return result.returncode

    def check_against_lackey(self, name):
        log = trace(*self.command(name))
        printed = re.search(r"parser (\w+), main (\w+)", log)
        parser, main = int(printed[1], 16), int(printed[2], 16)
        symbols = symbols_of(self.command(name)[0])
        entry = main - symbols["main"][0] + symbols["XML_Parse"][0]
        accesses = accesses_of(calls_in(steps_in(log), {entry})[CALL - 1])
        layout = self.layout(name, f"--offset={parser % LINE_SIZE}")
        seen = lines_of(access for access in accesses if 0 <= access[1] - parser < layout["size"])
        listed = {parser // LINE_SIZE + line["line"] for line in layout["lines"]}
        assert seen == listed, f"{name}: lackey saw {sorted(seen)}, not {sorted(listed)}"

    def misses(self, name):
        """Of L1d for one message, among many connections. Setting those up cancels out."""
        def total(rounds):
            counts = self.work / "cachegrind.out"
            output_of("valgrind", "--tool=cachegrind", "--cache-sim=yes", "--D1=32768,8,64",
                      f"--cachegrind-out-file={counts}", *self.command(name, CONNECTIONS, rounds))
            events, summary = re.findall(r"(?m)^(?:events|summary): (.*)", counts.read_text())
            count = dict(zip(events.split(), map(int, summary.split())))
            return count["D1mr"] + count["D1mw"]

        return (total(7) - total(2)) / (5 * CONNECTIONS)

    def run_own_tests(self, name):
        self.link(name, "runtests", *(f"{part}.o" for part in TEST_PARTS))
        return subprocess.run(self.work / name / "runtests", capture_output=True, text=True).stdout


def replace_once(pattern, replacement, source):
    result, count = re.subn(pattern, replacement, source, count=1)
    assert count, f"Expat no longer has {pattern}"
    return result


def with_counter(source):
    """Adds a member where one usually goes: at the end. The assertions have done their job."""
    source = re.sub(r'_Static_assert.*"as predicted".*\n', "", source)
    return replace_once(DEFINITION, lambda match: match[0][:-3] + "    long m_calls;\n};\n", source)


def with_counting(source):
    return replace_once(r"(?m)^XML_Parse\(XML_Parser parser, .*{$",
                        r"\g<0> if (parser) parser->m_calls++;", with_counter(source))


def main():
    parser = parser_with_clang(__doc__)
    parser.add_argument("--work", type=Path, default=BUILD / "expat")
    expat = Expat(parser.parse_args())

    original = (expat.tree / "lib/xmlparse.c").read_text()
    expat.build("original", original)
    expat.verify_summarised("original")
    proposal = expat.layout("original")["proposal"]
    mended = replace_once(DEFINITION, lambda _: proposal["c"], original)
    expat.build("mended", mended)
    assert expat.layout("mended")["mean_lines"] == proposal["mean_lines"]

    misses = {}
    print("| Expat | Bytes | Lines | At any alignment | L1d misses a message |")
    print("|---|--:|--:|--:|--:|")
    for name in ("original", "mended"):
        expat.check_against_lackey(name)
        layout, misses[name] = expat.layout(name), expat.misses(name)
        print(f"| {name} | {layout['size']:,} | {layout['mean_lines']} | "
              f"{layout['mean_lines_anywhere']:.1f} | {misses[name]:.1f} |")
    assert misses["mended"] < misses["original"]
    before, after = expat.run_own_tests("original"), expat.run_own_tests("mended")
    assert "Checks:" in before and after == before, before + after
    print(f"Expat's own tests, before and after:\n{after}")

    expat.build("harmless", with_counter(mended))
    expat.build("counting", with_counting(mended))
    verdicts = [expat.diff("original", "mended"), expat.diff("mended", "harmless"),
                expat.diff("mended", "counting"), expat.diff("mended", "original")]
    assert verdicts == [0, 0, 1, 1], verdicts
    print("diff accepts the new order and an unused member, and refuses a counter and a revert")


if __name__ == "__main__":
    main()
