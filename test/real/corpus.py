"""The real code that is distilled and verified: which functions, built how."""

import hashlib
import itertools
import re
import subprocess
import threading
from dataclasses import dataclass
from pathlib import Path

import debian
import tangles

CASES = Path(__file__).resolve().parent.parent / "cases"
LIBC = "/lib/x86_64-linux-gnu/libc.so.6"  # for memcpy and the like
LEVELS = ["-O0", "-O2", "-Os"]
BUILDS = [(compiler, level) for compiler in ("clang", "gcc") for level in LEVELS]
# All count work and not time, so that every machine checks the same paths.
BUDGETS = ("--max-paths=48", "--max-trips=8", "--max-steps=200000", "--solver-timeout=0.05")

SAMPLED_PROGRAMS = 30
TANGLES = 60
CSMITH_PROGRAMS = 200
CSMITH_BRANCHES = 20  # at least, in a program's source
CSMITH = ["csmith", "--nomain", "--max-funcs", "6", "--max-block-depth", "4"]

RECIPES = [Path(script).read_bytes() for script in (__file__, tangles.__file__)]
LOCKS = {}  # for each file that is made

EXPLORE = {"aes_round": "aes_round", "bsearch256": "bsearch256", "flags12": "flags12",
           "hash_chain": "hash_chain", "hash_open": "hash_open", "isort6": "isort6",
           "loop10m": "loop10m", "pkcs7": "pkcs7_unpad"}

OPENSSL = {
    "ossl_cipher_unpadblock": ["blocksize == 16", "*buflen == 16"],
    "AES_set_encrypt_key": ["bits == 128"],
    "AES_set_decrypt_key": ["bits == 256"],
    "AES_encrypt": ["key->rounds == 10"],
    "AES_decrypt": ["key->rounds == 14"],
    "ChaCha20_ctr32": ["len == 64"],
}

LWIP = """
    lwip_htonl lwip_strnicmp lwip_itoa lwip_standard_chksum inet_chksum inet_chksum_pbuf
    ip_chksum_pseudo ip4addr_aton ip4addr_ntoa_r ip4_addr_isbroadcast_u32 ip4_addr_netmask_valid
    ip4_route ip4_input ip4_output_if icmp_input mem_init mem_malloc mem_free mem_trim memp_malloc
    memp_free netif_get_by_index netif_set_ipaddr netif_remove pbuf_alloc pbuf_realloc pbuf_free
    pbuf_add_header pbuf_remove_header pbuf_clen pbuf_cat pbuf_dechain pbuf_get_at pbuf_put_at
    pbuf_memcmp sys_timeout sys_untimeout tcp_bind tcp_recved tcp_update_rcv_ann_wnd tcp_segs_free
    tcp_pcb_purge tcp_slowtmr tcp_input tcp_write tcp_output tcp_rexmit udp_bind udp_connect
    udp_remove udp_input
""".split()

ZLIB = """
    adler32_z adler32_combine crc32_z crc32_combine_op compressBound zError deflateBound
    deflateResetKeep deflatePending deflatePrime deflateTune deflateSetHeader deflateEnd deflate
    longest_match inflateResetKeep inflateReset2 inflatePrime inflateMark inflateSync
    inflateSyncPoint inflateGetHeader inflate inflate_fast inflate_table _tr_init _tr_tally
    _tr_align _tr_flush_bits _tr_stored_block
""".split()


@dataclass(frozen=True)
class Generated:
    """A source that is made when it is first compiled, by generate(number, work)."""
    generate: object
    number: int

    def write(self, work):
        """It is kept for as long as the scripts that say how to make it are the same."""
        source = work / f"{self.generate.__name__}{self.number}-{digest(RECIPES)}.c"
        with LOCKS.setdefault(source, threading.Lock()):
            if not source.exists():
                source.write_text(self.generate(self.number, work))
        return source


@dataclass(frozen=True)
class Library:
    """C files that are compiled alike."""
    sources: tuple
    flags: tuple = ()
    given: tuple = ()  # further inputs, which are built already


@dataclass(frozen=True)
class Job:
    suite: str
    name: str
    library: Library
    function: str
    build: tuple  # the compiler and the level
    in_sample: bool
    assumptions: tuple = ()
    budgets: tuple = ()  # a job without any must finish whole


