/* Builds the copies, in the interpreter's own function.
 *
 * A copy of a fetch compares the word with the one that was planned for, and goes on with that as a
 * constant. The optimiser does the rest: the decoding and the dispatch fold away.
 *
 * A copy that meets the unplanned goes to the original block. If its instruction has had no effect
 * yet it *restarts* instead, at the original dispatch. Then all the tests of one instruction share
 * an exit, and what they have loaded need not be kept for it. */
#include "unfold/job.h"

#include "bridge/calls.h"
#include "bridge/flow.h"
#include "bridge/rewrite.h"

#include <llvm-c/DebugInfo.h>

enum {
    FULL_WEIGHT = 1 << 20,
    /* Entries are said to be this much rarer than they were. Else the original code would look so
     * cold that it lost its registers, and every other program would run slower. */
    ENTRY_DISCOUNT = 1024,
};

typedef struct copier {
    uf_job *job;
    LLVMBuilderRef builder;
    uf_slots slots;
    uf_values *states; /* for each block that dispatches, the slots that are set by then */
    lw_map clone_of;
} copier;

typedef LW_VECTOR(uint64_t) count_list;

static LLVMBasicBlockRef add_block(const uf_job *job)
{
    return LLVMAppendBasicBlockInContext(job->context, job->function, "");
}

static LLVMValueRef slot_of(const copier *copying, LLVMValueRef value)
{
    return lw_map_get_pointer(&copying->slots.slot_of, (uintptr_t)value);
}

static LLVMValueRef cloned(const copier *copying, LLVMValueRef value)
{
    LLVMValueRef clone = lw_map_get_pointer(&copying->clone_of, (uintptr_t)value);
    return clone ? clone : value;
}

static LLVMValueRef clone(copier *copying, LLVMValueRef origin)
{
    LLVMValueRef copy = LLVMInstructionClone(origin);
    for (int i = 0; i < LLVMGetNumOperands(origin); i++)
        LLVMSetOperand(copy, i, cloned(copying, LLVMGetOperand(origin, i)));
    lw_llvm_drop_scoped_metadata(copy);
    LLVMSetCurrentDebugLocation2(copying->builder, LLVMInstructionGetDebugLoc(origin));
    LLVMInsertIntoBuilder(copying->builder, copy);
    lw_map_put_pointer(&copying->clone_of, (uintptr_t)origin, copy);
    return copy;
}

/* Takes the counts, one for each successor. */
static void weigh(const uf_job *job, LLVMValueRef branch, count_list *counts)
{
    double total = 1;
    LW_EACH (count, *counts)
        total += (double)*count;
    LLVMMetadataRef *fields = LW_NEW(LLVMMetadataRef, counts->count + 1);
    fields[0] = LLVMMDStringInContext2(job->context, "branch_weights", strlen("branch_weights"));
    for (size_t i = 0; i < counts->count; i++)
        fields[i + 1] = LLVMValueAsMetadata(
            LLVMConstInt(LLVMInt32TypeInContext(job->context),
                         1 + (uint64_t)((double)counts->items[i] / total * FULL_WEIGHT), false));
    LLVMSetMetadata(branch, LLVMGetMDKindIDInContext(job->context, "prof", strlen("prof")),
                    LLVMMetadataAsValue(job->context, LLVMMDNodeInContext2(job->context, fields,
                                                                           counts->count + 1)));
    free((void *)fields);
    free(counts->items);
}

