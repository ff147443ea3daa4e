// Two builds of one function: paths are paired by input, whatever their order and wherever the
// fields have gone, and a budget holds them to account.
//
// DEFINE: %{distill} = %linewise distill %s --function receive --loops summarise
// RUN: %{distill} -o %t.old
// RUN: %{distill} -o %t.moved --cflags '-O2 -g -DMOVED'
// RUN: %{distill} -o %t.grown --cflags '-O2 -g -DGROWN'
// RUN: %{distill} -o %t.O0 --cflags '-O0 -g'
//
// RUN: %linewise diff %t.old %t.old --budget 0 | FileCheck %s --check-prefix=SAME
// SAME: Every path has the same counts and the same fields.
// SAME: Within budget.
//
// RUN: %linewise diff %t.old %t.moved --budget lines=0 | FileCheck %s --check-prefix=MOVED \
// RUN:   --implicit-check-not='~' --implicit-check-not=gains --implicit-check-not=loses
// MOVED:      3 -> 2 {{.*}} && flow->is_open
// MOVED:      struct flow, lines: {{.*}} -> 1
// MOVED-NEXT: 1 of the 4 fields that both builds touch changed lines:
// MOVED-NEXT: line 0 <- 0,2
//
// RUN: %exits 1 %linewise diff %t.old %t.grown --budget lines=0 | FileCheck %s --check-prefix=GROWN
// GROWN:      3 -> 4! {{.*}} flow->is_open
// GROWN-NEXT: gains struct flow.statistics
// GROWN:      + statistics in line 3: 0 -> {{.*}} change.c:
// GROWN:      Over budget: 1 path
// RUN: %linewise diff %t.old %t.grown --budget lines=1,accesses=50%
// RUN: %exits 1 %linewise diff %t.old %t.grown --budget lines=1,accesses=10%
// RUN: %linewise diff %t.old %t.grown --budget lines=0 --mix 1,2
// RUN: %linewise diff %t.grown %t.old --format json | %python -m json.tool \
// RUN:   | FileCheck %s --check-prefix=LOST
// LOST:      "name": "struct flow.statistics"
// LOST:      "new": null
// LOST:      "lost": [{{$}}
// LOST-NEXT: "struct flow.statistics"
//
// Other code altogether still finds its pairs.
// RUN: %linewise diff %t.old %t.O0 --format json | FileCheck %s --check-prefix=O0
// O0-COUNT-3: "same_input": true
// O0-NOT:     same_input
#include <stddef.h>

struct flow {
#ifdef MOVED
    long bytes;
    unsigned is_closing : 1, is_open : 1;
    long sequence;
    char name[128];
#else
    long sequence;
    unsigned is_open : 1, is_closing : 1;
    char name[128];
    long bytes;
#endif
    char more[64];
    long statistics;
};

int receive(struct flow *flow, long sequence)
{
    if (flow->sequence != sequence + 7)
        return -1;
    if (!flow->is_open)
        return -2;
    flow->bytes++;
#ifdef GROWN
    flow->statistics++;
#endif
    return 0;
}

// Both builds' loops make the same trips, summarised or not.
// RUN: %linewise diff %s %s -f narrow -f wide --loops summarise --trips 15 \
// RUN:   | FileCheck %s --check-prefix=LOOP
// LOOP: narrow -> wide
// LOOP: 2 2 50% 3 -> 17 17
#define SUM(name, step)                                                                            \
    long name(const long *numbers, size_t count)                                                   \
    {                                                                                              \
        long sum = 0;                                                                              \
        _Pragma("clang loop unroll(disable) vectorize(disable)") for (size_t i = 0; i < count;     \
                                                                      i++) sum +=                  \
            numbers[(step) * i];                                                                   \
        return sum;                                                                                \
    }

SUM(narrow, 1)
SUM(wide, 8)

// A new branch splits a path, and only one part of it grows.
// RUN: %exits 1 %linewise diff %s %s -f plain -f traced --budget 0 | FileCheck %s --check-prefix=SPLIT
// SPLIT:      1 2 50% 2 -> 3!
// SPLIT-NEXT: gains struct flow.statistics
// SPLIT-NEXT: 1 1 50% 2 {{.*}} is_traced == 0
void plain(struct flow *flow)
{
    flow->sequence++;
}

void traced(struct flow *flow, int is_traced)
{
    flow->sequence++;
    if (is_traced)
        flow->statistics++;
}

// RUN: %exits 2 %linewise diff %t.old 2> %t.txt
// RUN: %exits 2 %linewise diff %t.old %t.old --budget misses=1 2>> %t.txt
// RUN: %exits 2 %linewise diff %t.old %t.old --budget lines=-1 2>> %t.txt
// RUN: %{distill} -o %t.ir --level ir
// RUN: %exits 2 %linewise diff %t.old %t.ir 2>> %t.txt
// RUN: %exits 3 %{distill} -o %t.cut --max-steps 5
// RUN: %exits 3 %linewise diff %t.cut %t.old --budget 0 >> %t.txt
// RUN: FileCheck %s --check-prefix=BAD < %t.txt
// BAD: give two inputs
// BAD: unknown measure 'misses'
// BAD: lines takes how much it may grow
// BAD: the old distillate is at the machine level and the new one at the ir level
// BAD: In the old build:
// BAD: Within budget, as far as the paths go.
