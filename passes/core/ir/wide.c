/* Schoolbook arithmetic on limbs. A term cannot branch, so each carry, shift and step of a division
 * is worked out for every case, and constants then fold most of that away. */
#include "ir/wide.h"

lw_ir_value lw_wide_zext(const lw_ir_reader *reader, lw_ir_value a, unsigned width)
{
    return lw_ir_bits(reader, a, 0, width);
}

lw_ir_value lw_wide_const(const lw_ir_reader *reader, uint64_t value, unsigned width)
{
    return lw_wide_zext(reader, lw_ir_single(reader, lw_const(reader->terms, value, 64)), width);
}

lw_ir_value lw_wide_sext(const lw_ir_reader *reader, lw_ir_value a, unsigned width)
{
    lw_terms *terms = reader->terms;
    lw_ir_value result = lw_wide_zext(reader, a, width);
    lw_term *top = a.parts[a.count - 1];
    for (unsigned i = a.count - 1; i < result.count; i++) {
        lw_term *limb = i < a.count ? top : lw_binary_const(terms, LW_OP_ASHR, top, top->width - 1);
        result.parts[i] = lw_sext(terms, limb, result.parts[i]->width);
    }
    return result;
}

lw_term *lw_wide_sign(const lw_ir_reader *reader, lw_ir_value a)
{
    return lw_binary_const(reader->terms, LW_OP_SLT, a.parts[a.count - 1], 0);
}

lw_ir_value lw_wide_with_sign(const lw_ir_reader *reader, lw_ir_value a, lw_term *sign)
{
    unsigned width = lw_ir_width(a);
    lw_ir_value rest = lw_wide_zext(reader, a, width - 1);
    return lw_wide_zext(reader, lw_ir_join(reader, rest, lw_ir_single(reader, sign)), width);
}

lw_ir_value lw_wide_least(const lw_ir_reader *reader, unsigned width)
{
    lw_ir_value zero = lw_wide_const(reader, 0, width);
    return lw_wide_with_sign(reader, zero, lw_const(reader->terms, 1, 1));
}

lw_ir_value lw_wide_ite(const lw_ir_reader *reader, lw_term *condition, lw_ir_value then,
                        lw_ir_value otherwise)
{
    lw_ir_value result = lw_ir_new(reader, then.count);
    for (unsigned i = 0; i < then.count; i++)
        result.parts[i] = lw_ite(reader->terms, condition, then.parts[i], otherwise.parts[i]);
    return result;
}

lw_ir_value lw_wide_not(const lw_ir_reader *reader, lw_ir_value a)
{
    lw_ir_value result = lw_ir_new(reader, a.count);
    for (unsigned i = 0; i < a.count; i++)
        result.parts[i] = lw_not(reader->terms, a.parts[i]);
    return result;
}

lw_term *lw_wide_compare(const lw_ir_reader *reader, lw_op op, lw_ir_value a, lw_ir_value b)
{
    lw_terms *terms = reader->terms;
    lw_term *holds = NULL;
    for (unsigned i = 0; i < a.count; i++) {
        lw_op limb_op = op == LW_OP_SLT && i + 1 < a.count ? LW_OP_ULT : op;
        lw_term *here = lw_binary(terms, limb_op, a.parts[i], b.parts[i]);
        if (!holds) {
            holds = here;
            continue;
        }
        lw_term *below = lw_and(terms, lw_eq(terms, a.parts[i], b.parts[i]), holds);
        holds = op == LW_OP_EQ ? below : lw_or(terms, here, below);
    }
    return holds;
}

lw_term *lw_wide_is(const lw_ir_reader *reader, lw_ir_value a, uint64_t value)
{
    return lw_wide_compare(reader, LW_OP_EQ, a, lw_wide_const(reader, value, lw_ir_width(a)));
}

/* a + b or a - b, as `combine` is lw_add or lw_sub. */
static lw_ir_value carry_through(const lw_ir_reader *reader, lw_ir_value a, lw_ir_value b,
                                 lw_term *(*combine)(lw_terms *, lw_term *, lw_term *))
{
    lw_terms *terms = reader->terms;
    lw_ir_value result = lw_ir_new(reader, a.count);
    lw_term *carry = lw_const(terms, 0, 1);
    for (unsigned i = 0; i < a.count; i++) {
        lw_term *first = a.parts[i], *second = combine(terms, first, b.parts[i]);
        lw_term *third = combine(terms, second, lw_zext(terms, carry, first->width));
        result.parts[i] = third;
        if (i + 1 == a.count)
            break;
        carry = combine == lw_add
                    ? lw_or(terms, lw_ult(terms, second, first), lw_ult(terms, third, second))
                    : lw_or(terms, lw_ult(terms, first, second), lw_ult(terms, second, third));
    }
    return result;
}

