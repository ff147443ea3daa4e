/* The lattice of ranges. Known bits and the interval are kept in step: each narrows the other. */
#include "term/range.h"

#include "support/bits.h"
#include "support/memory.h"

lw_range lw_range_any(unsigned width)
{
    return (lw_range){.span = lw_mask(width)};
}

lw_range lw_range_exactly(uint64_t value, unsigned width)
{
    value &= lw_mask(width);
    return (lw_range){.zeros = ~value & lw_mask(width), .ones = value, .low = value};
}

static bool wraps(lw_range range, unsigned width)
{
    return range.span > lw_mask(width) - range.low;
}

/* The bits above the highest one in which the interval's ends differ are the same throughout. */
static void learn_bits(lw_range *range, unsigned width)
{
    if (wraps(*range, width))
        return;
    unsigned varying = lw_bit_length(range->low ^ (range->low + range->span));
    uint64_t fixed = lw_mask(width) & ~lw_mask(varying);
    range->ones |= range->low & fixed;
    range->zeros |= ~range->low & fixed;
}

lw_range lw_range_between(uint64_t low, uint64_t high, unsigned width)
{
    uint64_t mask = lw_mask(width);
    lw_range range = {.low = low & mask, .span = (high - low) & mask};
    if (range.span == mask)
        range.low = 0;
    learn_bits(&range, width);
    return range;
}

lw_range lw_range_with_bits(uint64_t mask, uint64_t bits, unsigned width)
{
    mask &= lw_mask(width);
    return (lw_range){~bits & mask, bits & mask, bits & mask, lw_mask(width) & ~mask};
}

bool lw_range_contains(lw_range range, uint64_t value, unsigned width)
{
    return !(value & range.zeros) && !(~value & range.ones) &&
           ((value - range.low) & lw_mask(width)) <= range.span;
}

uint64_t lw_range_stride(lw_range range)
{
    return range.span ? UINT64_C(1) << (lw_trailing_zeros(~(range.zeros | range.ones)) & 63) : 1;
}

uint64_t lw_range_fit(lw_range range, uint64_t value, unsigned width)
{
    value = ((value & ~range.zeros) | range.ones) & lw_mask(width);
    return lw_range_contains(range, value, width) ? value : range.low;
}

uint64_t lw_range_umin(lw_range range, unsigned width)
{
    return wraps(range, width) ? range.ones : LW_MAX(range.low, range.ones);
}

uint64_t lw_range_umax(lw_range range, unsigned width)
{
    uint64_t by_bits = ~range.zeros & lw_mask(width);
    return wraps(range, width) ? by_bits : LW_MIN(range.low + range.span, by_bits);
}

/* Flipping the sign bit turns the signed order into the unsigned one. */
static lw_range flip_sign(lw_range range, unsigned width)
{
    uint64_t sign = lw_sign_bit(width), known = (range.zeros | range.ones) & sign;
    return (lw_range){range.zeros ^ known, range.ones ^ known, range.low ^ sign, range.span};
}

int64_t lw_range_smin(lw_range range, unsigned width)
{
    return (int64_t)(lw_range_umin(flip_sign(range, width), width) - lw_sign_bit(width));
}

int64_t lw_range_smax(lw_range range, unsigned width)
{
    return (int64_t)(lw_range_umax(flip_sign(range, width), width) - lw_sign_bit(width));
}

static bool meet_interval(lw_range *range, uint64_t low, uint64_t span, uint64_t mask)
{
    uint64_t start = (low - range->low) & mask, end = (start + span) & mask;
    if (start > range->span) {
        range->span = LW_MIN(range->span, end);
        return end < start;
    }
    /* When both ends overlap there are two pieces, and the shorter interval covers them best. */
    if (end >= start || span < range->span) {
        range->low = low;
        range->span = end >= start ? LW_MIN(end, range->span) - start : span;
    }
    return true;
}

/* Moves the interval's ends inward to values that have the known low bits. */
static bool align_interval(lw_range *range, uint64_t mask)
{
    uint64_t low_bits = lw_mask(lw_trailing_zeros(~(range->zeros | range->ones)));
    uint64_t skipped = (range->ones - range->low) & low_bits;
    if (skipped > range->span)
        return false;
    range->low = (range->low + skipped) & mask;
    range->span = (range->span - skipped) & ~low_bits;
    return true;
}

bool lw_range_meet(lw_range *range, lw_range other, unsigned width)
{
    uint64_t mask = lw_mask(width);
    range->zeros |= other.zeros;
    range->ones |= other.ones;
    if ((range->zeros & range->ones) || !meet_interval(range, other.low, other.span, mask) ||
        !meet_interval(range, range->ones, mask & ~(range->zeros | range->ones), mask) ||
        !align_interval(range, mask))
        return false;
    learn_bits(range, width);
    return !(range->zeros & range->ones);
}

/* The span from the start of `first` that covers both. */
static uint64_t covering_span(lw_range first, lw_range second, uint64_t mask)
{
    uint64_t start = (second.low - first.low) & mask;
    return second.span > mask - start ? mask : LW_MAX(first.span, start + second.span);
}

lw_range lw_range_join(lw_range a, lw_range b, unsigned width)
{
    uint64_t from_a = covering_span(a, b, lw_mask(width));
    uint64_t from_b = covering_span(b, a, lw_mask(width));
    uint64_t low = from_a <= from_b ? a.low : b.low;
    lw_range joined = lw_range_between(low, low + LW_MIN(from_a, from_b), width);
    uint64_t shared = (a.zeros & b.zeros) | (a.ones & b.ones);
    lw_range_meet(&joined, lw_range_with_bits(shared, a.ones, width), width);
    return joined;
}
