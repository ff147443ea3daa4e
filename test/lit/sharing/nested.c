// A fix names each member with the struct that it is in.
//
// RUN: %linewise cc --mode=sharing -O2 -g %s -o %t
// RUN: %linewise run -o %t.log -- %t && %linewise report %t.log | FileCheck %s
// CHECK: In struct inner, put alignas(128) on second. In struct outer, put alignas(128) on last.
//
// A run cannot rule out what it did not look for.
// RUN: %exits 3 %linewise report %t.log --fail-on leaks 2>&1 | FileCheck %s --check-prefix=UNASKED
// RUN: %exits 3 %linewise report %t.log --fail-on bad-ma
// UNASKED: --fail-on leaks: no run looked for that
//
// Nor what it could not watch, as in code of the other mode.
// RUN: echo 'int other(int *p) { return *p; }' | %linewise cc --mode=cache -c -xc - -o %t.o
// RUN: echo 'int main(void) { return 0; }' | %linewise cc --mode=sharing -xc - -xnone %t.o -o %t
// RUN: %linewise run -o %t.log -- %t
// RUN: %linewise report %t.log --format json | FileCheck %s --check-prefix=MIXED
// MIXED: "verdict": "good", "source": "findings", "complete": false
#include <pthread.h>
#include <stddef.h>

static _Alignas(64) struct outer {
    struct inner {
        volatile long first, second;
    } pair;
    volatile long last;
} counts;

static void *count(void *own)
{
    for (int i = 0; i < 200000; i++)
        ++*(volatile long *)own;
    return NULL;
}

static void race(volatile long *theirs, volatile long *ours)
{
    pthread_t threads[2];
    pthread_create(&threads[0], NULL, count, (void *)theirs);
    pthread_create(&threads[1], NULL, count, (void *)ours);
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
}

int main(void)
{
    race(&counts.pair.first, &counts.pair.second);
    race(&counts.pair.first, &counts.last);
}
