"""Real code for the tests: Debian's source packages, fetched once into a cache folder.

The system's apt state is left alone, so no privileges are needed: apt gets a private copy of
Debian's entries in the sources list, with `deb` turned into `deb-src`.

As a command, `debian.py PACKAGE` prints the folder of the unpacked and patched source.
"""

import fcntl
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SYSTEM_LISTS = [Path("/etc/apt/sources.list"), Path("/etc/apt/sources.list.d/debian.sources")]
LINUX_MAKE = ["make", "LLVM=-19"]


def cache_folder():
    """$LINEWISE_TEST_CACHE, or else linewise-tests in the user's cache folder."""
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("LINEWISE_TEST_CACHE") or user_cache / "linewise-tests").resolve()


def run(command, folder):
    """Runs a command quietly; if it fails, its output is the error."""
    result = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, text=True,
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if result.returncode:
        raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{result.stdout}")


def cached(name, make):
    """The cache's folder `name`. If it is missing, make(scratch) returns what becomes it.

    Tests run side by side and can be interrupted, hence the lock and the rename.
    """
    folder = cache_folder() / name
    folder.parent.mkdir(parents=True, exist_ok=True)
    with open(f"{folder}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                make(Path(scratch)).rename(folder)
    return folder


def _private_apt(state, kind="deb-src"):
    """Sets up apt's state in an empty folder, and returns the apt-get command that uses it."""
    for part in ("sources", "lists/partial", "cache"):
        (state / part).mkdir(parents=True)
    for system_list in filter(Path.exists, SYSTEM_LISTS):
        text = re.sub(r"(?m)^Types:.*", f"Types: {kind}", system_list.read_text())
        (state / "sources" / system_list.name).write_text(re.sub(r"(?m)^deb\s", f"{kind} ", text))
    return ["apt-get", "-o", f"Dir::Etc::SourceList={os.devnull}",
            "-o", f"Dir::Etc::SourceParts={state / 'sources'}",
            "-o", f"Dir::State::Lists={state / 'lists'}", "-o", f"Dir::Cache={state / 'cache'}"]


def source(package):
    """The folder that holds a source package, unpacked and patched. Do not write in it."""
    def fetch(scratch):
        # The lists are fetched afresh each time: old ones name versions that mirrors have dropped.
        apt_get = _private_apt(scratch / "apt")
        run([*apt_get, "update"], scratch)
        run([*apt_get, "source", "--download-only", package], scratch)
        run(["dpkg-source", "--extract", *scratch.glob("*.dsc"), "unpacked"], scratch)
        return scratch / "unpacked"

    return cached(package, fetch)


def binary(package):
    """The folder that holds the files of a binary package."""
    def fetch(scratch):
        apt_get = _private_apt(scratch / "apt", "deb")
        run([*apt_get, "update"], scratch)
        run([*apt_get, "download", package], scratch)
        run(["dpkg-deb", "--extract", *scratch.glob("*.deb"), "unpacked"], scratch)
        return scratch / "unpacked"

    return cached(f"{package}-binary", fetch)


def linux(version):
    """The folder of Linux's source with its default configuration and debug info, ready for `make`.

    Code that neither the network stack nor the build needs is left out.
    """
    unused = ["*.dts", "*.dtsi", "Documentation/devicetree", "tools/testing", "tools/perf",
              *(f"{folder}/*.[chS]" for folder in ("arch/[!x]*", "drivers", "fs", "sound"))]

    def configure(scratch):
        name = f"linux-source-{version}"
        run(["tar", "--extract", "--anchored", *(f"--exclude={name}/{glob}" for glob in unused),
             "--file", binary(name) / f"usr/src/{name}.tar.xz"], scratch)
        run([*LINUX_MAKE, "defconfig"], scratch / name)
        run(["scripts/config", "--enable", "DEBUG_INFO_DWARF4"], scratch / name)  # for Valgrind
        run([*LINUX_MAKE, "olddefconfig"], scratch / name)
        return scratch / name

    return cached(f"linux-{version}-configured", configure)


def lua():
    """The folder of Lua's C files, with the header that Debian's build would add."""
    def complete(scratch):
        folder = shutil.copytree(source("lua5.4") / "src", scratch / "src")
        (folder / "lua5.4-deb-multiarch.h").write_text('#define DEB_HOST_MULTIARCH ""\n')
        return folder

    return cached("lua-completed", complete)


def openssl():
    """The folder of OpenSSL's source with its generated headers, configured without assembly."""
    def configure(scratch):
        tree = shutil.copytree(source("openssl"), scratch / "tree", symlinks=True)
        run(["perl", "Configure", "linux-x86_64-clang", "no-asm", "no-tests"], tree)
        run(["make", "build_generated"], tree)
        return tree

    return cached("openssl-configured", configure)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: debian.py PACKAGE")
    print(source(sys.argv[1]))
