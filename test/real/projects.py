"""Projects from Debian's sources, built and tested by their own build systems.

Each library also has a workload, in workloads/, which takes a number of threads and of rounds, and
prints a result that does not depend on the build.
"""

import os
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import debian

WORKLOADS = Path(__file__).resolve().parent / "workloads"

# Heaptrack finds no lines without the address ranges, and Valgrind 3.19 cannot read DWARF 5.
DEBUG_FLAGS = "-gdwarf-4 -g1 -gdwarf-aranges"


@dataclass
class Project:
    package: str
    build: str  # these three are for a shell, with CC, CXX, CFLAGS, CXXFLAGS and LDFLAGS set
    test: str
    workload: str  # the flags that compile and link it; empty if there is none
    success: str  # what the tests print when they have passed
    tests_permissions: bool = False  # so that they do not work for root


PROJECTS = {
    # Debian leaves out a file for Windows that the CMake project lists.
    "zlib": Project(
        "zlib", "mkdir win32 && touch win32/zlib1.rc && cmake -S . -B out && make -C out",
        "make -C out test", "-I. -Iout out/libz.a", "100% tests passed"),
    # As debian/rules does it. Each file is compiled as C and as C++.
    "lua": Project(
        "lua5.4",
        """mkdir debian/libtool && cp debian/configure.ac debian/libtool &&
        (cd debian/libtool && autoreconf -fi && ./configure) &&
        echo '#define DEB_HOST_MULTIARCH ""' >src/lua5.4-deb-multiarch.h &&
        make -j1 linux LIBTOOL="$PWD/debian/libtool/libtool" CC="$CC" CXX="$CXX" \\
            MYCFLAGS="$CFLAGS" MYLDFLAGS="$LDFLAGS"
        """,
        'make test LIBTOOL="$PWD/debian/libtool/libtool"',
        "-Isrc src/.libs/liblua5.4.a -lm", "PUC-Rio"),
    # Debian raises a limit on the page size, and io.test expects SQLite's own.
    "sqlite": Project(
        "sqlite3", "./configure --disable-shared && make libsqlite3.la sqlite3.h",
        "make tcltest OPTS=-DSQLITE_MAX_DEFAULT_PAGE_SIZE=8192",
        "-I. .libs/libsqlite3.a -lm", "\n0 errors out of", tests_permissions=True),
    # CFLAGS would replace its own flags, which have -Werror.
    "nginx": Project(
        "nginx",
        """CFLAGS= ./configure --with-cc-opt="$CXXFLAGS" --with-ld-opt="$LDFLAGS" --with-threads &&
        make""",
        "objs/nginx -v", "", "nginx version"),
    "jsoncpp": Project(
        "libjsoncpp", "meson setup --buildtype=plain out && ninja -C out -j1",
        "meson test -C out --num-processes=1 --timeout-multiplier=0",
        "-Iinclude out/libjsoncpp.so -Wl,-rpath,'$ORIGIN/out'", "Ok:                 3"),
}
LIBRARIES_IN_C = ["zlib", "lua", "sqlite"]


class Build:
    """A project in `folder`. One that an earlier run has left there is used again."""

    def __init__(self, name, folder, compilers, optimisation, flags=DEBUG_FLAGS, link_flags=""):
        self.project, self.folder = PROJECTS[name], folder
        self.variables = {"CC": shlex.join(compilers[0]), "CXX": shlex.join(compilers[1]),
                          "CFLAGS": f"{optimisation} {flags}",
                          "CXXFLAGS": f"{optimisation} {flags}", "LDFLAGS": link_flags}
        stamp = folder / "built"
        if not stamp.exists() or stamp.read_text() != str(self.variables):
            shutil.rmtree(folder, ignore_errors=True)
            shutil.copytree(debian.source(self.project.package), folder, symlinks=True)
            (folder / "build.log").write_text(self.shell(self.project.build))
            stamp.write_text(str(self.variables))
        self.workload = folder / "workload"
        for source in WORKLOADS.glob(f"{name}.c*"):
            compiler = self.variables["CC" if source.suffix == ".c" else "CXX"]
            self.shell(f"{compiler} {optimisation} {flags} {shlex.quote(str(source))} "
                       f"{self.project.workload} {link_flags} -o workload")

    def shell(self, script, user=None):
        """What the script prints. If it fails, the end of that is the error."""
        settings = [f"{name}={value}" for name, value in self.variables.items()]
        result = subprocess.run(["env", *settings, "sh", "-c", script], cwd=self.folder, text=True,
                                errors="replace", stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                                stderr=subprocess.STDOUT, user=user)
        if result.returncode:
            raise RuntimeError(f"{script}\nfailed in {self.folder}:\n{result.stdout[-4000:]}")
        return result.stdout

    def test(self, prefix=""):
        """The line in which the project's tests say that they have passed."""
        user = "nobody" if self.project.tests_permissions and os.getuid() == 0 else None
        if user:
            self.shell(f"chown -R {user} .")
        output = self.shell(prefix + self.project.test, user)
        if self.project.success not in output:
            raise RuntimeError(f"the tests in {self.folder} did not pass:\n{output[-4000:]}")
        return next(line.strip() for line in reversed(output.splitlines())
                    if self.project.success.strip() in line)


def compilers(linewise, *options):
    return [[str(linewise), driver, *options] for driver in ("cc", "c++")]
