"""The rows of everything.py: each feature, through each interface that users call.

A suite is a generator of rows for an input of one size. It runs in an empty folder, and a row has
been run by the time that the suite goes on, so a later row can read what an earlier one wrote.
"""

import shlex
from dataclasses import dataclass
from pathlib import Path

import generated
from bench import TESTS

from timing import output_of

SUITES = {}
FORMATS = ["text", "json", "html"]
PLAIN = "-O2 -g"


@dataclass
class Row:
    name: str
    command: str  # `linewise`, `clang` and `opt` stand for the ones under test
    baseline: str = ""  # the name of an earlier row
    only_reads: bool = False  # a distillate or a log, so it must start quickly


class Peer(Row):
    """Another tool, or the same job without Linewise."""


class Tools:
    def __init__(self, linewise):
        self.programs = {"linewise": linewise}
        for name in "clang", "opt":
            self.programs[name] = output_of(linewise, "cc", f"-print-prog-name={name}").strip()
        plugin = output_of(linewise, "flags", "--pass-plugin").strip()
        self.opt = f"opt -load-pass-plugin={shlex.quote(plugin)}"

    def words(self, command):
        first, *rest = shlex.split(command)
        return [self.programs.get(first, first), *rest]

    def prepare(self, *commands):
        for command in commands:
            output_of(*self.words(command))


def suite(*sizes, unit):
    """The sizes are small, usual, and ten times that."""
    def register(rows):
        SUITES[rows.__name__] = (sizes, unit, rows)
        return rows
    return register


def in_formats(name, command, formats, baseline, only_reads=True):
    for kind in formats:
        yield Row(f"{name}, {kind}", f"{command} --format={kind}", baseline, only_reads)


def compiling(tools, source):
    Path("a.c").write_text(source)
    yield Peer("clang", f"clang {PLAIN} -c a.c")
    for option in ["--mode=annotate", "--mode=record --entry=handle0", "--mode=cache",
                   "--mode=sharing", "--with=alloc", "--with=fault:malloc", "--with=latency:malloc",
                   "--with=errors:malloc"]:
        yield Row(f"cc {option.split()[0]}", f"linewise cc {option} {PLAIN} -c a.c", "clang")
    tools.prepare(f"clang {PLAIN} -c -emit-llvm a.c")
    yield Peer("opt", "opt -passes=verify a.bc -o b.bc")
    for name in "annotate", "embed", "cache", "sharing":
        name = f"linewise-{name}"
        yield Row(f"opt {name}", f"{tools.opt} -passes={name} a.bc -o b.bc", "opt")


@suite(1, 20, 200, unit="functions")
def many_functions(tools, size, random):
    yield from compiling(tools, generated.unit(size, 12, random))


@suite(10, 200, 2000, unit="statements in a function")
def long_function(tools, size, random):
    yield from compiling(tools, generated.unit(1, size, random))


def distilling(tools, source, options=""):
    Path("a.c").write_text(source)
    tools.prepare(f"linewise cc {PLAIN} -c a.c", f"clang {PLAIN} -DWIDER -c a.c -o wider.o")
    distill = f"linewise distill --function route -j 1 {options}"
    yield Row("distill", f"{distill} a.o -o a")
    yield Row("distill --level ir", f"{distill} a.o --level ir -o ir", "distill")
    yield Row("distill a source", f"{distill} a.c -o source", "distill")
    tools.prepare(f"{distill} wider.o -o wider")


def projecting(formats):
    script = shlex.quote(str(TESTS / "bench/lines.py"))
    yield from in_formats("show", "linewise show a", [*formats, "python"], "distill")
    yield Row("show --all", "linewise show a --all", "distill", True)
    for name, arguments in [("scale", "a --symbol f"), ("hitmiss", "a"),
                            ("layout", "a --type flow"), ("diff", "a wider")]:
        yield from in_formats(name, f"linewise {name} {arguments}", FORMATS, "distill")
    yield Row("hitmiss --workload", "linewise hitmiss a --workload f", "distill")
    yield from in_formats("project", f"linewise project {script} a", FORMATS, "distill", False)


