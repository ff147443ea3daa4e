// Checks in a row make a tree as deep as it is wide. Its witnesses share their beginnings, so the
// file grows with the tree, and each still takes its own path.
//
// RUN: %clang -O1 -c %s -o %t.o
// RUN: %linewise distill %t.o --function short_row -o %t.short
// RUN: %linewise distill %t.o --function long_row -o %t.long
// RUN: %python -c 'import os, sys; a, b = map(os.path.getsize, sys.argv[1:]); sys.exit(b > 5 * a)' \
// RUN:   %t.short %t.long
// RUN: %linewise verify %t.short | FileCheck %s
// CHECK: 65 of 65 paths verified

#define FOUR(step) step step step step
#define COMPARE                                                                                    \
    if (*left++ == *right++)                                                                       \
        return;

volatile int passed;

void short_row(const volatile int *left, const volatile int *right)
{
    FOUR(FOUR(FOUR(COMPARE)))
    passed = 1;
}

void long_row(const volatile int *left, const volatile int *right)
{
    FOUR(FOUR(FOUR(FOUR(COMPARE))))
    passed = 1;
}
