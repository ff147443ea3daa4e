/* Makes one function record itself. The cursor and the hash are variables while it is written, and
 * registers afterwards. */
#include "instrument/writer.h"

#include "ir/marks.h"

typedef LW_VECTOR(lw_planned) plan;

static plan make_plan(lw_writer *writer)
{
    plan steps = {0};
    LW_EACH_INSTRUCTION (instruction, writer->function) {
        if (LLVMIsADbgInfoIntrinsic(instruction))
            continue;
        LW_PUSH(steps, lw_plan_instruction(writer->original, instruction, (uint32_t)steps.count));
        writer->makes_calls |= lw_ir_is_call(instruction);
        writer->appends |= lw_appended_bound(writer->unit->layout, instruction) != 0;
    }
    return steps;
}

/* Gives the function a new first block, for the variables. Returns its terminator. */
static LLVMValueRef add_variables(lw_writer *writer)
{
    const lw_unit_writer *unit = writer->unit;
    LLVMBasicBlockRef body = LLVMGetEntryBasicBlock(writer->function);
    LLVMPositionBuilderAtEnd(writer->builder,
                             LLVMInsertBasicBlockInContext(unit->context, body, ""));
    LLVMSetCurrentDebugLocation2(writer->builder, NULL);
    writer->cursor = LLVMBuildAlloca(writer->builder, unit->pointer, "cursor");
    writer->hash = LLVMBuildAlloca(writer->builder, unit->word, "hash");
    return LLVMBuildBr(writer->builder, body);
}

static bool is_fixed_variable(LLVMValueRef instruction)
{
    LLVMBasicBlockRef block = LLVMGetInstructionParent(instruction);
    return LLVMIsAAllocaInst(instruction) && !LLVMGetPreviousBasicBlock(block) &&
           LLVMIsConstant(LLVMGetOperand(instruction, 0));
}

/* Moves the variables to the new first block, and has them live throughout: those that share no
 * memory can be told apart by their addresses. */
static void settle_frame(const lw_writer *writer, const lw_value_list *unsettled)
{
    LLVMPositionBuilderBefore(writer->builder, writer->cursor);
    LW_EACH (next, *unsettled) {
        if (!LLVMIsAAllocaInst(*next)) {
            LLVMInstructionEraseFromParent(*next);
            continue;
        }
        LLVMInstructionRemoveFromParent(*next);
        LLVMInsertIntoBuilderWithName(writer->builder, *next, "");
    }
}

void lw_write_body(lw_writer *writer)
{
    plan steps = make_plan(writer);
    lw_value_list unsettled = {0};
    LW_EACH (step, steps)
        if (is_fixed_variable(step->instruction) || lw_ir_marks_lifetime(step->instruction))
            LW_PUSH(unsettled, step->instruction);

    lw_way *way = lw_plan_way(writer);
    lw_write_prologue(writer, add_variables(writer));
    lw_write_way(writer, way);
    LW_EACH (step, steps)
        lw_write_instruction(writer, step);
    settle_frame(writer, &unsettled);
    lw_llvm_promote((LLVMValueRef[]){writer->cursor, writer->hash}, 2);
    lw_llvm_forget_effects(writer->function);
    free(steps.items);
    free((void *)unsettled.items);
}
