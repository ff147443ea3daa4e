// Switches, computed gotos, phis, calls of every kind and the stack give what they give natively.
//
// RUN: %python %S/Inputs/compare.py %linewise %t %s -O0 '-O2 -g -fPIC' '-O2 --target=aarch64-linux-gnu'
#include "report.h"

#define APART __attribute__((noinline))

APART static long classify(long x)
{
    switch (x) {
    case -1:
    case 3 ... 6:
        return opaque(10);
    case 1:
        x += opaque(7);
        __attribute__((fallthrough));
    case 1L << 40:
        return x * 3;
    default:
        return 0;
    }
}

// With -fPIC this becomes a table of distances.
APART const char *word(unsigned x)
{
    switch (x) {
    case 0:
        return "zero";
    case 1:
        return "one";
    case 2:
        return "two";
    case 3:
        return "three";
    default:
        return "many";
    }
}

APART static long interpret(const unsigned char *code, long value)
{
    static const void *const labels[] = {&&stop, &&twice, &&next};
    static const int distances[] = {&&stop - &&stop, &&twice - &&stop, &&next - &&stop};
    goto *labels[opaque(*code++)];
twice:
    value *= 2;
    goto *(&&stop + distances[*code++]);
next:
    value++;
    goto *labels[*code++];
stop:
    return value;
}

APART static long swap_often(long a, long b, long times)
{
    while (opaque(times--)) {
        long old = a;
        a = b;
        b = old;
    }
    return 10 * a + b;
}

APART static long fibonacci(long n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

struct large {
    long words[5];
};
struct mixed {
    float x, y;
    char tag;
};

APART struct large changed(struct large copy, struct mixed how)
{
    copy.words[how.tag] += (long)(how.x * how.y);
    return copy;
}

APART struct mixed mix(long tag)
{
    return (struct mixed){1.5f * tag, 4, tag};
}

APART static long on_the_stack(long count)
{
    _Alignas(128) volatile char aligned[3] = {1, 2, 3};
    long total = opaque((long)aligned) % 128;
    for (long round = 1; round <= count; round++) {
        volatile long squares[round];
        for (long i = 0; i < round; i++)
            squares[i] = i * i + fibonacci(3);
        total += squares[round - 1] + aligned[round % 3];
    }
    volatile char *more = __builtin_alloca(count);
    more[count - 1] = 5;
    return total + fibonacci(4) + more[count - 1];
}

long pair[2] = {11, 12};
extern long same_pair[2] __attribute__((alias("pair")));
long also_classify(long) __attribute__((alias("classify")));
_Thread_local long own = 13;
static const struct {
    char tag;
    long (*function)(long);
    long *place;
} table[] = {{1, classify, &pair[1]}, {2, fibonacci, same_pair}};

// The definition in report.c wins.
__attribute__((weak)) long opaque(long number)
{
    return -number;
}

int main(void)
{
    for (long x = -2; x < 8; x++)
        report(classify(opaque(x)));
    report(also_classify(opaque(1L << 40)));
    for (long x = 0; x < 5; x++)
        report(word(opaque(x))[1]);
    report(interpret((const unsigned char[]){2, 1, 1, 2, 1, 0}, opaque(3)));
    report(swap_often(opaque(1), opaque(2), 3));

    struct large before = {{1, 2, 3, 4, opaque(5)}};
    report(changed(before, mix(opaque(2))).words[2]);
    report(before.words[2]);
    report(on_the_stack(opaque(6)));

    same_pair[1] += own++;
    for (long i = 0; i < 2; i++)
        report(table[opaque(i)].function(6) + *table[opaque(i)].place + own);

    long hidden = opaque(41), other;
    __asm__ volatile("" : "+r"(hidden), "=r"(other) : "1"(hidden + 1) : "memory");
    __asm__ volatile("" : "+rm"(other));
    report(100 * hidden + other);
    return 0;
}
