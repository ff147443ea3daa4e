// A function's misses are still counted after its fibre has moved to another thread.
//
// RUN: %linewise cc --mode=cache -O2 -g -pthread %s -o %t
// RUN: %linewise run --cache L1d=32K:8,LL=2M:16 -o %t.log -- %t
// RUN: %linewise report %t.log | FileCheck %s
// RUN: %linewise run --cache L1d=256K:8,LL=2M:16 -o %t.log -- %t
// RUN: %linewise report %t.log | FileCheck %s
//
// CHECK: 163,840 163,840 100.0% 16,384 travel
#include <pthread.h>
#include <ucontext.h>

static _Alignas(4096) volatile char bytes[1 << 20];
static char stack[1 << 18];
static ucontext_t fibre, home;

static void travel(void)
{
    swapcontext(&fibre, &home);
    for (unsigned at = 0; at < 10 * sizeof bytes; at += 64)
        (void)bytes[at % sizeof bytes];
    setcontext(&home);
}

static void *resume(void *unused)
{
    swapcontext(&home, &fibre);
    return unused;
}

int main(void)
{
    getcontext(&fibre);
    fibre.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&fibre, travel, 0);
    resume(0);
    pthread_t thread;
    pthread_create(&thread, 0, resume, 0);
    pthread_join(thread, 0);
}
