/* Seeded random operands. */
#include "unit.h"

#include "support/bits.h"
#include "support/hash.h"

unsigned random_below(uint64_t *seed, unsigned limit)
{
    return lw_random(seed) % limit;
}

uint64_t random_operand(uint64_t *seed, unsigned width)
{
    uint64_t nudge = (uint64_t)random_below(seed, 5) - 2;
    switch (random_below(seed, 5)) {
    case 0:
        return nudge & lw_mask(width);
    case 1:
        return ((UINT64_C(1) << random_below(seed, width)) + nudge) & lw_mask(width);
    case 2:
        return (lw_sign_bit(width) + nudge) & lw_mask(width);
    case 3:
        return (lw_random(seed) >> random_below(seed, 64)) & lw_mask(width);
    default:
        return lw_random(seed) & lw_mask(width);
    }
}