@suite(10, 10_000, 100_000, unit="paths")
def many_paths(tools, size, random):
    yield from distilling(tools, generated.router(size, random))
    yield from projecting(FORMATS)


@suite(20, 20_000, 200_000, unit="accesses on a path")
def long_path(tools, size, random):
    yield from distilling(tools, generated.scanner(size, random), "--loops=unroll")
    yield from projecting(FORMATS)


@suite(5, 50, 500, unit="branches in a row, and members")
def deep_tree(tools, size, random):
    """JSON lists each path whole, which here is quadratic by definition."""
    yield from distilling(tools, generated.validator(size, random))
    yield from projecting(["text", "html"])


@suite(5, 500, 5000, unit="functions, types and globals")
def large_library(tools, size, random):
    Path("a.c").write_text(generated.library(size, random))
    Path("names").write_text("".join(f"get{i}\n" for i in range(size)))
    tools.prepare("linewise cc -O1 -g -fPIC -c a.c", "clang -shared a.o -o a.so")
    yield Row("distill one", "linewise distill a.o --function get3 -j 1")
    yield Row("distill one, linked", "linewise distill a.so --function get3 -j 1", "distill one")
    yield Row("distill one, as IR", "linewise distill a.so --function get3 -j 1 --level ir",
              "distill one")
    yield Row("distill all", "linewise distill a.o --functions names -j 1 -o all", "distill one")
    yield Row("merge", "linewise merge all all -o merged", "distill all")


@suite(5, 200, 2000, unit="assumptions")
def guiding(tools, size, random):
    Path("a.c").write_text(generated.validator(size, random))
    Path("guide").write_text("".join(f"assume f->m{i} == 1 && packet[{i}] > 1\n"
                                     for i in range(size)))
    tools.prepare("clang -O1 -g -c a.c")
    yield Row("distill", "linewise distill a.o --function route -j 1")
    yield Row("distill --guide", "linewise distill a.o --function route -j 1 --guide guide",
              "distill")


@suite(10, 100, 1000, unit="paths")
def verifying(tools, size, random):
    Path("a.c").write_text(generated.router(size, random))
    tools.prepare(f"clang {PLAIN} -c a.c")
    yield Row("distill", "linewise distill a.o --function route -j 1 -o a")
    yield from in_formats("verify", "linewise verify a", ["text", "json"], "distill", False)


@suite(10, 100, 1000, unit="rounds")
def leaking(tools, size, random):
    Path("a.c").write_text(generated.cipher(size, random))
    tools.prepare(f"clang {PLAIN} -c a.c")
    yield Row("distill", "linewise distill a.o --function encrypt -j 1")
    yield from in_formats("leaks", "linewise leaks a.o --function encrypt --secret key[0:8] -j 1",
                          [*FORMATS, "sarif"], "distill", False)


RUNS = {"cache": ("--mode=cache", "cachegrind", ["cachegrind"]),
        "sharing": ("--mode=sharing", "", []),
        "record": ("--mode=record --entry=handle0", "", []),
        "alloc": ("--with=alloc", "heaptrack", ["allocinfo"]),
        "latency": ("--with=latency:malloc", "", []),
        "errors": ("--with=errors:malloc", "", []),
        "fault": ("--with=fault:malloc", "", [])}


@suite(2, 20, 200, unit="functions, each called 40,000 times")
def running(tools, size, random):
    Path("a.c").write_text(generated.server(size, random))
    tools.prepare("clang -O2 -gdwarf-4 a.c -o plain")
    yield Peer("native", "./plain 20000")
    yield Peer("cachegrind", "valgrind --tool=cachegrind --cache-sim=yes ./plain 20000", "native")
    yield Peer("heaptrack", "heaptrack --raw -o trace ./plain 20000", "native")
    for name, (option, peer, formats) in RUNS.items():
        tools.prepare(f"linewise cc {option} {PLAIN} a.c -o {name}")
        yield Row(f"run, {name}", f"linewise run -o {name}.lwlog -- ./{name} 20000",
                  peer or "native")
        yield from in_formats(f"report {name}", f"linewise report {name}.lwlog",
                              FORMATS + formats, "native", False)
    yield Row("run --sample", "linewise run --sample -o sample.lwlog -- ./plain 20000", "native")
    yield from in_formats("report sample", "linewise report sample.lwlog", FORMATS, "native", False)
    yield Row("distill --snapshot", "linewise distill --function handle1 --snapshot -- ./plain 1",
              "native")


