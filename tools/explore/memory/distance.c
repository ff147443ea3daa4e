/* A sum's large strides fix its residue modulo their common divisor, but for what the small ones
 * add. */
#include "explore/memory/distance.h"

#include "support/bits.h"
#include "support/search.h"

typedef struct {
    uint64_t stride;
    __int128_t low, high; /* of the summand, as an integer */
} step;

static int by_stride(const void *a, const void *b)
{
    return LW_COMPARE(((const step *)b)->stride, ((const step *)a)->stride);
}

static step step_of(lw_facts *facts, lw_summand summand)
{
    const __int128_t far = (__int128_t)1 << 100; /* wraps for certain, and adds without overflow */
    lw_range range = lw_facts_range(facts, summand.atom);
    __int128_t factor = (int64_t)summand.coefficient;
    __int128_t first = factor * lw_range_smin(range, 64), last = factor * lw_range_smax(range, 64);
    return (step){range.span ? (uint64_t)(factor < 0 ? -factor : factor) : 0,
                  LW_MAX(LW_MIN(LW_MIN(first, last), far), -far),
                  LW_MAX(LW_MIN(LW_MAX(first, last), far), -far)};
}

static bool fits(__int128_t low, __int128_t high)
{
    return low >= INT64_MIN && high <= INT64_MAX;
}

lw_distance lw_distance_of(lw_facts *facts, lw_term *difference)
{
    lw_distance distance = {.range = lw_facts_range(facts, difference)};
    if (!distance.range.span)
        return distance;

    lw_linear sum = lw_linear_of(difference);
    step steps[LW_COUNT(sum.summands)];
    __int128_t low = (int64_t)sum.constant, high = low;
    for (unsigned i = 0; i < sum.count; i++) {
        steps[i] = step_of(facts, sum.summands[i]);
        low += steps[i].low;
        high += steps[i].high;
    }
    qsort(steps, sum.count, sizeof *steps, by_stride);

    bool wraps = !fits(low, high);
    uint64_t divisor = 0;
    for (unsigned i = 0; i < sum.count && steps[i].stride; i++) {
        divisor = lw_common_divisor(steps[i].stride, divisor);
        low -= steps[i].low;
        high -= steps[i].high;
        uint64_t modulus = wraps ? divisor & -divisor : divisor;
        if (fits(low, high) && high - low + 1 < modulus)
            distance.residues[distance.count++] =
                (struct lw_residues){modulus, (int64_t)low, (uint64_t)(high - low)};
    }
    return distance;
}

uint64_t lw_distance_skip(const lw_distance *distance, int64_t value)
{
    lw_range range = distance->range;
    if ((uint64_t)value - range.low > range.span)
        return range.low - (uint64_t)value;
    for (unsigned i = 0; i < distance->count; i++) {
        const struct lw_residues *allowed = &distance->residues[i];
        uint64_t above = (uint64_t)value - (uint64_t)allowed->low;
        uint64_t residue = value >= allowed->low
                               ? above % allowed->modulus
                               : allowed->modulus - 1 - (-above - 1) % allowed->modulus;
        if (residue > allowed->span)
            return allowed->modulus - residue;
    }
    return !lw_range_contains(range, (uint64_t)value, 64);
}
