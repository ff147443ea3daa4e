/* Masked moves and gathers. Each element whose mask is negative is an access, the lowest first. */
#include "x86/vector.h"

static void access_element(x86_lifter *x, lw_term *mask, lw_access_kind kind, unsigned operand,
                           lw_term *offset)
{
    lw_block_access_if(x->block, x86_is_negative(x->terms, mask), kind,
                       x86_address(x, operand, offset), mask->width / 8);
}

static lw_term *lane_offset(x86_lifter *x, unsigned lane)
{
    return lw_const(x->terms, lane * x->rule->width / 8, 64);
}

static void store_masked(x86_lifter *x)
{
    x86_vector mask = x86_read_vector(x, 1, x->rule->width);
    x86_vector value = x86_read_vector(x, 2, x->rule->width);
    for (unsigned i = 0; i < mask.count; i++) {
        access_element(x, mask.lanes[i], LW_ACCESS_WRITE, 0, lane_offset(x, i));
        lw_block_store(x->block, 0, value.lanes[i]);
    }
}

static void load_masked(x86_lifter *x)
{
    x86_vector mask = x86_read_vector(x, 1, x->rule->width), value = mask;
    for (unsigned i = 0; i < mask.count; i++) {
        access_element(x, mask.lanes[i], LW_ACCESS_READ, 2, lane_offset(x, i));
        value.lanes[i] = lw_block_load(x->block, 0, x->rule->width);
    }
    x86_write_vector(x, 0, value);
}

static void lift_move_masked(x86_lifter *x)
{
    if (x86_is_memory(x, 0))
        store_masked(x);
    else
        load_masked(x);
}

/* The variant is the width of an index. */
static void lift_gather(x86_lifter *x)
{
    lw_terms *t = x->terms;
    const ZydisDecodedOperandMem *memory = &x86_operand(x, 1)->mem;
    unsigned width = x->rule->width;
    x86_vector indices = x86_get_vector(x, memory->index, x->rule->variant);
    x86_vector value = x86_read_vector(x, 0, width), mask = x86_read_vector(x, 2, width);
    value.count = LW_MIN(value.count, indices.count);
    for (unsigned i = 0; i < value.count; i++) {
        lw_term *index = lw_sext(t, indices.lanes[i], 64);
        access_element(x, mask.lanes[i], LW_ACCESS_READ, 1,
                       lw_binary_const(t, LW_OP_MUL, index, memory->scale));
        value.lanes[i] = lw_ite(t, x86_is_negative(t, mask.lanes[i]),
                                lw_block_load(x->block, 0, width), value.lanes[i]);
    }
    x86_write_vector(x, 0, value);
    x86_write_vector(x, 2, (x86_vector){1, {lw_const(t, 0, 64)}});
}

#define GATHERS(letter, index_width)                                                               \
    X86_RULE(VPGATHER##letter##D, lift_gather, .width = 32, .variant = (index_width)),             \
        X86_RULE(VPGATHER##letter##Q, lift_gather, .width = 64, .variant = (index_width)),         \
        X86_RULE(VGATHER##letter##PS, lift_gather, .width = 32, .variant = (index_width)),         \
        X86_RULE(VGATHER##letter##PD, lift_gather, .width = 64, .variant = (index_width))

const x86_rule x86_vector_masked_rules[] = {
    X86_RULE(VMASKMOVPS, lift_move_masked, .width = 32),
    X86_RULE(VMASKMOVPD, lift_move_masked, .width = 64),
    X86_RULE(VPMASKMOVD, lift_move_masked, .width = 32),
    X86_RULE(VPMASKMOVQ, lift_move_masked, .width = 64),
    GATHERS(D, 32),
    GATHERS(Q, 64),
    {0},
};
