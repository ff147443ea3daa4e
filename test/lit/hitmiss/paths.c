// Cold and warm counts by path: the spread over placements, alignments that a path fixes, free
// indices, summarised loops, and values that are set.
//
// DEFINE: %{hitmiss} = %linewise hitmiss %s --cache L1i=32K:8,L1d=4K:4,LL=1M:16 --loops summarise
#include <stddef.h>
#include <stdint.h>

struct pair {
    volatile long first, between[3], second;
};

// The fields are 32 bytes apart, so they share a line in half of the places. One miss is the stack's.
// RUN: %{hitmiss} -f both | FileCheck %s --check-prefix=SPREAD
// SPREAD:      path weight accesses L1d LLd L1i L1d LLd L1i condition
// SPREAD-NEXT: 1 100% 3 2-3 2-3 1 0 0 0 true
// SPREAD:      1 1 struct pair.first paths.c:[[#@LINE+12]]
// RUN: %{hitmiss} -f both --assume '(uintptr_t)pair % 64 == 32' | FileCheck %s --check-prefix=APART
// RUN: %{hitmiss} -f both --set pair=0x500020 | FileCheck %s --check-prefix=APART
// APART: 1 100% 3 3 3 1
// RUN: %{hitmiss} -f both --placements 4000 --format json | %python -m json.tool \
// RUN:   | FileCheck %s --check-prefix=HALF
// HALF:      "cold"
// HALF-NEXT: "L1d"
// HALF-NEXT: "hits": 0.{{4[7-9]|5[0-2]?}}
// RUN: %{hitmiss} -f both --seed 5 > %t.txt && %{hitmiss} -f both --seed 5 | diff - %t.txt
long both(struct pair *pair)
{
    return pair->first + pair->second;
}

// A witness would put all three lookups at index 0.
// RUN: %{hitmiss} -f look_up | FileCheck %s --check-prefix=FREE
// FREE: 100% 4 4 4
volatile long table[1 << 20];

long look_up(uint32_t a, uint32_t b, uint32_t c)
{
    return table[a % (1 << 20)] + table[b >> 12] + table[c >> 12];
}

// 64 lines fit in L1d, and 128 do not.
// RUN: %{hitmiss} -f walk --set lines=48 | FileCheck %s --check-prefix=FITS
// FITS: --set rules out 1 path.
// FITS: 100% 49 49 49 {{[-0-9]+}} 0 0 0
// RUN: %{hitmiss} -f walk --set lines=128 | FileCheck %s --check-prefix=THRASHES
// THRASHES: 100% 129 129 129 {{[-0-9]+}} 129 0 0
// THRASHES: warm misses, in an average call
// THRASHES-NEXT: 128 0 *bytes
// RUN: %{hitmiss} -f walk --set lines=128 --cache prefetch=next-line \
// RUN:   | FileCheck %s --check-prefix=PREFETCH
// PREFETCH: 100% 129 2 2
void walk(const volatile char *bytes, size_t lines)
{
#pragma clang loop unroll(disable)
    for (size_t i = 0; i < lines; i++)
        (void)bytes[64 * i];
}

// Each node is an object of its own.
// RUN: %{hitmiss} -f length --trips 20 --mix 2 | FileCheck %s --check-prefix=LIST
// LIST: 100% 22 22 22 {{.*}} (20 trips)
struct node {
    struct node *next;
};

size_t length(const struct node *node)
{
    size_t count = 0;
    for (; node; node = node->next)
        count++;
    return count;
}

// The solver moves `limit` to suit the value that is set.
// RUN: %{hitmiss} -f bounded --set index=1000 | FileCheck %s --check-prefix=SOLVED
// SOLVED: bounded (machine level): 2 paths
// RUN: %{hitmiss} -f bounded --set index=1000 --set limit=5 | FileCheck %s --check-prefix=ONE
// ONE: bounded (machine level): 1 of 2 paths
long bounded(uint16_t index, uint16_t limit)
{
    return index < limit ? table[index] : 0;
}
