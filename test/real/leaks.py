"""`linewise leaks` on OpenSSL and on constant-time idioms, beside memcheck.

Each case is linked into an executable. Memcheck runs that with the secret undefined, and `leaks`
analyses the same file. An instruction that memcheck flags must be a finding, or else be listed as
unproved. A division, which memcheck ignores, must be found exactly where the code has one.
"""

import argparse
import json
import os
import re
import resource
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import corpus
import debian

CASES = corpus.CASES / "leaks"
LEVELS = ["-O0", "-O1", "-O2", "-O3", "-Os", "-Oz"]
PROVED, LEAKS = 0, 1

BIGNUM = [f"crypto/bn/bn_{name}.c" for name in
          "add asm ctx div exp gcd lib mod mont mul shift sqr word".split()]
AES, CHACHA = "crypto/aes/aes_core.c", "crypto/chacha/chacha_enc.c"
CURVE = ("crypto/ec/curve25519.c", "crypto/cpuid.c")
SHA256, MD5 = "crypto/sha/sha256.c", "crypto/md5/md5_dgst.c"
AESNI, CHACHA_ASM = "crypto/aes/asm/aesni-x86_64.pl", "crypto/chacha/asm/chacha-x86_64.pl"
CURVE_ASM = "crypto/ec/asm/x25519-x86_64.pl"


@dataclass(frozen=True)
class Case:
    name: str
    function: str
    secret: int  # bytes
    sources: tuple
    status: int = PROVED
    flags: tuple = ()
    lines: tuple = ()  # if any, exactly those of the findings
    count: int = 0  # if not 0, of the findings with Clang 19
    in_sample: bool = False


OPENSSL = [
    Case("unpadding", "unpad", 16, ("providers/implementations/ciphers/ciphercommon_block.c",),
         LEAKS, lines=tuple(f"ciphercommon_block.c:{line}" for line in (123, 127, 128)),
         in_sample=True),
    Case("AES, tables", "aes", 16, (AES,), LEAKS, count=52, in_sample=True),
    Case("AES, constant time", "aes", 16, (AES,), flags=("-DOPENSSL_AES_CONST_TIME",)),
    Case("ChaCha20", "chacha20", 32, (CHACHA,), in_sample=True),
    Case("Poly1305", "poly1305", 32, ("crypto/poly1305/poly1305.c",)),
    Case("SHA-256", "sha256", 1000, (SHA256,)),
    Case("MD5", "md5", 1000, (MD5,)),
    Case("AES-NI", "aesni", 32, (AESNI,)),
    Case("ChaCha20, assembly", "chacha20", 32, (CHACHA_ASM,)),
    Case("ChaCha20, SSSE3", "chacha20_ssse3", 32, (CHACHA_ASM,)),
    Case("ChaCha20, AVX2", "chacha20_avx2", 32, (CHACHA_ASM,)),
    Case("X25519", "x25519", 32, CURVE),
    Case("X25519, assembly", "x25519", 32, (*CURVE, CURVE_ASM), flags=("-DX25519_ASM",)),
    Case("X25519, ADX", "x25519_adx", 32, (*CURVE, CURVE_ASM), flags=("-DX25519_ASM",)),
    Case("RSA, constant time", "rsa_fixed_top", 64, tuple(BIGNUM)),
    Case("RSA, constant time, trimmed", "rsa_consttime", 64, tuple(BIGNUM), LEAKS),
    Case("RSA, plain", "rsa_plain", 64, tuple(BIGNUM), LEAKS),
]

IDIOMS = [Case(name, f"{name}_case", size, ()) for name, size in
          [("expand_bits", 32), ("masked_lookup", 4), ("divide_by_constant", 4), ("check_tag", 16)]]


def timed(command):
    """The result of a command, and the CPU seconds that it and its children took."""
    def spent():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = spent()
    result = subprocess.run(command, text=True, capture_output=True)
    return result, spent() - before


def assembly(script, compiler, work):
    target = work / f"{script.stem}.s"
    if not target.exists():
        subprocess.run(["perl", script, "elf", target], env={**os.environ, "CC": compiler},
                       check=True)
    return target


def link(compiler, flags, sources, function, work):
    command = [compiler, *flags, "-gdwarf-4", "-ffunction-sections", "-D_GNU_SOURCE", "-w"]
    objects = [corpus.compile_file(command, source, work) for source in
               [*sources, CASES / "oracle.c"]]
    program = work / f"{function}-{corpus.digest(objects)}"
    debian.run([compiler, "-no-pie", *objects, "-o", program, "-Wl,--gc-sections,-z,now",
                f"-Wl,--export-dynamic-symbol={function}"], work)
    return program


def build_openssl(case, compiler, work):
    tree = debian.openssl()
    folders = [".", "include", "providers/common/include", "providers/implementations/include"]
    sources = [assembly(tree / name, compiler, work) if name.endswith(".pl") else tree / name
               for name in case.sources]
    drivers = [CASES / "openssl.c", corpus.CASES / "openssl" / "errors.c"]
    if case.function.startswith("rsa"):
        drivers.append(CASES / "rsa.c")
    flags = ["-O2", "-DNDEBUG", *case.flags, *(f"-I{tree / folder}" for folder in folders)]
    return link(compiler, flags, [*sources, *drivers], case.function, work)


