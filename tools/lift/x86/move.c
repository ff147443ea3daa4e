/* Moves, extensions, exchanges, the stack, and instructions that do nothing. */
#include "x86/flags.h"

static void lift_nothing(x86_lifter *x)
{
    (void)x;
}

static void lift_move(x86_lifter *x)
{
    x86_write(x, 0, lw_zext(x->terms, x86_read(x, 1), x86_width(x, 0)));
}

static void lift_sign_extend(x86_lifter *x)
{
    x86_write(x, 0, lw_sext(x->terms, x86_read(x, 1), x86_width(x, 0)));
}

/* cwd, cdq and cqo. Signed division looks for this term. */
static void lift_spread_sign(x86_lifter *x)
{
    lw_term *value = x86_read(x, 1);
    x86_write(x, 0, lw_binary_const(x->terms, LW_OP_ASHR, value, value->width - 1));
}

static void lift_load_address(x86_lifter *x)
{
    x86_write(x, 0, lw_zext(x->terms, x86_effective_address(x, 1, NULL), x86_width(x, 0)));
}

static void lift_swap_bytes(x86_lifter *x)
{
    lw_term *value = x86_read(x, x->instruction.info.operand_count_visible - 1);
    x86_write(x, 0, lw_unary(x->terms, LW_OP_BSWAP, value));
}

static void lift_conditional_move(x86_lifter *x)
{
    lw_term *condition = x86_condition(x, x->instruction.info.opcode);
    x86_write(x, 0, lw_ite(x->terms, condition, x86_read(x, 1), x86_read(x, 0)));
}

static void lift_set(x86_lifter *x)
{
    x86_write(x, 0, lw_zext(x->terms, x86_condition(x, x->instruction.info.opcode), 8));
}

static void lift_exchange(x86_lifter *x)
{
    lw_term *first = x86_read(x, 0), *second = x86_read(x, 1);
    x86_write(x, 0, second);
    x86_write(x, 1, first);
}

static void lift_push(x86_lifter *x)
{
    x86_push(x, x86_read(x, 0));
}

static void lift_pop(x86_lifter *x)
{
    x86_write(x, 0, x86_pop(x, x86_width(x, 0)));
}

static void lift_leave(x86_lifter *x)
{
    x86_set(x, LW_X86_RSP, x86_get(x, LW_X86_RBP, 64));
    x86_set(x, LW_X86_RBP, x86_pop(x, x->instruction.info.operand_width));
}

static void lift_prefetch(x86_lifter *x)
{
    lw_block_access(x->block, LW_ACCESS_PREFETCH, x86_address(x, 0, NULL), 1);
}

static void lift_load_flags(x86_lifter *x)
{
    x86_set_register(x, ZYDIS_REGISTER_AH, x86_flag_byte(x));
}

static void lift_store_flags(x86_lifter *x)
{
    x86_set_flag_byte(x, x86_get_register(x, ZYDIS_REGISTER_AH));
}

/* The variant is the flag's slot. */
static void lift_clear_flag(x86_lifter *x)
{
    lw_block_set(x->block, x->rule->variant, lw_const(x->terms, 0, 1));
}

static void lift_raise_flag(x86_lifter *x)
{
    lw_block_set(x->block, x->rule->variant, lw_const(x->terms, 1, 1));
}

static void lift_flip_carry(x86_lifter *x)
{
    lw_block_set(x->block, LW_X86_CARRY, lw_not(x->terms, x86_flag(x, LW_X86_CARRY)));
}

const x86_rule x86_move_rules[] = {
    X86_RULE(MOV, lift_move),
    X86_RULE(LEA, lift_load_address),
    X86_RULE(PUSH, lift_push),
    X86_RULE(POP, lift_pop),
    X86_RULE(MOVZX, lift_move),
    X86_RULE(MOVNTI, lift_move),
    X86_RULE(MOVSX, lift_sign_extend),
    X86_RULE(MOVSXD, lift_sign_extend),
    X86_RULE(CBW, lift_sign_extend),
    X86_RULE(CWDE, lift_sign_extend),
    X86_RULE(CDQE, lift_sign_extend),
    X86_RULE(CWD, lift_spread_sign),
    X86_RULE(CDQ, lift_spread_sign),
    X86_RULE(CQO, lift_spread_sign),
    X86_RULE(BSWAP, lift_swap_bytes),
    X86_RULE(MOVBE, lift_swap_bytes),
    X86_RULE(XCHG, lift_exchange),
    X86_RULE(LEAVE, lift_leave),
    X86_CONDITIONAL(CMOV, lift_conditional_move),
    X86_CONDITIONAL(SET, lift_set),

    X86_RULE(LAHF, lift_load_flags),
    X86_RULE(SAHF, lift_store_flags),
    X86_RULE(CLC, lift_clear_flag, .variant = LW_X86_CARRY),
    X86_RULE(STC, lift_raise_flag, .variant = LW_X86_CARRY),
    X86_RULE(CMC, lift_flip_carry),
    X86_RULE(CLD, lift_clear_flag, .variant = LW_X86_DIRECTION),
    X86_RULE(STD, lift_raise_flag, .variant = LW_X86_DIRECTION),

    X86_RULE(PREFETCHT0, lift_prefetch),
    X86_RULE(PREFETCHT1, lift_prefetch),
    X86_RULE(PREFETCHT2, lift_prefetch),
    X86_RULE(PREFETCHNTA, lift_prefetch),
    X86_RULE(PREFETCH, lift_prefetch),
    X86_RULE(PREFETCHW, lift_prefetch),

    X86_RULE(NOP, lift_nothing),
    X86_RULE(ENDBR64, lift_nothing),
    X86_RULE(RDSSPQ, lift_nothing), /* without a shadow stack; the unwinder asks for one this way */
    X86_RULE(PAUSE, lift_nothing),
    X86_RULE(LFENCE, lift_nothing),
    X86_RULE(SFENCE, lift_nothing),
    X86_RULE(MFENCE, lift_nothing),
    X86_RULE(FWAIT, lift_nothing),
    X86_RULE(FNCLEX, lift_nothing),
    {0},
};
