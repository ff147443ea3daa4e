/* Instructions that rearrange lanes. Most treat each 128-bit group of a ymm register alone. */
#include "x86/vector.h"

/* Variants: which half of a group, or which of two neighbours. */
enum {
    LOW,
    HIGH,
};

static unsigned group_lanes(const x86_lifter *x)
{
    return X86_XMM_BITS / x->rule->width;
}

static void lift_interleave(x86_lifter *x)
{
    x86_vector sources[] = {x86_first_source(x), x86_second_source(x)}, result = sources[0];
    unsigned group = group_lanes(x), start = x->rule->variant * group / 2;
    for (unsigned i = 0; i < result.count; i++)
        result.lanes[i] = sources[i % 2].lanes[i - i % group + start + i % group / 2];
    x86_write_vector(x, 0, result);
}

static void pack(x86_lifter *x, lw_term *(*saturate)(lw_terms *, lw_term *, unsigned))
{
    x86_vector sources[] = {x86_first_source(x), x86_second_source(x)};
    x86_vector result = {.count = 2 * sources[0].count};
    unsigned group = group_lanes(x);
    for (unsigned i = 0; i < result.count; i++) {
        lw_term *wide = sources[i / group % 2].lanes[i / group / 2 * group + i % group];
        result.lanes[i] = saturate(x->terms, wide, wide->width / 2);
    }
    x86_write_vector(x, 0, result);
}

static void lift_pack_signed(x86_lifter *x)
{
    pack(x, x86_saturate_signed);
}

static void lift_pack_unsigned(x86_lifter *x)
{
    pack(x, x86_saturate_unsigned);
}

static void lift_duplicate(x86_lifter *x)
{
    x86_vector value = x86_second_source(x);
    for (unsigned i = 0; i < value.count; i += 2)
        value.lanes[i] = value.lanes[i + 1] = value.lanes[i + x->rule->variant];
    x86_write_vector(x, 0, value);
}

/* Fields of the immediate choose within each run of `run` lanes, which is 2 or 4. The lower half of
 * a run comes from `low`, and the upper from `high`. */
static x86_vector choose_by_immediate(x86_lifter *x, x86_vector low, x86_vector high, unsigned run)
{
    x86_vector result = low;
    for (unsigned i = 0; i < result.count; i++) {
        unsigned choice = (x86_immediate_byte(x) >> (i % 4 * run / 2)) % run;
        result.lanes[i] = (i % run < run / 2 ? &low : &high)->lanes[i - i % run + choice];
    }
    return result;
}

/* The variant is the length of a run. */
static void lift_shuffle_one(x86_lifter *x)
{
    x86_vector value = x86_second_source(x);
    x86_write_vector(x, 0, choose_by_immediate(x, value, value, x->rule->variant));
}

static void lift_shuffle_two(x86_lifter *x)
{
    x86_write_vector(
        x, 0, choose_by_immediate(x, x86_first_source(x), x86_second_source(x), group_lanes(x)));
}

static void lift_shuffle_half(x86_lifter *x)
{
    x86_vector value = x86_second_source(x), shuffled = choose_by_immediate(x, value, value, 4);
    for (unsigned i = 0; i < value.count; i++)
        if (i / 4 % 2 == x->rule->variant)
            value.lanes[i] = shuffled.lanes[i];
    x86_write_vector(x, 0, value);
}

static void lift_choose_groups(x86_lifter *x)
{
    x86_vector sources[] = {x86_first_source(x), x86_second_source(x)}, result = sources[0];
    for (unsigned i = 0; i < result.count; i++) {
        unsigned control = x86_immediate_byte(x) >> (i / 2 * 4);
        result.lanes[i] = control & 8 ? lw_const(x->terms, 0, 64)
                                      : sources[control >> 1 & 1].lanes[control % 2 * 2 + i % 2];
    }
    x86_write_vector(x, 0, result);
}

/* Each group is the bytes from `start` on of `low` and then `high`, with zeros all around them. */
static void take_window(x86_lifter *x, const x86_vector *low, const x86_vector *high, int start)
{
    x86_vector result = *low;
    for (unsigned i = 0; i < result.count; i++) {
        unsigned from = i % 16 + (unsigned)start;
        const x86_vector *source = from < 16 ? low : high;
        result.lanes[i] =
            source && from < 32 ? source->lanes[i - i % 16 + from % 16] : lw_const(x->terms, 0, 8);
    }
    x86_write_vector(x, 0, result);
}

static void lift_align(x86_lifter *x)
{
    x86_vector high = x86_first_source(x), low = x86_second_source(x);
    take_window(x, &low, &high, (int)x86_immediate_byte(x));
}

static void lift_shift_bytes(x86_lifter *x)
{
    x86_vector value = x86_second_source(x);
    int count = (int)x86_immediate_byte(x);
    take_window(x, &value, NULL, x->rule->op == LW_OP_SHL ? -count : count);
}

static void lift_blend(x86_lifter *x)
{
    x86_vector a = x86_first_source(x), b = x86_second_source(x);
    for (unsigned i = 0; i < a.count; i++)
        if (x86_immediate_byte(x) >> i % 8 & 1)
            a.lanes[i] = b.lanes[i];
    x86_write_vector(x, 0, a);
}

static void lift_blend_by_signs(x86_lifter *x)
{
    unsigned first = x86_is_vex(x), width = x->rule->width;
    x86_vector a = x86_read_vector(x, first, width), b = x86_read_vector(x, first + 1, width);
    x86_vector signs = x86_read_vector(x, first + 2, width);
    for (unsigned i = 0; i < a.count; i++)
        a.lanes[i] =
            lw_ite(x->terms, x86_is_negative(x->terms, signs.lanes[i]), b.lanes[i], a.lanes[i]);
    x86_write_vector(x, 0, a);
}

