/* A function's direct jumps, by a linear sweep. */
#include "x86/decode.h"
#include "x86/x86.h"

void lw_x86_find_jumps(lw_program *program, const lw_global *function, lw_jump_list *jumps)
{
    const ZydisInstructionAttributes repeats =
        ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE;
    lw_location start = lw_location_at(function->region, function->offset), target;
    x86_instruction instruction;
    for (lw_location at = start; at - start < function->size && x86_fetch(program, at, &instruction);
         at = instruction.next) {
        if (instruction.info.attributes & repeats)
            LW_PUSH(*jumps, {at, at});
        else if (instruction.info.meta.category != ZYDIS_CATEGORY_CALL &&
                 instruction.info.meta.branch_type != ZYDIS_BRANCH_TYPE_NONE &&
                 x86_direct_target(&instruction, &target) && target - start < function->size)
            LW_PUSH(*jumps, {at, target});
    }
}
