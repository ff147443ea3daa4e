"""`linewise leaks` on OpenSSL and on constant-time idioms, beside memcheck.

Each case is linked into an executable. Memcheck runs that with the secret undefined, and `leaks`
analyses the same file. An instruction that memcheck flags must be a finding, or else be listed as
unproved. A division, which memcheck ignores, must be found exactly where the code has one.
So that no proof is empty, each is repeated with a look-up by the result, which must be found.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import corpus
import debian
import timing
from parsers import parser_with_clang

CASES = corpus.CASES / "leaks"
LEVELS = ["-O0", "-O1", "-O2", "-O3", "-Os", "-Oz"]
PROVED, LEAKS = 0, 1

BIGNUM = [f"crypto/bn/bn_{name}.c" for name in
          "asm add ctx div exp gcd lib mod mont mul shift sqr word".split()]
MONTGOMERY = ("crypto/bn/rsaz_exp.c", *(f"crypto/bn/asm/{name}" for name in """
    x86_64-gcc.c x86_64-mont.pl x86_64-mont5.pl rsaz-x86_64.pl rsaz-avx2.pl""".split()))
AES, CHACHA = "crypto/aes/aes_core.c", "crypto/chacha/chacha_enc.c"
CURVE = ("crypto/ec/curve25519.c", "crypto/cpuid.c")
SHA256, MD5 = "crypto/sha/sha256.c", "crypto/md5/md5_dgst.c"
AESNI, CHACHA_ASM = "crypto/aes/asm/aesni-x86_64.pl", "crypto/chacha/asm/chacha-x86_64.pl"
POLY1305 = "crypto/poly1305/poly1305.c"
CURVE_ASM = "crypto/ec/asm/x25519-x86_64.pl"


@dataclass(frozen=True)
class Case:
    name: str
    function: str
    secret: int  # bytes
    sources: tuple
    status: int = PROVED
    flags: tuple = ()
    options: tuple = ()
    lines: tuple = ()  # if any, exactly those of the findings
    count: int = 0  # if not 0, of the findings with Clang 19
    in_sample: bool = False

    @property
    def arguments(self):
        return ["--secret", f"secret[0:{self.secret}]", *self.options]


OPENSSL = [
    Case("unpadding", "unpad", 16, ("providers/implementations/ciphers/ciphercommon_block.c",),
         LEAKS, lines=tuple(f"ciphercommon_block.c:{line}" for line in (123, 127, 128)),
         in_sample=True),
    Case("AES, tables", "aes", 16, (AES,), LEAKS, count=52, in_sample=True),
    Case("AES, constant time", "aes", 16, (AES,), flags=("-DOPENSSL_AES_CONST_TIME",)),
    Case("ChaCha20", "chacha20", 32, (CHACHA,), in_sample=True),
    Case("Poly1305", "poly1305", 32, (POLY1305,)),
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
    # Without assembly, 16 words are multiplied by Karatsuba's method, which branches.
    Case("RSA, constant time, 1024", "rsa_fixed_top", 128, tuple(BIGNUM), LEAKS, ("-DWORDS=16",)),
    Case("RSA, assembly, 1024", "rsa_fixed_top", 128, (*BIGNUM[1:], *MONTGOMERY),
         flags=("-DWORDS=16", "-DOPENSSL_BN_ASM_MONT", "-DOPENSSL_BN_ASM_MONT5"),
         options=("--assume", "rsp % 4096 == 8")),  # it places its frames by that
    Case("RSA, constant time, trimmed", "rsa_consttime", 64, tuple(BIGNUM), LEAKS),
    Case("RSA, plain", "rsa_plain", 64, tuple(BIGNUM), LEAKS),
]

# The assembly has no parameters' names. ChaCha20's is kept from AVX-512 and XOP.
ANY_LENGTH = [
    (CHACHA, "ChaCha20_ctr32", "--secret key[0:8] --secret inp[0:len]"),
    (POLY1305, "Poly1305_Update", "--secret inp[0:len] --secret ctx->opaque --assume ctx->num<16"),
    (SHA256, "SHA256_Update",
     "--secret data_[0:len] --secret c->h --secret c->data --assume c->num<64"),
    (AESNI, "aesni_cbc_encrypt", "--secret rcx[0:240] --secret rdi[0:rdx]"),
    (AESNI, "aesni_ctr32_encrypt_blocks", "--secret rcx[0:240] --secret rdi[0:16*rdx]"),
    (CHACHA_ASM, "ChaCha20_ctr32", "--secret rcx[0:32] --secret rsi[0:rdx] "
     "--assume '(*(long *)((char *)&OPENSSL_ia32cap_P + 4) & 0xc001000000000800) == 0'"),
]

IDIOMS = [Case(name, f"{name}_case", size, ()) for name, size in
          [("expand_bits", 32), ("masked_lookup", 4), ("divide_by_constant", 4), ("check_tag", 16)]]
# Clang duplicates all but the first of the 17 branches.
PATHS = [Case("131,072 secret paths", "secret_paths", 17, (), LEAKS, count=33),
         Case("131,072 public paths", "public_paths", 1, ())]


def search(linewise, inputs, function, *arguments):
    run = timing.run([linewise, "leaks", *inputs, corpus.LIBC, "--function", function, *arguments,
                      "--format", "json"]).checked(1, 3)
    return run.status, json.loads(run.output), run


def assembly(script, compiler, work):
    target = work / f"{script.stem}.s"
    if not target.exists():
        subprocess.run(["perl", script, "elf", target], env={**os.environ, "CC": compiler},
                       check=True)
    return target


def compile_all(compiler, flags, sources, work):
    command = [compiler, *flags, "-gdwarf-4", "-ffunction-sections", "-D_GNU_SOURCE", "-w"]
    return [corpus.compile_file(command, source, work) for source in sources]


def link(compiler, flags, sources, function, work):
    objects = compile_all(compiler, flags, [*sources, CASES / "oracle.c"], work)
    program = work / f"{function}-{corpus.digest(objects)}"
    debian.run([compiler, "-no-pie", *objects, "-o", program, "-Wl,--gc-sections,-z,now",
                f"-Wl,--export-dynamic-symbol={function},-u,{function}_spoilt"], work)
    return program


def openssl_flags():
    folders = [".", "include", "providers/common/include", "providers/implementations/include"]
    return ["-O2", "-DNDEBUG", *(f"-I{debian.openssl() / folder}" for folder in folders)]


def openssl_sources(names, options):
    paths = [debian.openssl() / name for name in names]
    return [assembly(path, options.clang, options.work) if path.suffix == ".pl" else path
            for path in paths]


def build(case, options):
    if not case.sources:
        return link(options.clang, ["-O2"], [CASES / "idioms.c"], case.function, options.work)
    drivers = [CASES / "openssl.c", corpus.CASES / "openssl" / "errors.c"]
    if case.function.startswith("rsa"):
        drivers.append(CASES / "rsa.c")
    return link(options.clang, [*openssl_flags(), *case.flags],
                [*openssl_sources(case.sources, options), *drivers], case.function, options.work)


def memcheck(program, case):
    """The kind and the address of each instruction that it flags, and the time."""
    report = program.with_suffix(".xml")
    seconds = timing.cpu_seconds(["valgrind", "--xml=yes", f"--xml-file={report}",
                                  "--error-limit=no", "--vex-guest-chase=no", program,
                                  case.function, case.secret])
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
    usage: timing.Run
    memcheck_seconds: float


def examine(linewise, program, case):
    status, report, usage = search(linewise, [program], case.function, *case.arguments)
    functions, instructions = disassemble(program)
    divisions = {address: function for address, (function, text) in instructions.items()
                 if re.match("i?div", text)}
    flagged, memcheck_seconds = memcheck(program, case)
    # Valgrind carries out `bt` on two registers through the stack, which the processor does not.
    flagged -= {("address", address) for address, (_, text) in instructions.items()
                if re.fullmatch(r"bt +%\w+,%\w+", text)}
    return Outcome(status, report, sites(report["leaks"], functions),
                   sites(report["unproved"], functions), flagged, divisions, usage,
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


def check_cases(options):
    is_clang_19 = subprocess.check_output([options.clang, "-dumpversion"]).startswith(b"19.")
    print(f"{'case':28} exit  leaks unproved memcheck both  instructions    MB  seconds",
          " memcheck's")
    for case in OPENSSL + PATHS:
        if not (options.full or case.in_sample) or not re.search(options.only, case.name):
            continue
        program = build(case, options)
        outcome = examine(options.linewise, program, case)
        print(f"{case.name:28} {outcome.status:4} {len(outcome.report['leaks']):6} "
              f"{len(outcome.report['unproved']):8} {len(outcome.flagged):8} "
              f"{len(outcome.flagged & outcome.found):4} "
              f"{outcome.report['work']['instructions']:13,} {outcome.usage.memory >> 20:5} "
              f"{outcome.usage.seconds:8.2f} {outcome.memcheck_seconds:11.2f}", flush=True)
        yield from (f"{case.name} ({program}): {fault}"
                    for fault in faults_of(case, outcome, is_clang_19))
        if case.status == PROVED and case.sources:
            _, report, _ = search(options.linewise, [program], f"{case.function}_spoilt",
                                  *case.arguments)
            if [leak["instruction"].split("+")[0] for leak in report["leaks"]] != ["spoil"]:
                yield f"{case.name} ({program}): a look-up by its result is not the one leak"


def check_any_length(options):
    """Memcheck runs one length at a time, so it has nothing to say here."""
    for source, function, arguments in ANY_LENGTH:
        if not options.full or not re.search(options.only, function):
            continue
        objects = compile_all(options.clang, openssl_flags(), openssl_sources([source], options),
                              options.work)
        status, _, usage = search(options.linewise, objects, function, *shlex.split(arguments))
        print(f"{function}, of any length ({Path(source).name}): exit {status}, "
              f"{usage.seconds:.2f} s", flush=True)
        if status != PROVED:
            yield f"{function} is not proved for any length"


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
    parser = parser_with_clang(__doc__)
    parser.add_argument("--compilers", nargs="+", default=["clang-19", "clang-22", "gcc"])
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--full", action="store_true", help="every case, not only a sample")
    parser.add_argument("--only", default="", help="a pattern for the names of cases")
    options = parser.parse_args()
    options.work = options.work.resolve()
    options.work.mkdir(parents=True, exist_ok=True)
    faults = [*check_cases(options), *check_any_length(options), *check_idioms(options)]
    print(*faults, sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
