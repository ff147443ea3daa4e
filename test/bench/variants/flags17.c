/* 17 independent branches: 131,072 paths, each with its own set of fields. */
#include <stdint.h>

struct statistics {
    struct {
        volatile uint64_t count;
        char padding[32];
    } of[17];
};

void flags17(struct statistics *statistics, uint32_t flags)
{
    for (int i = 0; i < 17; i++)
        if (flags >> i & 1)
            statistics->of[i].count++;
}
