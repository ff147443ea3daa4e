// A path that ends in a trap or a fault must end so on the processor too.

// RUN: %clang -O2 -g -c %s -o %t.o
// DEFINE: %{verify} = %linewise verify %t.o --format json --function

// RUN: %{verify} check | FileCheck %s --check-prefixes=RETURN,TRAP
void check(int ok)
{
    if (!ok)
        __builtin_trap();
}

// RUN: %{verify} divide | FileCheck %s --check-prefixes=RETURN,TRAP
int divide(int a, int b)
{
    return a / b;
}

// RUN: %{verify} follow | FileCheck %s --check-prefixes=RETURN,FAULT
int follow(int ok)
{
    int *volatile p = 0;
    return ok ? 0 : *p;
}

// RUN: %{verify} scribble | FileCheck %s --check-prefix=FAULT
const int constant = 1;

void scribble(void)
{
    int *volatile p = (int *)&constant;
    *p = 2;
}

// RUN: %{verify} leap | FileCheck %s --check-prefix=FAULT
void leap(void)
{
    void (*volatile target)(void) = 0;
    target();
}

// RETURN-DAG: "verdict": "verified", "end": "return"
// TRAP-DAG:   "verdict": "verified", "end": "trap"
// FAULT-DAG:  "verdict": "verified", "end": "fault"
