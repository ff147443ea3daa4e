"""Six whole programs from Debian's sources that can use threads, and something for them to do."""

import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

import debian

WORKLOADS = Path(__file__).resolve().parent / "workloads"
TEXT_SIZE = 12 << 20


@dataclass
class Program:
    build: str  # for a shell in an empty folder; it makes `program`
    arguments: str  # with {threads} and {text}
    packages: tuple = ()  # each is a variable of the shell's, without its digits


PROGRAMS = {
    "pigz": Program(
        "$CC -DNOZOPFLI -DHAVE_UNISTD_H -I$zlib $pigz/pigz.c $pigz/yarn.c $pigz/try.c "
        "$zlib/adler32.c $zlib/crc32.c $zlib/deflate.c $zlib/inf*.c $zlib/trees.c $zlib/zutil.c "
        "-lm -o program", "-n -c -p{threads} {text}", ("pigz", "zlib")),
    "pbzip2": Program(
        "for f in blocksort bzlib compress crctable decompress huffman randtable; "
        "do $CC -c $bzip/$f.c; done; $CXX -std=c++98 -I$bzip $pbzip/*.cpp *.o -o program",
        "-c -p{threads} {text}", ("pbzip2", "bzip2")),
    "xz": Program(
        "cmake -S $xz -B . -DCMAKE_BUILD_TYPE=None && make xz && mv xz program",
        "-c -2 --block-size=3M -T{threads} {text}", ("xz-utils",)),
    "lua": Program(
        "$CC -DLUA_USE_LINUX -I$lua $(ls $lua/*.c | grep -v '/luac\\?.c$') $workloads/lua.c -lm "
        "-o program", "{threads} 200"),
    "sqlite": Program(
        "$sqlite/configure CC=gcc && make sqlite3.c && "
        "$CC -I. sqlite3.c $workloads/sqlite.c -lm -o program", "{threads} 100", ("sqlite3",)),
    "stb_image": Program("$CC $workloads/image.c -lm -o program", "{threads} 5"),
}


def text():
    """A file of C and Tcl, for the compressors."""
    def gather(scratch):
        sqlite = debian.source("sqlite3")
        files = [*sorted(sqlite.glob("src/*.c")), *sorted(sqlite.glob("test/*.test"))]
        (scratch / "made").mkdir()
        (scratch / "made/text").write_bytes(b"".join(map(Path.read_bytes, files))[:TEXT_SIZE])
        return scratch / "made"

    return debian.cached("text", gather) / "text"


def build(name, folder, compilers):
    """The program, from a C and a C++ compiler. One that is in `folder` already is used again."""
    program = folder / "program"
    if not program.exists():
        folder.mkdir(parents=True, exist_ok=True)
        # Valgrind 3.19 cannot read DWARF 5.
        cc, cxx = (shlex.join([*map(str, compiler), "-O2", "-gdwarf-4", "-w"])
                   for compiler in compilers)
        variables = {package.split("-")[0].rstrip("0123456789."): debian.source(package)
                     for package in PROGRAMS[name].packages}
        variables.update(CC=cc, CXX=cxx, workloads=WORKLOADS, lua=debian.lua())
        debian.run(["env", *(f"{key}={value}" for key, value in variables.items()),
                    "sh", "-ec", PROGRAMS[name].build], folder)
    return program


def command(name, program, threads):
    return [str(program), *(word.format(threads=threads, text=text())
                            for word in PROGRAMS[name].arguments.split())]


def clang_of(linewise):
    """The C and C++ compilers that `linewise cc` runs."""
    clang = subprocess.check_output([linewise, "cc", "-print-prog-name=clang"], text=True).strip()
    return [[clang], [clang, "--driver-mode=g++"]]