/* The one of `count` lanes, a power of two, that the low bits of `index` name. */
static lw_term *pick(lw_terms *t, lw_term *const *lanes, unsigned count, lw_term *index)
{
    if (count == 1)
        return lanes[0];
    unsigned half = count / 2;
    return lw_ite(t, x86_is_bit_set(t, index, lw_trailing_zeros(half)),
                  pick(t, lanes + half, half, index), pick(t, lanes, half, index));
}

static void lift_look_up_bytes(x86_lifter *x)
{
    lw_terms *t = x->terms;
    x86_vector limbs = x86_regroup(t, x86_first_source(x), 64), result = x86_second_source(x);
    for (unsigned i = 0; i < result.count; i++) {
        lw_term *index = result.lanes[i];
        unsigned group = i / 16 * 2;
        lw_term *limb = pick(t, limbs.lanes + group, 2, x86_is_bit_set(t, index, 3));
        lw_term *bit = lw_binary_const(t, LW_OP_MUL, lw_zext(t, lw_zext(t, index, 3), 64), 8);
        result.lanes[i] = lw_ite(t, x86_is_negative(t, index), lw_const(t, 0, 8),
                                 lw_zext(t, lw_binary(t, LW_OP_LSHR, limb, bit), 8));
    }
    x86_write_vector(x, 0, result);
}

static void lift_permute(x86_lifter *x)
{
    x86_vector result = x86_first_source(x), table = x86_second_source(x);
    for (unsigned i = 0; i < result.count; i++)
        result.lanes[i] = pick(x->terms, table.lanes, table.count, result.lanes[i]);
    x86_write_vector(x, 0, result);
}

/* An index counts 32-bit lanes, even to choose among doubles. */
static void lift_permute_in_groups(x86_lifter *x)
{
    if (x86_last_source(x) == 1) {
        lift_shuffle_one(x);
        return;
    }
    x86_vector table = x86_first_source(x), result = x86_second_source(x);
    unsigned group = group_lanes(x);
    for (unsigned i = 0; i < result.count; i++) {
        lw_term *index = lw_extract(x->terms, result.lanes[i], x->rule->width / 64, 2);
        result.lanes[i] = pick(x->terms, table.lanes + i - i % group, group, index);
    }
    x86_write_vector(x, 0, result);
}

#define INTERLEAVE(letter, half)                                                                   \
    X86_SSE(PUNPCK##letter##BW, lift_interleave, .width = 8, .variant = (half)),                   \
        X86_SSE(PUNPCK##letter##WD, lift_interleave, .width = 16, .variant = (half)),              \
        X86_SSE(PUNPCK##letter##DQ, lift_interleave, .width = 32, .variant = (half)),              \
        X86_SSE(PUNPCK##letter##QDQ, lift_interleave, .width = 64, .variant = (half)),             \
        X86_PACKED(UNPCK##letter, lift_interleave, .variant = (half))

const x86_rule x86_vector_shuffle_rules[] = {
    INTERLEAVE(L, LOW),
    INTERLEAVE(H, HIGH),
    X86_SSE(PACKSSWB, lift_pack_signed, .width = 16),
    X86_SSE(PACKSSDW, lift_pack_signed, .width = 32),
    X86_SSE(PACKUSWB, lift_pack_unsigned, .width = 16),
    X86_SSE(PACKUSDW, lift_pack_unsigned, .width = 32),
    X86_SSE(MOVSLDUP, lift_duplicate, .width = 32, .variant = LOW),
    X86_SSE(MOVSHDUP, lift_duplicate, .width = 32, .variant = HIGH),
    X86_SSE(MOVDDUP, lift_duplicate, .width = 64, .variant = LOW),

    X86_SSE(PSHUFD, lift_shuffle_one, .width = 32, .variant = 4),
    X86_RULE(VPERMQ, lift_shuffle_one, .width = 64, .variant = 4),
    X86_RULE(VPERMPD, lift_shuffle_one, .width = 64, .variant = 4),
    X86_SSE(PSHUFLW, lift_shuffle_half, .width = 16, .variant = LOW),
    X86_SSE(PSHUFHW, lift_shuffle_half, .width = 16, .variant = HIGH),
    X86_PACKED(SHUF, lift_shuffle_two),
    X86_RULE(VPERM2I128, lift_choose_groups, .width = 64),
    X86_RULE(VPERM2F128, lift_choose_groups, .width = 64),
    X86_SSE(PALIGNR, lift_align, .width = 8),
    X86_SSE(PSLLDQ, lift_shift_bytes, .width = 8, .op = LW_OP_SHL),
    X86_SSE(PSRLDQ, lift_shift_bytes, .width = 8, .op = LW_OP_LSHR),

    X86_SSE(PBLENDW, lift_blend, .width = 16),
    X86_RULE(VPBLENDD, lift_blend, .width = 32),
    X86_PACKED(BLEND, lift_blend),
    X86_SSE(PBLENDVB, lift_blend_by_signs, .width = 8),
    X86_PACKED(BLENDV, lift_blend_by_signs),

    X86_SSE(PSHUFB, lift_look_up_bytes, .width = 8),
    X86_RULE(VPERMD, lift_permute, .width = 32),
    X86_RULE(VPERMPS, lift_permute, .width = 32),
    X86_RULE(VPERMILPS, lift_permute_in_groups, .width = 32, .variant = 4),
    X86_RULE(VPERMILPD, lift_permute_in_groups, .width = 64, .variant = 2),
    {0},
};
