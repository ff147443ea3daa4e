/* Finds the functions whose result only ever points into what some of their parameters point into,
 * as with one that appends to a buffer. Each caller then gets back its own buffers, and not those
 * of all the others. */
#include "prune/job.h"

#include "bridge/rewrite.h"
#include "ir/each.h"

#define ELSEWHERE UINT64_MAX

static uint64_t origins_of(pr_job *job, LLVMValueRef value, lw_map *seen);

static uint64_t origins_of_call(pr_job *job, LLVMValueRef call, lw_map *seen)
{
    LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(call));
    uint64_t passed = callee && lw_is_defined(callee)
                          ? pr_passed_on(job, pr_function_of(job, callee))
                          : ELSEWHERE;
    uint64_t origins = passed == ELSEWHERE ? ELSEWHERE : 0;
    for (unsigned i = 0; origins != ELSEWHERE && i < LW_MIN(LLVMGetNumArgOperands(call), 64); i++)
        origins |= passed >> i & 1 ? origins_of(job, LLVMGetOperand(call, i), seen) : 0;
    return origins;
}

/* A bit for each parameter. */
static uint64_t origins_of(pr_job *job, LLVMValueRef value, lw_map *seen)
{
    if ((*lw_map_at(seen, (uintptr_t)value))++ || LLVMIsAConstantPointerNull(value) ||
        LLVMIsUndef(value))
        return 0;
    if (LLVMIsAArgument(value)) {
        unsigned index = 0;
        while (LLVMGetParam(LLVMGetParamParent(value), index) != value)
            index++;
        return index < 63 && !lw_llvm_parameter_by_value(value) ? UINT64_C(1) << index : ELSEWHERE;
    }
    if (LLVMIsAGetElementPtrInst(value))
        return origins_of(job, LLVMGetOperand(value, 0), seen);
    if (LLVMIsACallInst(value))
        return origins_of_call(job, value, seen);
    if (!LLVMIsAPHINode(value) && !LLVMIsASelectInst(value))
        return ELSEWHERE;
    uint64_t origins = 0;
    for (int i = LLVMIsASelectInst(value) != NULL; i < LLVMGetNumOperands(value); i++)
        origins |= origins_of(job, LLVMGetOperand(value, i), seen);
    return origins;
}

uint64_t pr_passed_on(pr_job *job, pr_function *function)
{
    if (function->knows_passed)
        return function->passed;
    function->knows_passed = true;
    function->passed = ELSEWHERE;
    uint64_t passed = function->allocator ? ELSEWHERE : 0;
    lw_map seen = {0};
    LW_EACH_BLOCK (block, function->origin) {
        LLVMValueRef last = LLVMIsAReturnInst(LLVMGetBasicBlockTerminator(block));
        if (last && LLVMGetNumOperands(last))
            passed |= origins_of(job, LLVMGetOperand(last, 0), &seen);
    }
    lw_map_free(&seen);
    return function->passed = passed;
}

pr_value pr_own_part(const pr_machine *call, pr_function *callee, pr_value result)
{
    pr_job *job = call->job;
    uint64_t passed = result.set ? pr_passed_on(job, callee) : ELSEWHERE;
    if (passed == ELSEWHERE)
        return result;
    pr_value given = {0};
    for (unsigned i = 0; i + 1 < LW_MIN(call->op->count, 64); i++)
        pr_add(&job->sets, &given, passed >> i & 1 ? pr_operand(call, i) : (pr_value){0});
    pr_targets own = {0};
    unsigned next = 0, count = given.set ? given.set->count : 0;
    PR_EACH_TARGET (target, result.set) {
        while (next < count && given.set->items[next].object < target->object)
            next++;
        if (next < count && given.set->items[next].object == target->object)
            LW_PUSH(own, *target);
    }
    result.set = own.count ? pr_set_of(&job->sets, own.items, own.count) : NULL;
    free(own.items);
    return result;
}
