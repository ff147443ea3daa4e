"""The functions that explore.py measures, each with the harness that KLEE needs to run it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Optional

HERE = Path(__file__).resolve().parent

PRELUDE = """
#include <stddef.h>
#include <stdint.h>
void klee_make_symbolic(void *, size_t, const char *);
void klee_assume(uintptr_t);
#define UNKNOWN(x) klee_make_symbolic((void *)&x, sizeof x, #x)
"""


@dataclass(frozen=True)
class Peer:
    """What KLEE took. A run that did not finish has no paths, and its seconds are a lower bound."""

    seconds: float
    paths: Optional[int]


@dataclass(frozen=True)
class Case:
    source: Path
    function: str
    declarations: str
    main: str
    recorded: Optional[Peer]  # by KLEE 3.3-pre with STP 2.3.4, on a two-core x86-64 VM

    @property
    def harness(self):
        return f"{PRELUDE}{self.declarations}\nint main(void) {{ {self.main} return 0; }}\n"


def standard(name, seconds, paths, declarations, main, function=None):
    source = HERE.parent / "cases" / "explore" / f"{name}.c"
    return Case(source, function or name, declarations, main, Peer(seconds, paths))


def variant(name, declarations, main):
    return Case(HERE / "variants" / f"{name}.c", name, declarations, main, None)


STANDARD = [
    standard("flags12", 2.8, 4096, "extern uint32_t counters[12]; void flags12(uint32_t);",
             "uint32_t flags; UNKNOWN(flags); UNKNOWN(counters); flags12(flags);"),
    standard("isort6", 1.4, 720, "void isort6(int *);", "int a[6]; UNKNOWN(a); isort6(a);"),
    standard("bsearch256", 0.32, 11, "extern int sorted[256]; int bsearch256(int);",
             "int key; UNKNOWN(key); UNKNOWN(sorted); bsearch256(key);"),
    standard("pkcs7", 0.07, 32, "int pkcs7_unpad(const uint8_t *);",
             "uint8_t block[16]; UNKNOWN(block); pkcs7_unpad(block);", function="pkcs7_unpad"),
    standard("aes_round", 0.05, 1,
             "extern uint32_t Te0[256], Te1[256], Te2[256], Te3[256];"
             "void aes_round(uint32_t *, const uint32_t *, const uint32_t *);",
             "uint32_t out[4], s[4], rk[4]; UNKNOWN(s); UNKNOWN(rk);"
             "UNKNOWN(Te0); UNKNOWN(Te1); UNKNOWN(Te2); UNKNOWN(Te3); aes_round(out, s, rk);"),
    standard("hash_open", 39.9, 17, "extern uint64_t table[1 << 16]; int64_t hash_open(uint32_t);",
             "uint32_t key; UNKNOWN(key); UNKNOWN(table); hash_open(key);"),
    # KLEE follows no unknown pointer, so it gets the easier job: the nodes come from a pool of 16.
    standard("hash_chain", 39.8, 9,
             "struct node { uint32_t key, value; struct node *next; } pool[16];"
             "extern struct node *buckets[256]; int64_t hash_chain(uint32_t); uint8_t links[272];"
             "static struct node *linked(uint8_t link)"
             "{ return (struct node *)((uintptr_t)&pool[link & 15] & -(uintptr_t)(link >> 7)); }",
             "uint32_t key; UNKNOWN(key); UNKNOWN(pool); UNKNOWN(links);"
             "for (int i = 0; i < 256; i++) buckets[i] = linked(links[i]);"
             "for (int i = 0; i < 16; i++) pool[i].next = linked(links[256 + i]);"
             "hash_chain(key);"),
    standard("loop10m", 1.5, 1, "uint32_t loop10m(void);", "loop10m();"),
]

# Other sizes and algorithms of the same kinds. Do not profile or tune on these: they are here to
# show whether the speed on the standard cases carries over.
VARIANTS = [
    variant("options7", "extern uint32_t small[7]; void options7(const uint8_t *);",
            "uint8_t option[7]; UNKNOWN(option); UNKNOWN(small); options7(option);"),
    variant("bubble5", "void bubble5(long *);", "long a[5]; UNKNOWN(a); bubble5(a);"),
    variant("merge6", "extern unsigned taken[2]; void merge6(int *, const int *, const int *);",
            "int out[12], a[6], b[6]; UNKNOWN(a); UNKNOWN(b); UNKNOWN(taken); merge6(out, a, b);"),
    variant("tree127", "extern uint64_t tree[128]; unsigned tree127(uint64_t);",
            "uint64_t key; UNKNOWN(key); UNKNOWN(tree); tree127(key);"),
    variant("header32", "int header32(const char *);",
            "char text[32]; UNKNOWN(text); header32(text);"),
    variant("crc64", "extern uint32_t remainders[256]; uint32_t crc64(const uint8_t *);",
            "uint8_t data[64]; UNKNOWN(data); UNKNOWN(remainders); crc64(data);"),
    variant("probe_prime", "extern uint32_t keys[1021]; int probe_prime(uint32_t);",
            "uint32_t key; UNKNOWN(key); UNKNOWN(keys); probe_prime(key);"),
    variant("cuckoo", "extern uint64_t buckets[512][4]; int cuckoo(uint64_t);",
            "uint64_t key; UNKNOWN(key); UNKNOWN(buckets); cuckoo(key);"),
    variant("sieve", "unsigned sieve(void);", "sieve();"),
]

HASHES = ["hash_open", "hash_chain", "probe_prime", "cuckoo"]
CONCRETE = ["loop10m", "sieve"]
MANY_PATHS = HERE / "variants" / "flags17.c"
