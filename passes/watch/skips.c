/* A thread whose turn has already come skips its wait on a condition variable, so no call says
 * which variable that was. This announces it earlier: after each lock that leads to the wait, or
 * as near to that as the variable's address is known. */
#include "bridge/flow.h"
#include "ir/ir.h"
#include "watch/watcher.h"

typedef struct search {
    lw_watcher *watcher;
    LLVMValueRef root;    /* what the variable's address is made from */
    lw_value_list ends;   /* instructions to search back from */
    lw_value_list places; /* calls and roots to announce it after */
    lw_map visited;       /* by terminator */
} search;

static bool is_member(LLVMValueRef pointer)
{
    if (!LLVMIsAGetElementPtrInst(pointer))
        return false;
    for (int i = 1; i < LLVMGetNumOperands(pointer); i++)
        if (!LLVMIsAConstantInt(LLVMGetOperand(pointer, i)))
            return false;
    return true;
}

/* Whether it can be done early, wherever its first operand is known. */
static bool is_movable(LLVMValueRef value)
{
    return is_member(value) || (LLVMIsALoadInst(value) && !LLVMGetVolatile(value) &&
                                LLVMIsAAllocaInst(LLVMGetOperand(value, 0)));
}

static LLVMValueRef root_of(LLVMValueRef value)
{
    while (is_movable(value))
        value = LLVMGetOperand(value, 0);
    return value;
}

static LLVMValueRef compute_again(LLVMBuilderRef builder, LLVMValueRef value)
{
    if (!is_movable(value))
        return value;
    LLVMValueRef base = compute_again(builder, LLVMGetOperand(value, 0));
    if (LLVMIsALoadInst(value))
        return LLVMBuildFreeze(builder, LLVMBuildLoad2(builder, LLVMTypeOf(value), base, ""), "");
    LLVMValueRef copy = LLVMInstructionClone(value);
    LLVMSetOperand(copy, 0, base);
    LLVMSetIsInBounds(copy, false);
    LLVMInsertIntoBuilder(builder, copy);
    return copy;
}

static void add_predecessors(search *back, LLVMBasicBlockRef block)
{
    for (LLVMUseRef use = LLVMGetFirstUse(LLVMBasicBlockAsValue(block)); use;
         use = LLVMGetNextUse(use)) {
        LLVMValueRef jump = LLVMGetUser(use);
        if (LLVMIsATerminatorInst(jump) && !(*lw_map_at(&back->visited, (uintptr_t)jump))++)
            LW_PUSH(back->ends, jump);
    }
}

static bool takes_lock(const lw_watcher *watcher, LLVMValueRef instruction)
{
    return lw_calls(instruction, "_ZNSt?(3__1)11unique_lockI*@(C[12]|4lock)*") ||
           lw_causes(watcher, instruction, LW_EVENT_LOCKED);
}

/* The root dominates the wait, so it also dominates each lock that is met before it. */
static void search_from(search *back, LLVMValueRef end)
{
    for (LLVMValueRef at = end; at; at = LLVMGetPreviousInstruction(at)) {
        if (at == back->root || takes_lock(back->watcher, at)) {
            LW_PUSH(back->places, at);
            return;
        }
    }
    add_predecessors(back, LLVMGetInstructionParent(end));
}

static LLVMValueRef after(LLVMValueRef place)
{
    if (LLVMIsAPHINode(place))
        return lw_llvm_insertion_point(LLVMGetInstructionParent(place));
    return lw_ir_is_call(place) ? lw_after_call(place) : LLVMGetNextInstruction(place);
}

void lw_announce_wait(lw_watcher *watcher, LLVMValueRef wait, LLVMValueRef condition)
{
    search back = {watcher, .root = root_of(condition)};
    LW_PUSH(back.ends, wait);
    for (size_t i = 0; i < back.ends.count; i++)
        search_from(&back, back.ends.items[i]);
    LW_EACH (place, back.places) {
        /* An alloca's place is among the frame's, and nothing is in it yet. */
        LLVMValueRef before = LLVMIsAAllocaInst(*place) ? NULL : after(*place);
        if (before) {
            LLVMPositionBuilderBefore(watcher->builder, before);
            lw_call_notice(watcher, LW_EVENT_MAY_WAIT, compute_again(watcher->builder, condition));
        }
    }
    free((void *)back.ends.items);
    free((void *)back.places.items);
    lw_map_free(&back.visited);
}
