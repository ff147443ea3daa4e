/* wander SEED: accesses of every size and alignment, in runs, strides and jumps. wander() touches no
 * other memory, so Cachegrind's counts for it are those of these accesses. */
#include <stdint.h>
#include <stdlib.h>

enum {
    SIZE = 1 << 21,
    STEPS = 400000
};

typedef uint64_t __attribute__((aligned(1))) any_word;
typedef char __attribute__((vector_size(16), aligned(1))) any_vector;

static _Alignas(4096) char memory[SIZE + 64];

__attribute__((noinline)) static void wander(uint64_t random)
{
    for (uint64_t step = 0, at = 0; step < STEPS; step++) {
        random = random * 6364136223846793005 + 1442695040888963407;
        uint64_t reach = (uint64_t)64 << (random >> 60);
        at = (at + (random >> 20 & (reach - 1)) - reach / 2) % SIZE;
        if (random >> 58 & 1)
            *(volatile any_word *)(memory + at) = step;
        else if (random >> 59 & 1)
            (void)*(volatile any_vector *)(memory + at);
        else
            (void)*(volatile char *)(memory + at % 49152);
    }
}

int main(int argc, char **argv)
{
    wander(argc > 1 ? strtoul(argv[1], NULL, 10) : 0);
}
