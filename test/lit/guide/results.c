// A stub's result is unknown wherever the caller looks for it, so no branch on it is lost.
//
// RUN: echo 'stub vector, extended' > %t.guide && %clang -O2 -g -c %s -o %t.o
// DEFINE: %{function} =
// DEFINE: %{distil} = %linewise distill -f %{function} --guide %t.guide -o %t.out
// DEFINE: %{check} = %{distil} %s --level ir | FileCheck %s && %{distil} %t.o | FileCheck %s && \
// DEFINE:   %linewise verify %t.out | FileCheck %s --check-prefix=VERIFIED
// REDEFINE: %{function} = upper_half
// RUN: %{check}
// REDEFINE: %{function} = on_the_x87
// RUN: %{check}
// CHECK: 2 paths, complete
// VERIFIED: 2 of 2 paths verified
//
// RUN: %exits 1 %linewise leaks %t.o -f leak_behind --secret secret --guide %t.guide
typedef long two_words __attribute__((vector_size(16)));

two_words vector(void);
long double extended(void);
volatile int seen, table[256];

void upper_half(void)
{
    long first = vector()[1];
    if (first != vector()[1])
        seen = 1;
}

void on_the_x87(void)
{
    if (extended() > 1)
        seen = 1;
}

void leak_behind(unsigned char secret)
{
    if (extended() > 0)
        table[secret] = 1;
}
