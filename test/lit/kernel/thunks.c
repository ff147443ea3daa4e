// Thunks that no input defines become plain returns, calls and jumps; one that is defined runs.

// DEFINE: %{flags} = -Os -g -fno-pie -mfunction-return=thunk-extern -pg -mfentry
// RUN: %clang %{flags} -mretpoline-external-thunk -mindirect-branch-cs-prefix -c %s -o %t.o
// RUN: %exits 3 %linewise distill %t.o --function both -o %t | FileCheck %s --check-prefix=HINT
// HINT: stops at thunks.c:{{[0-9]+}}: jump through an unknown pointer
// HINT-NEXT: `stub first`

// RUN: printf 'target first = one\nstub second\n' > %t.guide
// RUN: %linewise distill %t.o --function both --guide %t.guide -o %t && %linewise verify %t
// RUN: %linewise show %t --instructions | FileCheck %s
// CHECK: both: 2 paths, complete
// CHECK-NOT: _thunk{{.*}}+0x
// CHECK: uses of __fentry__ are patched out
// CHECK: uses of __x86_indirect_thunk_r11 are patched out
// CHECK: uses of __x86_return_thunk are patched out

// A kernel patches out its own, too.
// RUN: printf '.globl __x86_return_thunk\n__x86_return_thunk: ud2\n.section .orc_unwind,"a"\n.long 0\n' > %t.s
// RUN: %clang -c %t.s -o %t.thunk.o
// RUN: %linewise distill %t.o %t.thunk.o --function both --guide %t.guide -o %t && %linewise verify %t
// RUN: %linewise show %t --instructions | FileCheck %s

// RUN: %clang -O2 -g -mretpoline -c %s -o %t.o
// RUN: %linewise distill %t.o --function both --guide %t.guide -o %t && %linewise verify %t
// RUN: %linewise show %t --instructions | FileCheck %s --check-prefix=DEFINED
// DEFINED: __llvm_retpoline_r11+0x0

volatile int limit;

int one(void)
{
    return limit;
}

void both(int (*first)(void), void (*second)(void))
{
    if (first())
        second();
}
