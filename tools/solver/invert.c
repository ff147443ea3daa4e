/* One guess for each family of operations. The caller checks them, so none has to be right. */
#include "solver/invert.h"

#include "support/bits.h"
#include "support/hash.h"
#include "support/memory.h"
#include "term/float.h"

typedef uint64_t inverter(const lw_inversion *goal, uint64_t own, uint64_t other);

static unsigned own_width(const lw_inversion *goal)
{
    return goal->term->operands[goal->index]->width;
}

/* Up to `most`, with small numbers likelier than large ones. */
static uint64_t random_distance(const lw_inversion *goal, uint64_t most)
{
    uint64_t choice = lw_random(goal->seed);
    if (choice % 4 == 0)
        return 0;
    unsigned bits = 1 + (choice >> 8) % (choice & 1 ? 8 : 64);
    uint64_t distance = lw_random(goal->seed) & lw_mask(bits);
    return most == UINT64_MAX ? distance : distance % (most + 1);
}

/* A value in the operand's range, near one of the places where it is natural to look. */
static uint64_t random_value(const lw_inversion *goal, lw_range range, uint64_t own)
{
    unsigned width = own_width(goal);
    uint64_t choice = lw_random(goal->seed), distance = random_distance(goal, range.span);
    const uint64_t candidates[] = {range.low + distance, range.low + range.span - distance,
                                   choice & 4 ? distance : -distance,
                                   own ^ UINT64_C(1) << (choice >> 8) % width};
    return lw_range_fit(range, candidates[choice % LW_COUNT(candidates)], width);
}

static uint64_t guess(const lw_inversion *goal, uint64_t own, uint64_t other)
{
    (void)other;
    return random_value(goal, goal->range, own);
}

/* `fixed` under `mask`, and elsewhere bits that do not matter: usually the present ones. */
static uint64_t with_bits(const lw_inversion *goal, uint64_t own, uint64_t mask, uint64_t fixed)
{
    if (lw_random(goal->seed) % 4 == 0 ||
        !lw_range_contains(goal->range, (own & ~mask) | (fixed & mask), own_width(goal)))
        own = random_value(goal, goal->range, own);
    return (own & ~mask) | (fixed & mask);
}

static uint64_t invert_product(const lw_inversion *goal, uint64_t own, uint64_t other)
{
    if (!other)
        return guess(goal, own, other);
    unsigned shift = lw_trailing_zeros(other), width = goal->term->width;
    uint64_t residue = (goal->target >> shift) * lw_odd_inverse(other >> shift);
    uint64_t period = lw_mask(width - shift);
    if (goal->range.span <= period)
        return goal->range.low + ((residue - goal->range.low) & period);
    return (uint64_t)lw_signed(residue & period, width - shift);
}

static uint64_t invert_high_product(const lw_inversion *goal, uint64_t own, uint64_t other)
{
    if (!other)
        return guess(goal, own, other);
    return (uint64_t)((((__uint128_t)goal->target << goal->term->width) + other - 1) / other);
}

static uint64_t invert_quotient(const lw_inversion *goal, uint64_t own, uint64_t other)
{
    if (!other)
        return guess(goal, own, other);
    if (goal->index == 0)
        return goal->target * other + random_distance(goal, other - 1);
    return goal->target ? other / goal->target : other + 1;
}

static uint64_t invert_remainder(const lw_inversion *goal, uint64_t own, uint64_t other)
{
    if (goal->index == 1)
        return other == goal->target ? other + 1 : other - goal->target;
    uint64_t start = lw_random(goal->seed) % 2 ? own : guess(goal, own, other);
    return start - lw_op_compute(goal->term->operation, start, other, 0) + goal->target;
}

static uint64_t invert_shift(const lw_inversion *goal, uint64_t own, uint64_t other)
{
    lw_operation operation = goal->term->operation;
    unsigned width = operation.width;
    if (goal->index == 1) {
        uint64_t start = lw_random(goal->seed) % width;
        for (unsigned i = 0; i < width; i++)
            if (lw_op_compute(operation, other, (start + i) % width, 0) == goal->target)
                return (start + i) % width;
        return start;
    }
    if (operation.op == LW_OP_ROTL)
        return lw_op_compute(operation, goal->target, width - other % width, 0);
    unsigned count = LW_MIN(other, width - 1U) % 64;
    if (operation.op == LW_OP_SHL)
        return with_bits(goal, own, lw_mask(width - count), goal->target >> count);
    return with_bits(goal, own, ~lw_mask(count), goal->target << count);
}

static uint64_t invert_order(const lw_inversion *goal, uint64_t own, uint64_t other)
{
    unsigned width = own_width(goal);
    uint64_t least = goal->term->op == LW_OP_SLT ? lw_sign_bit(width) : 0;
    bool below = goal->target == (goal->index == 0);
    lw_range allowed = below ? lw_range_between(least, other - goal->target, width)
                             : lw_range_between(other + goal->target, least - 1, width);
    if (!lw_range_meet(&allowed, goal->range, width))
        return guess(goal, own, other);
    if (lw_random(goal->seed) % 8 == 0)
        return random_value(goal, allowed, own);
    uint64_t distance = random_distance(goal, allowed.span);
    return lw_range_fit(allowed, allowed.low + (below ? allowed.span - distance : distance), width);
}

