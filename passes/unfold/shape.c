/* Cuts the interpreter into the blocks that a rehearsal counts and a plan copies, and says what
 * each is for. Cutting a second time changes only what is new. */
#include "unfold/job.h"

#include "bridge/rewrite.h"
#include "ir/recorded.h"

static void split_before(const uf_job *job, LLVMValueRef instruction)
{
    LLVMBasicBlockRef head = LLVMGetInstructionParent(instruction);
    LLVMBasicBlockRef tail = lw_llvm_split_before(instruction);
    LLVMPositionBuilderAtEnd(job->builder, head);
    LLVMBuildBr(job->builder, tail);
}

static void start_block_at(const uf_job *job, LLVMValueRef instruction)
{
    if (LLVMGetPreviousInstruction(instruction))
        split_before(job, instruction);
}

/* Whether it only leads to a block that nothing else does, and that has no role yet. */
static bool falls_through(LLVMValueRef instruction)
{
    if (!LLVMIsABranchInst(instruction) || LLVMGetNumSuccessors(instruction) != 1)
        return false;
    LLVMValueRef first = LLVMGetFirstInstruction(LLVMGetSuccessor(instruction, 0));
    return lw_llvm_always_before(first) == instruction && !LLVMIsAPHINode(first) &&
           !LLVMIsASwitchInst(first) && !LLVMIsAIndirectBrInst(first);
}

static void end_block_at(const uf_job *job, LLVMValueRef instruction)
{
    if (!falls_through(LLVMGetNextInstruction(instruction)))
        split_before(job, LLVMGetNextInstruction(instruction));
}

static void isolate_locals(const uf_job *job)
{
    LLVMValueRef last = NULL;
    uf_values locals = {0};
    LW_EACH_IN_BLOCK (next, LLVMGetEntryBasicBlock(job->function))
        if (LLVMIsAAllocaInst(next))
            LW_PUSH(locals, next);
        else if (!last)
            last = next;
    LLVMPositionBuilderBefore(job->builder, last);
    LLVMSetCurrentDebugLocation2(job->builder, NULL);
    LW_EACH (local, locals) {
        LLVMInstructionRemoveFromParent(*local);
        LLVMInsertIntoBuilder(job->builder, *local);
    }
    free((void *)locals.items);
    if (!falls_through(last))
        split_before(job, last);
}

/* The result of an `invoke` exists only on its way out, which is too late for a phi's slot. */
void uf_isolate_results(const uf_job *job)
{
    LW_EACH_BLOCK (block, job->function) {
        LLVMValueRef last = LLVMGetBasicBlockTerminator(block), phi;
        if (!LLVMIsAInvokeInst(last))
            continue;
        LLVMBasicBlockRef edge = lw_llvm_edge_block(block, LLVMGetNormalDest(last));
        while ((phi = LLVMIsAPHINode(LLVMGetFirstInstruction(edge)))) {
            LLVMReplaceAllUsesWith(phi, LLVMGetIncomingValue(phi, 0));
            LLVMInstructionEraseFromParent(phi);
        }
    }
}

static void isolate_loads(const uf_job *job, const uf_values *loads)
{
    LW_EACH (load, *loads) {
        start_block_at(job, *load);
        end_block_at(job, *load);
    }
}

static void describe_successors(uf_job *job, uf_block *block)
{
    LLVMValueRef last = LLVMGetBasicBlockTerminator(block->origin);
    block->successors = LW_ARENA_NEW(&job->arena, uf_block *, LLVMGetNumSuccessors(last));
    for (unsigned i = 0; i < LLVMGetNumSuccessors(last); i++) {
        uf_block *successor = uf_block_of(job, LLVMGetSuccessor(last, i));
        unsigned place = 0;
        while (place < block->successor_count && block->successors[place] != successor)
            place++;
        block->successors[place] = successor;
        block->successor_count += place == block->successor_count;
    }
}

static void describe(uf_job *job, uf_block *block)
{
    describe_successors(job, block);
    LW_EACH_IN_BLOCK (next, block->origin) {
        block->size++;
        block->has_effects |= lw_llvm_has_effects(next);
        if (lw_ir_is_call(next) && !LLVMIsAConstant(LLVMGetCalledValue(next)))
            LW_PUSH(job->calls, next);
    }
}

static uf_block *block_with(const uf_job *job, LLVMValueRef instruction)
{
    return uf_block_of(job, LLVMGetInstructionParent(instruction));
}

static void mark_fetch(const uf_job *job, LLVMValueRef load, lw_rehearsal_role role)
{
    block_with(job, load)->fetch = load;
    block_with(job, load)->successors[0]->role = role;
}

static bool leads_to_dispatch(const uf_block *block)
{
    return block->successor_count == 1 && block->successors[0]->role == LW_REHEARSAL_DISPATCH;
}

/* Nothing in a loop adds to the context, since there would be no end to it. */
static void assign_roles(uf_job *job, const uf_fetches *fetches)
{
    LW_EACH (dispatch, job->dispatches)
        block_with(job, *dispatch)->role = LW_REHEARSAL_DISPATCH;
    LW_EACH (opcode, fetches->opcodes)
        mark_fetch(job, *opcode, LW_REHEARSAL_OPCODE);
    uf_find_loops(job);
    LW_EACH (operand, fetches->operands)
        if (!block_with(job, *operand)->loop)
            mark_fetch(job, *operand, LW_REHEARSAL_OPERAND);
    LW_EACH (phi, fetches->steering) {
        uf_block *block = block_with(job, *phi);
        if (!block->loop && !block->role && !leads_to_dispatch(block))
            block->role = LW_REHEARSAL_PARTING;
    }
}

void uf_find_shape(uf_job *job, const uf_fetches *fetches)
{
    isolate_locals(job);
    LW_EACH (dispatch, job->dispatches)
        start_block_at(job, *dispatch);
    isolate_loads(job, &fetches->opcodes);
    isolate_loads(job, &fetches->operands);

    job->blocks.count = job->calls.count = 0;
    lw_map_clear(&job->block_of);
    LW_EACH_BLOCK (block, job->function) {
        *lw_map_at(&job->block_of, (uintptr_t)block) = job->blocks.count;
        LW_PUSH(job->blocks, {.origin = block});
    }
    LW_EACH (block, job->blocks)
        describe(job, block);
    assign_roles(job, fetches);
}
