/* Follows the code ahead, along both arms of each branch, until every flag is read or written. */
#include "x86/liveness.h"

typedef ZydisAccessedFlagsMask flag_set;

enum {
    LOOK_AHEAD = 96 /* instructions in all */
};

/* Their slots are SF and SF xor OF, so these two live and die together. */
static const flag_set signed_flags = ZYDIS_CPUFLAG_SF | ZYDIS_CPUFLAG_OF;

static flag_set flags_read(const x86_instruction *instruction)
{
    flag_set read = instruction->info.cpu_flags->tested;
    return read & signed_flags ? read | signed_flags : read;
}

/* Whether the flags may come through an instruction that is listed as writing them. */
static bool may_keep_flags(const x86_instruction *instruction)
{
    const ZydisDecodedInstruction *info = &instruction->info;
    if (info->meta.category == ZYDIS_CATEGORY_SHIFT ||
        info->meta.category == ZYDIS_CATEGORY_ROTATE) {
        const ZydisDecodedOperand *count = &instruction->operands[info->operand_count_visible - 1];
        return count->type != ZYDIS_OPERAND_TYPE_IMMEDIATE ||
               count->imm.value.u % (info->operand_width == 64 ? 64 : 32) == 0;
    }
    return info->meta.category == ZYDIS_CATEGORY_STRINGOP ||
           info->meta.category == ZYDIS_CATEGORY_SYSCALL;
}

static flag_set flags_written(const x86_instruction *instruction)
{
    if (may_keep_flags(instruction))
        return 0;
    const ZydisAccessedFlags *flags = instruction->info.cpu_flags;
    flag_set written = flags->modified | flags->set_0 | flags->set_1 | flags->undefined;
    return (written & signed_flags) == signed_flags ? written : written & ~signed_flags;
}

/* A jump through one pointer at a fixed place, as in the PLT, is a tail call and not a switch. */
static bool is_tail_call(const x86_instruction *jump)
{
    return jump->operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY &&
           jump->operands[0].mem.base == ZYDIS_REGISTER_RIP;
}

/* Those of `pending` that are read from `location` on. Where the code cannot be followed, those of
 * `assumed` count as read. */
static flag_set scan(lw_program *program, lw_location location, flag_set pending, flag_set assumed,
                     int *budget)
{
    flag_set live = 0;
    x86_instruction instruction;
    while (pending && (*budget)-- > 0) {
        if (!x86_fetch(program, location, &instruction))
            return live; /* a path ends here */
        live |= pending & flags_read(&instruction);
        pending &= ~(live | flags_written(&instruction));

        ZydisInstructionCategory category = instruction.info.meta.category;
        if (category == ZYDIS_CATEGORY_CALL || category == ZYDIS_CATEGORY_RET)
            assumed = 0;
        if (instruction.info.meta.branch_type == ZYDIS_BRANCH_TYPE_NONE) {
            location = instruction.next;
        } else if (!x86_direct_target(&instruction, &location)) {
            return assumed && !is_tail_call(&instruction) ? live | pending : live;
        } else if (category == ZYDIS_CATEGORY_COND_BR) {
            live |= scan(program, instruction.next, pending, assumed, budget);
            pending &= ~live;
        }
    }
    return live | (pending & assumed);
}

ZydisAccessedFlagsMask x86_live_flags(lw_program *program, lw_location location)
{
    return scan(program, location, X86_STATUS_FLAGS, X86_STATUS_FLAGS, &(int){LOOK_AHEAD});
}

ZydisAccessedFlagsMask x86_flag_arguments(lw_program *program, lw_location callee)
{
    return scan(program, callee, X86_STATUS_FLAGS, 0, &(int){LOOK_AHEAD});
}

/* Whether the code from `location` to the end of its function has a return or a jump out.
 * Past the PLT, the ABI holds. */
static bool may_return(lw_program *program, lw_location location)
{
    const lw_global *function = x86_code_at(program, location);
    x86_instruction instruction;
    while (x86_code_at(program, location) == function &&
           x86_fetch(program, location, &instruction)) {
        lw_location target;
        ZydisInstructionCategory category = instruction.info.meta.category;
        if (category == ZYDIS_CATEGORY_RET)
            return true;
        if (category == ZYDIS_CATEGORY_UNCOND_BR && !is_tail_call(&instruction) &&
            (!x86_direct_target(&instruction, &target) || x86_code_at(program, target) != function))
            return true;
        location = instruction.next;
    }
    return false;
}

/* Whether the straight-line code at `location` tests a flag that it has not set. Saving all the
 * flags, to restore them later, is not testing them. */
static bool tests_flags_at_once(lw_program *program, lw_location location)
{
    flag_set pending = X86_STATUS_FLAGS;
    x86_instruction instruction;
    for (; pending && x86_fetch(program, location, &instruction); location = instruction.next) {
        flag_set read = instruction.info.cpu_flags->tested & X86_STATUS_FLAGS;
        if (read != X86_STATUS_FLAGS && (read & pending))
            return true;
        if (instruction.info.meta.branch_type != ZYDIS_BRANCH_TYPE_NONE)
            break;
        pending &= ~flags_written(&instruction);
    }
    return false;
}

/* After a call that never returns comes unrelated code, which may well begin by testing a flag. */
bool x86_returns_flags(lw_program *program, const x86_instruction *call)
{
    lw_location callee;
    return x86_direct_target(call, &callee) && tests_flags_at_once(program, call->next) &&
           may_return(program, callee);
}
