// Two examples from the talk on LLPE. A check byte of a known string becomes one exclusive or. A
// digest of a known string by an unknown algorithm becomes the choice between two constants.

// RUN: %linewise specialize %s -f check_byte --known 'in="LLPE"' -o %t.ll
// RUN: grep -v dbg_value %t.ll | FileCheck %s --check-prefix=BYTE
// BYTE-LABEL: define internal {{.*}} @check_byte.specialized(
// BYTE-NEXT: [[RESULT:%.*]] = xor i8 %init, 21
// BYTE-NEXT: ret i8 [[RESULT]]

// RUN: %linewise specialize %s -f digest --known 'in="LLPE"' -o %t.ll
// RUN: llvm-extract --func=digest.specialized -S %t.ll -o - | \
// RUN:   FileCheck %s --check-prefix=DIGEST --implicit-check-not='{{ (mul|xor|load|alloca) }}'
// DIGEST: @strcmp(
// DIGEST: @strcmp(
// DIGEST-DAG: 1527763038
// DIGEST-DAG: 1237647662

// RUN: %linewise specialize %s -f digest --known 'in="LLPE"' -o %t.o
// RUN: %clang %t.o -o %t && %t > %t.out
// RUN: %clang %s -o %t.plain && %t.plain | diff - %t.out

#include <stdint.h>
#include <stdio.h>
#include <string.h>

char check_byte(const char *in, char init)
{
    char byte = init;
    for (int i = 0, end = (int)strlen(in); i != end; i++)
        byte ^= in[i];
    return byte;
}

static uint32_t fnv(const char *in)
{
    uint32_t hash = 2166136261U;
    for (; *in; in++)
        hash = (hash ^ (uint8_t)*in) * 16777619;
    return hash;
}

static uint32_t adler(const char *in)
{
    uint8_t block[64] = {0};
    uint32_t sums[2] = {1, 0};
    memcpy(block, in, strnlen(in, sizeof block));
    for (size_t i = 0; i < sizeof block; i++) {
        sums[0] = (sums[0] + block[i]) % 65521;
        sums[1] = (sums[1] + sums[0]) % 65521;
    }
    return sums[1] << 16 | sums[0];
}

uint32_t digest(const char *in, const char *algorithm)
{
    if (!strcmp(algorithm, "FNV"))
        return fnv(in);
    return !strcmp(algorithm, "ADLER") ? adler(in) : 0;
}

int main(void)
{
    const char *const texts[] = {"LLPE", "LLP", "LLPEs", ""}, *const names[] = {"FNV", "ADLER",
                                                                                "?"};
    for (int i = 0; i < 12; i++)
        printf("%u\n", digest(texts[i / 3], names[i % 3]));
    return 0;
}
