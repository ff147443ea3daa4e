/* Drops the blocks that were not reached. The branches to them stay, and lead to a message. So the
 * result is the original program for as long as it runs, whatever was assumed on the way here. */
#include "prune/job.h"

#include "bridge/calls.h"
#include "bridge/rewrite.h"
#include "ir/each.h"
#include "ir/marks.h"
#include "ir/recorded.h"

#include <llvm-c/DebugInfo.h>

/* The runtime's functions are inlined, which this one should not be. */
static LLVMValueRef add_stop(pr_job *job, LLVMBuilderRef builder)
{
    static const char *const attributes[] = {"noreturn", "noinline", "nounwind", "cold"};
    LLVMContextRef context = LLVMGetModuleContext(pr_original_module(job));
    LLVMTypeRef nothing = LLVMVoidTypeInContext(context);
    LLVMValueRef stop = LLVMAddFunction(pr_original_module(job), "linewise.dropped",
                                        LLVMFunctionType(nothing, NULL, 0, false));
    LLVMSetLinkage(stop, LLVMInternalLinkage);
    for (size_t i = 0; i < LW_COUNT(attributes); i++)
        lw_ir_add_attribute(stop, attributes[i]);
    LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, stop, ""));
    lw_build_runtime_call(builder, "__linewise_dropped", nothing, NULL, 0);
    LLVMBuildUnreachable(builder);
    return stop;
}

static void count_block(lw_removals *counts, LLVMBasicBlockRef block)
{
    LW_EACH_IN_BLOCK (next, block) {
        counts->instructions++;
        counts->calls += lw_ir_is_call(next);
        counts->branches += LLVMIsATerminatorInst(next) && LLVMGetNumSuccessors(next) > 1;
    }
}

static void cut_block(LLVMBuilderRef builder, LLVMBasicBlockRef block, LLVMValueRef stop)
{
    LLVMValueRef first = lw_llvm_insertion_point(block);
    LLVMPositionBuilderBefore(builder, first);
    LLVMSetCurrentDebugLocation2(builder, NULL);
    LLVMBuildCall2(builder, LLVMGlobalGetValueType(stop), stop, NULL, 0, "");
}

static void keep_block(pr_job *job, LLVMBasicBlockRef block)
{
    lw_removals left = {0};
    count_block(&left, block);
    job->report->residual_instructions += left.instructions;
}

static void cut_function(pr_job *job, LLVMBuilderRef builder, LLVMValueRef origin,
                         LLVMValueRef stop)
{
    const pr_function *function = pr_copy_of(job, origin);
    lw_map reached = {0};
    for (unsigned i = 0; i < function->block_count; i++)
        *lw_map_at(&reached, lw_map_get(&job->originals, (uintptr_t)function->blocks[i].origin)) =
            function->blocks[i].is_reached;
    LW_EACH_BLOCK (block, origin) {
        if (job->has_given_up || lw_map_get(&reached, (uintptr_t)block)) {
            keep_block(job, block);
        } else {
            count_block(&job->report->removed, block);
            cut_block(builder, block, stop);
        }
    }
    lw_map_free(&reached);
    lw_llvm_forget_effects(origin);
    if (job->has_given_up || (function->blocks && function->blocks->is_reached))
        job->report->residual_functions++;
    else
        job->report->removed_functions++;
}

/* The optimiser deletes whatever follows a call that does not return. */
void pr_cut(pr_job *job)
{
    LLVMBuilderRef builder =
        LLVMCreateBuilderInContext(LLVMGetModuleContext(pr_original_module(job)));
    LLVMValueRef stop = add_stop(job, builder);
    for (LLVMValueRef next = LLVMGetFirstFunction(pr_original_module(job)); next;
         next = LLVMGetNextFunction(next))
        if (next != stop && lw_is_defined(next))
            cut_function(job, builder, next, stop);
    LLVMDisposeBuilder(builder);
}
