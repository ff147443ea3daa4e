// IR does not say what the bytes of a function are, so they are unknown.
//
// RUN: %linewise distill %s --level ir -f is_marked -o %t | FileCheck %s
// RUN: %linewise distill %s --level ir -f is_patched_at -o %t | FileCheck %s
// CHECK: 2 paths, complete
volatile int seen;

void callee(void)
{
    seen = 0;
}

void is_marked(void)
{
    if (*(volatile unsigned *)callee == 0xfa1e0ff3)
        seen = 1;
}

void is_patched_at(long index)
{
    if (((volatile unsigned char *)callee)[index & 3] == 0xcc)
        seen = 1;
}
