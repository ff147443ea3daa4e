/* The worst case for a profiler: nothing but malloc() and free(), all from the thread's cache. */
#include "threads.h"

static long work(long rounds)
{
    void *volatile blocks[64] = {0};
    for (long step = 0; step < 10000 * rounds; step++) {
        free(blocks[step % 64]);
        blocks[step % 64] = malloc(16 + step % 8 * 16);
    }
    for (int i = 0; i < 64; i++)
        free(blocks[i]);
    return rounds;
}
