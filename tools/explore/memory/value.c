/* Byte surgery on values. */
#include "explore/memory/value.h"

#include "support/bits.h"

lw_value lw_value_splice(lw_terms *terms, lw_value under, unsigned size, lw_value over,
                         unsigned over_size, int shift)
{
    unsigned low = 8 * (unsigned)LW_MAX(shift, 0), skipped = 8 * (unsigned)LW_MAX(-shift, 0);
    unsigned width = 8 * size, taken = LW_MIN(width - low, 8 * over_size - skipped);
    if (!over.part && (!under.part || taken == width)) {
        uint64_t mask = lw_mask(taken) << low;
        return (lw_value){NULL,
                          (under.constant & ~mask) | (over.constant >> skipped << low & mask)};
    }

    lw_term *result = lw_extract(terms, lw_value_term(terms, over, 8 * over_size), skipped, taken);
    if (taken == width)
        return lw_value_of(result);
    lw_term *old = lw_value_term(terms, under, width);
    if (low)
        result = lw_concat(terms, result, lw_extract(terms, old, 0, low));
    if (result->width < width)
        result =
            lw_concat(terms, lw_extract(terms, old, result->width, width - result->width), result);
    return lw_value_of(result);
}
