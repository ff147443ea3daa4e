/* Conversions among integers, half-precision numbers, floats and doubles. */
#include "term/float.h"
#include "x86/vector.h"

enum {
    FLOAT_BIAS = 127,
    FLOAT_FRACTION_BITS = 23,
    HALF_BIAS = 15,
    HALF_FRACTION_BITS = 10,
    HALF_INFINITY = 0x7c00,
    HALF_QUIET_NAN = 0x7e00,
    EXTRA_FRACTION_BITS = FLOAT_FRACTION_BITS - HALF_FRACTION_BITS,
};

typedef lw_term *converter(x86_lifter *x, lw_term *a, unsigned width);

static lw_term *by_operation(x86_lifter *x, lw_term *a, unsigned width)
{
    return lw_convert(x->terms, x->rule->op, a, width);
}

static lw_term *to_nearest_integer(x86_lifter *x, lw_term *a, unsigned width)
{
    return lw_convert(x->terms, LW_OP_TO_SIGNED, x86_round(x->terms, a, LW_ROUND_NEAREST_EVEN),
                      width);
}

static lw_term *float_with_exponent(lw_terms *t, lw_term *biased)
{
    return lw_binary_const(t, LW_OP_SHL, biased, FLOAT_FRACTION_BITS);
}

/* Moved into place, the bits of a half are a float that is too small by the biases' difference. */
static lw_term *from_half(x86_lifter *x, lw_term *a, unsigned width)
{
    lw_terms *t = x->terms;
    lw_term *magnitude = lw_zext(t, a, 15);
    lw_term *moved =
        lw_binary_const(t, LW_OP_SHL, lw_zext(t, magnitude, width), EXTRA_FRACTION_BITS);
    moved = lw_ite(t, lw_binary_const(t, LW_OP_ULT, magnitude, HALF_INFINITY), moved,
                   lw_binary_const(t, LW_OP_OR, moved, lw_infinity(width)));
    lw_term *scale = float_with_exponent(t, lw_const(t, 2 * FLOAT_BIAS - HALF_BIAS, width));
    return lw_concat(t, x86_is_negative(t, a),
                     lw_zext(t, lw_binary(t, LW_OP_FMUL, moved, scale), 31));
}

/* Scales a finite float until the half's last place is 1, and rounds it there. */
static lw_term *half_magnitude(lw_terms *t, lw_term *a, lw_rounding rounding)
{
    lw_term *exponent = lw_zext(t, lw_extract(t, a, FLOAT_FRACTION_BITS, 8), 32);
    lw_term *least = lw_const(t, FLOAT_BIAS - HALF_BIAS + 1, 32);
    exponent = lw_ite(t, lw_ult(t, exponent, least), least, exponent);
    lw_term *scale = float_with_exponent(
        t, lw_sub(t, lw_const(t, 2 * FLOAT_BIAS + HALF_FRACTION_BITS, 32), exponent));
    lw_term *units = x86_round(t, lw_binary(t, LW_OP_FMUL, a, scale), rounding);
    units = lw_convert(t, LW_OP_TO_SIGNED, lw_binary_const(t, LW_OP_AND, units, INT32_MAX), 32);
    return lw_add(t, lw_binary_const(t, LW_OP_SHL, lw_sub(t, exponent, least), HALF_FRACTION_BITS),
                  units);
}

static lw_term *to_half(x86_lifter *x, lw_term *a, unsigned width)
{
    lw_terms *t = x->terms;
    lw_rounding rounding = x86_immediate_rounding(x);
    lw_term *sign = x86_is_negative(t, a);
    lw_term *stays_finite = lw_ite(t, sign, lw_const(t, rounding == LW_ROUND_UP, 1),
                                   lw_const(t, rounding == LW_ROUND_DOWN, 1));
    stays_finite = lw_binary_const(t, LW_OP_OR, stays_finite, rounding == LW_ROUND_TO_ZERO);
    lw_term *limit = lw_sub(t, lw_const(t, HALF_INFINITY, 32), lw_zext(t, stays_finite, 32));
    lw_term *finite = half_magnitude(t, a, rounding);
    finite = lw_zext(t, lw_ite(t, lw_ult(t, finite, limit), finite, limit), width - 1);

    lw_term *payload = lw_extract(t, a, EXTRA_FRACTION_BITS, width - 1);
    lw_term *special = lw_ite(t, lw_binary(t, LW_OP_FEQ, a, a), payload,
                              lw_binary_const(t, LW_OP_OR, payload, HALF_QUIET_NAN));
    lw_term *is_finite = lw_binary_const(t, LW_OP_ULT, lw_zext(t, a, 31), lw_infinity(32));
    return lw_concat(t, sign, lw_ite(t, is_finite, finite, special));
}

/* The rule's width is that of the old lanes, and its variant that of the new. Either is 0 for an
 * integer that is as wide as its operand. */
static void convert(x86_lifter *x, converter *function)
{
    unsigned source = x86_last_source(x);
    unsigned from = x->rule->width ? x->rule->width : x86_width(x, source);
    unsigned to = x->rule->variant ? x->rule->variant : x86_width(x, 0);
    x86_vector value = x86_read_vector(x, source, from);
    x86_vector result = {.count = LW_MIN(value.count, x86_vector_width(x, 0) / to)};
    if (x->rule->scalar)
        result = x86_read_vector(x, source - 1, to);
    for (unsigned i = 0; i < x86_active_lanes(x, &result); i++)
        result.lanes[i] = function(x, value.lanes[i], to);
    x86_write_vector(x, 0, result);
}

static void lift_convert(x86_lifter *x)
{
    convert(x, by_operation);
}

static void lift_to_nearest(x86_lifter *x)
{
    convert(x, to_nearest_integer);
}

static void lift_from_half(x86_lifter *x)
{
    convert(x, from_half);
}

static void lift_to_half(x86_lifter *x)
{
    convert(x, to_half);
}

#define TO_INTEGER(name, from, to)                                                                 \
    X86_SSE(CVT##name, lift_to_nearest, .width = (from), .variant = (to)),                         \
        X86_SSE(CVTT##name, lift_convert, .op = LW_OP_TO_SIGNED, .width = (from), .variant = (to))

#define CONVERT(name, operation, from, ...)                                                        \
    X86_SSE(CVT##name, lift_convert, .op = (operation), .width = (from), .variant = __VA_ARGS__)

const x86_rule x86_vector_convert_rules[] = {
    TO_INTEGER(SS2SI, 32, 0),
    TO_INTEGER(SD2SI, 64, 0),
    TO_INTEGER(PS2DQ, 32, 32),
    TO_INTEGER(PD2DQ, 64, 32),
    CONVERT(SI2SS, LW_OP_FROM_SIGNED, 0, 32, .scalar = true),
    CONVERT(SI2SD, LW_OP_FROM_SIGNED, 0, 64, .scalar = true),
    CONVERT(DQ2PS, LW_OP_FROM_SIGNED, 32, 32),
    CONVERT(DQ2PD, LW_OP_FROM_SIGNED, 32, 64),
    CONVERT(SS2SD, LW_OP_FCONVERT, 32, 64, .scalar = true),
    CONVERT(SD2SS, LW_OP_FCONVERT, 64, 32, .scalar = true),
    CONVERT(PS2PD, LW_OP_FCONVERT, 32, 64),
    CONVERT(PD2PS, LW_OP_FCONVERT, 64, 32),
    X86_RULE(VCVTPH2PS, lift_from_half, .width = 16, .variant = 32),
    X86_RULE(VCVTPS2PH, lift_to_half, .width = 32, .variant = 16),
    {0},
};
