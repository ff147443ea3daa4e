/* Reads and writes vector operands. Registers and memory are both reached in 64-bit limbs. */
#include "x86/vector.h"

unsigned x86_last_source(const x86_lifter *x)
{
    unsigned last = x->instruction.info.operand_count_visible - 1;
    return x86_operand(x, last)->type == ZYDIS_OPERAND_TYPE_IMMEDIATE ? last - 1 : last;
}

static unsigned register_width(ZydisRegister name)
{
    return ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, name);
}

unsigned x86_vector_width(const x86_lifter *x, unsigned operand)
{
    return x86_is_memory(x, operand) ? x86_width(x, operand)
                                     : register_width(x86_operand(x, operand)->reg.value);
}

static x86_vector split(lw_terms *t, x86_vector value, unsigned width)
{
    x86_vector result = {0};
    for (unsigned i = 0; i < value.count; i++)
        for (unsigned bit = 0; bit < value.lanes[i]->width; bit += width)
            result.lanes[result.count++] = lw_extract(t, value.lanes[i], bit, width);
    return result;
}

static x86_vector join_pairs(lw_terms *t, x86_vector value)
{
    x86_vector result = {0};
    for (unsigned i = 0; i < value.count; i += 2) {
        lw_term *low = value.lanes[i];
        lw_term *high = i + 1 < value.count ? value.lanes[i + 1] : x86_like(t, low, 0);
        result.lanes[result.count++] = lw_concat(t, high, low);
    }
    return result;
}

x86_vector x86_regroup(lw_terms *t, x86_vector value, unsigned lane_width)
{
    while (value.count && value.lanes[0]->width < lane_width)
        value = join_pairs(t, value);
    return split(t, value, lane_width);
}

static x86_vector to_limbs(lw_terms *t, x86_vector value, unsigned count)
{
    x86_vector limbs = x86_regroup(t, value, 64);
    for (unsigned i = limbs.count; i < count; i++)
        limbs.lanes[i] = lw_const(t, 0, 64);
    limbs.count = count;
    return limbs;
}

x86_vector x86_get_vector(x86_lifter *x, ZydisRegister name, unsigned lane_width)
{
    x86_vector limbs = {.count = register_width(name) / 64};
    for (unsigned i = 0; i < limbs.count; i++)
        limbs.lanes[i] = x86_get(x, lw_x86_vector_slot(ZydisRegisterGetId(name), i), 64);
    return x86_regroup(x->terms, limbs, lane_width);
}

void x86_set_vector(x86_lifter *x, ZydisRegister name, x86_vector value)
{
    x86_vector limbs = to_limbs(x->terms, value, register_width(name) / 64);
    if (x86_is_vex(x))
        limbs = to_limbs(x->terms, limbs, LW_X86_VECTOR_LIMBS);
    for (unsigned i = 0; i < limbs.count; i++)
        x86_set(x, lw_x86_vector_slot(ZydisRegisterGetId(name), i), limbs.lanes[i]);
}

x86_vector x86_read_vector(x86_lifter *x, unsigned operand, unsigned lane_width)
{
    lw_terms *t = x->terms;
    x86_vector limbs = {.count = x86_vector_width(x, operand) / 64};
    if (limbs.count <= 1) {
        limbs = (x86_vector){2, {lw_zext(t, x86_read(x, operand), 64), lw_const(t, 0, 64)}};
    } else if (x86_is_memory(x, operand)) {
        x86_access(x, operand);
        for (unsigned i = 0; i < limbs.count; i++)
            limbs.lanes[i] = lw_block_load(x->block, 8 * i, 64);
    } else {
        return x86_get_vector(x, x86_operand(x, operand)->reg.value, lane_width);
    }
    return x86_regroup(t, limbs, lane_width);
}

x86_vector x86_first_source(x86_lifter *x)
{
    return x86_read_vector(x, x86_last_source(x) - 1, x->rule->width);
}

x86_vector x86_second_source(x86_lifter *x)
{
    return x86_read_vector(x, x86_last_source(x), x->rule->width);
}

void x86_write_vector(x86_lifter *x, unsigned operand, x86_vector value)
{
    unsigned width = x86_vector_width(x, operand);
    if (width <= 64) {
        x86_write(x, operand, lw_zext(x->terms, to_limbs(x->terms, value, 1).lanes[0], width));
    } else if (x86_is_memory(x, operand)) {
        x86_vector limbs = to_limbs(x->terms, value, width / 64);
        x86_access(x, operand);
        for (unsigned i = 0; i < limbs.count; i++)
            lw_block_store(x->block, 8 * i, limbs.lanes[i]);
    } else {
        x86_set_vector(x, x86_operand(x, operand)->reg.value, value);
    }
}

static lw_term *combine(x86_lifter *x, lw_term *a, lw_term *b)
{
    const x86_rule *rule = x->rule;
    if (rule->op == LW_OP_FDIV) {
        x86_watch_operand(x, a);
        x86_watch_operand(x, b);
    }
    return rule->combine ? rule->combine(x->terms, a, b) : lw_binary(x->terms, rule->op, a, b);
}

void x86_lift_lanewise(x86_lifter *x)
{
    x86_vector a = x86_first_source(x), b = x86_second_source(x);
    for (unsigned i = 0; i < x86_active_lanes(x, &a); i++)
        a.lanes[i] = combine(x, a.lanes[i], b.lanes[i]);
    x86_write_vector(x, 0, a);
}

void x86_lift_horizontal(x86_lifter *x)
{
    x86_vector sources[] = {x86_first_source(x), x86_second_source(x)}, result = sources[0];
    unsigned group = X86_XMM_BITS / x->rule->width;
    for (unsigned i = 0; i < result.count; i++) {
        unsigned place = i % group;
        lw_term *const *pair = sources[2 * place / group].lanes + i - place + 2 * place % group;
        result.lanes[i] = combine(x, pair[0], pair[1]);
    }
    x86_write_vector(x, 0, result);
}

static lw_term *clamp(lw_terms *t, lw_term *value, uint64_t least, uint64_t most, unsigned width)
{
    lw_term *capped = lw_ite(t, lw_slt(t, x86_like(t, value, most), value),
                             lw_const(t, most, width), lw_zext(t, value, width));
    return lw_ite(t, lw_slt(t, value, x86_like(t, value, least)), lw_const(t, least, width),
                  capped);
}

lw_term *x86_saturate_signed(lw_terms *t, lw_term *value, unsigned width)
{
    return clamp(t, value, -lw_sign_bit(width), lw_mask(width - 1), width);
}

lw_term *x86_saturate_unsigned(lw_terms *t, lw_term *value, unsigned width)
{
    return clamp(t, value, 0, lw_mask(width), width);
}
