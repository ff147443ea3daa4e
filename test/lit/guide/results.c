// A stub's result is unknown wherever the caller looks for it, so no branch on it is lost.
//
// RUN: echo 'stub vector, extended, mixed, wide' > %t.guide && %clang -mavx2 -O2 -g -c %s -o %t.o
// DEFINE: %{function} =
// DEFINE: %{distil} = %linewise distill -f %{function} --guide %t.guide -o %t.out
// DEFINE: %{check} = %{distil} %s --level ir | FileCheck %s && %{distil} %t.o | FileCheck %s && \
// DEFINE:   %linewise verify %t.out | FileCheck %s --check-prefix=VERIFIED
// REDEFINE: %{function} = upper_half
// RUN: %{check}
// REDEFINE: %{function} = on_the_x87
// RUN: %{check}
// REDEFINE: %{function} = both_kinds
// RUN: %{check}
// RUN: %linewise distill -f highest_word --guide %t.guide -o %t.out %t.o | FileCheck %s
// RUN: %linewise verify %t.out | FileCheck %s --check-prefix=VERIFIED
// CHECK: 2 paths, complete
// VERIFIED: 2 of 2 paths verified
//
// RUN: %exits 1 %linewise leaks %t.o -f leak_behind --secret secret --guide %t.guide
// RUN: %exits 3 %linewise leaks %t.o -f leak_if_unlike --secret secret --guide %t.guide
typedef long four_words __attribute__((vector_size(32)));
typedef long two_words __attribute__((vector_size(16)));

two_words vector(void);
long double extended(void);
four_words wide(void);
struct pair {
    long integer;
    double number;
} mixed(void);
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

static long difference(struct pair pair)
{
    long bits;
    __builtin_memcpy(&bits, &pair.number, sizeof bits);
    return bits - pair.integer;
}

void both_kinds(void)
{
    if (difference(mixed()))
        seen = 1;
}

void highest_word(void)
{
    long first = wide()[3];
    if (first != wide()[3])
        seen = 1;
}

void leak_if_unlike(unsigned char secret)
{
    if (difference(mixed()))
        table[secret] = 1;
}
