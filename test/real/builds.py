"""Builds real projects in each mode with nothing but our flags, and runs their own tests.

The tests run with their logs on. Then a workload runs, whose output must be the same in every
build. It calls one function a known number of times, and each mode's log must say so. Lua and nginx
have no suite in Debian, so a varied workload is compared with a plain build's.

Besides what `bootstrap` installs, it needs the packages in PACKAGES. All of it takes about half an
hour, and SQLite's tests write 10 GB of logs; the table is in docs/real-builds.md.
"""

import json
import re
import shlex
import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import nginx_traffic
import programs
import projects
from lackey import children_seconds
from parsers import parser_for
from timing import output_of

PACKAGES = "autoconf automake libtool meson tcl-dev libpcre2-dev zlib1g-dev"
MODES = ["annotate", "record", "cache", "sharing"]
THREADS, ROUNDS = 2, 3


@dataclass
class Probe:
    """A function, how often a round calls it, and a line that stores once in each call."""
    function: str
    calls: int
    file: str
    line: str


PROBES = {
    "zlib": Probe("compress2", 1, "compress.c", "*destLen = 0;"),
    "lua": Probe("lua_yieldk", 1000, "src/ldo.c", "L->status = LUA_YIELD;"),
    # CREATE INDEX makes one INSERT more.
    "sqlite": Probe("sqlite3Insert", 501, "sqlite3.c", "dest.iSDParm = 0;  /* Suppress"),
    "nginx": Probe("ngx_http_create_request", 1, "src/http/ngx_http_request.c", "c->requests++;"),
    "jsoncpp": Probe("Json::OurReader::parse", 2, "src/lib_json/json_reader.cpp",
                     "collectComments_ = collectComments;"),
}
# A linked file of each, and a small function in it.
LEAVES = {"zlib": ("out/libz.so", "deflatePending"), "lua": ("src/lua5.4", "lua_gettop"),
          "sqlite": ("workload", "sqlite3_changes64"),
          "nginx": ("objs/nginx", "ngx_http_script_copy_len_code"),
          "jsoncpp": ("out/libjsoncpp.so", "Json::Value::isBool")}
WITHOUT_SUITE = ["lua", "nginx"]
# Its makefile links a parser generator with CFLAGS and without LDFLAGS.
NEEDS_DRIVER = ["sqlite"]


def require(condition, fault):
    if not condition:
        raise RuntimeError(fault)


def fields_of(linewise, program, function, level):
    """What a function's accesses are called."""
    file = program.parent / "leaf.distillate"
    output_of(linewise, "distill", program, "--function", function, "--level", level, "-o", file)
    shown = json.loads(output_of(linewise, "show", file, "--format=json"))
    return {access.get("field") for path in shown["paths"] for access in path["data"]} - {None}


def check_leaf(linewise, with_ir, with_code, function):
    """The fields that a function touches, which must be the same in its IR and its x86-64 code."""
    ir = fields_of(linewise, with_ir, function, "ir")
    machine = fields_of(linewise, with_code, function, "machine")
    require(ir and ir == machine, f"the IR of {function} touches {ir}, and its code {machine}")
    return f"`{function}`: {', '.join(sorted(ir))}"


