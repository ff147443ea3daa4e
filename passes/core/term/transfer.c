/* The range of an operation's result, from the ranges of its operands. */
#include "support/bits.h"
#include "support/memory.h"
#include "term/range.h"

static lw_range both(lw_range a, lw_range b, unsigned width)
{
    lw_range met = a;
    return lw_range_meet(&met, b, width) ? met : a;
}

static lw_range from_bits(uint64_t zeros, uint64_t ones, unsigned width)
{
    return lw_range_with_bits(zeros | ones, ones, width);
}

static lw_range up_to(uint64_t high, unsigned width)
{
    return lw_range_between(0, high, width);
}

static lw_range signed_between(int64_t low, int64_t high, unsigned width)
{
    return lw_range_between((uint64_t)low, (uint64_t)high, width);
}

static lw_range truth(bool certain, bool impossible)
{
    return certain || impossible ? lw_range_exactly(certain, 1) : lw_range_any(1);
}

static lw_range add(lw_range a, lw_range b, unsigned width)
{
    /* A bit is known where the smallest and the largest sum agree on the carry into it. */
    uint64_t smallest = a.ones + b.ones, largest = ~a.zeros + ~b.zeros;
    uint64_t known = (a.zeros | a.ones) & (b.zeros | b.ones) & ~(smallest ^ largest);
    lw_range bits = lw_range_with_bits(known, smallest, width);
    if (a.span > lw_mask(width) - b.span)
        return bits;
    uint64_t low = a.low + b.low;
    return both(lw_range_between(low, low + a.span + b.span, width), bits, width);
}

static lw_range product_interval(lw_range a, lw_range b, unsigned width)
{
    if (b.span == 0) {
        bool negative = b.low & lw_sign_bit(width);
        uint64_t magnitude = (negative ? -b.low : b.low) & lw_mask(width);
        uint64_t first = a.low * b.low, last = (a.low + a.span) * b.low;
        if ((__uint128_t)a.span * magnitude <= lw_mask(width))
            return lw_range_between(negative ? last : first, negative ? first : last, width);
    }
    __uint128_t high = (__uint128_t)lw_range_umax(a, width) * lw_range_umax(b, width);
    if (high > lw_mask(width))
        return lw_range_any(width);
    uint64_t low = lw_range_umin(a, width) * lw_range_umin(b, width);
    return lw_range_between(low, (uint64_t)high, width);
}

static lw_range multiply(lw_range a, lw_range b, unsigned width)
{
    unsigned known_a = lw_trailing_zeros(~(a.zeros | a.ones));
    unsigned known_b = lw_trailing_zeros(~(b.zeros | b.ones));
    uint64_t known = lw_mask(
        LW_MIN(known_a + lw_trailing_zeros(~b.zeros), known_b + lw_trailing_zeros(~a.zeros)));
    if (b.span == 0 && lw_is_power_of_two(b.low))
        known |= (a.zeros | a.ones) * b.low;
    lw_range bits = lw_range_with_bits(known, a.ones * b.ones, width);
    return both(product_interval(a, b, width), bits, width);
}

static lw_range divide(lw_op op, lw_range a, lw_range b, unsigned width)
{
    uint64_t most = lw_range_umax(a, width), least_divisor = lw_range_umin(b, width);
    if (!least_divisor)
        return up_to(most, width);
    if (op == LW_OP_UREM)
        return up_to(LW_MIN(most, lw_range_umax(b, width) - 1), width);
    uint64_t greatest_divisor = LW_MAX(lw_range_umax(b, width), least_divisor);
    return lw_range_between(lw_range_umin(a, width) / greatest_divisor, most / least_divisor,
                            width);
}

static lw_range divide_signed(lw_op op, lw_range a, lw_range b, unsigned width)
{
    int64_t low = LW_MIN(lw_range_smin(a, width), 0), high = LW_MAX(lw_range_smax(a, width), 0);
    int64_t least_divisor = lw_range_smin(b, width), limit = lw_range_smax(b, width);
    if (least_divisor <= 0)
        return op == LW_OP_SREM ? signed_between(low, high, width) : lw_range_any(width);
    if (op == LW_OP_SREM)
        return signed_between(LW_MAX(low, 1 - limit), LW_MIN(high, limit - 1), width);
    return signed_between(low / least_divisor, high / least_divisor, width);
}

static lw_range exclusive_or(lw_range a, lw_range b, unsigned width)
{
    if (b.ones == lw_mask(width))
        return (lw_range){a.ones, a.zeros, ~(a.low + a.span) & lw_mask(width), a.span};
    return lw_range_with_bits((a.zeros | a.ones) & (b.zeros | b.ones), a.ones ^ b.ones, width);
}

/* For an operation that only moves bits: moves the known ones the same way. */
static lw_range move_bits(lw_operation operation, lw_range a, uint64_t b)
{
    uint64_t possible = ~a.zeros & lw_mask(operation.operand_width);
    return from_bits(~lw_op_compute(operation, possible, b, 0),
                     lw_op_compute(operation, a.ones, b, 0), operation.width);
}