def digest(value):
    return hashlib.sha256(repr(value).encode()).hexdigest()[:12]


def compile_file(command, source, work):
    """The object that a compiler command makes of a source. It is kept in `work` for next time."""
    if isinstance(source, Generated):
        source = source.write(work)
    target = work / f"{source.stem}-{digest([command, source, source.read_bytes()])}.o"
    with LOCKS.setdefault(target, threading.Lock()):
        if not target.exists():
            debian.run([*command, "-c", source, "-o", target], work)
    return target


def jobs_of(suite, name, library, function, sampled, **options):
    """A job for each build. `sampled` numbers the one that is in the sample, if any is."""
    return [Job(suite, name, library, function, build, number == sampled, **options)
            for number, build in enumerate(BUILDS)]


def explore():
    return [job for number, (name, function) in enumerate(EXPLORE.items())
            for job in jobs_of("explore", name, Library((CASES / "explore" / f"{name}.c",)),
                               function, number % len(BUILDS))]


def openssl():
    tree = debian.openssl()
    sources = ["crypto/aes/aes_core.c", "crypto/chacha/chacha_enc.c",
               "providers/implementations/ciphers/ciphercommon_block.c"]
    folders = [".", "include", "providers/common/include", "providers/implementations/include"]
    library = Library((*(tree / source for source in sources), CASES / "openssl" / "errors.c"),
                      ("-DNDEBUG", *(f"-I{tree / folder}" for folder in folders)), (LIBC,))
    return [job for number, (function, assumptions) in enumerate(OPENSSL.items())
            for job in jobs_of("openssl", function, library, function, number % len(BUILDS),
                               assumptions=tuple(assumptions))]


def library_jobs(suite, functions, library, sampled_builds):
    """The sample takes few builds, since each compiles the whole library."""
    return [job for number, function in enumerate(functions)
            for job in jobs_of(suite, function, library, function,
                               sampled_builds[number % len(sampled_builds)], budgets=BUDGETS)]


def lwip_library():
    tree = debian.source("lwip") / "src"
    names = """def inet_chksum init ip mem memp netif pbuf tcp tcp_in tcp_out timeouts udp
               ipv4/icmp ipv4/ip4 ipv4/ip4_addr ipv4/ip4_frag""".split()
    return Library(tuple(tree / "core" / f"{name}.c" for name in names),
                   (f"-I{tree / 'include'}", f"-I{CASES / 'lwip'}"), (LIBC,))


def lwip():
    return library_jobs("lwip", LWIP, lwip_library(), [1, 3])


def zlib():
    tree = debian.source("zlib")
    names = "adler32 compress crc32 deflate inffast inflate inftrees trees zutil".split()
    library = Library(tuple(tree / f"{name}.c" for name in names), given=(LIBC,))
    return library_jobs("zlib", ZLIB, library, [2, 4])


def csmith_program(number, work):
    """Many seeds give next to no code, so this takes the first of a series that gives more. Nothing
    stays static, or the optimiser would fold the globals and most of the code."""
    for seed in itertools.count(number, CSMITH_PROGRAMS):
        text = subprocess.check_output([*CSMITH, "--seed", str(seed)], cwd=work, text=True)
        if len(re.findall(r"\b(?:if \(|for \(\(?\*?[glp]_)", text)) >= CSMITH_BRANCHES:
            return re.sub(r"(?m)^static ", "", text)


def tangle_program(number, _work):
    return tangles.program(number)


def generated_jobs(suite, generate, function, count):
    jobs = []
    for number in range(1, count + 1):
        library = Library((Generated(generate, number), CASES / "string.c"),
                          ("-w", "-I/usr/include/csmith"))
        sampled = number % len(BUILDS) if number <= SAMPLED_PROGRAMS else None
        jobs += jobs_of(suite, f"{suite}{number}", library, function, sampled, budgets=BUDGETS)
    return jobs


def csmith():
    return generated_jobs("csmith", csmith_program, "func_1", CSMITH_PROGRAMS)


def tangle():
    return generated_jobs("tangle", tangle_program, "tangle", TANGLES)


SUITES = {suite.__name__: suite for suite in (explore, openssl, lwip, zlib, csmith, tangle)}