class Run:
    """One project in one mode, or in none."""

    def __init__(self, options, name, mode):
        self.linewise, self.name, self.mode = options.linewise, name, mode
        self.probe, self.accesses = PROBES[name], None
        self.build = projects.Build(name, options.work / f"{name}-{mode}", self.compilers(options),
                                    options.optimisation, *self.flags(options))
        self.logs = self.build.folder / "run logs é"

    def our_options(self):
        entry = [f"--entry={self.probe.function}"] if self.mode == "record" else []
        return [f"--mode={self.mode}", *entry]

    def uses_driver(self, options):
        return self.mode != "plain" and (options.driver or self.name in NEEDS_DRIVER)

    def compilers(self, options):
        if self.uses_driver(options):
            return projects.compilers(self.linewise, *self.our_options())
        clang = programs.clang_of(self.linewise)[0][0]
        return [[clang], [f"{clang}++"]]

    def flags(self, options):
        if self.mode == "plain" or self.uses_driver(options):
            return "-g", ""
        compiling, linking = (output_of(self.linewise, "flags", *self.our_options(), *which).strip()
                              for which in ([], ["--link"]))
        return f"-g {compiling}", linking

    def fresh_logs(self):
        """The words that make a command write its logs into an empty folder."""
        shutil.rmtree(self.logs, ignore_errors=True)
        self.logs.mkdir()
        return ["env", f"LINEWISE_LOG={self.logs}/%p.lwlog"]

    def ask(self, command, *arguments):
        return json.loads(output_of(self.linewise, command, *arguments, "--format=json"))

    def report(self):
        report = self.ask("report", *self.logs.iterdir())
        require(not report["warnings"], f"the report warns: {report['warnings']}")
        return report

    def test(self):
        verdict = self.build.test(shlex.join(self.fresh_logs()) + " ")
        if self.mode in ("cache", "sharing"):
            self.ask("report", *self.logs.iterdir())
        size = sum(log.stat().st_size for log in self.logs.iterdir())
        shutil.rmtree(self.logs)
        if self.name in WITHOUT_SUITE:
            return "no suite"
        return f"{' '.join(verdict.split())}; {size / 1e6:,.0f} MB of logs"

    def work(self):
        """What the workloads print, and the calls of the probe that the logs should hold."""
        folder, printed = self.build.folder, []
        if self.name == "nginx":
            shutil.rmtree(folder / "server", ignore_errors=True)
            return nginx_traffic.serve([*self.fresh_logs(), folder / "objs/nginx"],
                                       folder / "server")
        if self.name == "lua":
            output_of(folder / "src/luac5.4", "-o", folder / "varied",
                      projects.WORKLOADS / "varied.lua")
            printed.append(output_of(*self.fresh_logs(), folder / "src/lua5.4", folder / "varied"))
        printed.append(output_of(*self.fresh_logs(), self.build.workload, THREADS, ROUNDS))
        return printed, THREADS * ROUNDS * self.probe.calls

    def check_annotate(self, _calls):
        name, function = LEAVES[self.name]
        program = self.build.folder / name
        return check_leaf(self.linewise, program, program, function)

    def check_record(self, calls):
        file = self.build.folder / "probe.distillate"
        output_of(self.linewise, "distill", *self.logs.iterdir(), "--function", self.probe.function,
                  "-o", file)
        counted = self.ask("show", file, "--path=1")
        require(counted["calls"] == calls, f"{counted['calls']} calls are recorded, not {calls}")
        return f"{calls:,} calls, {counted['path_count']} path(s)"

    def check_cache(self, calls):
        cache, store = self.report()["cache"], self.store()
        writes = sum(line["writes"] for line in cache["lines"] if line["source"] == store)
        require(writes == calls, f"{store} has {writes} writes, not {calls}")
        self.accesses = cache["data_accesses"]
        return f"{calls:,} writes at {store}; {self.accesses:,} accesses"

    def check_sharing(self, _calls):
        sharing = self.report()["sharing"]
        require(sharing["verdict"] == "good" and sharing["complete"], "the verdict is not good")
        require(sharing["threads"] == THREADS or self.name == "nginx",
                f"{sharing['threads']} threads are seen, not {THREADS}")
        self.accesses = sharing["accesses"]
        return f"good, {sharing['threads']} threads; {self.accesses:,} accesses"

    def store(self):
        """The probe's line: the last with its text, as the report names it."""
        lines = (self.build.folder / self.probe.file).read_text(errors="replace").split("\n")
        number = max(n for n, line in enumerate(lines, 1) if self.probe.line in line)
        return f"{Path(self.probe.file).name}:{number}"

    def complaints(self):
        """What the build's tools said about us."""
        said = (self.build.folder / "build.log").read_text()
        return re.findall(r"(?im)^.*warning: .*(?:linewise|unused during).*$", said)


def compare_accesses(cache, sharing):
    """Sharing mode leaves out what cannot be shared: constants, private stack, malloc's words."""
    require(None in (cache, sharing) or cache / 2 < sharing <= cache,
            f"cache mode sees {cache} accesses, and sharing mode {sharing}")


def check_project(options, name):
    """Prints a row for each mode, and returns the number that failed."""
    failures, expected, accesses = 0, None, {}
    for mode in ["plain"] * (name in WITHOUT_SUITE) + (options.mode or MODES):
        started = children_seconds()
        try:
            run = Run(options, name, mode)
            require(not run.complaints(), f"the build warns: {run.complaints()[:1]}")
            printed, calls = run.work()
            expected = expected or printed
            require(printed == expected, "the workload's output differs from the first build's")
            if mode == "plain":
                continue
            said = getattr(run, f"check_{mode}")(calls)
            accesses[mode] = run.accesses
            compare_accesses(accesses.get("cache"), accesses.get("sharing"))
            verdict = "not run" if options.skip_tests else run.test()
            print(f"| {name} | {mode} | {verdict} | {said} | {children_seconds() - started:.0f} |",
                  flush=True)
        except (RuntimeError, SystemExit) as fault:
            print(f"FAIL {name} {mode}: {fault}", flush=True)
            failures += 1
    return failures


def main():
    parser = parser_for(__doc__, epilog=f"PACKAGES: {PACKAGES}")
    parser.add_argument("names", nargs="*", metavar="PROJECT", help=", ".join(PROBES))
    parser.add_argument("--work", type=Path, help="a folder that keeps the builds for another run")
    parser.add_argument("--mode", action="append", choices=MODES, help="default: all")
    parser.add_argument("--optimisation", default="-O2", help="default: %(default)s")
    parser.add_argument("--driver", action="store_true", help="use `linewise cc`, not the flags")
    parser.add_argument("--skip-tests", action="store_true", help="run only the workloads")
    options = parser.parse_args()
    print("| Project | Mode | Its own tests | What Linewise reads | CPU seconds |")
    print("|---|---|---|---|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch).chmod(0o755)
        options.work = (options.work or Path(scratch)).resolve()
        return int(sum(check_project(options, name) for name in options.names or PROBES) > 0)


if __name__ == "__main__":
    sys.exit(main())