/* An operand may be a load of bytes that were never set, on which a branch is not allowed. */
static void choose_word(copier *copying, const uf_block *block, uf_arms arms,
                        LLVMBasicBlockRef otherwise, uint64_t other_count)
{
    LLVMValueRef word = LLVMBuildFreeze(copying->builder, cloned(copying, block->fetch), "");
    LLVMValueRef choice = LLVMBuildSwitch(copying->builder, word, otherwise, arms.count);
    LLVMValueRef slot = slot_of(copying, block->fetch);
    count_list counts = {0};
    LW_PUSH(counts, other_count);
    LW_EACH (arm, arms) {
        LLVMValueRef known = LLVMConstInt(LLVMTypeOf(word), arm->word, false);
        LLVMBasicBlockRef edge = add_block(copying->job);
        LLVMAddCase(choice, known, edge);
        LLVMPositionBuilderAtEnd(copying->builder, edge);
        if (slot)
            LLVMBuildStore(copying->builder, known, slot);
        LLVMBuildBr(copying->builder, arm->to->built);
        LW_PUSH(counts, arm->count);
    }
    weigh(copying->job, choice, &counts);
}

/* Saves the state at a dispatch, and builds the block that goes back to it. */
static void build_restart(copier *copying, uf_copy *copy)
{
    LW_EACH (slot, copying->states[uf_index_of(copying->job, copy->block)]) {
        LLVMPositionBuilderAtEnd(copying->builder, copy->built);
        LLVMValueRef saved =
            LLVMBuildLoad2(copying->builder, LLVMGetAllocatedType(*slot), *slot, "");
        LLVMPositionBuilderAtEnd(copying->builder, copy->built_restart);
        LLVMBuildStore(copying->builder, saved, *slot);
    }
    LLVMPositionBuilderAtEnd(copying->builder, copy->built_restart);
    LLVMBuildBr(copying->builder, uf_add_exit(copying->job, copy->block->origin));
}

/* NULL if the copy cannot restart. */
static LLVMBasicBlockRef restart_of(const uf_copy *copy)
{
    if (copy->built_restart)
        return copy->built_restart;
    return copy->restart && !copy->block->has_effects ? copy->restart->built_restart : NULL;
}

/* A label's address is that of the original block, so a copy must compare. */
static void choose_label(copier *copying, const uf_copy *copy, LLVMValueRef last)
{
    LLVMValueRef target = cloned(copying, LLVMGetOperand(last, 0));
    LW_EACH (arm, copy->arms) {
        LLVMValueRef label = LLVMBlockAddress(copying->job->function, arm->to->block->origin);
        LLVMBasicBlockRef otherwise = add_block(copying->job);
        LLVMBuildCondBr(copying->builder,
                        LLVMBuildICmp(copying->builder, LLVMIntEQ, target, label, ""),
                        arm->to->built, otherwise);
        LLVMPositionBuilderAtEnd(copying->builder, otherwise);
    }
    if (restart_of(copy))
        LLVMBuildBr(copying->builder, restart_of(copy));
    else
        clone(copying, last);
}

static const uf_arm *arm_to(const uf_copy *copy, LLVMBasicBlockRef origin)
{
    LW_EACH (arm, copy->arms)
        if (arm->to->block->origin == origin)
            return arm;
    return NULL;
}

/* Of an `invoke`, or of its copy. */
static void store_result(copier *copying, LLVMValueRef origin)
{
    LLVMValueRef call = cloned(copying, origin);
    if (!slot_of(copying, origin))
        return;
    LLVMBasicBlockRef edge = add_block(copying->job);
    LLVMPositionBuilderAtEnd(copying->builder, edge);
    LLVMBuildStore(copying->builder, call, slot_of(copying, origin));
    LLVMBuildBr(copying->builder, LLVMGetNormalDest(call));
    LLVMSetNormalDest(call, edge);
}

static LLVMBasicBlockRef way_out(const copier *copying, const uf_copy *copy,
                                 LLVMBasicBlockRef origin)
{
    if (lw_llvm_landing_pad(origin))
        return origin;
    return restart_of(copy) ? restart_of(copy) : uf_add_exit(copying->job, origin);
}

