/* Computes, stores and tests the status flags. */
#include "x86/flags.h"

lw_term *x86_flag(x86_lifter *x, lw_x86_slot slot)
{
    return lw_block_get(x->block, slot, slot == LW_X86_PARITY ? 8 : 1);
}

lw_term *x86_overflow(x86_lifter *x)
{
    return lw_xor(x->terms, x86_flag(x, LW_X86_SIGN), x86_flag(x, LW_X86_LESS));
}

lw_term *x86_less_for_overflow(x86_lifter *x, lw_term *overflow)
{
    return lw_xor(x->terms, x86_flag(x, LW_X86_SIGN), overflow);
}

/* After a floating-point comparison the source is a single bit, and the count folds away. */
static lw_term *parity_even(x86_lifter *x)
{
    lw_terms *t = x->terms;
    lw_term *source = x86_flag(x, LW_X86_PARITY);
    lw_term *ones = lw_ite(t, lw_binary_const(t, LW_OP_ULT, source, 2), source,
                           lw_unary(t, LW_OP_POPCOUNT, source));
    return lw_not(t, x86_is_bit_set(t, ones, 0));
}

static lw_term *parity_source(lw_terms *t, lw_term *even)
{
    return lw_zext(t, lw_not(t, even), 8);
}

static lw_term *not_above(x86_lifter *x)
{
    lw_term *carry = x86_flag(x, LW_X86_CARRY), *zero = x86_flag(x, LW_X86_ZERO);
    bool is_ordering = carry == x->ordering.carry && zero == x->ordering.zero;
    return is_ordering ? x->ordering.not_above : lw_or(x->terms, carry, zero);
}

static lw_term *positive_condition(x86_lifter *x, unsigned pair)
{
    switch (pair) {
    case 0:
        return x86_overflow(x);
    case 1:
        return x86_flag(x, LW_X86_CARRY);
    case 2:
        return x86_flag(x, LW_X86_ZERO);
    case 3:
        return not_above(x);
    case 4:
        return x86_flag(x, LW_X86_SIGN);
    case 5:
        return parity_even(x);
    case 6:
        return x86_flag(x, LW_X86_LESS);
    default:
        return lw_or(x->terms, x86_flag(x, LW_X86_LESS), x86_flag(x, LW_X86_ZERO));
    }
}

lw_term *x86_condition(x86_lifter *x, unsigned code)
{
    lw_term *condition = positive_condition(x, code >> 1 & 7);
    return code & 1 ? lw_not(x->terms, condition) : condition;
}

x86_flags x86_result_flags(lw_terms *t, lw_term *result)
{
    lw_term *sign = x86_is_negative(t, result);
    return (x86_flags){.carry = lw_const(t, 0, 1),
                       .zero = x86_is_zero(t, result),
                       .sign = sign,
                       .less = sign,
                       .parity = lw_zext(t, result, 8)};
}

static lw_term *carry_into_bit_4(lw_terms *t, lw_term *a, lw_term *b, lw_term *result)
{
    return lw_extract(t, lw_xor(t, lw_xor(t, a, b), result), 4, 1);
}

/* SF xor OF is the sign that the result would have with unlimited width. */
x86_flags x86_difference_flags(lw_terms *t, lw_term *a, lw_term *b, lw_term *borrow)
{
    lw_term *result = lw_sub(t, lw_sub(t, a, b), lw_zext(t, borrow, a->width));
    lw_term *tipped = lw_and(t, borrow, lw_eq(t, a, b));
    x86_flags flags = x86_result_flags(t, result);
    flags.carry = lw_or(t, lw_ult(t, a, b), tipped);
    flags.less = lw_or(t, lw_slt(t, a, b), tipped);
    flags.adjust = carry_into_bit_4(t, a, b, result);
    if (lw_is_value(borrow, 0))
        flags.zero = lw_eq(t, a, b);
    return flags;
}

/* a + b is -1 when a is ~b, so comparing those two tells which side of zero the sum is on. */
x86_flags x86_sum_flags(lw_terms *t, lw_term *a, lw_term *b, lw_term *carry)
{
    lw_term *result = lw_add(t, lw_add(t, a, b), lw_zext(t, carry, a->width));
    lw_term *room = lw_not(t, b);
    lw_term *tipped = lw_and(t, carry, lw_eq(t, a, room));
    x86_flags flags = x86_result_flags(t, result);
    flags.carry = lw_or(t, lw_ult(t, room, a), tipped);
    flags.less = lw_not(t, lw_or(t, lw_slt(t, room, a), tipped));
    flags.adjust = carry_into_bit_4(t, a, b, result);
    return flags;
}

x86_flags x86_plain_flags(lw_terms *t, lw_term *carry, lw_term *zero)
{
    lw_term *clear = lw_const(t, 0, 1);
    return (x86_flags){carry, zero, clear, clear, parity_source(t, clear), clear};
}

x86_flags x86_ordering_flags(x86_lifter *x, lw_term *less, lw_term *equal, lw_term *greater)
{
    lw_terms *t = x->terms;
    lw_term *at_least = lw_or(t, greater, equal);
    x86_flags flags = x86_plain_flags(t, lw_not(t, at_least), lw_not(t, lw_or(t, greater, less)));
    flags.parity = parity_source(t, lw_not(t, lw_or(t, at_least, less)));
    x->ordering.carry = flags.carry;
    x->ordering.zero = flags.zero;
    x->ordering.not_above = lw_not(t, greater);
    return flags;
}

static void set_flag_if(x86_lifter *x, lw_term *condition, lw_x86_slot slot, lw_term *value)
{
    if (value)
        lw_block_set(x->block, slot, lw_ite(x->terms, condition, value, x86_flag(x, slot)));
}

void x86_set_flags_if(x86_lifter *x, lw_term *condition, x86_flags flags)
{
    set_flag_if(x, condition, LW_X86_CARRY, flags.carry);
    set_flag_if(x, condition, LW_X86_ZERO, flags.zero);
    set_flag_if(x, condition, LW_X86_SIGN, flags.sign);
    set_flag_if(x, condition, LW_X86_LESS, flags.less);
    set_flag_if(x, condition, LW_X86_PARITY, flags.parity);
    set_flag_if(x, condition, LW_X86_ADJUST, flags.adjust);
}

void x86_set_flags(x86_lifter *x, x86_flags flags)
{
    x86_set_flags_if(x, lw_const(x->terms, 1, 1), flags);
}

lw_term *x86_flag_byte(x86_lifter *x)
{
    lw_terms *t = x->terms;
    lw_term *byte = lw_concat(t, x86_flag(x, LW_X86_SIGN), x86_flag(x, LW_X86_ZERO));
    byte = lw_concat(t, byte, lw_zext(t, x86_flag(x, LW_X86_ADJUST), 2));
    byte = lw_concat(t, byte, lw_zext(t, parity_even(x), 2));
    return lw_concat(t, byte, lw_concat(t, lw_const(t, 1, 1), x86_flag(x, LW_X86_CARRY)));
}

void x86_set_flag_byte(x86_lifter *x, lw_term *byte)
{
    lw_terms *t = x->terms;
    lw_term *sign = lw_extract(t, byte, 7, 1);
    x86_set_flags(x, (x86_flags){.carry = lw_extract(t, byte, 0, 1),
                                 .parity = parity_source(t, lw_extract(t, byte, 2, 1)),
                                 .adjust = lw_extract(t, byte, 4, 1),
                                 .zero = lw_extract(t, byte, 6, 1),
                                 .sign = sign,
                                 .less = lw_xor(t, sign, x86_overflow(x))});
}
