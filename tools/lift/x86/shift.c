/* Shifts and rotations. A count of zero leaves the flags alone. OF is defined only for a count of
 * one, and then it always says whether the sign changed. */
#include "x86/flags.h"

/* The last operand, as the processor masks it, at the width of the first. */
static lw_term *read_count(x86_lifter *x)
{
    unsigned width = x86_width(x, 0);
    lw_term *count = x86_read(x, x->instruction.info.operand_count_visible - 1);
    return lw_binary_const(x->terms, LW_OP_AND, lw_zext(x->terms, count, width),
                           width == 64 ? 63 : 31);
}

static void set_flags_unless_zero(x86_lifter *x, lw_term *count, x86_flags flags)
{
    x86_set_flags_if(x, lw_not(x->terms, x86_is_zero(x->terms, count)), flags);
}

static lw_op opposite(lw_op shift)
{
    return shift == LW_OP_SHL ? LW_OP_LSHR : LW_OP_SHL;
}

/* The bit that a shift by one would drop. */
static lw_term *leading_bit(lw_terms *t, lw_op shift, lw_term *value)
{
    return lw_extract(t, value, shift == LW_OP_SHL ? value->width - 1 : 0, 1);
}

static lw_term *last_bit_out(lw_terms *t, lw_op shift, lw_term *value, lw_term *count)
{
    return leading_bit(t, shift, lw_binary(t, shift, value, x86_plus(t, count, -1)));
}

static void finish_shift(x86_lifter *x, lw_term *value, lw_term *count, lw_term *result)
{
    x86_flags flags = x86_result_flags(x->terms, result);
    flags.carry = last_bit_out(x->terms, x->rule->op, value, count);
    flags.less = x86_is_negative(x->terms, value);
    x86_write(x, 0, result);
    set_flags_unless_zero(x, count, flags);
}

static void lift_shift(x86_lifter *x)
{
    lw_term *value = x86_read(x, 0), *count = read_count(x);
    finish_shift(x, value, count, lw_binary(x->terms, x->rule->op, value, count));
}

static void lift_shift_without_flags(x86_lifter *x)
{
    x86_write(x, 0, lw_binary(x->terms, x->rule->op, x86_read(x, 1), read_count(x)));
}

/* `value` shifted, with the bits of `filler` coming in behind it. */
static lw_term *funnel(lw_terms *t, lw_op shift, lw_term *value, lw_term *filler, lw_term *count)
{
    lw_term *rest = lw_sub(t, x86_like(t, count, value->width), count);
    return lw_or(t, lw_binary(t, shift, value, count), lw_binary(t, opposite(shift), filler, rest));
}

static lw_term *rotate(lw_terms *t, lw_op shift, lw_term *value, lw_term *count)
{
    return lw_binary(t, LW_OP_ROTL, value, shift == LW_OP_SHL ? count : lw_neg(t, count));
}

static void lift_double_shift(x86_lifter *x)
{
    lw_term *value = x86_read(x, 0), *filler = x86_read(x, 1), *count = read_count(x);
    finish_shift(x, value, count,
                 value == filler ? rotate(x->terms, x->rule->op, value, count)
                                 : funnel(x->terms, x->rule->op, value, filler, count));
}

static void finish_rotation(x86_lifter *x, lw_term *value, lw_term *result, lw_term *carry)
{
    lw_terms *t = x->terms;
    lw_term *overflow = lw_xor(t, x86_is_negative(t, value), x86_is_negative(t, result));
    set_flags_unless_zero(x, read_count(x),
                          (x86_flags){.carry = carry, .less = x86_less_for_overflow(x, overflow)});
    x86_write(x, 0, result);
}

static void lift_rotate(x86_lifter *x)
{
    lw_term *value = x86_read(x, 0);
    lw_term *result = rotate(x->terms, x->rule->op, value, read_count(x));
    finish_rotation(x, value, result, leading_bit(x->terms, opposite(x->rule->op), result));
}

static void lift_rotate_without_flags(x86_lifter *x)
{
    x86_write(x, 0, rotate(x->terms, LW_OP_LSHR, x86_read(x, 1), read_count(x)));
}

/* What comes in is the carry, and then the value's own leading bits. */
static void lift_rotate_through_carry(x86_lifter *x)
{
    lw_terms *t = x->terms;
    lw_op shift = x->rule->op;
    lw_term *value = x86_read(x, 0), *carry = x86_flag(x, LW_X86_CARRY);
    unsigned width = value->width;
    lw_term *count = lw_binary_const(t, LW_OP_UREM, read_count(x), width + 1);
    lw_term *filler = shift == LW_OP_SHL ? lw_concat(t, carry, lw_extract(t, value, 1, width - 1))
                                         : lw_concat(t, lw_extract(t, value, 0, width - 1), carry);
    finish_rotation(x, value, funnel(t, shift, value, filler, count),
                    lw_ite(t, x86_is_zero(t, count), carry, last_bit_out(t, shift, value, count)));
}

/* The operation of a rotation is the shift in its direction. */
const x86_rule x86_shift_rules[] = {
    X86_RULE(SHL, lift_shift, .op = LW_OP_SHL),
    X86_RULE(SHR, lift_shift, .op = LW_OP_LSHR),
    X86_RULE(SAR, lift_shift, .op = LW_OP_ASHR),
    X86_RULE(SHLX, lift_shift_without_flags, .op = LW_OP_SHL),
    X86_RULE(SHRX, lift_shift_without_flags, .op = LW_OP_LSHR),
    X86_RULE(SARX, lift_shift_without_flags, .op = LW_OP_ASHR),
    X86_RULE(SHLD, lift_double_shift, .op = LW_OP_SHL),
    X86_RULE(SHRD, lift_double_shift, .op = LW_OP_LSHR),
    X86_RULE(ROL, lift_rotate, .op = LW_OP_SHL),
    X86_RULE(ROR, lift_rotate, .op = LW_OP_LSHR),
    X86_RULE(RORX, lift_rotate_without_flags),
    X86_RULE(RCL, lift_rotate_through_carry, .op = LW_OP_SHL),
    X86_RULE(RCR, lift_rotate_through_carry, .op = LW_OP_LSHR),
    {0},
};
