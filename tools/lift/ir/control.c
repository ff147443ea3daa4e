/* Branches, switches and phis. */
#include "lift/ir/lower.h"

#include "bridge/values.h"
#include "ir/instruction.h"
#include "ir/wide.h"

lw_location lw_ir_successor(const lw_ir_lowering *lowering, unsigned successor)
{
    LLVMBasicBlockRef target = LLVMGetSuccessor(lowering->instruction, successor);
    if (!LLVMIsAPHINode(LLVMGetFirstInstruction(target)))
        return lw_ir_location(lowering, lw_ir_block_start(lowering->program, target));
    return lw_ir_edge(lowering,
                      successor + (lw_ir_is_call(lowering->instruction) ? LW_IR_CALL_EDGES : 0));
}

/* All are read before any is set, since one may be another's operand. */
lw_ir_outcome lw_ir_set_phis(lw_ir_lowering *lowering, unsigned successor)
{
    LLVMBasicBlockRef from = LLVMGetInstructionParent(lowering->instruction);
    LLVMBasicBlockRef target = LLVMGetSuccessor(lowering->instruction, successor);
    uint32_t start = lw_ir_block_start(lowering->program, target);
    LW_VECTOR(lw_ir_value) values = {0};
    for (LLVMValueRef phi = LLVMGetFirstInstruction(target); LLVMIsAPHINode(phi);
         phi = LLVMGetNextInstruction(phi))
        LW_PUSH(values, lw_ir_operand(&lowering->reader, lw_ir_incoming(phi, from)));

    lw_ir_outcome outcome = values.count ? LW_IR_GOES_ON : LW_IR_NOT_KNOWN;
    for (uint32_t i = 0; i < values.count && outcome == LW_IR_GOES_ON; i++) {
        lw_ir_seek(lowering, start + i);
        outcome = lw_ir_define(lowering, values.items[i]);
    }
    free(values.items);
    if (outcome != LW_IR_GOES_ON)
        return outcome;
    lw_block_jump(lowering->block, lw_ir_location(lowering, start));
    return LW_IR_ENDS_BLOCK;
}

static lw_ir_outcome branch(lw_ir_lowering *lowering)
{
    if (LLVMGetNumSuccessors(lowering->instruction) == 1)
        return LW_IR_GOES_ON;
    lw_ir_value condition =
        lw_ir_operand(&lowering->reader, LLVMGetCondition(lowering->instruction));
    lw_block_branch(lowering->block, condition.parts[0], lw_ir_successor(lowering, 0),
                    lw_ir_successor(lowering, 1));
    return LW_IR_ENDS_BLOCK;
}

lw_term *lw_ir_code_address(const lw_ir_lowering *lowering, lw_location location)
{
    return lw_region_address(lowering->terms, &lowering->program->base,
                             lw_location_region(location), (int64_t)lw_location_offset(location));
}

typedef lw_term *successor_test(lw_ir_lowering *lowering, unsigned successor);

/* Goes to the successor that passes `test`, or else to the first. However many ways lead to one
 * block, they are one path. */
static lw_ir_outcome dispatch(lw_ir_lowering *lowering, successor_test *test)
{
    LLVMValueRef instruction = lowering->instruction;
    unsigned count = LLVMGetNumSuccessors(instruction);
    lw_term **conditions = LW_ARENA_NEW(lowering->reader.arena, lw_term *, count);
    lw_map first_way = {0};
    for (unsigned i = 1; i < count; i++) {
        if (LLVMGetSuccessor(instruction, i) == LLVMGetSuccessor(instruction, 0))
            continue;
        uint64_t *first = lw_map_at(&first_way, (uintptr_t)LLVMGetSuccessor(instruction, i));
        *first = *first ? *first : i;
        lw_term *passes = test(lowering, i), *so_far = conditions[*first];
        conditions[*first] = so_far ? lw_or(lowering->terms, so_far, passes) : passes;
    }
    lw_map_free(&first_way);

    lw_term *target = lw_ir_code_address(lowering, lw_ir_successor(lowering, 0));
    for (unsigned i = count; i-- > 1;)
        if (conditions[i])
            target = lw_ite(lowering->terms, conditions[i],
                            lw_ir_code_address(lowering, lw_ir_successor(lowering, i)), target);
    lw_block_jump_to(lowering->block, target);
    return LW_IR_ENDS_BLOCK;
}

static lw_term *is_case(lw_ir_lowering *lowering, unsigned successor)
{
    const lw_ir_reader *reader = &lowering->reader;
    lw_ir_value label = lw_ir_operand(reader, lw_llvm_case_value(lowering->instruction, successor));
    return lw_wide_compare(reader, LW_OP_EQ, lw_ir_value_at(lowering, 0), label);
}

static lw_ir_outcome select_case(lw_ir_lowering *lowering)
{
    return dispatch(lowering, is_case);
}

static lw_term *is_label(lw_ir_lowering *lowering, unsigned successor)
{
    LLVMBasicBlockRef target = LLVMGetSuccessor(lowering->instruction, successor);
    lw_location start = lw_ir_location(lowering, lw_ir_block_start(lowering->program, target));
    return lw_eq(lowering->terms, lw_ir_term_at(lowering, 0), lw_ir_code_address(lowering, start));
}

static lw_ir_outcome unreachable(lw_ir_lowering *lowering)
{
    lw_block_stop(lowering->block, LW_END_TRAP, "unreachable");
    return LW_IR_ENDS_BLOCK;
}

static lw_ir_outcome go_to_label(lw_ir_lowering *lowering)
{
    unsigned count = LLVMGetNumSuccessors(lowering->instruction);
    if (!count)
        return unreachable(lowering);
    lw_term *is_listed = is_label(lowering, 0);
    for (unsigned i = 1; i < count; i++)
        is_listed = lw_or(lowering->terms, is_listed, is_label(lowering, i));
    lw_block_stop_if(lowering->block, lw_not(lowering->terms, is_listed), LW_END_TRAP,
                     "a jump to what is not one of the function's labels");
    return dispatch(lowering, is_label);
}

const lw_ir_effect lw_ir_control_effects[] = {
    {"br", branch},
    {"switch", select_case},
    {"indirectbr", go_to_label},
    {"unreachable", unreachable},
    {0},
};
