/* Moves of whole vectors and of single lanes, extensions, broadcasts and bitwise logic. */
#include "x86/vector.h"

static void write_lane(x86_lifter *x, lw_term *lane)
{
    x86_write_vector(x, 0, (x86_vector){1, {lane}});
}

static void lift_move(x86_lifter *x)
{
    x86_write_vector(x, 0, x86_read_vector(x, 1, 64));
}

static void lift_move_lowest(x86_lifter *x)
{
    write_lane(x, x86_second_source(x).lanes[0]);
}

static void insert_lane(x86_lifter *x, unsigned to, unsigned from)
{
    x86_vector value = x86_first_source(x);
    value.lanes[to % value.count] = x86_second_source(x).lanes[from];
    x86_write_vector(x, 0, value);
}

static void lift_move_scalar(x86_lifter *x)
{
    if (x86_is_memory(x, 0) || x86_is_memory(x, 1))
        lift_move_lowest(x);
    else
        insert_lane(x, 0, 0);
}

/* The variant says which half of the register. */
static void lift_move_half(x86_lifter *x)
{
    if (x86_is_memory(x, 0))
        write_lane(x, x86_second_source(x).lanes[x->rule->variant]);
    else
        insert_lane(x, x->rule->variant, 0);
}

static void lift_move_high_to_low(x86_lifter *x)
{
    insert_lane(x, 0, 1);
}

static void lift_insert(x86_lifter *x)
{
    insert_lane(x, x86_immediate_byte(x), 0);
}

static void lift_extract(x86_lifter *x)
{
    x86_vector value = x86_second_source(x);
    write_lane(x, value.lanes[x86_immediate_byte(x) % value.count]);
}

static void lift_insert_and_clear(x86_lifter *x)
{
    unsigned control = x86_immediate_byte(x);
    unsigned from = x86_is_memory(x, x86_last_source(x)) ? 0 : control >> 6;
    x86_vector value = x86_first_source(x);
    value.lanes[control >> 4 & 3] = x86_second_source(x).lanes[from];
    for (unsigned i = 0; i < value.count; i++)
        if (control >> i & 1)
            value.lanes[i] = lw_const(x->terms, 0, 32);
    x86_write_vector(x, 0, value);
}

static void lift_insert_xmm(x86_lifter *x)
{
    x86_vector value = x86_first_source(x), half = x86_second_source(x);
    for (unsigned i = 0; i < half.count; i++)
        value.lanes[x86_immediate_byte(x) % 2 * half.count + i] = half.lanes[i];
    x86_write_vector(x, 0, value);
}

static void lift_extract_xmm(x86_lifter *x)
{
    x86_vector value = x86_second_source(x);
    unsigned low = x86_immediate_byte(x) % 2 * 2;
    x86_write_vector(x, 0, (x86_vector){2, {value.lanes[low], value.lanes[low + 1]}});
}

/* The variant is the number of lanes that are repeated. */
static void lift_broadcast(x86_lifter *x)
{
    x86_vector source = x86_second_source(x);
    x86_vector value = {.count = x86_vector_width(x, 0) / x->rule->width};
    for (unsigned i = 0; i < value.count; i++)
        value.lanes[i] = source.lanes[i % x->rule->variant];
    x86_write_vector(x, 0, value);
}

/* The variant is the width of the new lanes. */
static void lift_extend(x86_lifter *x)
{
    x86_vector value = x86_second_source(x);
    value.count = x86_vector_width(x, 0) / x->rule->variant;
    for (unsigned i = 0; i < value.count; i++)
        value.lanes[i] = lw_convert(x->terms, x->rule->op, value.lanes[i], x->rule->variant);
    x86_write_vector(x, 0, value);
}

static void lift_gather_signs(x86_lifter *x)
{
    x86_vector signs = x86_second_source(x);
    for (unsigned i = 0; i < signs.count; i++)
        signs.lanes[i] = x86_is_negative(x->terms, signs.lanes[i]);
    x86_write_vector(x, 0, signs);
}

/* The variant is the first limb to clear. */
static void lift_clear_registers(x86_lifter *x)
{
    for (unsigned number = 0; number < LW_X86_VECTOR_COUNT; number++)
        for (unsigned limb = x->rule->variant; limb < LW_X86_VECTOR_LIMBS; limb++)
            x86_set(x, lw_x86_vector_slot(number, limb), lw_const(x->terms, 0, 64));
}