static uint64_t invert_lookup(const lw_inversion *goal, uint64_t own, uint64_t other)
{
    const uint64_t most_tries = 1024;
    uint64_t stride = lw_range_stride(goal->range);
    uint64_t count = LW_MIN(goal->range.span / stride, UINT32_MAX) + 1;
    uint64_t start = lw_random(goal->seed) % count;
    for (uint64_t i = 0; i < LW_MIN(count, most_tries); i++) {
        uint64_t offset = goal->range.low + (start + i) % count * stride;
        if (lw_table_read(goal->term->table, offset, goal->term->width) == goal->target)
            return offset;
    }
    return guess(goal, own, other);
}

static double float_operand(const lw_inversion *goal, double target, double other)
{
    double step = (double)(1 + random_distance(goal, UINT32_MAX)) / 4;
    switch (goal->term->op) {
    case LW_OP_FADD:
        return target - other;
    case LW_OP_FSUB:
        return goal->index ? other - target : target + other;
    case LW_OP_FMUL:
        return target / other;
    case LW_OP_FDIV:
        return goal->index ? other / target : target * other;
    case LW_OP_FSQRT:
        return target * target;
    case LW_OP_FEQ:
        return goal->target ? other : other + step;
    case LW_OP_FLT:
        step *= 1 + (other < 0 ? -other : other) / 4;
        return goal->target == goal->index ? other + step : other - step;
    default:
        return target;
    }
}

static uint64_t invert_float(const lw_inversion *goal, uint64_t own, uint64_t other)
{
    lw_term *term = goal->term;
    unsigned width = own_width(goal);
    if (lw_random(goal->seed) % 8 == 0)
        return goal->target ? guess(goal, own, other) : lw_default_nan(width);
    if (term->op == LW_OP_FROM_SIGNED)
        return lw_op_compute((lw_operation){LW_OP_TO_SIGNED, width, term->width, 0}, goal->target,
                             0, 0);
    double target = term->op == LW_OP_TO_SIGNED ? (double)lw_signed(goal->target, term->width)
                                                : lw_float_value(goal->target, term->width);
    return lw_float_bits(float_operand(goal, target, lw_float_value(other, width)), width);
}

static uint64_t invert_simple(const lw_inversion *goal, uint64_t own, uint64_t other)
{
    lw_term *term = goal->term;
    uint64_t target = goal->target;
    switch (term->op) {
    case LW_OP_ADD:
        return target - other;
    case LW_OP_XOR:
        return target ^ other;
    case LW_OP_AND:
        return with_bits(goal, own, other | target, target);
    case LW_OP_OR:
        return with_bits(goal, own, ~(other & target), target);
    case LW_OP_EQ:
        return target ? other : guess(goal, own, other);
    case LW_OP_ITE:
        return goal->index ? target : !own;
    case LW_OP_POPCOUNT:
        return lw_mask((unsigned)LW_MIN(target, 64));
    case LW_OP_CLZ:
        return target < term->width ? lw_sign_bit(term->width) >> target : 0;
    case LW_OP_CTZ:
        return target < term->width ? (own | 1) << target : 0;
    case LW_OP_BSWAP:
        return lw_op_compute(term->operation, target, 0, 0);
    case LW_OP_ZEXT:
    case LW_OP_SEXT:
        return target;
    case LW_OP_EXTRACT:
    case LW_OP_NARROW:
        return with_bits(goal, own, lw_mask(term->width) << term->immediate,
                         target << term->immediate);
    case LW_OP_CONCAT:
        return goal->index ? target : target >> term->operands[1]->width;
    default:
        return guess(goal, own, other);
    }
}

uint64_t lw_invert(const lw_inversion *goal)
{
    static inverter *const inverters[LW_OP_FADD] = {
        [LW_OP_LOOKUP] = invert_lookup,
        [LW_OP_MUL] = invert_product,
        [LW_OP_UMUL_HIGH] = invert_high_product,
        [LW_OP_UDIV] = invert_quotient,
        [LW_OP_SDIV] = invert_quotient,
        [LW_OP_UREM] = invert_remainder,
        [LW_OP_SREM] = invert_remainder,
        [LW_OP_SHL] = invert_shift,
        [LW_OP_LSHR] = invert_shift,
        [LW_OP_ASHR] = invert_shift,
        [LW_OP_ROTL] = invert_shift,
        [LW_OP_ULT] = invert_order,
        [LW_OP_SLT] = invert_order,
    };
    lw_op op = goal->term->op;
    inverter *invert = op >= LW_OP_FADD ? invert_float : inverters[op];
    uint64_t own = goal->values[goal->index], other = goal->values[!goal->index];
    return (invert ? invert : invert_simple)(goal, own, other) & lw_mask(own_width(goal));
}
