/* Jumps, branches, calls, returns and traps: everything that ends a block. */
#include "x86/flags.h"
#include "x86/liveness.h"

static void keep_only_flags(x86_lifter *x, ZydisAccessedFlagsMask live)
{
    static const ZydisAccessedFlagsMask needed_for[] = {
        [LW_X86_CARRY] = ZYDIS_CPUFLAG_CF,  [LW_X86_ZERO] = ZYDIS_CPUFLAG_ZF,
        [LW_X86_SIGN] = ZYDIS_CPUFLAG_SF,   [LW_X86_LESS] = ZYDIS_CPUFLAG_OF,
        [LW_X86_PARITY] = ZYDIS_CPUFLAG_PF, [LW_X86_ADJUST] = ZYDIS_CPUFLAG_AF,
    };
    for (unsigned slot = LW_X86_CARRY; slot <= LW_X86_ADJUST; slot++)
        if (!(live & needed_for[slot]))
            lw_block_discard(x->block, slot);
}

void x86_jump(x86_lifter *x, lw_location target)
{
    keep_only_flags(x, x86_live_flags(x->program, target));
    lw_block_jump(x->block, target);
    x->ended = true;
}

void x86_branch(x86_lifter *x, lw_term *condition, lw_location taken)
{
    lw_location next = x->instruction.next;
    keep_only_flags(x, x86_live_flags(x->program, taken) | x86_live_flags(x->program, next));
    lw_block_branch(x->block, condition, taken, next);
    x->ended = true;
}

void x86_stop(x86_lifter *x, lw_end end, const char *detail)
{
    keep_only_flags(x, 0);
    lw_block_stop(x->block, end, detail);
    x->ended = true;
}

static void jump_to(x86_lifter *x, lw_term *address, ZydisAccessedFlagsMask live)
{
    keep_only_flags(x, live);
    lw_block_jump_to(x->block, address);
    x->ended = true;
}

static void lift_jump(x86_lifter *x)
{
    lw_location target;
    if (x86_direct_target(&x->instruction, &target))
        x86_jump(x, target);
    else
        jump_to(x, x86_read(x, 0), x86_live_flags(x->program, x->instruction.location));
}

static void branch_if(x86_lifter *x, lw_term *condition)
{
    lw_location target;
    x86_direct_target(&x->instruction, &target);
    x86_branch(x, condition, target);
}

static void lift_branch(x86_lifter *x)
{
    branch_if(x, x86_condition(x, x->instruction.info.opcode));
}

static lw_term *counter(x86_lifter *x)
{
    return x86_get(x, LW_X86_RCX, x->instruction.info.address_width);
}

static void lift_branch_on_counter(x86_lifter *x)
{
    branch_if(x, x86_is_zero(x->terms, counter(x)));
}

static void lift_loop(x86_lifter *x)
{
    x86_set(x, LW_X86_RCX, x86_plus(x->terms, counter(x), -1));
    branch_if(x, lw_not(x->terms, x86_is_zero(x->terms, counter(x))));
}

static void lift_call(x86_lifter *x)
{
    lw_location callee;
    lw_term *pointer = x86_direct_target(&x->instruction, &callee) ? NULL : x86_read(x, 0);
    x86_push(x, x86_location_address(x, x->instruction.next));
    if (pointer) {
        jump_to(x, pointer, 0);
    } else if (x86_returns_flags(x->program, &x->instruction)) {
        x86_stop(x, LW_END_UNKNOWN_INSTRUCTION, "a call that returns its result in the flags");
    } else {
        keep_only_flags(x, x86_flag_arguments(x->program, callee));
        lw_block_jump(x->block, callee);
        x->ended = true;
    }
}

static void lift_return(x86_lifter *x)
{
    lw_term *address = x86_pop(x, 64);
    if (x->instruction.info.operand_count_visible)
        x86_set(x, LW_X86_RSP,
                x86_plus(x->terms, x86_get(x, LW_X86_RSP, 64), x86_operand(x, 0)->imm.value.u));
    jump_to(x, address, 0);
}

static void lift_trap(x86_lifter *x)
{
    x86_stop(x, LW_END_TRAP, ZydisMnemonicGetString(x->instruction.info.mnemonic));
}

const x86_rule x86_control_rules[] = {
    X86_RULE(CALL, lift_call),
    X86_RULE(RET, lift_return),
    X86_RULE(JMP, lift_jump),
    X86_CONDITIONAL(J, lift_branch),
    X86_RULE(JRCXZ, lift_branch_on_counter),
    X86_RULE(JECXZ, lift_branch_on_counter),
    X86_RULE(LOOP, lift_loop),
    X86_RULE(UD0, lift_trap),
    X86_RULE(UD1, lift_trap),
    X86_RULE(UD2, lift_trap),
    X86_RULE(INT3, lift_trap),
    X86_RULE(HLT, lift_trap),
    {0},
};
