/* Makes one function record itself. The cursor and the hash are variables while it is written, and
 * registers afterwards. */
#include "instrument/writer.h"

#define EACH_INSTRUCTION(instruction, function)                                                    \
    for (LLVMBasicBlockRef block_ = LLVMGetFirstBasicBlock(function); block_;                      \
         block_ = LLVMGetNextBasicBlock(block_))                                                   \
        for (LLVMValueRef instruction = LLVMGetFirstInstruction(block_); instruction;              \
             instruction = LLVMGetNextInstruction(instruction))

typedef LW_VECTOR(lw_planned) plan;

const char *lw_twin_obstacle(LLVMValueRef function)
{
    unsigned naked = LLVMGetEnumAttributeKindForName("naked", strlen("naked"));
    if (LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function)))
        return "it is variadic";
    if (LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, naked))
        return "it is naked";
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(function));
    uint64_t bytes = 0;
    for (LLVMValueRef next = LLVMGetFirstParam(function); next; next = LLVMGetNextParam(next))
        bytes += lw_ir_recorded_size(layout, LLVMTypeOf(next));
    EACH_INSTRUCTION(instruction, function)
    {
        if (LLVMIsACallBrInst(instruction) || LLVMIsAIndirectBrInst(instruction))
            return "it has a computed goto or an asm goto";
        if (LLVMIsACallInst(instruction) &&
            LLVMGetTailCallKind(instruction) == LLVMTailCallKindMustTail)
            return "it has a musttail call";
        bytes += lw_appended_bound(layout, instruction);
    }
    return bytes >= LW_RECORD_SLACK ? "it is too large" : NULL;
}

static plan make_plan(lw_writer *writer)
{
    plan steps = {0};
    EACH_INSTRUCTION(instruction, writer->function)
    {
        if (LLVMIsADbgInfoIntrinsic(instruction))
            continue;
        LW_PUSH(steps, lw_plan_instruction(writer->original, instruction, (uint32_t)steps.count));
        writer->makes_calls |= lw_ir_is_call(instruction);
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

/* Variables that share no memory can be told apart by their addresses. */
static void settle_frame(const lw_writer *writer, const plan *steps, const lw_value_list *fixed)
{
    LLVMPositionBuilderBefore(writer->builder, writer->cursor);
    LW_EACH (variable, *fixed) {
        LLVMInstructionRemoveFromParent(*variable);
        LLVMInsertIntoBuilderWithName(writer->builder, *variable, "");
    }
    LW_EACH (step, *steps) {
        const char *name = lw_ir_intrinsic(step->instruction);
        if (name && strncmp(name, "lifetime.", strlen("lifetime.")) == 0)
            LLVMInstructionEraseFromParent(step->instruction);
    }
}

void lw_write_body(lw_writer *writer)
{
    plan steps = make_plan(writer);
    lw_value_list fixed = {0};
    LW_EACH (step, steps)
        if (LLVMIsAAllocaInst(step->instruction) &&
            LLVMGetInstructionParent(step->instruction) ==
                LLVMGetEntryBasicBlock(writer->function) &&
            LLVMIsConstant(LLVMGetOperand(step->instruction, 0)))
            LW_PUSH(fixed, step->instruction);

    lw_way *way = lw_plan_way(writer);
    lw_write_prologue(writer, add_variables(writer));
    lw_write_way(writer, way);
    LW_EACH (step, steps)
        lw_write_instruction(writer, step);
    settle_frame(writer, &steps, &fixed);
    lw_llvm_promote((LLVMValueRef[]){writer->cursor, writer->hash}, 2);
    lw_llvm_forget_effects(writer->function);
    free(steps.items);
    free((void *)fixed.items);
}
