// Vectorised loops, masked accesses, wide integers, atomics and floating point give what they give
// natively.
//
// RUN: %python %S/Inputs/compare.py %linewise %t %s -O0 '-O3 -march=skylake-avx512 -fno-math-errno' \
// RUN:   '-O3 --target=aarch64-linux-gnu -fno-math-errno'
#include "report.h"

#define APART __attribute__((noinline))

enum {
    COUNT = 83
};

typedef short shorts __attribute__((vector_size(16)));
typedef _Bool bits __attribute__((ext_vector_type(12)));

APART void copy_positive(int *restrict to, const int *from, const int *keys, long count)
{
    for (long i = 0; i < count; i++)
        if (keys[i] > 0)
            to[i] = from[i] + 1;
}

APART void permute(int *restrict to, const int *from, const int *order, long count)
{
#pragma clang loop vectorize(enable)
    for (long i = 0; i < count; i++)
        to[order[i]] = from[order[count - 1 - i]];
}

APART unsigned long summarise(const int *values, long count)
{
    unsigned sum = 0, mixed = 0;
    int least = 1 << 30;
    for (long i = 0; i < count; i++) {
        sum += __builtin_abs(values[i]) * (unsigned)i;
        mixed ^= __builtin_rotateleft32(values[i], i);
        least = values[i] < least ? values[i] : least;
    }
    return ((unsigned long)sum << 32 | mixed) + least;
}

static void vectors(void)
{
    int a[COUNT], b[COUNT] = {0}, order[COUNT];
    long count = opaque(COUNT);
    for (long i = 0; i < count; i++) {
        a[i] = i * 7919 % 201 - 100;
        order[i] = i * 5 % COUNT;
    }
    copy_positive(b, order, a, count);
    report(summarise(b, count));
    permute(b, a, order, count);
    __builtin_memmove(b + 1, b, opaque(40));
    __builtin_memset(b + 30, opaque(0x81), opaque(9));
    report(summarise(b, count));

    shorts x = (shorts){1, -2, 3, 32000, 5, 6, 7, 8} + (short)opaque(1);
    x[opaque(5)] = 99;
    x = __builtin_elementwise_add_sat(x, __builtin_shufflevector(x, x, 7, 6, 5, 3, 3, 2, 1, 0));
    report(__builtin_reduce_xor(x) + x[opaque(2)]);
    volatile bits flags = {1, 0, 1, 1, 0, 0, 0, 0, 0, 1, 0, opaque(1)};
    report(__builtin_bit_cast(unsigned short, ~flags) & 0xfff);
}

static void wide(void)
{
    volatile unsigned __int128 big = (unsigned __int128)opaque(-3) * opaque(0x123456789abcdef);
    volatile unsigned _BitInt(100) odd = big / (((unsigned __int128)1 << 70) + opaque(9));
    report(big >> opaque(61));
    report(odd * odd >> 40);
    long product;
    report(__builtin_mul_overflow(opaque(1L << 62), opaque(2), &product));
    report(product);
}

static void atomics(void)
{
    static int shared = 12;
    static _Atomic float real = 1;
    int expected = opaque(0);
    report(__atomic_fetch_nand(&shared, 6, __ATOMIC_SEQ_CST));
    report(__atomic_max_fetch(&shared, 3, __ATOMIC_RELAXED));
    report(__atomic_fetch_sub(&shared, 9, __ATOMIC_RELAXED));
    report(__atomic_fetch_min((unsigned *)&shared, 77, __ATOMIC_RELAXED));
    for (int i = 0; i < 2; i++)
        report(__atomic_compare_exchange_n(&shared, &expected, 5, 0, __ATOMIC_SEQ_CST,
                                           __ATOMIC_SEQ_CST));
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    report(__atomic_exchange_n(&shared, 1, __ATOMIC_ACQUIRE) + expected);
    report(real += 2);
}

static void reals(void)
{
    double x = opaque(7) / 3.0;
    report(__builtin_bit_cast(unsigned long, __builtin_fma(x, x, -__builtin_floor(x))));
    report(__builtin_bit_cast(unsigned, (float)(unsigned long)opaque(-12345)));
    report(__builtin_fmax(x, 9) + __builtin_round(x + 0.2) + __builtin_isnormal(x));
}

int main(void)
{
    vectors();
    wide();
    atomics();
    reals();
    return 0;
}
