/* A function's direct jumps, by a linear sweep. */
#include "x86/decode.h"
#include "x86/x86.h"

void lw_x86_find_jumps(lw_program *program, const lw_global *function, lw_jump_list *jumps)
{
    lw_location start = lw_location_at(function->region, function->offset), target;
    x86_instruction instruction;
    for (lw_location at = start;
         at - start < function->size && x86_fetch(program, at, &instruction);
         at = instruction.next) {
        ZydisInstructionCategory category = instruction.info.meta.category;
        bool is_branch = category == ZYDIS_CATEGORY_COND_BR;
        if (x86_repeats(&instruction))
            LW_PUSH(*jumps, {at, at, true});
        else if (category == ZYDIS_CATEGORY_RET)
            LW_PUSH(*jumps, {at, LW_NOWHERE, false});
        else if ((is_branch || category == ZYDIS_CATEGORY_UNCOND_BR) &&
                 x86_direct_target(&instruction, &target))
            LW_PUSH(*jumps, {at, target - start < function->size ? target : LW_NOWHERE, is_branch});
    }
}
