"""Recording real code: lwIP, zlib and Lua from Debian's sources, and Csmith's programs.

Each is built plainly and with --mode=record, and must print the same. Its log must distil
completely, which checks every address against its term. Where no gap runs, no value may be left
unexplained. For lwIP, the bytes of the tcp_pcb that the paths touch must be those that Valgrind's
lackey sees the plain build touch.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import debian
import lackey
from parsers import parser_for
from timing import if_it_ends

TESTS = Path(__file__).resolve().parents[1]
LONGEST_RUN = 2  # CPU seconds; some of Csmith's programs never end


class Subject:
    """A program, built both ways, run and distilled."""

    def __init__(self, options, entries, sources, arguments=(), driver="cc", may_be_endless=False):
        self.options = options
        for mode, name in (([], "plain"), (["--mode=record", f"--entry={entries}"], "recorded")):
            self.linewise(driver, *mode, "-w", "-gdwarf-4", "-fverify-intermediate-code",
                          options.level, *sources, "-o", name)
        if may_be_endless and not if_it_ends(["./plain"], options.scratch, LONGEST_RUN):
            raise TimeoutError
        self.expected = self.output_of("./plain", *arguments)
        self.output = self.linewise("run", "./recorded", *arguments)
        self.summaries = json.loads(self.linewise("distill", "run.lwlog", "--shard=1/1",
                                                  "--format=json"))

    def output_of(self, *command):
        result = subprocess.run(command, cwd=self.options.scratch, capture_output=True, text=True)
        if result.returncode:
            sys.exit(f"{' '.join(map(str, command))}:\n{result.stdout[:4000]}{result.stderr}")
        return result.stdout

    def linewise(self, *arguments):
        return self.output_of(self.options.linewise, *arguments)

    def check(self, name):
        if re.sub(r"0x\w+", "", self.output) != re.sub(r"0x\w+", "", self.expected):
            sys.exit(f"{name}: recording changes the output")
        for summary in self.summaries:
            tree = self.linewise("show", "--all", summary["output"])
            if "changed_" in tree and "gaps, whose accesses" not in tree:
                sys.exit(f"{name}: {summary['function']} loaded a value that its terms do not give")
            print(f"{name} {self.options.level} {summary['function']}: {summary['calls']} calls, "
                  f"{summary['path_count']} paths of up to {summary['max_accesses']} accesses")

    def bytes_behind(self, pointer, function):
        shown = json.loads(self.linewise("show", "--format=json", f"{function}.distillate"))
        return {int(match[1] or 0) + i for path in shown["paths"] for access in path["data"]
                if (match := re.fullmatch(pointer + r"(?: \+ (\d+))?", access["address"]))
                for i in range(access["size"])}


def traced_bytes(program, trace, function):
    """Those of the pcb, in the function's outermost calls."""
    symbols = lackey.symbols_of(program)
    bias = int(re.search(r"main (\w+)", trace)[1], 0) - symbols["main"][0]
    pcb, size = (int(word, 0) for word in re.search(r"pcb (\w+) (\d+)", trace).groups())
    calls = lackey.calls_in(lackey.steps_in(trace), {symbols[function][0] + bias})
    return {start + i for call in calls
            for _, start, count in lackey.within(lackey.accesses_of(call), pcb, size)
            for i in range(count)}


def lwip(options):
    tree = debian.source("lwip") / "src"
    subject = Subject(options, "tcp_input,tcp_write,tcp_output",
                      [f"-I{tree}/include", f"-I{TESTS}/cases/lwip", *tree.glob("core/*.c"),
                       *tree.glob("core/ipv4/*.c"), TESTS / "cases/lwip/driver.c"], ["1"])
    subject.check("lwIP")
    plain = Path(options.scratch, "plain")
    trace = lackey.trace(plain, "1")
    for function in "tcp_input", "tcp_write", "tcp_output":
        pcb = "tcp_active_pcbs" if function == "tcp_input" else "pcb"
        ours, traced = subject.bytes_behind(pcb, function), traced_bytes(plain, trace, function)
        # The back end may resize an access, so only without it are the bytes the same.
        unit = 1 if options.level == "-O0" else 8
        if not ours or {at // unit for at in ours} != {at // unit for at in traced}:
            sys.exit(f"{function}: lackey differs at bytes {sorted(ours ^ traced)} of the pcb")
        print(f"lwIP {options.level} {function}: {len(ours)} bytes of the pcb, "
              f"and by lackey {len(traced)}")
    expanded = json.loads(subject.linewise("distill", "run.lwlog", "--function=tcp_input",
                                           "--expand", "--format=json"))
    print(f"lwIP {options.level} tcp_input: {expanded['path_count']} paths with its neighbours")


def zlib(options):
    tree = debian.source("zlib")
    Subject(options, "deflate,inflate", ["-DHAVE_UNISTD_H", f"-I{tree}", *tree.glob("*.c"),
                                         TESTS / "real/workloads/zlib.c"], ["2", "2"]).check("zlib")


def lua(options):
    """As C++, in which its errors are exceptions."""
    tree = debian.lua()
    script = "t = {3, 1, 2} table.sort(t) print(table.concat(t), pcall(string.rep))"
    files = [file for file in tree.glob("*.c") if file.name != "luac.c"]
    Subject(options, "luaL_loadbufferx,luaD_throw,luaV_execute",
            ["-xc++", "-DLUA_USE_JUMPTABLE=0", *files], ["-e", script], "c++").check("Lua")


def csmith(options):
    for seed in range(1, options.programs + 1):
        subprocess.run(["csmith", "--seed", str(seed), "-o", "random.c"], cwd=options.scratch,
                       check=True)
        try:
            subject = Subject(options, "func_1", ["-I/usr/include/csmith", "random.c"],
                              may_be_endless=True)
        except TimeoutError:
            continue
        subject.check(f"csmith{seed}")


def main():
    suites = {suite.__name__: suite for suite in (lwip, zlib, lua, csmith)}
    parser = parser_for(__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=", ".join(suites))
    parser.add_argument("--levels", default="-O0,-O2", help="default: %(default)s")
    parser.add_argument("--programs", type=int, default=40, help="of Csmith's: %(default)s")
    options = parser.parse_args()
    for name in options.suites or suites:
        for options.level in options.levels.split(","):
            with tempfile.TemporaryDirectory() as options.scratch:
                suites[name](options)


if __name__ == "__main__":
    main()
