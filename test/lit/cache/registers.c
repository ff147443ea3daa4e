// Registers outlast the probe of a range, even where calls by name are bound lazily.
//
// RUN: %linewise cc --mode=cache -O2 -mcmodel=large -fno-pic -no-pie -Wl,-z,lazy %s -o %t
// RUN: %linewise run -o %t.log -- %t
#include <stdint.h>

static char bytes[1 << 16];

__attribute__((noinline)) static uint64_t stir(uint64_t p, uint64_t q, uint64_t r, uint64_t s,
                                               uint64_t t, uint64_t u)
{
    uint64_t v = p * q, w = q * r, x = r * s, y = s * t, z = t * u, k = u * p;
    for (int i = 0; i < 999; i++) {
        __builtin_memset(bytes + i * 64, i, 128);
        __asm__ volatile("" : : "r"(bytes) : "memory");
        p += q ^ v, q += r ^ w, r += s ^ x, s += t ^ y, t += u ^ z, u += p ^ k;
        v += w, w += x, x += y;
    }
    return p + q + r + s + t + u + v + w + x;
}

int main(int count, char **arguments)
{
    (void)arguments;
    uint64_t (*volatile call)(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t) = stir;
    uint64_t first = call(count, 2, 3, 4, 5, 6);
    return first != call(count, 2, 3, 4, 5, 6);
}
