/* The string instructions. A repeated one is a loop of one instruction, as single-stepping shows
 * it: it runs once for each element, or once with no access if there are none. */
#include "x86/flags.h"

/* Variants: what an instruction reads from, and what it writes to or compares with. */
enum {
    FROM_MEMORY = 1, /* at rsi, or else from the accumulator */
    TO_MEMORY = 2,   /* at rdi, or else to the accumulator */
    PORT = 4,        /* takes the place of the accumulator */
};

static bool repeats(const x86_lifter *x)
{
    return x86_repeats(&x->instruction);
}

static lw_term *get_pointer(x86_lifter *x, lw_x86_slot slot)
{
    return x86_get(x, slot, x->instruction.info.address_width);
}

static lw_term *has_element(x86_lifter *x)
{
    if (!repeats(x))
        return lw_const(x->terms, 1, 1);
    return lw_not(x->terms, x86_is_zero(x->terms, get_pointer(x, LW_X86_RCX)));
}

static void advance(x86_lifter *x, lw_term *active, lw_x86_slot slot, lw_term *step)
{
    lw_term *old = get_pointer(x, slot);
    x86_set_register_if(x, ZYDIS_REGISTER_RAX + slot, active,
                        lw_add(x->terms, old, lw_zext(x->terms, step, old->width)));
}

static unsigned operand_at(const x86_lifter *x, lw_x86_slot pointer)
{
    ZydisRegister base = x86_operand(x, 0)->mem.base;
    return x86_is_memory(x, 0) && ZydisRegisterGetId(base) == (int)pointer ? 0 : 1;
}

static void access_element(x86_lifter *x, lw_term *active, lw_access_kind kind, lw_x86_slot pointer)
{
    lw_terms *t = x->terms;
    uint64_t size = x->rule->width / 8;
    lw_block_access_if(x->block, active, kind, x86_address(x, operand_at(x, pointer), NULL), size);
    advance(
        x, active, pointer,
        lw_ite(t, x86_flag(x, LW_X86_DIRECTION), lw_const(t, -size, 64), lw_const(t, size, 64)));
}

static lw_term *read_source(x86_lifter *x, lw_term *active)
{
    if (x->rule->variant == (PORT | TO_MEMORY))
        return x86_fresh(x, x->rule->width);
    if (!(x->rule->variant & FROM_MEMORY))
        return x86_get(x, LW_X86_RAX, x->rule->width);
    access_element(x, active, LW_ACCESS_READ, LW_X86_RSI);
    return lw_block_load(x->block, 0, x->rule->width);
}

static void repeat_while(x86_lifter *x, lw_term *active, lw_term *condition)
{
    if (!repeats(x))
        return;
    advance(x, active, LW_X86_RCX, lw_const(x->terms, -1, 64));
    x86_branch(x, lw_and(x->terms, has_element(x), condition), x->instruction.location);
}

static void lift_transfer(x86_lifter *x)
{
    lw_term *active = has_element(x), *value = read_source(x, active);
    if (x->rule->variant & TO_MEMORY) {
        access_element(x, active, LW_ACCESS_WRITE, LW_X86_RDI);
        lw_block_store(x->block, 0, value);
    } else if (!(x->rule->variant & PORT)) {
        x86_set_register_if(x, x86_operand(x, 0)->reg.value, active, value);
    }
    repeat_while(x, active, lw_const(x->terms, 1, 1));
}

static void lift_port_transfer(x86_lifter *x)
{
    lw_block_effect(x->block, LW_EFFECT_PRIVILEGED);
    lift_transfer(x);
}

static void lift_compare(x86_lifter *x)
{
    lw_terms *t = x->terms;
    lw_term *active = has_element(x), *a = read_source(x, active);
    access_element(x, active, LW_ACCESS_READ, LW_X86_RDI);
    lw_term *b = lw_block_load(x->block, 0, a->width);
    x86_set_flags_if(x, active, x86_difference_flags(t, a, b, lw_const(t, 0, 1)));
    bool until_equal = x->instruction.info.attributes & ZYDIS_ATTRIB_HAS_REPNE;
    repeat_while(x, active, until_equal ? lw_ne(t, a, b) : lw_eq(t, a, b));
}

#define UP_TO_32_BITS(stem, lift, places)                                                          \
    X86_RULE(stem##B, lift, .width = 8, .variant = (places)),                                      \
        X86_RULE(stem##W, lift, .width = 16, .variant = (places)),                                 \
        X86_RULE(stem##D, lift, .width = 32, .variant = (places))

#define EACH_WIDTH(stem, lift, places)                                                             \
    UP_TO_32_BITS(stem, lift, places), X86_RULE(stem##Q, lift, .width = 64, .variant = (places))

const x86_rule x86_string_rules[] = {
    EACH_WIDTH(MOVS, lift_transfer, FROM_MEMORY | TO_MEMORY),
    EACH_WIDTH(STOS, lift_transfer, TO_MEMORY),
    EACH_WIDTH(LODS, lift_transfer, FROM_MEMORY),
    EACH_WIDTH(CMPS, lift_compare, FROM_MEMORY | TO_MEMORY),
    EACH_WIDTH(SCAS, lift_compare, TO_MEMORY),
    UP_TO_32_BITS(INS, lift_port_transfer, PORT | TO_MEMORY),
    UP_TO_32_BITS(OUTS, lift_port_transfer, PORT | FROM_MEMORY),
    {0},
};
