// Each budget ends paths as incomplete, says so, exits with 3, and still writes the distillate.
//
// RUN: %clang -O1 -g -c %s -o %t.o
// DEFINE: %{distill} = %exits 3 %linewise distill %t.o -o %t.d --loops unroll --function

#include <stdint.h>

volatile int sink;

// RUN: %{distill} collatz --max-trips 5 | FileCheck %s --check-prefix=TRIPS
// TRIPS: budgets.c:{{[0-9]+}}: loop budget spent
void collatz(unsigned n)
{
    for (; n > 1; n = n & 1 ? 3 * n + 1 : n / 2)
        sink = 1;
}

// RUN: %{distill} spin --max-steps 1000 | FileCheck %s --check-prefix=STEPS
// STEPS: instruction budget spent
// RUN: %{distill} spin --max-steps 1000000000000 --timeout 0.05 | FileCheck %s --check-prefix=TIME
// TIME: out of time
// RUN: %{distill} spin --max-memory 4M | FileCheck %s --check-prefix=MEMORY
// MEMORY: memory budget spent
void spin(void)
{
    for (;;)
        sink = 1;
}

// RUN: %{distill} poll --loops summarise | FileCheck %s --check-prefix=POLL
// POLL: 2 paths, 1 incomplete
// POLL: a loop that only another thread or a device can end
void poll(const volatile int *status)
{
    while (*status & 1)
        sink = 1;
}

// RUN: %{distill} descend | FileCheck %s --check-prefix=STACK
// STACK: the stack is over 8 MB deep
int descend(int n)
{
    volatile int room[1000];
    room[0] = n;
    return descend(n + 1) * room[0];
}

// A question that the solver cannot answer is not taken for a no.
// RUN: %{distill} factor --solver-timeout 0.01 | FileCheck %s --check-prefix=SOLVER
// SOLVER: 2 paths, 1 incomplete
// SOLVER: the solver could not decide
void factor(uint32_t p, uint32_t q)
{
    if ((uint64_t)p * q == UINT64_C(3000000019) * 2147483659)
        sink = 1;
}

void elsewhere(void);

// RUN: %{distill} calls | FileCheck %s --check-prefix=CALLS
// CALLS-DAG: call to code that was not given (elsewhere)
// CALLS-DAG: jump through an unknown pointer
void calls(void (*callback)(void))
{
    if (callback)
        callback();
    else
        elsewhere();
}

// The number of workers changes nothing, even when the path budget cuts the tree.
// RUN: %linewise distill %t.o --function sort --loops unroll -j 1 -o %t.1 | FileCheck %s --check-prefix=SORT
// RUN: %linewise distill %t.o --function sort --loops unroll -j 3 -o %t.3 && cmp %t.1 %t.3
// SORT: sort: 40,320 paths, complete
// RUN: %linewise verify %t.1 --spread 7 | FileCheck %s --check-prefix=SPREAD
// SPREAD: sort: 7 of 7 paths verified
// RUN: %{distill} sort --max-paths 9000 -j 1 -o %t.1 | FileCheck %s --check-prefix=PATHS
// RUN: %{distill} sort --max-paths 9000 -j 4 -o %t.4 && cmp %t.1 %t.4
// PATHS: path budget spent
void sort(int *a)
{
#pragma clang loop unroll(full)
    for (int i = 1; i < 8; i++) {
        int value = a[i], j = i;
        for (; j > 0 && a[j - 1] > value; j--)
            a[j] = a[j - 1];
        a[j] = value;
    }
}

// Ctrl-C keeps what has been found.
// RUN: rm -f %t.d && %python %S/Inputs/interrupt.py %linewise distill %t.o --function endless \
// RUN:   --max-paths 1000000000 -o %t.d | FileCheck %s --check-prefix=INTERRUPT
// RUN: %exits 3 %linewise show %t.d > /dev/null
// INTERRUPT: interrupted
// INTERRUPT: status 3
void endless(const char *flags)
{
#pragma clang loop unroll(full)
    for (int i = 0; i < 64; i++)
        if (flags[i])
            sink = i;
}

// With no budget given, a dead end leaves the rest a short time: the same for any number of workers.
// RUN: %{distill} doomed -j 1 -o %t.1 | FileCheck %s --check-prefix=DOOMED
// RUN: %{distill} doomed -j 3 -o %t.3 && cmp %t.1 %t.3
// DOOMED:      1 path stops at budgets.c:{{[0-9]+}}: call to code that was not given (elsewhere)
// DOOMED-NEXT: to go on
// DOOMED-NEXT: paths stop: not pursued, since other paths are incomplete
// RUN: %{distill} doomed --max-paths 70000 | FileCheck %s --check-prefix=PATHS
void doomed(const char *flags, int mode)
{
    if (mode)
        endless(flags);
    else
        elsewhere();
}
