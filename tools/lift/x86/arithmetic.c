/* Addition, subtraction and logic, with their atomic forms. */
#include "x86/flags.h"

/* Variants. */
enum {
    WITH_CARRY = 1,
    FLAGS_ONLY = 2,
};

static lw_term *carry_in(x86_lifter *x)
{
    return x->rule->variant & WITH_CARRY ? x86_flag(x, LW_X86_CARRY) : lw_const(x->terms, 0, 1);
}

static void finish(x86_lifter *x, lw_term *result, x86_flags flags)
{
    if (!(x->rule->variant & FLAGS_ONLY))
        x86_write(x, 0, result);
    x86_set_flags(x, flags);
}

static void add(x86_lifter *x, lw_term *a, lw_term *b)
{
    lw_terms *t = x->terms;
    lw_term *carry = carry_in(x);
    finish(x, lw_add(t, lw_add(t, a, b), lw_zext(t, carry, a->width)),
           x86_sum_flags(t, a, b, carry));
}

static void subtract(x86_lifter *x, lw_term *a, lw_term *b)
{
    lw_terms *t = x->terms;
    lw_term *borrow = carry_in(x);
    finish(x, lw_sub(t, lw_sub(t, a, b), lw_zext(t, borrow, a->width)),
           x86_difference_flags(t, a, b, borrow));
}

static void lift_add(x86_lifter *x)
{
    add(x, x86_read(x, 0), x86_read(x, 1));
}

static void lift_subtract(x86_lifter *x)
{
    subtract(x, x86_read(x, 0), x86_read(x, 1));
}

static void lift_negate(x86_lifter *x)
{
    subtract(x, lw_const(x->terms, 0, x86_width(x, 0)), x86_read(x, 0));
}

static void step_by_one(x86_lifter *x, void (*step)(x86_lifter *, lw_term *, lw_term *))
{
    lw_term *carry = x86_flag(x, LW_X86_CARRY);
    step(x, x86_read(x, 0), lw_const(x->terms, 1, x86_width(x, 0)));
    lw_block_set(x->block, LW_X86_CARRY, carry);
}

static void lift_increment(x86_lifter *x)
{
    step_by_one(x, add);
}

static void lift_decrement(x86_lifter *x)
{
    step_by_one(x, subtract);
}

/* Adds with `carry` coming in, and gives the carry out. */
static lw_term *add_in_chain(x86_lifter *x, lw_term *carry)
{
    lw_terms *t = x->terms;
    lw_term *a = x86_read(x, 0), *b = x86_read(x, 1);
    x86_write(x, 0, lw_add(t, lw_add(t, a, b), lw_zext(t, carry, a->width)));
    return x86_sum_flags(t, a, b, carry).carry;
}

static void lift_add_in_carry_chain(x86_lifter *x)
{
    lw_block_set(x->block, LW_X86_CARRY, add_in_chain(x, x86_flag(x, LW_X86_CARRY)));
}

static void lift_add_in_overflow_chain(x86_lifter *x)
{
    lw_block_set(x->block, LW_X86_LESS, x86_less_for_overflow(x, add_in_chain(x, x86_overflow(x))));
}

static void lift_logic(x86_lifter *x)
{
    unsigned last = x->instruction.info.operand_count_visible - 1;
    lw_term *result = x->rule->combine(x->terms, x86_read(x, last - 1), x86_read(x, last));
    finish(x, result, x86_result_flags(x->terms, result));
}

static void lift_not(x86_lifter *x)
{
    x86_write(x, 0, lw_not(x->terms, x86_read(x, 0)));
}

static void lift_exchange_and_add(x86_lifter *x)
{
    lw_term *old = x86_read(x, 0), *addend = x86_read(x, 1);
    x86_write(x, 1, old);
    add(x, old, addend);
}

static void lift_compare_and_exchange(x86_lifter *x)
{
    lw_terms *t = x->terms;
    lw_term *found = x86_read(x, 0), *wanted = x86_read(x, 1), *expected = x86_read(x, 2);
    x86_flags flags = x86_difference_flags(t, expected, found, lw_const(t, 0, 1));
    x86_set_flags(x, flags);
    x86_set_register_if(x, x86_operand(x, 2)->reg.value, lw_not(t, flags.zero), found);
    if (x86_is_memory(x, 0))
        x86_write(x, 0, lw_ite(t, flags.zero, wanted, found));
    else
        x86_set_register_if(x, x86_operand(x, 0)->reg.value, flags.zero, wanted);
}

static void lift_compare_and_exchange_pair(x86_lifter *x)
{
    lw_terms *t = x->terms;
    unsigned width = x86_width(x, 0) / 2;
    x86_access(x, 0);
    lw_term *low = lw_block_load(x->block, 0, width);
    lw_term *high = lw_block_load(x->block, width / 8, width);
    lw_term *equal = lw_and(t, lw_eq(t, low, x86_get(x, LW_X86_RAX, width)),
                            lw_eq(t, high, x86_get(x, LW_X86_RDX, width)));
    lw_block_store(x->block, 0, lw_ite(t, equal, x86_get(x, LW_X86_RBX, width), low));
    lw_block_store(x->block, width / 8, lw_ite(t, equal, x86_get(x, LW_X86_RCX, width), high));
    x86_set_register_if(x, ZYDIS_REGISTER_RAX, lw_not(t, equal), low);
    x86_set_register_if(x, ZYDIS_REGISTER_RDX, lw_not(t, equal), high);
    lw_block_set(x->block, LW_X86_ZERO, equal);
}

const x86_rule x86_arithmetic_rules[] = {
    X86_RULE(ADD, lift_add),
    X86_RULE(ADC, lift_add, .variant = WITH_CARRY),
    X86_RULE(SUB, lift_subtract),
    X86_RULE(SBB, lift_subtract, .variant = WITH_CARRY),
    X86_RULE(CMP, lift_subtract, .variant = FLAGS_ONLY),
    X86_RULE(NEG, lift_negate),
    X86_RULE(INC, lift_increment),
    X86_RULE(DEC, lift_decrement),
    X86_RULE(ADCX, lift_add_in_carry_chain),
    X86_RULE(ADOX, lift_add_in_overflow_chain),

    X86_RULE(AND, lift_logic, .combine = lw_and),
    X86_RULE(TEST, lift_logic, .combine = lw_and, .variant = FLAGS_ONLY),
    X86_RULE(OR, lift_logic, .combine = lw_or),
    X86_RULE(XOR, lift_logic, .combine = lw_xor),
    X86_RULE(ANDN, lift_logic, .combine = x86_and_not),
    X86_RULE(NOT, lift_not),

    X86_RULE(XADD, lift_exchange_and_add),
    X86_RULE(CMPXCHG, lift_compare_and_exchange),
    X86_RULE(CMPXCHG8B, lift_compare_and_exchange_pair),
    X86_RULE(CMPXCHG16B, lift_compare_and_exchange_pair),
    {0},
};
