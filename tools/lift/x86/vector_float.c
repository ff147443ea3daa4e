/* Arithmetic and comparisons on floats and doubles, scalar and packed. */
#include "term/float.h"
#include "x86/flags.h"
#include "x86/vector.h"

/* Variants of the fused operations. */
enum {
    NEGATE_PRODUCT = 1,
    SUBTRACT_IN_EVEN = 2,
    SUBTRACT_IN_ODD = 4,
    SUBTRACT = SUBTRACT_IN_EVEN | SUBTRACT_IN_ODD,
    ORDER_SHIFT = 3, /* above these bits are the three digits of the mnemonic */
};

static lw_term *is_less(lw_terms *t, lw_term *a, lw_term *b)
{
    return lw_binary(t, LW_OP_FLT, a, b);
}

static lw_term *is_equal(lw_terms *t, lw_term *a, lw_term *b)
{
    return lw_binary(t, LW_OP_FEQ, a, b);
}

static lw_term *least(lw_terms *t, lw_term *a, lw_term *b)
{
    return lw_ite(t, is_less(t, a, b), a, b);
}

static lw_term *greatest(lw_terms *t, lw_term *a, lw_term *b)
{
    return lw_ite(t, is_less(t, b, a), a, b);
}

static void lift_subtract_and_add(x86_lifter *x)
{
    x86_vector a = x86_first_source(x), b = x86_second_source(x);
    for (unsigned i = 0; i < a.count; i++)
        a.lanes[i] = lw_binary(x->terms, i % 2 ? LW_OP_FADD : LW_OP_FSUB, a.lanes[i], b.lanes[i]);
    x86_write_vector(x, 0, a);
}

static void map_lanes(x86_lifter *x, lw_term *(*function)(x86_lifter *, lw_term *))
{
    x86_vector source = x86_second_source(x);
    x86_vector result = x->rule->scalar ? x86_first_source(x) : source;
    for (unsigned i = 0; i < x86_active_lanes(x, &result); i++)
        result.lanes[i] = function(x, source.lanes[i]);
    x86_write_vector(x, 0, result);
}

static lw_term *square_root(x86_lifter *x, lw_term *a)
{
    x86_watch_operand(x, a);
    return lw_unary(x->terms, LW_OP_FSQRT, a);
}

static lw_term *rounded(x86_lifter *x, lw_term *a)
{
    return x86_round(x->terms, a, x86_immediate_rounding(x));
}

/* Each model of processor has its own tables for these. */
static lw_term *estimate(x86_lifter *x, lw_term *a)
{
    return x86_fresh(x, a->width);
}

static void lift_square_root(x86_lifter *x)
{
    map_lanes(x, square_root);
}

static void lift_round(x86_lifter *x)
{
    map_lanes(x, rounded);
}

static void lift_estimate(x86_lifter *x)
{
    map_lanes(x, estimate);
}

static lw_term *sum_in_pairs(lw_terms *t, lw_term *const *lanes, unsigned count)
{
    if (count == 1)
        return lanes[0];
    return lw_binary(t, LW_OP_FADD, sum_in_pairs(t, lanes, count / 2),
                     sum_in_pairs(t, lanes + count / 2, count / 2));
}

/* Which of several NaNs reaches a lane is left to the processor. */
static lw_term *with_any_nan(x86_lifter *x, lw_term *a)
{
    lw_term *nan = lw_binary_const(x->terms, LW_OP_OR, x86_fresh(x, a->width),
                                   lw_infinity(a->width) | lw_quiet_bit(a->width));
    return lw_ite(x->terms, is_equal(x->terms, a, a), a, nan);
}

static void lift_dot_product(x86_lifter *x)
{
    lw_terms *t = x->terms;
    unsigned control = x86_immediate_byte(x), group = X86_XMM_BITS / x->rule->width;
    lw_term *zero = lw_const(t, 0, x->rule->width);
    x86_vector products = x86_first_source(x), result = x86_second_source(x);
    for (unsigned i = 0; i < products.count; i++)
        products.lanes[i] = control >> (4 + i % group) & 1
                                ? lw_binary(t, LW_OP_FMUL, products.lanes[i], result.lanes[i])
                                : zero;
    for (unsigned i = 0; i < result.count; i++)
        result.lanes[i] =
            control >> i % group & 1
                ? with_any_nan(x, sum_in_pairs(t, products.lanes + i - i % group, group))
                : zero;
    x86_write_vector(x, 0, result);
}

static lw_term *are_ordered(lw_terms *t, lw_term *a, lw_term *b)
{
    return lw_and(t, is_equal(t, a, a), is_equal(t, b, b));
}

/* Bit 3 of a predicate inverts its answer for NaNs, and bit 2 inverts every answer. */
static lw_term *satisfies(lw_terms *t, unsigned predicate, lw_term *a, lw_term *b)
{
    lw_term *unordered = lw_not(t, are_ordered(t, a, b));
    lw_term *less = is_less(t, a, b), *equal = is_equal(t, a, b);
    lw_term *answers[] = {equal, less, lw_or(t, less, equal), unordered};
    lw_term *answer = answers[predicate & 3];
    if (predicate & 8)
        answer = lw_xor(t, answer, unordered);
    return predicate & 4 ? lw_not(t, answer) : answer;
}

