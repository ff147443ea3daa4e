/* Takes the interpreter out of SSA form and back. In between no block uses a value of another, so
 * any copy of a block can follow any copy of its predecessor. */
#include "unfold/job.h"

#include "bridge/rewrite.h"

static LLVMValueRef add_slot(const uf_job *job, uf_slots *slots, LLVMValueRef value)
{
    LLVMPositionBuilderBefore(job->builder, LLVMGetBasicBlockTerminator(job->blocks.items->origin));
    LLVMValueRef slot = LLVMBuildAlloca(job->builder, LLVMTypeOf(value), "");
    LW_PUSH(slots->slots, slot);
    return slot;
}

static LLVMValueRef slot_for(const uf_job *job, uf_slots *slots, LLVMValueRef value)
{
    LLVMValueRef slot = lw_map_get_pointer(&slots->slot_of, (uintptr_t)value);
    if (slot)
        return slot;
    slot = add_slot(job, slots, value);
    lw_map_put_pointer(&slots->slot_of, (uintptr_t)value, slot);
    LW_PUSH(slots->values, value);
    return slot;
}

static void demote_phi(const uf_job *job, uf_slots *slots, LLVMValueRef phi)
{
    LLVMValueRef slot = add_slot(job, slots, phi);
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMPositionBuilderBefore(job->builder,
                                  LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(phi, i)));
        LLVMBuildStore(job->builder, LLVMGetIncomingValue(phi, i), slot);
    }
    LLVMPositionBuilderBefore(job->builder, lw_llvm_insertion_point(LLVMGetInstructionParent(phi)));
    LLVMReplaceAllUsesWith(phi, LLVMBuildLoad2(job->builder, LLVMTypeOf(phi), slot, ""));
    LLVMInstructionEraseFromParent(phi);
}

/* The locals are in the first block, which is never copied. */
static void demote_operands(const uf_job *job, uf_slots *slots, LLVMValueRef user)
{
    for (int i = 0; i < LLVMGetNumOperands(user); i++) {
        LLVMValueRef value = LLVMGetOperand(user, i);
        if (!LLVMIsAInstruction(value) || LLVMIsAAllocaInst(value) ||
            LLVMGetInstructionParent(value) == LLVMGetInstructionParent(user))
            continue;
        LLVMValueRef slot = slot_for(job, slots, value);
        LLVMPositionBuilderBefore(job->builder, user);
        LLVMSetOperand(user, i, LLVMBuildLoad2(job->builder, LLVMTypeOf(value), slot, ""));
    }
}

uf_slots uf_demote(uf_job *job)
{
    uf_slots slots = {0};
    LW_EACH (block, job->blocks)
        while (LLVMIsAPHINode(LLVMGetFirstInstruction(block->origin)))
            demote_phi(job, &slots, LLVMGetFirstInstruction(block->origin));
    LW_EACH (block, job->blocks)
        LW_EACH_IN_BLOCK (next, block->origin)
            demote_operands(job, &slots, next);
    LW_EACH (value, slots.values) {
        if (LLVMIsAInvokeInst(*value))
            continue;
        LLVMPositionBuilderBefore(job->builder, LLVMGetNextInstruction(*value));
        LLVMBuildStore(job->builder, *value, slot_for(job, &slots, *value));
    }
    return slots;
}

void uf_promote(uf_slots *slots)
{
    if (slots->slots.count)
        lw_llvm_promote(slots->slots.items, slots->slots.count);
    lw_map_free(&slots->slot_of);
    free((void *)slots->values.items);
    free((void *)slots->slots.items);
}
