"""Builds that do not run here, in the default mode: Linux's net/ipv4/, and zlib for AArch64.

Each is built with and without our flags. The objects must be the same but for the embedded IR, and
no tool may say more. Linux's must pass objtool, modpost and the linker's check of orphan sections.
Each embedded IR is then distilled.

Besides what `bootstrap` installs, it needs the packages in PACKAGES. It takes about three minutes,
once Linux is configured; the results are in docs/real-builds.md.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import debian
import programs
import projects
from builds import check_leaf, require
from parsers import parser_for
from timing import output_of

PACKAGES = "bc bison flex libssl-dev binutils-aarch64-linux-gnu libc6-dev-arm64-cross " \
           "libgcc-12-dev-arm64-cross"
KERNEL_SECTION = ".discard.linewise"
# Their bytes hold the numbers of sections. What they say is compared instead.
TABLES = re.compile(r"Contents of section \.(symtab|strtab|shstrtab|rela)")


class Tools:
    def __init__(self, linewise):
        self.linewise = linewise
        self.clang = Path(programs.clang_of(linewise)[0][0])
        self.flags = {"plain": "", "annotate": output_of(linewise, "flags").strip()}

    def contents(self, path, section):
        """An object's code, data, symbols and relocations; and whether it has `section`."""
        folder = self.clang.parent
        stripped = path.with_suffix(".stripped")
        output_of(folder / "llvm-objcopy", "--strip-debug", "--remove-section", section,
                  "--remove-section=.llvm_addrsig", path, stripped)
        dump = output_of(folder / "llvm-objdump", "--full-contents", "--reloc", "--syms", stripped)
        parts = re.split(r"(?m)^(?=Contents of section)", dump.partition("file format")[2])
        return ([part for part in parts if not TABLES.match(part)],
                section in output_of(folder / "llvm-readelf", "--sections", path))

    def compare(self, plain, annotated, names, section):
        for name in names:
            (before, _), (after, has_ir) = (self.contents(tree / name, section)
                                            for tree in (plain, annotated))
            require(before == after, f"the plugin changes {name}")
            require(has_ir, f"{name} has no {section}")
        require(names, "nothing was built")


def said_by(command, folder):
    return subprocess.run(command, cwd=folder, text=True, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT).stdout


def build_linux(tools, tree, version, flags):
    """Returns what modpost and the linker say of the objects, which lack the rest of the kernel."""
    if not tree.exists():
        shutil.copytree(debian.linux(version), tree, symlinks=True)
    make = ["make", "--silent", f"LLVM={tools.clang.parent}/", f"KCFLAGS={flags}"]
    built = said_by([*make, "modules_prepare", "net/ipv4/"], tree)
    require(not built, f"building in {tree} says:\n{built[-4000:]}")
    debian.run([*make, "arch/x86/kernel/vmlinux.lds"], tree)
    modules = [*make, "KBUILD_MODPOST_WARN=1", "net/ipv4/netfilter/iptable_nat.ko"]
    return said_by(modules, tree) + link_linux(tools, tree, "net/ipv4/built-in.a")


def link_linux(tools, tree, objects):
    return said_by([tools.clang.parent / "ld.lld", "--script=arch/x86/kernel/vmlinux.lds",
                    "--orphan-handling=error", "--unresolved-symbols=ignore-all", "--error-limit=0",
                    "--whole-archive", objects, "-o", "net/ipv4/linked"], tree)


def check_linux(tools, work, version):
    trees = {kind: work / f"linux-{version}-{kind}" for kind in tools.flags}
    before, after = (build_linux(tools, trees[kind], version, flags)
                     for kind, flags in tools.flags.items())
    require(before == after, f"modpost and the linker said:\n{before}\nand now say:\n{after}")
    plain, annotated = trees.values()
    names = [source.with_suffix(".o").relative_to(plain)
             for source in sorted(plain.glob("net/ipv4/**/*.c"))
             if source.with_suffix(".o").exists() and not source.name.endswith(".mod.c")]
    tools.compare(plain, annotated, names, KERNEL_SECTION)
    leaf = annotated / "net/ipv4/tcp_cong.o"
    output_of(tools.clang.parent / "llvm-objcopy", f"--rename-section={KERNEL_SECTION}=.orphan",
              leaf, annotated / "orphan.o")
    require(".orphan" in link_linux(tools, annotated, "orphan.o"), "the linker allows orphans")
    fields = check_leaf(tools.linewise, leaf, leaf, "tcp_reno_undo_cwnd")
    return f"Linux {version}, net/ipv4/", len(names), fields


def check_cross(tools, work):
    compilers = [[str(tools.clang)], [f"{tools.clang}++"]]
    plain, annotated = (
        projects.Build("zlib", work / f"zlib-aarch64-{kind}", compilers,
                       "-O2 --target=aarch64-linux-gnu", f"-g {flags}").folder / "out"
        for kind, flags in tools.flags.items())
    names = [path.relative_to(plain) for path in plain.rglob("zlib.dir/*.o")]
    tools.compare(plain, annotated, names, ".linewise")
    require("AArch64" in output_of("readelf", "--file-header", annotated / "libz.so"),
            "not for Arm")
    native = work / "inflate.o"
    output_of(tools.clang, "-O2", "-g", "-c", debian.source("zlib") / "inflate.c", "-o", native)
    fields = check_leaf(tools.linewise, annotated / "libz.so", native, "inflateSyncPoint")
    return "zlib, AArch64", len(names), fields


def main():
    parser = parser_for(__doc__, epilog=f"PACKAGES: {PACKAGES}")
    parser.add_argument("names", nargs="*", metavar="BUILD", help="aarch64, or a version of Linux")
    parser.add_argument("--work", type=Path, help="a folder that keeps the builds for another run")
    options = parser.parse_args()
    tools = Tools(options.linewise)
    print("| Build | Objects, all unchanged | Fields in the IR and in x86-64 code |\n|---|--:|---|")
    with tempfile.TemporaryDirectory() as scratch:
        work = (options.work or Path(scratch)).resolve()
        for name in options.names or ["aarch64", "6.12"]:
            row = check_cross(tools, work) if name == "aarch64" else check_linux(tools, work, name)
            print("| {} | {} | {} |".format(*row), flush=True)


if __name__ == "__main__":
    sys.exit(main())
