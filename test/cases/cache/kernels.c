/* Functions whose cache behaviour is compared with Cachegrind's. Each takes two pointers and two
 * numbers, and none has a path or an address that depends on what is in memory. */
#include <stddef.h>
#include <stdint.h>

#define KERNEL(name) void name(void *a, void *b, size_t n, uint64_t seed)

static volatile uint32_t histogram[1 << 14];

/* Columns of a power of two fight for the same sets. */
KERNEL(transpose)
{
    const volatile double *from = a;
    volatile double *to = b;
    for (size_t i = 0; i < 64 * n; i++)
        to[i % 64 * 128 + i / 64] = from[i] + (double)seed;
}

/* Loads and stores that cross lines, and some pages. */
KERNEL(straddle)
{
    typedef volatile uint64_t __attribute__((aligned(1))) unaligned;
    for (size_t i = 0; i < 20 * n; i++)
        *(unaligned *)((char *)b + 61 * i) = *(unaligned *)((char *)a + 127 * (i % 512)) + seed;
}

/* Random updates of a global. */
KERNEL(scatter)
{
    (void)a;
    (void)b;
    for (size_t i = 0; i < 100 * n; i++) {
        seed = seed * 6364136223846793005 + 1442695040888963407;
        histogram[seed >> 50]++;
    }
}

__attribute__((noinline)) static void step(volatile uint64_t *a, volatile uint64_t *b, size_t i)
{
    volatile uint64_t frame[24];
    frame[i % 24] = a[i * 24 % 4096];
    b[i * 520 % 8192] += frame[i % 24];
}

#define FOUR(code) code code code code

/* More code than the smallest first level holds, with calls and a stack. */
KERNEL(sprawl)
{
    for (size_t i = 0; i < 3; i++) {
        FOUR(FOUR(FOUR(FOUR(step(a, b, seed += n);))))
    }
}
