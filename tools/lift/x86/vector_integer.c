/* Integer arithmetic, comparisons and shifts on the lanes of vectors. */
#include "x86/flags.h"
#include "x86/vector.h"

static lw_term *widen(lw_terms *t, lw_term *a)
{
    return lw_sext(t, a, 2 * a->width);
}

static lw_term *add_signed(lw_terms *t, lw_term *a, lw_term *b)
{
    return x86_saturate_signed(t, lw_add(t, widen(t, a), widen(t, b)), a->width);
}

static lw_term *subtract_signed(lw_terms *t, lw_term *a, lw_term *b)
{
    return x86_saturate_signed(t, lw_sub(t, widen(t, a), widen(t, b)), a->width);
}

static lw_term *add_unsigned(lw_terms *t, lw_term *a, lw_term *b)
{
    return lw_ite(t, lw_ult(t, lw_not(t, b), a), x86_like(t, a, UINT64_MAX), lw_add(t, a, b));
}

static lw_term *subtract_unsigned(lw_terms *t, lw_term *a, lw_term *b)
{
    return lw_ite(t, lw_ult(t, b, a), lw_sub(t, a, b), x86_like(t, a, 0));
}

static lw_term *equal(lw_terms *t, lw_term *a, lw_term *b)
{
    return lw_sext(t, lw_eq(t, a, b), a->width);
}

static lw_term *greater(lw_terms *t, lw_term *a, lw_term *b)
{
    return lw_sext(t, lw_slt(t, b, a), a->width);
}

static lw_term *least_signed(lw_terms *t, lw_term *a, lw_term *b)
{
    return lw_ite(t, lw_slt(t, a, b), a, b);
}

static lw_term *least_unsigned(lw_terms *t, lw_term *a, lw_term *b)
{
    return lw_ite(t, lw_ult(t, a, b), a, b);
}

static lw_term *greatest_signed(lw_terms *t, lw_term *a, lw_term *b)
{
    return lw_ite(t, lw_slt(t, a, b), b, a);
}

static lw_term *greatest_unsigned(lw_terms *t, lw_term *a, lw_term *b)
{
    return lw_ite(t, lw_ult(t, a, b), b, a);
}

static lw_term *average(lw_terms *t, lw_term *a, lw_term *b)
{
    lw_term *sum = lw_add(t, lw_zext(t, a, 32), lw_zext(t, b, 32));
    return lw_extract(t, x86_plus(t, sum, 1), 1, a->width);
}

static lw_term *apply_sign(lw_terms *t, lw_term *a, lw_term *b)
{
    return lw_ite(t, x86_is_zero(t, b), b, x86_negate_if(t, x86_is_negative(t, b), a));
}

static lw_term *multiply_and_round(lw_terms *t, lw_term *a, lw_term *b)
{
    lw_term *product = lw_binary(t, LW_OP_MUL, widen(t, a), widen(t, b));
    return lw_extract(t, x86_plus(t, product, 1 << 14), 15, 16);
}

/* The lower or the upper half of a lane, extended to its width. */
static lw_term *half_of(lw_terms *t, lw_op extension, lw_term *a, unsigned half)
{
    return lw_convert(t, extension, lw_extract(t, a, half * a->width / 2, a->width / 2), a->width);
}

static lw_term *multiply_low_unsigned(lw_terms *t, lw_term *a, lw_term *b)
{
    return lw_binary(t, LW_OP_MUL, half_of(t, LW_OP_ZEXT, a, 0), half_of(t, LW_OP_ZEXT, b, 0));
}

static lw_term *product_of_halves(lw_terms *t, lw_op extension_of_a, lw_term *a, lw_term *b,
                                  unsigned half)
{
    return lw_binary(t, LW_OP_MUL, half_of(t, extension_of_a, a, half),
                     half_of(t, LW_OP_SEXT, b, half));
}

static lw_term *multiply_low_signed(lw_terms *t, lw_term *a, lw_term *b)
{
    return product_of_halves(t, LW_OP_SEXT, a, b, 0);
}

static lw_term *multiply_and_add_words(lw_terms *t, lw_term *a, lw_term *b)
{
    return lw_add(t, multiply_low_signed(t, a, b), product_of_halves(t, LW_OP_SEXT, a, b, 1));
}

static lw_term *multiply_and_add_bytes(lw_terms *t, lw_term *a, lw_term *b)
{
    return add_signed(t, product_of_halves(t, LW_OP_ZEXT, a, b, 0),
                      product_of_halves(t, LW_OP_ZEXT, a, b, 1));
}

static lw_term *distance(lw_terms *t, lw_term *a, lw_term *b, unsigned width)
{
    return lw_zext(t, x86_negate_if(t, lw_ult(t, a, b), lw_sub(t, a, b)), width);
}

