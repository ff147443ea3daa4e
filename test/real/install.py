"""Linewise works where it is installed, far from its source and its build folder.

With --build, installs that build folder, moves the result to an awkward path, and uses it there.
With --full, clones the checkout's last commit by URL, builds it, makes the .deb and the tarball,
removes the clone, and then uses all three. That takes lintian, and a name and an address in
git's settings, for the maintainer. The .deb is only unpacked.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
AWKWARD = "my tools é"


def run(*command, folder=None, status=0, **variables):
    result = subprocess.run(list(map(str, command)), cwd=folder, errors="replace",
                            env={**os.environ, **variables}, stdin=subprocess.DEVNULL,
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert result.returncode == status, f"{command} gave {result.returncode}:\n{result.stdout}"
    return result.stdout


def files_in(folder):
    return {Path(parent, name).relative_to(folder)
            for parent, _, names in os.walk(folder, followlinks=True) for name in names
            if "__pycache__" not in parent}


def check_stands_alone(prefix, origins):
    """No link leads out of the prefix, and nothing but debug info names where it came from."""
    for path in prefix.rglob("*"):
        assert path.resolve(strict=True).is_relative_to(prefix), f"{path} leads out"
        if path.is_file() and path.suffix not in (".a", ".bc"):
            contents = path.read_bytes()
            assert not any(bytes(origin) + b"/" in contents for origin in origins), path


def check_main_job(prefix, work):
    examples = prefix / "share/doc/linewise/docs/examples"
    assert "0 to 2 cache lines change with fn" in run(examples / "demo", prefix / "bin/linewise",
                                                      work)
    # Through a link, as from ~/bin. The kernel's settings are not the installation's doing.
    (work / "link").symlink_to(prefix / "bin/linewise")
    said = subprocess.run([work / "link", "doctor", "--format=json"], stdout=subprocess.PIPE).stdout
    own = json.loads(said)["checks"][:6]
    assert all(check["status"] == "ok" for check in own), own


def check_instrumented(prefix, program):
    linewise, log = prefix / "bin/linewise", program.with_suffix(".lwlog")
    run(linewise, "run", "-o", log, "--", program)
    report = json.loads(run(linewise, "report", log, "--format=json"))
    assert [(site["calls"], site["bytes"]) for site in report["allocations"]] == [(1, 64)], report
    return log


def check_cmake(prefix, work, clang):
    configure = ["cmake", "-S", HERE / "consumer", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}"]
    run(*configure, "-B", work / "cmake", CC=clang, CFLAGS="-O2 -g -Werror")
    run("cmake", "--build", work / "cmake")
    log = check_instrumented(prefix, work / "cmake/program")
    run(prefix / "bin/linewise", "distill", log, "--function=look_up", folder=work)
    shown = run(prefix / "bin/linewise", "show", "look_up.distillate", "--format=json", folder=work)
    assert [path["count"] for path in json.loads(shown)["paths"]] == [3], shown

    refusal = " ".join(run(*configure, "-B", work / "gcc", CC="gcc", status=1).split())
    assert re.search(r"plugin is for Clang \d+, not GNU .* with CC=clang-", refusal), refusal


def check_pkg_config(prefix, work, clang):
    for source in ("main.c", "table.c"):
        shutil.copy(HERE / "consumer" / source, work)
    (work / "Makefile").write_text("CFLAGS := -O2 -Werror $(shell pkg-config --cflags $(NAME))\n"
                                   "LDLIBS := $(shell pkg-config --libs $(NAME))\n"
                                   "main: main.o table.o\n")
    run("make", f"CC={clang}", "NAME=linewise-alloc", folder=work,
        PKG_CONFIG_PATH=str(next(prefix.glob("*/pkgconfig"))))
    check_instrumented(prefix, work / "main")


def check(name, prefix, origins, clang):
    check_stands_alone(prefix, origins)
    with tempfile.TemporaryDirectory() as work:
        check_main_job(prefix, Path(work))
        check_cmake(prefix, Path(work), clang)
        check_pkg_config(prefix, Path(work), clang)
    print(f"{name}: the demo, doctor, find_package and pkg-config work")


def install_and_move(build, scratch):
    run("cmake", "--install", build, "--strip", "--prefix", scratch / "first")
    prefix = (scratch / "first").rename(scratch / AWKWARD)
    missing = files_in(build / "lib/linewise") - files_in(prefix / "lib/linewise")
    assert not missing, f"cmake/Install.cmake does not install {missing}"
    return prefix


def check_package(deb):
    """Lintian has no complaint, and apt finds everything that the package depends on."""
    depends = run("dpkg-deb", "--field", deb, "Depends").strip()
    assert all(name in depends for name in ("clang-", "libllvm", "libz3", "libzydis")), depends
    print(depends)
    run("lintian", "--allow-root", "--fail-on", "error,warning", deb)
    run("apt-get", "--simulate", "install", deb)


def check_everything(scratch, clang, cmake_options):
    clone, packages = scratch / "clone", scratch / "packages"
    run("git", "clone", "--quiet", ROOT.as_uri(), clone)
    assert "cache lines change with fn" in run(clone / "bootstrap", "demo", *cmake_options)
    build = next(clone.glob("build*"))
    prefixes = {"clone": install_and_move(build, scratch), "deb": scratch / "deb/usr"}
    run("cpack", "-B", packages, folder=build)
    shutil.rmtree(clone)

    (deb,), (tarball,) = packages.glob("*.deb"), packages.glob("*.tar.gz")
    run("dpkg-deb", "--extract", deb, scratch / "deb")
    run("tar", "--extract", "--file", tarball, "--directory", scratch)
    prefixes["tarball"] = scratch / tarball.name.removesuffix(".tar.gz")
    for name, prefix in prefixes.items():
        check(name, prefix, [clone], clang)
    check_package(deb)
    print(f"{deb.name}: {deb.stat().st_size // 1024} KiB, and clean under lintian")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    extent = parser.add_mutually_exclusive_group(required=True)
    extent.add_argument("--build", type=Path)
    extent.add_argument("--full", action="store_true")
    parser.add_argument("--clang", default=f"clang-{os.environ.get('LINEWISE_LLVM', 19)}")
    parser.add_argument("cmake_options", nargs="*", help="for the clone, after --")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        if options.full:
            check_everything(scratch, options.clang, options.cmake_options)
        else:
            build = options.build.resolve()
            check("install", install_and_move(build, scratch), [ROOT, build], options.clang)


if __name__ == "__main__":
    main()