#define EXTENSIONS(sizes, from, to)                                                                \
    X86_SSE(PMOVZX##sizes, lift_extend, .op = LW_OP_ZEXT, .width = (from), .variant = (to)),       \
        X86_SSE(PMOVSX##sizes, lift_extend, .op = LW_OP_SEXT, .width = (from), .variant = (to))

#define LOGIC(name, combiner)                                                                      \
    X86_SSE(P##name, x86_lift_lanewise, .width = 64, .combine = (combiner)),                       \
        X86_SSE(name##PS, x86_lift_lanewise, .width = 64, .combine = (combiner)),                  \
        X86_SSE(name##PD, x86_lift_lanewise, .width = 64, .combine = (combiner))

const x86_rule x86_vector_move_rules[] = {
    X86_SSE(MOVUPS, lift_move, .alignment = X86_ALIGNED_NEVER),
    X86_SSE(MOVUPD, lift_move, .alignment = X86_ALIGNED_NEVER),
    X86_SSE(MOVDQU, lift_move, .alignment = X86_ALIGNED_NEVER),
    X86_SSE(LDDQU, lift_move, .alignment = X86_ALIGNED_NEVER),
    X86_SSE(MOVAPS, lift_move, .alignment = X86_ALIGNED_ALWAYS),
    X86_SSE(MOVAPD, lift_move, .alignment = X86_ALIGNED_ALWAYS),
    X86_SSE(MOVDQA, lift_move, .alignment = X86_ALIGNED_ALWAYS),
    X86_SSE(MOVNTPS, lift_move, .alignment = X86_ALIGNED_ALWAYS),
    X86_SSE(MOVNTPD, lift_move, .alignment = X86_ALIGNED_ALWAYS),
    X86_SSE(MOVNTDQ, lift_move, .alignment = X86_ALIGNED_ALWAYS),
    X86_SSE(MOVNTDQA, lift_move, .alignment = X86_ALIGNED_ALWAYS),

    X86_SSE(MOVD, lift_move_lowest, .width = 32),
    X86_SSE(MOVQ, lift_move_lowest, .width = 64),
    X86_SSE(MOVSS, lift_move_scalar, .width = 32),
    X86_SSE(MOVSD, lift_move_scalar, .width = 64),
    X86_SSE(MOVLPS, lift_move_half, .width = 64, .variant = 0),
    X86_SSE(MOVLPD, lift_move_half, .width = 64, .variant = 0),
    X86_SSE(MOVHPS, lift_move_half, .width = 64, .variant = 1),
    X86_SSE(MOVHPD, lift_move_half, .width = 64, .variant = 1),
    X86_SSE(MOVLHPS, lift_move_half, .width = 64, .variant = 1),
    X86_SSE(MOVHLPS, lift_move_high_to_low, .width = 64),

    X86_EACH_LANE(PINSR, lift_insert),
    X86_EACH_LANE(PEXTR, lift_extract),
    X86_SSE(INSERTPS, lift_insert_and_clear, .width = 32),
    X86_SSE(EXTRACTPS, lift_extract, .width = 32),
    X86_RULE(VINSERTI128, lift_insert_xmm, .width = 64),
    X86_RULE(VINSERTF128, lift_insert_xmm, .width = 64),
    X86_RULE(VEXTRACTI128, lift_extract_xmm, .width = 64),
    X86_RULE(VEXTRACTF128, lift_extract_xmm, .width = 64),

    X86_RULE(VPBROADCASTB, lift_broadcast, .width = 8, .variant = 1),
    X86_RULE(VPBROADCASTW, lift_broadcast, .width = 16, .variant = 1),
    X86_RULE(VPBROADCASTD, lift_broadcast, .width = 32, .variant = 1),
    X86_RULE(VPBROADCASTQ, lift_broadcast, .width = 64, .variant = 1),
    X86_RULE(VBROADCASTSS, lift_broadcast, .width = 32, .variant = 1),
    X86_RULE(VBROADCASTSD, lift_broadcast, .width = 64, .variant = 1),
    X86_RULE(VBROADCASTI128, lift_broadcast, .width = 64, .variant = 2),
    X86_RULE(VBROADCASTF128, lift_broadcast, .width = 64, .variant = 2),

    EXTENSIONS(BW, 8, 16),
    EXTENSIONS(BD, 8, 32),
    EXTENSIONS(BQ, 8, 64),
    EXTENSIONS(WD, 16, 32),
    EXTENSIONS(WQ, 16, 64),
    EXTENSIONS(DQ, 32, 64),

    X86_SSE(PMOVMSKB, lift_gather_signs, .width = 8),
    X86_SSE(MOVMSKPS, lift_gather_signs, .width = 32),
    X86_SSE(MOVMSKPD, lift_gather_signs, .width = 64),

    LOGIC(AND, lw_and),
    LOGIC(ANDN, x86_and_not),
    LOGIC(OR, lw_or),
    LOGIC(XOR, lw_xor),

    X86_RULE(VZEROUPPER, lift_clear_registers, .variant = 2),
    X86_RULE(VZEROALL, lift_clear_registers, .variant = 0),
    {0},
};
