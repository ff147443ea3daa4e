/* We follow only scalars, so what is analysed is a copy of the module that has no vectors. It has
 * the same blocks and calls as the original, which is what is pruned. */
#include "prune/job.h"

#include "ir/recorded.h"
#include "ir/value.h"

/* LLVM's scalarizer leaves loads and stores alone. */
static void split_access(const pr_job *job, LLVMBuilderRef builder, LLVMValueRef access)
{
    LLVMContextRef context = LLVMGetModuleContext(job->module);
    bool is_load = LLVMIsALoadInst(access);
    LLVMValueRef vector = is_load ? LLVMGetPoison(LLVMTypeOf(access)) : LLVMGetOperand(access, 0);
    LLVMTypeRef lane = lw_ir_lane_type(LLVMTypeOf(vector));
    if (lane == LLVMTypeOf(vector) ||
        !lw_is_power_of_two(lw_ir_scalar_width(job->layout, lane) / 8))
        return;
    unsigned tbaa = LLVMGetMDKindIDInContext(context, "tbaa", strlen("tbaa"));
    LLVMPositionBuilderBefore(builder, access);
    for (unsigned i = 0; i < lw_ir_lane_count(LLVMTypeOf(vector)); i++) {
        LLVMValueRef index = LLVMConstInt(LLVMInt32TypeInContext(context), i, false);
        LLVMValueRef place =
            LLVMBuildGEP2(builder, lane, LLVMGetOperand(access, !is_load), &index, 1, "");
        LLVMValueRef part =
            is_load ? LLVMBuildLoad2(builder, lane, place, "")
                    : LLVMBuildStore(builder, LLVMBuildExtractElement(builder, vector, index, ""),
                                     place);
        LLVMSetMetadata(part, tbaa, LLVMGetMetadata(access, tbaa));
        vector = is_load ? LLVMBuildInsertElement(builder, vector, part, index, "") : vector;
    }
    if (is_load)
        LLVMReplaceAllUsesWith(access, vector);
    LLVMInstructionEraseFromParent(access);
}

static void prepare_block(pr_job *job, LLVMBuilderRef builder, LLVMBasicBlockRef copy,
                          LLVMBasicBlockRef original)
{
    lw_map_put_pointer(&job->originals, (uintptr_t)copy, original);
    LLVMValueRef counterpart = LLVMGetFirstInstruction(original);
    for (LLVMValueRef at = LLVMGetFirstInstruction(copy), next; at;
         at = next, counterpart = LLVMGetNextInstruction(counterpart)) {
        next = LLVMGetNextInstruction(at);
        if (lw_ir_is_call(at))
            lw_map_put_pointer(&job->originals, (uintptr_t)at, counterpart);
        else if (LLVMIsALoadInst(at) || LLVMIsAStoreInst(at))
            split_access(job, builder, at);
    }
}

/* A copy of a library's definition could be inlined later, and call what we had dropped. */
static void settle_copies(LLVMModuleRef module)
{
    for (LLVMValueRef next = NULL; (next = lw_ir_global_after(module, next));) {
        if (LLVMGetLinkage(next) != LLVMAvailableExternallyLinkage)
            continue;
        if (LLVMIsAGlobalVariable(next)) {
            LLVMSetInitializer(next, NULL);
            LLVMSetLinkage(next, LLVMExternalLinkage);
        } else if (!pr_find_model(next)) {
            LLVMSetLinkage(next, LLVMInternalLinkage);
            LLVMSetVisibility(next, LLVMDefaultVisibility);
        }
    }
}

void pr_prepare(pr_job *job)
{
    LLVMModuleRef module = LLVMGetGlobalParent(job->request->function);
    settle_copies(module);
    lw_run_passes(module, "inferattrs,function(lower-expect,sroa,early-cse,simplifycfg)");
    job->module = LLVMCloneModule(module);
    job->layout = LLVMGetModuleDataLayout(job->module);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
    for (LLVMValueRef original = LLVMGetFirstFunction(module),
                      copy = LLVMGetFirstFunction(job->module);
         original; original = LLVMGetNextFunction(original), copy = LLVMGetNextFunction(copy)) {
        lw_map_put_pointer(&job->copies, (uintptr_t)original, copy);
        LLVMBasicBlockRef counterpart = LLVMGetFirstBasicBlock(original);
        for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(copy); block;
             block = LLVMGetNextBasicBlock(block), counterpart = LLVMGetNextBasicBlock(counterpart))
            prepare_block(job, builder, block, counterpart);
    }
    LLVMDisposeBuilder(builder);
    lw_run_passes(job->module, "function(scalarizer)");
}

pr_function *pr_copy_of(pr_job *job, LLVMValueRef original)
{
    return pr_function_of(job, lw_map_get_pointer(&job->copies, (uintptr_t)original));
}
