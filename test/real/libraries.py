"""All of zlib, Lua or SQLite as one file, compiled from Debian's source or as Debian ships it."""

import shutil

import corpus
import debian

NAMES = ["zlib", "lua", "sqlite"]
SHIPPED = {"zlib": ("zlib1g-dev", "libz.a"), "lua": ("liblua5.4-dev", "liblua5.4.a"),
           "sqlite": ("libsqlite3-dev", "libsqlite3.a")}


def amalgamation():
    """SQLite as the one file that its users compile."""
    def generate(scratch):
        (scratch / "build").mkdir()
        (scratch / "kept").mkdir()
        tree = shutil.copytree(debian.source("sqlite3"), scratch / "tree", symlinks=True)
        debian.run([tree / "configure"], scratch / "build")
        debian.run(["make", "sqlite3.c"], scratch / "build")
        (scratch / "build" / "sqlite3.c").rename(scratch / "kept" / "sqlite3.c")
        return scratch / "kept"

    return debian.cached("sqlite3-amalgamation", generate) / "sqlite3.c"


def sources(name):
    if name == "sqlite":
        return [amalgamation()]
    if name == "zlib":
        return sorted(debian.source("zlib").glob("*.c"))
    return sorted(path for path in debian.lua().glob("*.c") if path.stem not in ("lua", "luac"))


def compiled(name, clang, work):
    """Debian's source, as `distill` would compile it."""
    command = [clang, "-O2", "-g", "-w", "-DHAVE_UNISTD_H"]
    return [corpus.compile_file(command, source, work) for source in sources(name)]


def shipped(name):
    """Debian's own build, which is GCC's, hardened, and has no debug info."""
    package, archive = SHIPPED[name]
    return list(debian.binary(package).glob(f"usr/lib/*/{archive}"))


def linked(name, build, clang, work):
    """An executable without a start, so that it has the library's code and no other."""
    inputs = shipped(name) if build == "debian" else compiled(name, clang, work)
    target = work / f"{name}-{build}-{corpus.digest(inputs)}"
    if not target.exists():
        debian.run([clang, "-nostartfiles", "-Wl,--entry=0,--whole-archive", *inputs,
                    "-Wl,--no-whole-archive", "-lm", "-o", target], work)
    return target
