"""How much the plugin adds to the time that Clang takes to compile real code.

Each file of zlib, Lua and lwIP's core, from Debian's sources, is compiled with and without the
plugin in turn, several times, and the least CPU time of each kind counts. The benchmark fails if
the time grows by 5% or more over all of them, or if the plugin changes the code of any file.
"""

import shlex
import sys
import tempfile

from bench import TESTS, parser_for

import debian
from timing import cpu_seconds, output_of

LIMIT = 0.05


def projects():
    """Each project's name, files and flags."""
    zlib, lua, lwip = debian.source("zlib"), debian.lua(), debian.source("lwip")
    return [
        ("zlib", sorted(zlib.glob("*.c")), ["-DHAVE_UNISTD_H"]),
        ("Lua", sorted(lua.glob("*.c")), ["-DLUA_USE_LINUX"]),
        ("lwIP", sorted([*lwip.glob("src/core/*.c"), *lwip.glob("src/core/ipv4/*.c")]),
         [f"-I{lwip}/src/include", f"-I{TESTS}/cases/lwip"]),
    ]


def code_of(path):
    """An object file's instructions and their relocations, without the heading that names it."""
    return output_of("objdump", "--disassemble", "--reloc", path).splitlines()[2:]


def measure(command, plugin, runs, scratch):
    """The seconds that one file takes without the plugin and with it."""
    objects = [f"{scratch}/plain.o", f"{scratch}/plugin.o"]
    commands = [[*command, "-o", objects[0]], [*command, *plugin, "-o", objects[1]]]
    rounds = [[cpu_seconds(each) for each in commands] for _ in range(runs)]
    if code_of(objects[0]) != code_of(objects[1]):
        sys.exit(f"the plugin changes the code of: {shlex.join(command)}")
    return [min(times) for times in zip(*rounds)]


def report(name, times):
    plain, with_plugin = map(sum, zip(*times))
    growth = with_plugin / plain - 1
    print(f"{name:8}{len(times):6}{plain:9.2f} s{with_plugin:9.2f} s{growth:+9.1%}", flush=True)
    return growth


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--cflags", default="-O2 -g", help="default: %(default)s")
    parser.add_argument("--runs", type=int, default=5, help="default: %(default)s")
    options = parser.parse_args()
    clang = output_of(options.linewise, "cc", "-print-prog-name=clang").strip()
    plugin = shlex.split(output_of(options.linewise, "flags"))

    print(f"{'':8}{'files':>6}{'plain':>11}{'plugin':>11}{'growth':>9}")
    everything = []
    with tempfile.TemporaryDirectory() as scratch:
        for name, files, flags in projects():
            command = [clang, "-w", "-c", *shlex.split(options.cflags), *flags]
            times = [measure([*command, str(file)], plugin, options.runs, scratch)
                     for file in files]
            report(name, times)
            everything += times
    return int(report("all", everything) >= LIMIT)


if __name__ == "__main__":
    sys.exit(main())
