// A switch whose default is unreachable checks no bounds. Its table is an object all the same, so
// no path goes through the entries of the next one.
//
// DEFINE: %{check} = %linewise distill %t --function first -o %t.d | FileCheck %s && \
// DEFINE:   %linewise show %t.d | FileCheck %s --check-prefix=ASSUMED && %linewise verify %t.d
// RUN: %clang -O2 -g -c %s -o %t && %{check}
// RUN: %clang -O2 -g -fno-pic -c %s -o %t && %{check}
// RUN: %clang -O2 -g -shared -fPIC %s -o %t && %{check}
// RUN: %clang -O2 -g -fno-pic -no-pie -nostdlib -Wl,-e,first %s -o %t && %{check}
// CHECK: first: 10 paths, complete
// ASSUMED: kind <{{=? [45]}}

volatile int a, b, c, d, e;

#define SWITCH(kind, value)                                                                        \
    switch (kind) {                                                                                \
    case 0:                                                                                        \
        a = value;                                                                                 \
        break;                                                                                     \
    case 1:                                                                                        \
        b += value;                                                                                \
        break;                                                                                     \
    case 2:                                                                                        \
        c ^= value;                                                                                \
        break;                                                                                     \
    case 3:                                                                                        \
        d |= value;                                                                                \
        break;                                                                                     \
    case 4:                                                                                        \
        e &= value;                                                                                \
        break;                                                                                     \
    default:                                                                                       \
        __builtin_unreachable();                                                                   \
    }

void first(unsigned kind, unsigned other, int which)
{
    if (which)
        SWITCH(kind, 3)
    else
        SWITCH(other, 5)
}

void second(unsigned kind)
{
    SWITCH(kind, 7)
}