@suite(2, 50, 500, unit="threads")
def many_threads(tools, size, _):
    Path("a.c").write_text(generated.crowd(size))
    tools.prepare(f"clang {PLAIN} a.c -o plain")
    yield Peer("native", "./plain")
    for mode in "cache", "sharing":
        tools.prepare(f"linewise cc --mode={mode} {PLAIN} a.c -o {mode}")
        yield Row(f"run, {mode}", f"linewise run -- ./{mode}", "native")
        yield from in_formats(f"report {mode}", "linewise report run.lwlog", FORMATS, "native",
                              False)


@suite(10, 3000, 30_000, unit="calls, on paths of their own")
def recording(tools, size, random):
    Path("a.c").write_text(generated.router(100_000, random) + f"""int main(void) {{
  static struct flow f;
  uint8_t packet[16];
  for (int call = 0; call < {size}; call++) {{
    for (int i = 0; i < 16; i++) packet[i] = (uint8_t)rand();
    route(&f, packet);
  }}
}}""")
    tools.prepare(f"linewise cc --mode=record --entry=route {PLAIN} a.c -o a",
                  "linewise run -o b.lwlog -- ./a")
    yield Row("run", "linewise run -o a.lwlog -- ./a")
    yield Row("merge", "linewise merge a.lwlog b.lwlog -o both.lwlog", "run")
    yield Row("distill a log", "linewise distill a.lwlog --function route -j 1", "run")


@suite(2, 20, 200, unit="sites")
def sweeping(tools, size, random):
    Path("a.c").write_text(generated.server(size, random))
    tools.prepare(f"linewise cc --with=fault:malloc {PLAIN} a.c -o a")
    Path("runs").write_text("./a 1\n" * size)
    yield Peer("a run for each", "sh runs")
    for kind in "text", "json":
        yield Row(f"faults, {kind}", f"linewise faults --format={kind} -- ./a 1", "a run for each")


@suite(10, 1000, 10_000, unit="codetags")
def iterating(tools, size, _):
    Path("a.c").write_text(generated.tagged(size))
    tools.prepare("linewise cc --with=codetags -O2 a.c -o a")
    yield Peer("an array", "./a plain")
    yield Row("LW_CODETAG_EACH", "./a", "an array")


@suite(10, 100, 1000, unit="rules")
def specialising(tools, size, random):
    table = generated.rules(size, random)
    Path("a.c").write_text(generated.rule_engine(table))
    Path("rules").write_text("".join("%d %d %d\n" % rule for rule in table))
    tools.prepare("linewise cc -DMARKED -O2 -Xclang -disable-llvm-passes -c -emit-llvm a.c")
    bounds = f"--bound classify={size + 1} --bound main={size + 1}"
    yield Peer("clang", f"clang {PLAIN} -c a.c")
    yield Row("specialize --known",
              f"linewise specialize a.c -f classify --known rule=builtin {bounds} -o b.o", "clang")
    yield Row("specialize --file",
              f"linewise specialize a.c --argv 'a rules' --file rules {bounds} -o b.o", "clang")
    yield Row("LINEWISE_SPECIALIZE", f"linewise cc -DMARKED {PLAIN} -c a.c", "clang")
    yield Peer("opt", "opt -passes=verify a.bc -o b.bc")
    yield Row("opt linewise-specialize", f"{tools.opt} -passes=linewise-specialize a.bc -o b.bc",
              "opt")


@suite(23, 230, unit="runs")
def training(_, size, __):
    yield Row("train", f"linewise train --every {2300 // size} -o a.tree")


@suite(1, unit="command")
def starting(*_):
    yield Peer("true", "true")
    for command in "--help", "distill --help", "flags":
        yield Row(command, f"linewise {command}", "true", True)
    yield Row("doctor", "linewise doctor", "true")
