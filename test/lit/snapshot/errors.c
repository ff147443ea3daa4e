// When there is no snapshot to be had, the error says why, and nothing is written. A call that the
// snapshot cannot see to its end is incomplete.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %clang -O2 -g %s -o program
// RUN: %clang %S/Inputs/no_ptrace.c -o no_ptrace
// DEFINE: %{fails} = %exits 2 %linewise distill -o out
// RUN: %{fails} --function peek --snapshot 2> err
// RUN: %{fails} --snapshot -- ./program 2>> err
// RUN: %{fails} --function peek --call 2 program 2>> err
// RUN: %{fails} --function peek --free p program 2>> err
// RUN: %{fails} --function peek --snapshot --call 0 -- ./program 2>> err
// RUN: %{fails} --function peek --snapshot --level ir -- ./program 2>> err
// RUN: %{fails} --function peek --snapshot -- ./missing 2>> err
// RUN: %{fails} --function peek --snapshot -- %t 2>> err
// RUN: env ASAN_OPTIONS=detect_leaks=0 %exits 2 ./no_ptrace %linewise distill --function peek \
// RUN:   --snapshot -- ./program 2>> err
// RUN: %{fails} --function peek --snapshot -- ./program 2>> err
// RUN: %{fails} --function peek --snapshot -- ./program abort 2>> err
// RUN: %{fails} --function peak --snapshot -- ./program 2>> err
// RUN: %{fails} --function peek --snapshot --assume 'p != 0' -- ./program null 2>> err
// RUN: %{fails} --function peek --snapshot --free q -- ./program null 2>> err
// RUN: %{fails} --function peek --snapshot --free '*p' -- ./program null 2>> err
// RUN: FileCheck %s < err
// RUN: not test -e out
// CHECK: name the program to run, after --
// CHECK: name the function to explore with --function
// CHECK: --call is for --snapshot
// CHECK: --free is for --snapshot
// CHECK: --call takes a whole number from 1
// CHECK: a snapshot is of machine code
// CHECK: cannot run ./missing: No such file or directory
// CHECK: cannot run {{.*}}: Permission denied
// CHECK: cannot trace ./program: Operation not permitted; a snapshot needs ptrace
// CHECK: ./program exited with status 0, and never called peek in {{.*}}program; a copy that
// CHECK: ./program was ended by signal 6 (Aborted), and never called peek
// CHECK: loaded no library that has peak; no function 'peak' in {{.*}}'peek'
// CHECK: --assume 'p != 0' does not hold at this call
// CHECK: --free: {{.*}}no parameter, global or enumerator is called 'q'
// CHECK: --free '*p': the process has no such memory at this call

// RUN: %linewise distill --function peek --snapshot -- ./program null
// RUN: %linewise show peek.distillate | FileCheck %s --check-prefix=NULL
// RUN: %linewise verify peek.distillate
// NULL: path 1: fault
// RUN: %exits 3 %linewise distill --function peek --snapshot -- ./program wild > ends
// RUN: %exits 3 %linewise distill --function toss --snapshot -- ./program toss >> ends
// RUN: %exits 3 %linewise distill --function leave --snapshot -- ./program leave >> ends
// RUN: FileCheck %s --check-prefix=ENDS < ends
// ENDS: the process would crash (it cannot read 0x123456789000)
// ENDS: the snapshot does not hold a value that decides the path (rdtsc
// ENDS: a longjmp or an exception leaves the function

// A guide gets past a callee.
// RUN: echo 'stub cycles returns 3' > guide
// RUN: %linewise verify --function toss --snapshot --guide guide -- ./program toss
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

volatile int seen;
static jmp_buf back;

__attribute__((noinline)) void peek(const int *p)
{
    seen = *p;
}

__attribute__((noinline)) long cycles(void)
{
    return (long)__builtin_ia32_rdtsc();
}

__attribute__((noinline)) void toss(void)
{
    if (cycles() & 1)
        seen = 1;
}

__attribute__((noinline)) void leave(void)
{
    _longjmp(back, 1);
}

int main(int count, char **words)
{
    const char *mode = count > 1 ? words[1] : "";
    const int *volatile pointer = strcmp(mode, "wild") == 0 ? (int *)0x123456789000 : NULL;
    if (strcmp(mode, "abort") == 0)
        abort();
    if (strcmp(mode, "toss") == 0)
        toss();
    if (strcmp(mode, "leave") == 0 && !_setjmp(back))
        leave();
    if (*mode)
        peek(pointer);
    return 0;
}