lw_ir_value lw_wide_sub(const lw_ir_reader *reader, lw_ir_value a, lw_ir_value b)
{
    return carry_through(reader, a, b, lw_sub);
}

lw_ir_value lw_wide_negate_if(const lw_ir_reader *reader, lw_term *condition, lw_ir_value a)
{
    lw_ir_value negated = lw_wide_sub(reader, lw_wide_const(reader, 0, lw_ir_width(a)), a);
    return lw_wide_ite(reader, condition, negated, a);
}

lw_term *lw_wide_count(const lw_ir_reader *reader, lw_op op, lw_ir_value a)
{
    lw_terms *terms = reader->terms;
    lw_term *total = lw_const(terms, 0, 64);
    for (unsigned i = 0; i < a.count; i++) {
        /* Towards the end that is counted from, where a set bit hides the limbs before it. */
        lw_term *limb = a.parts[op == LW_OP_CTZ ? a.count - 1 - i : i];
        if (op != LW_OP_POPCOUNT)
            total = lw_ite(terms, lw_binary_const(terms, LW_OP_EQ, limb, 0), total,
                           lw_const(terms, 0, 64));
        total = lw_add(terms, total, lw_zext(terms, lw_unary(terms, op, limb), 64));
    }
    return total;
}

/* From here to lw_wide_binary(), every limb is 64 bits wide. */

/* `op` of each limb of `a` and `factor`, moved up by `places` limbs. */
static lw_ir_value partial_product(const lw_ir_reader *reader, lw_op op, lw_ir_value a,
                                   lw_term *factor, unsigned places)
{
    lw_ir_value row = lw_wide_const(reader, 0, 64 * a.count);
    for (unsigned i = places; i < a.count; i++)
        row.parts[i] = lw_binary(reader->terms, op, a.parts[i - places], factor);
    return row;
}

static lw_ir_value multiply(const lw_ir_reader *reader, lw_ir_value a, lw_ir_value b)
{
    lw_ir_value product = lw_wide_const(reader, 0, 64 * a.count);
    for (unsigned i = 0; i < b.count; i++) {
        lw_ir_value low = partial_product(reader, LW_OP_MUL, a, b.parts[i], i);
        lw_ir_value high = partial_product(reader, LW_OP_UMUL_HIGH, a, b.parts[i], i + 1);
        product = carry_through(reader, carry_through(reader, product, low, lw_add), high, lw_add);
    }
    return product;
}

/* Whole limbs move first, and then each limb takes bits from its neighbour. */
static lw_ir_value shift(const lw_ir_reader *reader, lw_op op, lw_ir_value a, lw_term *count)
{
    lw_terms *terms = reader->terms;
    bool left = op == LW_OP_SHL;
    lw_term *fill = op == LW_OP_ASHR ? lw_binary_const(terms, op, a.parts[a.count - 1], 63)
                                     : lw_const(terms, 0, 64);
    lw_term *limbs = lw_binary_const(terms, LW_OP_LSHR, count, 6);
    lw_term *bits = lw_binary_const(terms, LW_OP_AND, count, 63);
    lw_term *rest = lw_sub(terms, lw_const(terms, 64, 64), bits);

    lw_ir_value result = lw_ir_new(reader, a.count);
    lw_term *neighbour = fill;
    for (unsigned step = 0; step < a.count; step++) {
        unsigned i = left ? step : a.count - 1 - step;
        lw_term *moved = fill;
        for (unsigned distance = 0; distance <= step; distance++)
            moved = lw_ite(terms, lw_binary_const(terms, LW_OP_EQ, limbs, distance),
                           a.parts[left ? i - distance : i + distance], moved);
        result.parts[i] = lw_or(terms, lw_binary(terms, left ? LW_OP_SHL : LW_OP_LSHR, moved, bits),
                                lw_binary(terms, left ? LW_OP_LSHR : LW_OP_SHL, neighbour, rest));
        neighbour = moved;
    }
    return result;
}

typedef struct division {
    lw_ir_value quotient, remainder;
} division;