static lw_term *sum_distances(lw_terms *t, lw_term *a, lw_term *b)
{
    lw_term *sum = lw_const(t, 0, 64);
    for (unsigned bit = 0; bit < 64; bit += 8)
        sum = lw_add(t, sum, distance(t, lw_extract(t, a, bit, 8), lw_extract(t, b, bit, 8), 64));
    return sum;
}

/* Compares four bytes of the second source with eight overlapping runs in the first. */
static void lift_sliding_distances(x86_lifter *x)
{
    lw_terms *t = x->terms;
    x86_vector a = x86_first_source(x), b = x86_second_source(x), sums = {.count = a.count / 2};
    for (unsigned i = 0; i < sums.count; i++) {
        unsigned base = i / 8 * 16, control = x86_immediate_byte(x) >> (i / 8 * 3);
        unsigned run = base + (control & 4) + i % 8, pattern = base + (control & 3) * 4;
        sums.lanes[i] = lw_const(t, 0, 16);
        for (unsigned j = 0; j < 4; j++)
            sums.lanes[i] =
                lw_add(t, sums.lanes[i], distance(t, a.lanes[run + j], b.lanes[pattern + j], 16));
    }
    x86_write_vector(x, 0, sums);
}

static void lift_find_least(x86_lifter *x)
{
    lw_terms *t = x->terms;
    x86_vector value = x86_second_source(x);
    lw_term *least = value.lanes[0], *place = lw_const(t, 0, 16);
    for (unsigned i = 1; i < value.count; i++) {
        place = lw_ite(t, lw_ult(t, value.lanes[i], least), lw_const(t, i, 16), place);
        least = least_unsigned(t, value.lanes[i], least);
    }
    x86_write_vector(x, 0, (x86_vector){2, {least, place}});
}

static void lift_absolute(x86_lifter *x)
{
    x86_vector value = x86_second_source(x);
    for (unsigned i = 0; i < value.count; i++)
        value.lanes[i] =
            x86_negate_if(x->terms, x86_is_negative(x->terms, value.lanes[i]), value.lanes[i]);
    x86_write_vector(x, 0, value);
}

/* All lanes by one count, which is an immediate or the low 64 bits of a vector. */
static void lift_shift(x86_lifter *x)
{
    lw_terms *t = x->terms;
    unsigned last = x->instruction.info.operand_count_visible - 1, width = x->rule->width;
    lw_term *count = last == x86_last_source(x) ? x86_read_vector(x, last, 64).lanes[0]
                                                : lw_const(t, x86_immediate_byte(x), 64);
    count = lw_zext(t, least_unsigned(t, count, lw_const(t, width, 64)), width);
    x86_vector value = x86_read_vector(x, last - 1, width);
    for (unsigned i = 0; i < value.count; i++)
        value.lanes[i] = lw_binary(t, x->rule->op, value.lanes[i], count);
    x86_write_vector(x, 0, value);
}

/* The variant is how many of the leading bits of each lane count. */
static lw_term *have_nothing_in_common(x86_lifter *x, x86_combiner *meet, const x86_vector *a,
                                       const x86_vector *b)
{
    lw_terms *t = x->terms;
    lw_term *common = x86_like(t, a->lanes[0], 0);
    for (unsigned i = 0; i < a->count; i++)
        common = lw_or(t, common, meet(t, a->lanes[i], b->lanes[i]));
    return x86_is_zero(t,
                       lw_extract(t, common, common->width - x->rule->variant, x->rule->variant));
}

static void lift_test(x86_lifter *x)
{
    x86_vector a = x86_first_source(x), b = x86_second_source(x);
    x86_set_flags(x, x86_plain_flags(x->terms, have_nothing_in_common(x, x86_and_not, &a, &b),
                                     have_nothing_in_common(x, lw_and, &a, &b)));
}

