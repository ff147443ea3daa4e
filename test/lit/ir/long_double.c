// x86's long double gives what it gives natively.
//
// RUN: %python %S/Inputs/compare.py %linewise %t %s -O0 '-O2 -fno-math-errno'
#include "report.h"

#include <stdarg.h>

static long double difference(int unused, ...)
{
    va_list list;
    va_start(list, unused);
    long double first = va_arg(list, long double);
    first -= va_arg(list, int);
    first -= va_arg(list, long double);
    va_end(list);
    return first;
}

int main(void)
{
    volatile long double x = opaque(-11) / 3.0L;
    report(-x * 0x1p62L);
    report((long)(100 * __builtin_floorl(x) + 10 * __builtin_ceill(x) + __builtin_rintl(x)));
    report(difference(0, 9.5L, 2, x) * 1e18L);
    report(__builtin_bit_cast(unsigned, (float)__builtin_fabsl(x)));
    return 0;
}
