// A signal handler's lines are older than those that are used after it, however long it ran.
//
// RUN: %linewise cc --mode=cache -O2 -g %s -o %t
// RUN: %linewise run --cache L1d=32K:8,LL=1M:16 -o %t.log -- %t
// RUN: %linewise report %t.log | FileCheck %s
//
// Each line of `ours` misses once, and so does the page.
// CHECK: 25,601 257 {{.*}} interrupted
#include <signal.h>
#include <sys/mman.h>

enum {
    LINE = 64,
    PAGE = 4096
};

static _Alignas(PAGE) volatile char theirs[32 << 10], ours[16 << 10];
static _Alignas(PAGE) char page[PAGE];

static inline void sweep(const volatile char *bytes, unsigned size, unsigned times)
{
    for (unsigned at = 0; at < size * times; at += LINE)
        (void)bytes[at % size];
}

static void handle(int number)
{
    (void)number;
    sweep(theirs, sizeof theirs, 1000);
    mprotect(page, PAGE, PROT_READ);
}

__attribute__((noinline)) static void interrupted(void)
{
    (void)*(volatile char *)page;
    sweep(ours, sizeof ours, 100);
}

int main(void)
{
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = handle}, 0);
    mprotect(page, PAGE, PROT_NONE);
    interrupted();
}
