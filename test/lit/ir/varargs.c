// Variadic arguments arrive as they do natively, in registers and past them, on both ABIs.
//
// RUN: %python %S/Inputs/compare.py %linewise %t %s -O0 -O2 '-O1 --target=aarch64-linux-gnu'
#include "report.h"

#include <stdarg.h>

struct small {
    double real;
    int whole;
};
struct floats {
    float x, y, z;
};
struct words {
    long low, high;
};
struct large {
    long words[4];
};

static void take(const char *kinds, va_list list)
{
    for (; *kinds; kinds++) {
        if (*kinds == 'i')
            report(va_arg(list, int));
        if (*kinds == 'd')
            report(4 * va_arg(list, double));
        if (*kinds == 'p')
            report(*va_arg(list, const char *));
        if (*kinds == 'q')
            report(va_arg(list, __int128) >> 60);
        if (*kinds == 's') {
            struct small value = va_arg(list, struct small);
            report(value.real * value.whole);
        }
        if (*kinds == 'f') {
            struct floats value = va_arg(list, struct floats);
            report(100 * value.x + 10 * value.y + value.z);
        }
        if (*kinds == 'w') {
            struct words value = va_arg(list, struct words);
            report(10 * value.low + value.high);
        }
        if (*kinds == 'l')
            report(va_arg(list, struct large).words[3]);
    }
}

__attribute__((noinline)) void twice(double named, const char *kinds, ...)
{
    va_list list, copy;
    va_start(list, kinds);
    va_copy(copy, list);
    take(kinds, list);
    take(kinds, copy);
    va_end(copy);
    va_end(list);
    report(named);
}

int main(void)
{
    struct small small = {2.5, 4};
    struct floats floats = {1, 2, 3};
    struct words words = {5, 6};
    struct large large = {{1, 2, 3, 44}};
    twice(1, "iiiiiiiiii", 1, 2, 3, 4, 5, 6, 7, 8, 9, -10);
    twice(2, "dddddddddid", .25, .5, .75, 1., 2., 3., 4., 5., 6., 7, 8.);
    twice(3, "qpsfl", (__int128)0x1234 << 56, "text", small, floats, large);
    twice(4, "wwwwifffd", words, words, words, words, 7, floats, floats, floats, 9.);
    return 0;
}