static void lift_compare(x86_lifter *x)
{
    unsigned predicate = x86_immediate_byte(x) & (x86_is_vex(x) ? 15 : 7);
    x86_vector a = x86_first_source(x), b = x86_second_source(x);
    for (unsigned i = 0; i < x86_active_lanes(x, &a); i++)
        a.lanes[i] = lw_sext(x->terms, satisfies(x->terms, predicate, a.lanes[i], b.lanes[i]),
                             x->rule->width);
    x86_write_vector(x, 0, a);
}

static void lift_compare_to_flags(x86_lifter *x)
{
    lw_terms *t = x->terms;
    lw_term *a = x86_first_source(x).lanes[0], *b = x86_second_source(x).lanes[0];
    x86_set_flags(x, x86_ordering_flags(x, is_less(t, a, b), is_equal(t, a, b), is_less(t, b, a)));
}

/* A NaN goes through a fused operation with the sign that it came with. */
static lw_term *negate_number(lw_terms *t, lw_term *a)
{
    return lw_ite(t, is_equal(t, a, a), lw_binary_const(t, LW_OP_XOR, a, lw_sign_bit(a->width)), a);
}

static void lift_fused(x86_lifter *x)
{
    lw_terms *t = x->terms;
    unsigned variant = x->rule->variant, order = variant >> ORDER_SHIFT;
    x86_vector result = x86_read_vector(x, 0, x->rule->width);
    x86_vector sources[] = {result, x86_first_source(x), x86_second_source(x)};
    for (unsigned i = 0; i < x86_active_lanes(x, &result); i++) {
        lw_term *a = sources[order / 100 - 1].lanes[i], *b = sources[order / 10 % 10 - 1].lanes[i];
        lw_term *c = sources[order % 10 - 1].lanes[i];
        if (variant & NEGATE_PRODUCT)
            a = negate_number(t, a);
        if (variant & (i % 2 ? SUBTRACT_IN_ODD : SUBTRACT_IN_EVEN))
            c = negate_number(t, c);
        result.lanes[i] = lw_ternary(t, LW_OP_FMA, a, b, c);
    }
    x86_write_vector(x, 0, result);
}

#define SCALAR(stem, ...)                                                                          \
    X86_SSE(stem##SS, __VA_ARGS__, .width = 32, .scalar = true),                                   \
        X86_SSE(stem##SD, __VA_ARGS__, .width = 64, .scalar = true)

#define EACH_SHAPE(stem, ...) SCALAR(stem, __VA_ARGS__), X86_PACKED(stem, __VA_ARGS__)

#define FUSED_IN_ORDER(stem, order, shape, signs, ...)                                             \
    X86_RULE(stem##order##shape, lift_fused, .variant = (order) << ORDER_SHIFT | (signs),          \
             __VA_ARGS__)

#define FUSED_IN_SHAPE(stem, ...)                                                                  \
    FUSED_IN_ORDER(stem, 132, __VA_ARGS__), FUSED_IN_ORDER(stem, 213, __VA_ARGS__),                \
        FUSED_IN_ORDER(stem, 231, __VA_ARGS__)

#define FUSED_PACKED(stem, signs)                                                                  \
    FUSED_IN_SHAPE(stem, PS, signs, .width = 32), FUSED_IN_SHAPE(stem, PD, signs, .width = 64)

#define FUSED(stem, signs)                                                                         \
    FUSED_IN_SHAPE(stem, SS, signs, .width = 32, .scalar = true),                                  \
        FUSED_IN_SHAPE(stem, SD, signs, .width = 64, .scalar = true), FUSED_PACKED(stem, signs)

const x86_rule x86_vector_float_rules[] = {
    EACH_SHAPE(ADD, x86_lift_lanewise, .op = LW_OP_FADD),
    EACH_SHAPE(SUB, x86_lift_lanewise, .op = LW_OP_FSUB),
    EACH_SHAPE(MUL, x86_lift_lanewise, .op = LW_OP_FMUL),
    EACH_SHAPE(DIV, x86_lift_lanewise, .op = LW_OP_FDIV),
    EACH_SHAPE(MIN, x86_lift_lanewise, .combine = least),
    EACH_SHAPE(MAX, x86_lift_lanewise, .combine = greatest),
    EACH_SHAPE(SQRT, lift_square_root),
    EACH_SHAPE(ROUND, lift_round),
    EACH_SHAPE(CMP, lift_compare),
    SCALAR(COMI, lift_compare_to_flags),
    SCALAR(UCOMI, lift_compare_to_flags),
    X86_PACKED(DP, lift_dot_product),
    X86_PACKED(ADDSUB, lift_subtract_and_add),
    X86_PACKED(HADD, x86_lift_horizontal, .op = LW_OP_FADD),
    X86_PACKED(HSUB, x86_lift_horizontal, .op = LW_OP_FSUB),

    X86_SSE(RCPPS, lift_estimate, .width = 32),
    X86_SSE(RCPSS, lift_estimate, .width = 32, .scalar = true),
    X86_SSE(RSQRTPS, lift_estimate, .width = 32),
    X86_SSE(RSQRTSS, lift_estimate, .width = 32, .scalar = true),

    FUSED(VFMADD, 0),
    FUSED(VFMSUB, SUBTRACT),
    FUSED(VFNMADD, NEGATE_PRODUCT),
    FUSED(VFNMSUB, NEGATE_PRODUCT | SUBTRACT),
    FUSED_PACKED(VFMADDSUB, SUBTRACT_IN_EVEN),
    FUSED_PACKED(VFMSUBADD, SUBTRACT_IN_ODD),
    {0},
};