static void choose_successor(copier *copying, const uf_copy *copy, LLVMValueRef last)
{
    LLVMValueRef branch = clone(copying, last);
    count_list counts = {0};
    for (unsigned i = 0; i < LLVMGetNumSuccessors(last); i++) {
        LLVMBasicBlockRef origin = LLVMGetSuccessor(last, i);
        const uf_arm *arm = arm_to(copy, origin);
        LLVMSetSuccessor(branch, i, arm ? arm->to->built : way_out(copying, copy, origin));
        LW_PUSH(counts, arm ? arm->count : 0);
    }
    if (counts.count > 1)
        weigh(copying->job, branch, &counts);
    else
        free(counts.items);
    store_result(copying, last);
}

static void build_copy(copier *copying, uf_copy *copy)
{
    const uf_block *block = copy->block;
    LLVMValueRef last = LLVMGetBasicBlockTerminator(block->origin);
    LLVMSetCurrentDebugLocation2(copying->builder, LLVMInstructionGetDebugLoc(last));
    if (copy->built_restart)
        build_restart(copying, copy);
    lw_map_clear(&copying->clone_of);
    LLVMPositionBuilderAtEnd(copying->builder, copy->built);
    LW_EACH_IN_BLOCK (next, block->origin)
        if (next != last)
            clone(copying, next);
    if (block->fetch)
        choose_word(copying, block, copy->arms, uf_add_exit(copying->job, block->origin), 0);
    else if (LLVMIsAIndirectBrInst(last))
        choose_label(copying, copy, last);
    else
        choose_successor(copying, copy, last);
}

static void build_entry(copier *copying, const uf_block *block, uf_arms arms)
{
    LLVMValueRef last = LLVMGetBasicBlockTerminator(block->origin);
    if (!block->fetch) {
        LLVMSetSuccessor(last, 0, arms.items->to->built);
        return;
    }
    LLVMPositionBuilderBefore(copying->builder, last);
    choose_word(copying, block, arms, LLVMGetSuccessor(last, 0), ENTRY_DISCOUNT * block->count);
    LLVMInstructionEraseFromParent(last);
}

/* Only a value that dominates a dispatch can be used after it without being set again. */
static void find_states(copier *copying)
{
    uf_job *job = copying->job;
    lw_llvm_dominators *dominators = lw_llvm_dominators_new(job->function);
    copying->states = LW_NEW(uf_values, job->blocks.count);
    LW_EACH (dispatch, job->dispatches) {
        LLVMBasicBlockRef block = LLVMGetInstructionParent(*dispatch);
        LW_EACH (value, copying->slots.values)
            if (lw_llvm_dominates(dominators, LLVMGetInstructionParent(*value), block))
                LW_PUSH(copying->states[uf_index_of(job, uf_block_of(job, block))],
                        slot_of(copying, *value));
    }
    lw_llvm_dominators_free(dominators);
}

/* Scopes of aliasing hold for one run through the code that declares them, which the copies may now
 * have a part in. */
static void drop_scopes(const uf_job *job)
{
    LW_EACH (block, job->blocks)
        LW_EACH_IN_BLOCK (next, block->origin)
            if (!LLVMIsATerminatorInst(next) || LLVMIsAInvokeInst(next))
                lw_llvm_drop_scoped_metadata(next);
}

void uf_build_plan(uf_job *job)
{
    drop_scopes(job);
    copier copying = {job, job->builder, .slots = uf_demote(job)};
    find_states(&copying);
    LW_EACH (copy, job->plan.copies) {
        (*copy)->built = add_block(job);
        if ((*copy)->block->role == LW_REHEARSAL_DISPATCH)
            (*copy)->built_restart = add_block(job);
    }
    LW_EACH (copy, job->plan.copies)
        build_copy(&copying, *copy);
    lw_map_clear(&copying.clone_of);
    for (size_t i = 0; i < job->blocks.count; i++) {
        store_result(&copying, LLVMGetBasicBlockTerminator(job->blocks.items[i].origin));
        if (job->plan.entries[i].count)
            build_entry(&copying, &job->blocks.items[i], job->plan.entries[i]);
        free((void *)copying.states[i].items);
    }
    free(copying.states);
    lw_map_free(&copying.clone_of);
    uf_promote(&copying.slots);
}