#define UP_TO_32_BITS(stem, ...)                                                                   \
    X86_SMALL_LANES(stem, __VA_ARGS__), X86_SSE(stem##D, __VA_ARGS__, .width = 32)

const x86_rule x86_vector_integer_rules[] = {
    X86_EACH_LANE(PADD, x86_lift_lanewise, .combine = lw_add),
    X86_EACH_LANE(PSUB, x86_lift_lanewise, .combine = lw_sub),
    X86_SMALL_LANES(PADDS, x86_lift_lanewise, .combine = add_signed),
    X86_SMALL_LANES(PSUBS, x86_lift_lanewise, .combine = subtract_signed),
    X86_SMALL_LANES(PADDUS, x86_lift_lanewise, .combine = add_unsigned),
    X86_SMALL_LANES(PSUBUS, x86_lift_lanewise, .combine = subtract_unsigned),
    X86_SMALL_LANES(PAVG, x86_lift_lanewise, .combine = average),
    UP_TO_32_BITS(PSIGN, x86_lift_lanewise, .combine = apply_sign),
    UP_TO_32_BITS(PABS, lift_absolute),

    X86_EACH_LANE(PCMPEQ, x86_lift_lanewise, .combine = equal),
    X86_EACH_LANE(PCMPGT, x86_lift_lanewise, .combine = greater),
    UP_TO_32_BITS(PMINS, x86_lift_lanewise, .combine = least_signed),
    UP_TO_32_BITS(PMINU, x86_lift_lanewise, .combine = least_unsigned),
    UP_TO_32_BITS(PMAXS, x86_lift_lanewise, .combine = greatest_signed),
    UP_TO_32_BITS(PMAXU, x86_lift_lanewise, .combine = greatest_unsigned),
    X86_SSE(PHMINPOSUW, lift_find_least, .width = 16),
    X86_SSE(PTEST, lift_test, .width = 64, .variant = 64),
    X86_RULE(VTESTPS, lift_test, .width = 32, .variant = 1),
    X86_RULE(VTESTPD, lift_test, .width = 64, .variant = 1),

    X86_SSE(PMULLW, x86_lift_lanewise, .width = 16, .op = LW_OP_MUL),
    X86_SSE(PMULLD, x86_lift_lanewise, .width = 32, .op = LW_OP_MUL),
    X86_SSE(PMULHW, x86_lift_lanewise, .width = 16, .op = LW_OP_SMUL_HIGH),
    X86_SSE(PMULHUW, x86_lift_lanewise, .width = 16, .op = LW_OP_UMUL_HIGH),
    X86_SSE(PMULHRSW, x86_lift_lanewise, .width = 16, .combine = multiply_and_round),
    X86_SSE(PMULUDQ, x86_lift_lanewise, .width = 64, .combine = multiply_low_unsigned),
    X86_SSE(PMULDQ, x86_lift_lanewise, .width = 64, .combine = multiply_low_signed),
    X86_SSE(PMADDWD, x86_lift_lanewise, .width = 32, .combine = multiply_and_add_words),
    X86_SSE(PMADDUBSW, x86_lift_lanewise, .width = 16, .combine = multiply_and_add_bytes),
    X86_SSE(PSADBW, x86_lift_lanewise, .width = 64, .combine = sum_distances),
    X86_SSE(MPSADBW, lift_sliding_distances, .width = 8),

    X86_SSE(PHADDW, x86_lift_horizontal, .width = 16, .combine = lw_add),
    X86_SSE(PHADDD, x86_lift_horizontal, .width = 32, .combine = lw_add),
    X86_SSE(PHADDSW, x86_lift_horizontal, .width = 16, .combine = add_signed),
    X86_SSE(PHSUBW, x86_lift_horizontal, .width = 16, .combine = lw_sub),
    X86_SSE(PHSUBD, x86_lift_horizontal, .width = 32, .combine = lw_sub),
    X86_SSE(PHSUBSW, x86_lift_horizontal, .width = 16, .combine = subtract_signed),

    X86_SSE(PSLLW, lift_shift, .width = 16, .op = LW_OP_SHL),
    X86_SSE(PSLLD, lift_shift, .width = 32, .op = LW_OP_SHL),
    X86_SSE(PSLLQ, lift_shift, .width = 64, .op = LW_OP_SHL),
    X86_SSE(PSRLW, lift_shift, .width = 16, .op = LW_OP_LSHR),
    X86_SSE(PSRLD, lift_shift, .width = 32, .op = LW_OP_LSHR),
    X86_SSE(PSRLQ, lift_shift, .width = 64, .op = LW_OP_LSHR),
    X86_SSE(PSRAW, lift_shift, .width = 16, .op = LW_OP_ASHR),
    X86_SSE(PSRAD, lift_shift, .width = 32, .op = LW_OP_ASHR),
    X86_RULE(VPSLLVD, x86_lift_lanewise, .width = 32, .op = LW_OP_SHL),
    X86_RULE(VPSLLVQ, x86_lift_lanewise, .width = 64, .op = LW_OP_SHL),
    X86_RULE(VPSRLVD, x86_lift_lanewise, .width = 32, .op = LW_OP_LSHR),
    X86_RULE(VPSRLVQ, x86_lift_lanewise, .width = 64, .op = LW_OP_LSHR),
    X86_RULE(VPSRAVD, x86_lift_lanewise, .width = 32, .op = LW_OP_ASHR),
    {0},
};