def memcheck(program, case):
    """The kind and the address of each instruction that it flags, and the time."""
    report = program.with_suffix(".xml")
    result, seconds = timed(["valgrind", "--xml=yes", f"--xml-file={report}", "--error-limit=no",
                             "--vex-guest-chase=no", program, case.function, str(case.secret)])
    if result.returncode:
        raise RuntimeError(f"{case.name} fails under memcheck:\n{result.stderr}")
    kinds = {"UninitCondition": "branch", "UninitValue": "address"}
    return {(kinds[error.findtext("kind")], int(error.findtext("stack/frame/ip"), 16))
            for error in ElementTree.parse(report).iter("error")
            if error.findtext("kind") in kinds}, seconds


def disassemble(program):
    """The address of each function, and by address the function and text of each instruction."""
    functions, instructions = {}, {}
    listing = subprocess.check_output(["objdump", "-d", "--no-show-raw-insn", program], text=True)
    for address, label, text in re.findall(r"(?m)^ *([0-9a-f]+)(?: <(.*)>:|:\s+(.*))", listing):
        if label:
            functions[function := label] = int(address, 16)
        else:
            instructions[int(address, 16)] = (function, text)
    return functions, instructions


def sites(entries, functions):
    places = [(entry["kind"], *entry["instruction"].rsplit("+", 1)) for entry in entries]
    return {(kind, functions[name] + int(offset, 16)) for kind, name, offset in places
            if name in functions}


@dataclass
class Outcome:
    status: int
    report: dict
    found: set
    unproved: set
    flagged: set
    divisions: dict
    seconds: float
    memcheck_seconds: float


def examine(linewise, program, case):
    result, seconds = timed([linewise, "leaks", program, corpus.LIBC, "--function", case.function,
                             "--secret", f"secret[0:{case.secret}]", "--format", "json"])
    if not result.stdout:
        raise RuntimeError(f"{case.name}: exit {result.returncode}\n{result.stderr}")
    report = json.loads(result.stdout)
    functions, instructions = disassemble(program)
    divisions = {address: function for address, (function, text) in instructions.items()
                 if re.match("i?div", text)}
    flagged, memcheck_seconds = memcheck(program, case)
    # Valgrind carries out `bt` on two registers through the stack, which the processor does not.
    flagged -= {("address", address) for address, (_, text) in instructions.items()
                if re.fullmatch(r"bt +%\w+,%\w+", text)}
    return Outcome(result.returncode, report, sites(report["leaks"], functions),
                   sites(report["unproved"], functions), flagged, divisions, seconds,
                   memcheck_seconds)


def faults_of(case, outcome, is_clang_19):
    lines = {leak["source"] for leak in outcome.report["leaks"]}
    if outcome.status != case.status:
        yield f"exit {outcome.status}, not {case.status}"
    for kind, address in sorted(outcome.flagged - outcome.found - outcome.unproved):
        yield f"missed the {kind} at {address:#x}"
    if case.lines and lines != set(case.lines):
        yield f"found {sorted(lines)}"
    if case.count and is_clang_19 and len(outcome.found) != case.count:
        yield f"found {len(outcome.found)}, not {case.count}"


def check_openssl(options):
    is_clang_19 = subprocess.check_output([options.clang, "-dumpversion"]).startswith(b"19.")
    print(f"{'case':28} exit  leaks unproved memcheck both  instructions  seconds  memcheck's")
    for case in OPENSSL:
        if not (options.full or case.in_sample) or not re.search(options.only, case.name):
            continue
        program = build_openssl(case, options.clang, options.work)
        outcome = examine(options.linewise, program, case)
        print(f"{case.name:28} {outcome.status:4} {len(outcome.report['leaks']):6} "
              f"{len(outcome.report['unproved']):8} {len(outcome.flagged):8} "
              f"{len(outcome.flagged & outcome.found):4} "
              f"{outcome.report['work']['instructions']:13,} {outcome.seconds:8.2f} "
              f"{outcome.memcheck_seconds:11.2f}", flush=True)
        yield from (f"{case.name} ({program}): {fault}"
                    for fault in faults_of(case, outcome, is_clang_19))


def check_idioms(options):
    """Here the findings must be exactly memcheck's, and the divisions."""
    builds = [(compiler, level) for compiler in options.compilers for level in LEVELS]
    for compiler, level in builds if options.full else [(options.clang, "-Os")]:
        summary = []
        for case in (case for case in IDIOMS if re.search(options.only, case.name)):
            program = link(compiler, [level], [CASES / "idioms.c"], case.function, options.work)
            outcome = examine(options.linewise, program, case)
            expected = outcome.flagged | {("division", address) for address, function
                                          in outcome.divisions.items() if function == case.name}
            kinds = "+".join(sorted({kind for kind, _ in outcome.found}))
            summary.append(f"{case.name}: {kinds or outcome.report['verdict']}")
            if outcome.found != expected or not outcome.report["complete"]:
                yield (f"{case.name} ({program}): found {sorted(outcome.found)}, expected "
                       f"{sorted(expected)}, complete: {outcome.report['complete']}")
        if summary:
            print(f"{Path(compiler).name:9}{level:4}", ", ".join(summary), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--linewise", required=True)
    parser.add_argument("--clang", default="clang-19")
    parser.add_argument("--compilers", nargs="+", default=["clang-19", "clang-22", "gcc"])
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--full", action="store_true", help="every case, not only a sample")
    parser.add_argument("--only", default="", help="a pattern for the names of cases")
    options = parser.parse_args()
    options.work = options.work.resolve()
    options.work.mkdir(parents=True, exist_ok=True)
    faults = [*check_openssl(options), *check_idioms(options)]
    print(*faults, sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
