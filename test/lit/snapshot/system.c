// The results of system calls are those that the process gets, and its memory is still the one that
// it had at the call.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %clang -O1 -g %s -o program
// RUN: %linewise distill --function talk --snapshot -- ./program 2> said
// RUN: grep -x hello said | count 1
// RUN: %linewise show talk.distillate | FileCheck %s
// CHECK: path 1: return

// The same goes for the paths next to it, as far as they are the same.
// RUN: %linewise distill --function talk --snapshot --expand -- ./program 2> said
// RUN: grep -x hello said | count 1

// What the kernel would say to other values is not known.
// RUN: %exits 3 %linewise distill --function talk --snapshot --free descriptor -- ./program \
// RUN:   | FileCheck %s --check-prefix=FREE
// FREE: the snapshot does not hold a value that decides the path (syscall)
#include <errno.h>
#include <sched.h>
#include <unistd.h>

static _Alignas(4096) volatile int far_away = 1;

__attribute__((noinline)) void talk(int descriptor)
{
    if (descriptor < 0)
        return;
    int before = far_away;
    far_away = 2;
    if (descriptor == 9)
        far_away = 3;
    sched_yield();
    if (write(descriptor, "hello\n", 6) != 6 || write(999, "", 1) != -1 || errno != EBADF ||
        before != 1)
        __builtin_trap();
}

int main(int count, char **words)
{
    talk(count);
    return 0;
}
