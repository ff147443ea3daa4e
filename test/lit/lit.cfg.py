"""The lit suite. Run it through ctest, or through test/lit/lit in the build folder.

Beside the substitutions below, tests have LLVM's tools (FileCheck, not, count, split-file,
llvm-objdump and so on) on PATH, and features such as llvm-19 and debian-12. Folders named Inputs
hold no tests.
"""

import ctypes
import os
import platform
import shlex
import struct
import sys

import lit.formats

config = globals()["config"]
parameters = globals()["lit_config"].params
build = parameters["build"]
llvm = parameters["llvm_bindir"]
here = os.path.dirname(os.path.abspath(__file__))
root = os.path.dirname(os.path.dirname(here))

config.name = "linewise"
config.test_format = lit.formats.ShTest()
config.suffixes = [".c", ".cpp", ".ll", ".s", ".S", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = here
config.test_exec_root = os.path.join(build, "test", "lit")
config.environment["PATH"] = llvm + os.pathsep + config.environment["PATH"]
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"
config.available_features.add("llvm-" + parameters["llvm_version"])
release = platform.freedesktop_os_release()
config.available_features.add(f"{release['ID']}-{release.get('VERSION_ID')}")


def can_open_event(kind, *watched):
    """Whether perf_event_open gives this user an event of that type, outside the kernel."""
    attributes = struct.pack("IIQQQQQIIQQ", kind, 72, 0, 1000000, 0, 0, 0x61, 0, *watched)
    file = ctypes.CDLL(None).syscall(298, attributes, 0, -1, -1, ctypes.c_ulong(0))
    return file >= 0 and not os.close(file)


if can_open_event(1, 0, 0, 0):
    config.available_features.add("sampling")
if can_open_event(5, 3, 4096, 1):
    config.available_features.add("watchpoints")

substitutions = {
    "%linewise": f"{build}/bin/linewise",
    "%plugin": f"{build}/lib/linewise/linewise.so",
    "%{plugin-module}": f"{build}/lib/linewise/linewise-llvm{parameters['llvm_version']}.so",
    "%{pass-plugin}": f"{build}/lib/linewise/linewise-passes.so",
    "%{runtime-archive}": f"{build}/lib/linewise/liblinewise-rt.a",
    "%{runtime-library}": f"{build}/lib/linewise/liblinewise-rt.so",
    "%clangxx": f"{llvm}/clang++",
    "%clang": f"{llvm}/clang",
    "%opt": f"{llvm}/opt",
    "%gcc": "gcc",
    "%python": sys.executable,
    "%corrupt": f"{build}/test/real/corrupt",
    "%cases": f"{root}/test/cases",
    "%examples": f"{root}/docs/examples",
    "%root": root,
    "%{build-folder}": build,
    # `%exits 3 COMMAND...` fails unless COMMAND exits with 3.
    "%exits": f"{here}/exits",
}
config.substitutions += [(name, shlex.quote(path)) for name, path in substitutions.items()]
config.substitutions.append(("%{on-one-core}", f"taskset -c {min(os.sched_getaffinity(0))}"))

# lit puts its own paths into commands unquoted, so `rm -rf %t` would remove something else.
if " " in root + build:
    config.substitutions += [(name + r"\b", f"'{name}'") for name in ("%s", "%S", "%t")]