static lw_range shift_right(lw_op op, lw_range a, uint64_t count, unsigned width)
{
    lw_operation shift = {op, width, width, 0};
    bool logical = op == LW_OP_LSHR;
    uint64_t low = logical ? lw_range_umin(a, width) : (uint64_t)lw_range_smin(a, width);
    uint64_t high = logical ? lw_range_umax(a, width) : (uint64_t)lw_range_smax(a, width);
    lw_range interval =
        lw_range_between(lw_op_compute(shift, low & lw_mask(width), count, 0),
                         lw_op_compute(shift, high & lw_mask(width), count, 0), width);
    return both(interval, move_bits(shift, a, count), width);
}

static lw_range shift(lw_operation operation, lw_range a, lw_range count)
{
    unsigned width = operation.width;
    bool right = operation.op == LW_OP_LSHR || operation.op == LW_OP_ASHR;
    if (count.span == 0)
        return right ? shift_right(operation.op, a, count.low, width)
                     : move_bits(operation, a, count.low);
    if (operation.op == LW_OP_LSHR)
        return up_to(lw_range_umax(a, width), width);
    if (operation.op != LW_OP_SHL)
        return lw_range_any(width);
    uint64_t length =
        lw_bit_length(~a.zeros & lw_mask(width)) + LW_MIN(lw_range_umax(count, width), 64);
    return from_bits(lw_mask(lw_trailing_zeros(~a.zeros)) | ~lw_mask(length), 0, width);
}

static lw_range extract(lw_range a, unsigned low_bit, unsigned from, unsigned to)
{
    if (low_bit)
        a = shift_right(LW_OP_LSHR, a, low_bit, from);
    lw_range bits = from_bits(a.zeros, a.ones, to);
    return a.span > lw_mask(to) ? bits
                                : both(lw_range_between(a.low, a.low + a.span, to), bits, to);
}

static lw_range concatenate(lw_range a, lw_range b, unsigned high_width, unsigned width)
{
    unsigned shift = width - high_width;
    uint64_t low = lw_range_umin(a, high_width) << shift | lw_range_umin(b, shift);
    uint64_t high = lw_range_umax(a, high_width) << shift | lw_range_umax(b, shift);
    return both(lw_range_between(low, high, width),
                from_bits(a.zeros << shift | b.zeros, a.ones << shift | b.ones, width), width);
}

lw_range lw_range_compute(lw_operation operation, const lw_range operands[LW_MAX_OPERANDS])
{
    unsigned width = operation.width, from = operation.operand_width,
             arity = lw_ops[operation.op].arity;
    lw_range a = operands[0], b = operands[arity > 1], c = operands[arity - 1];
    if (!(a.span | b.span | c.span))
        return lw_range_exactly(lw_op_compute(operation, a.low, b.low, c.low), width);

    switch (operation.op) {
    case LW_OP_ADD:
        return add(a, b, width);
    case LW_OP_MUL:
        return multiply(a, b, width);
    case LW_OP_UMUL_HIGH:
        return up_to(lw_op_compute(operation, lw_range_umax(a, width), lw_range_umax(b, width), 0),
                     width);
    case LW_OP_UDIV:
    case LW_OP_UREM:
        return divide(operation.op, a, b, width);
    case LW_OP_SDIV:
    case LW_OP_SREM:
        return divide_signed(operation.op, a, b, width);
    case LW_OP_AND:
        return both(up_to(LW_MIN(lw_range_umax(a, width), lw_range_umax(b, width)), width),
                    from_bits(a.zeros | b.zeros, a.ones & b.ones, width), width);
    case LW_OP_OR:
        return from_bits(a.zeros & b.zeros, a.ones | b.ones, width);
    case LW_OP_XOR:
        return exclusive_or(a, b, width);
    case LW_OP_SHL:
    case LW_OP_LSHR:
    case LW_OP_ASHR:
    case LW_OP_ROTL:
        return shift(operation, a, b);
    case LW_OP_POPCOUNT:
        return lw_range_between(lw_op_compute(operation, a.ones, 0, 0),
                                lw_op_compute(operation, ~a.zeros & lw_mask(width), 0, 0), width);
    case LW_OP_CLZ:
    case LW_OP_CTZ:
        return lw_range_between(lw_op_compute(operation, ~a.zeros & lw_mask(width), 0, 0),
                                lw_op_compute(operation, a.ones, 0, 0), width);
    case LW_OP_BSWAP:
        return move_bits(operation, a, 0);
    case LW_OP_EQ:
        return truth(false, !lw_range_meet(&a, b, from));
    case LW_OP_ULT:
        return truth(lw_range_umax(a, from) < lw_range_umin(b, from),
                     lw_range_umin(a, from) >= lw_range_umax(b, from));
    case LW_OP_SLT:
        return truth(lw_range_smax(a, from) < lw_range_smin(b, from),
                     lw_range_smin(a, from) >= lw_range_smax(b, from));
    case LW_OP_ITE:
        if (a.span)
            return lw_range_join(b, c, width);
        return a.low ? b : c;
    case LW_OP_ZEXT:
        return both(lw_range_between(lw_range_umin(a, from), lw_range_umax(a, from), width),
                    move_bits(operation, a, 0), width);
    case LW_OP_SEXT:
        return both(signed_between(lw_range_smin(a, from), lw_range_smax(a, from), width),
                    move_bits(operation, a, 0), width);
    case LW_OP_EXTRACT:
    case LW_OP_NARROW:
        return extract(a, operation.immediate, from, width);
    case LW_OP_CONCAT:
        return concatenate(a, b, from, width);
    default:
        return lw_range_any(width);
    }
}
