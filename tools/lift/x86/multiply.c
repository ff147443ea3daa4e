/* Multiplication and division. */
#include "x86/flags.h"

/* The accumulator at twice `width`: ah and al, or the low parts of rdx and rax. */
typedef struct pair {
    lw_term *high, *low;
} pair;

static pair get_accumulator(x86_lifter *x, unsigned width)
{
    return (pair){width == 8 ? x86_get_register(x, ZYDIS_REGISTER_AH)
                             : x86_get(x, LW_X86_RDX, width),
                  x86_get(x, LW_X86_RAX, width)};
}

static void set_accumulator(x86_lifter *x, pair value)
{
    if (value.low->width == 8) {
        x86_set(x, LW_X86_RAX, lw_concat(x->terms, value.high, value.low));
    } else {
        x86_set(x, LW_X86_RAX, value.low);
        x86_set(x, LW_X86_RDX, value.high);
    }
}

static lw_term *spread_sign(lw_terms *t, lw_term *a)
{
    return lw_binary_const(t, LW_OP_ASHR, a, a->width - 1);
}

/* The rule's operation gives the upper half. */
static pair multiply(x86_lifter *x, lw_term *a, lw_term *b)
{
    return (pair){lw_binary(x->terms, x->rule->op, a, b), lw_binary(x->terms, LW_OP_MUL, a, b)};
}

static void set_overflow(x86_lifter *x, pair product)
{
    lw_terms *t = x->terms;
    lw_term *extension =
        x->rule->op == LW_OP_SMUL_HIGH ? spread_sign(t, product.low) : x86_like(t, product.low, 0);
    lw_term *overflow = lw_ne(t, product.high, extension);
    x86_set_flags(x, (x86_flags){.carry = overflow, .sign = lw_const(t, 0, 1), .less = overflow});
}

static void lift_multiply(x86_lifter *x)
{
    unsigned last = x->instruction.info.operand_count_visible - 1;
    lw_term *factor = last ? x86_read(x, last - 1) : x86_get(x, LW_X86_RAX, x86_width(x, 0));
    pair product = multiply(x, factor, x86_read(x, last));
    if (last)
        x86_write(x, 0, product.low);
    else
        set_accumulator(x, product);
    set_overflow(x, product);
}

static void lift_multiply_without_flags(x86_lifter *x)
{
    pair product = multiply(x, x86_get(x, LW_X86_RDX, x86_width(x, 2)), x86_read(x, 2));
    x86_write(x, 1, product.low);
    x86_write(x, 0, product.high);
}

static void trap_if(x86_lifter *x, lw_term *condition)
{
    lw_block_stop_if(x->block, condition, LW_END_TRAP, "division error");
}

/* The remainder above the quotient. */
static pair divide_unsigned(x86_lifter *x, pair dividend, lw_term *divisor)
{
    lw_terms *t = x->terms;
    if (lw_is_value(dividend.high, 0)) {
        trap_if(x, x86_is_zero(t, divisor));
        return (pair){lw_binary(t, LW_OP_UREM, dividend.low, divisor),
                      lw_binary(t, LW_OP_UDIV, dividend.low, divisor)};
    }
    trap_if(x, lw_ule(t, divisor, dividend.high));
    return (pair){lw_ternary(t, LW_OP_UREM_WIDE, dividend.high, dividend.low, divisor),
                  lw_ternary(t, LW_OP_UDIV_WIDE, dividend.high, dividend.low, divisor)};
}

static pair divide_magnitudes(x86_lifter *x, pair dividend, lw_term *divisor)
{
    lw_terms *t = x->terms;
    unsigned width = divisor->width;
    lw_term *negative = x86_is_negative(t, dividend.high);
    lw_term *negated_high =
        lw_add(t, lw_not(t, dividend.high), lw_zext(t, x86_is_zero(t, dividend.low), width));
    pair magnitude = {lw_ite(t, negative, negated_high, dividend.high),
                      x86_negate_if(t, negative, dividend.low)};
    pair result =
        divide_unsigned(x, magnitude, x86_negate_if(t, x86_is_negative(t, divisor), divisor));

    lw_term *signs_differ = lw_xor(t, negative, x86_is_negative(t, divisor));
    lw_term *largest = x86_plus(t, lw_zext(t, signs_differ, width), lw_mask(width - 1));
    trap_if(x, lw_ult(t, largest, result.low));
    return (pair){x86_negate_if(t, negative, result.high),
                  x86_negate_if(t, signs_differ, result.low)};
}

/* Compilers put cdq, cqo or movsx just before idiv. */
static bool is_sign_extended(lw_terms *t, pair value)
{
    unsigned width = value.low->width;
    return value.high == spread_sign(t, value.low) ||
           (width < 64 && value.high == lw_extract(t, lw_sext(t, value.low, 64), width, width));
}

static pair divide_signed(x86_lifter *x, pair dividend, lw_term *divisor)
{
    lw_terms *t = x->terms;
    if (!is_sign_extended(t, dividend))
        return divide_magnitudes(x, dividend, divisor);
    trap_if(x, x86_is_zero(t, divisor));
    trap_if(x, lw_and(t, lw_binary_const(t, LW_OP_EQ, dividend.low, lw_sign_bit(divisor->width)),
                      lw_binary_const(t, LW_OP_EQ, divisor, lw_mask(divisor->width))));
    return (pair){lw_binary(t, LW_OP_SREM, dividend.low, divisor),
                  lw_binary(t, LW_OP_SDIV, dividend.low, divisor)};
}

static void lift_divide(x86_lifter *x)
{
    pair dividend = get_accumulator(x, x86_width(x, 0));
    lw_term *divisor = x86_read(x, 0);
    x86_watch_operand(x, dividend.high);
    x86_watch_operand(x, dividend.low);
    x86_watch_operand(x, divisor);
    set_accumulator(
        x, (x->rule->op == LW_OP_SDIV ? divide_signed : divide_unsigned)(x, dividend, divisor));
}

const x86_rule x86_multiply_rules[] = {
    X86_RULE(IMUL, lift_multiply, .op = LW_OP_SMUL_HIGH),
    X86_RULE(MUL, lift_multiply, .op = LW_OP_UMUL_HIGH),
    X86_RULE(MULX, lift_multiply_without_flags, .op = LW_OP_UMUL_HIGH),
    X86_RULE(DIV, lift_divide, .op = LW_OP_UDIV),
    X86_RULE(IDIV, lift_divide, .op = LW_OP_SDIV),
    {0},
};