static division divide_by_limb(const lw_ir_reader *reader, lw_ir_value a, lw_term *divisor)
{
    lw_terms *terms = reader->terms;
    lw_ir_value quotient = lw_ir_new(reader, a.count);
    lw_term *remainder = lw_const(terms, 0, 64);
    for (unsigned i = a.count; i-- > 0;) {
        quotient.parts[i] = lw_ternary(terms, LW_OP_UDIV_WIDE, remainder, a.parts[i], divisor);
        remainder = lw_ternary(terms, LW_OP_UREM_WIDE, remainder, a.parts[i], divisor);
    }
    return (division){quotient, lw_ir_single(reader, remainder)};
}

static division divide_bit_by_bit(const lw_ir_reader *reader, lw_ir_value a, lw_ir_value b)
{
    unsigned width = 64 * a.count;
    lw_ir_value quotient = lw_ir_new(reader, width);
    lw_ir_value remainder = lw_wide_const(reader, 0, width);
    for (unsigned bit = width; bit-- > 0;) {
        /* The remainder is at most the bits of `a` above this one, so doubling it loses none. */
        lw_ir_value next = lw_ir_join(reader, lw_ir_bits(reader, a, bit, 1), remainder);
        remainder = lw_wide_zext(reader, next, width);
        lw_term *fits = lw_not(reader->terms, lw_wide_compare(reader, LW_OP_ULT, remainder, b));
        remainder = lw_wide_ite(reader, fits, lw_wide_sub(reader, remainder, b), remainder);
        quotient.parts[bit] = fits;
    }
    return (division){quotient, remainder};
}

static lw_ir_value divide(const lw_ir_reader *reader, lw_op op, lw_ir_value a, lw_ir_value b)
{
    bool is_signed = op == LW_OP_SDIV || op == LW_OP_SREM;
    lw_term *a_negative = is_signed ? lw_wide_sign(reader, a) : lw_const(reader->terms, 0, 1);
    lw_term *b_negative = is_signed ? lw_wide_sign(reader, b) : a_negative;
    a = lw_wide_negate_if(reader, a_negative, a);
    b = lw_wide_negate_if(reader, b_negative, b);

    lw_ir_value upper_limbs = {b.parts + 1, b.count - 1};
    division result = lw_is_value(lw_wide_is(reader, upper_limbs, 0), 1)
                          ? divide_by_limb(reader, a, b.parts[0])
                          : divide_bit_by_bit(reader, a, b);
    if (op == LW_OP_UREM || op == LW_OP_SREM)
        return lw_wide_negate_if(reader, a_negative,
                                 lw_wide_zext(reader, result.remainder, 64 * a.count));
    return lw_wide_negate_if(reader, lw_xor(reader->terms, a_negative, b_negative),
                             lw_wide_zext(reader, result.quotient, 64 * a.count));
}

static lw_ir_value on_whole_limbs(const lw_ir_reader *reader, lw_op op, lw_ir_value a,
                                  lw_ir_value b)
{
    switch (op) {
    case LW_OP_ADD:
        return carry_through(reader, a, b, lw_add);
    case LW_OP_MUL:
        return multiply(reader, a, b);
    case LW_OP_SHL:
    case LW_OP_LSHR:
    case LW_OP_ASHR:
        return shift(reader, op, a, b.parts[0]);
    default:
        return divide(reader, op, a, b);
    }
}

lw_ir_value lw_wide_binary(const lw_ir_reader *reader, lw_op op, lw_ir_value a, lw_ir_value b)
{
    if (a.count == 1 || op == LW_OP_AND || op == LW_OP_OR || op == LW_OP_XOR) {
        lw_ir_value result = lw_ir_new(reader, a.count);
        for (unsigned i = 0; i < a.count; i++)
            result.parts[i] = lw_binary(reader->terms, op, a.parts[i], b.parts[i]);
        return result;
    }
    bool is_signed = op == LW_OP_SDIV || op == LW_OP_SREM || op == LW_OP_ASHR;
    lw_ir_value (*extend)(const lw_ir_reader *, lw_ir_value, unsigned) =
        is_signed ? lw_wide_sext : lw_wide_zext;
    lw_ir_value result = on_whole_limbs(reader, op, extend(reader, a, 64 * a.count),
                                        extend(reader, b, 64 * a.count));
    return lw_wide_zext(reader, result, lw_ir_width(a));
}
