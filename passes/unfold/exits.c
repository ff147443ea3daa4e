/* Keeps the cost of leaving a copy in the block that leaves. Otherwise the optimiser sets up the
 * original code's registers before each guard, or hoists all the guards' pointers out of a loop and
 * spills them. So an exit starts with empty assembly, which nothing moves across, and derives its
 * pointers from ones that have been through such assembly too. */
#include "unfold/job.h"

#include "bridge/values.h"

/* It returns its argument, if it has one. */
static LLVMValueRef barrier_for(const uf_job *job, LLVMTypeRef type)
{
    const char *constraints = type ? "=r,0" : "";
    LLVMTypeRef result = type ? type : LLVMVoidTypeInContext(job->context);
    return LLVMGetInlineAsm(LLVMFunctionType(result, &type, type != NULL, false), "", 0,
                            constraints, strlen(constraints), true, false, LLVMInlineAsmDialectATT,
                            false);
}

static LLVMValueRef build_barrier(const uf_job *job, LLVMValueRef argument)
{
    LLVMValueRef barrier = barrier_for(job, argument ? LLVMTypeOf(argument) : NULL);
    return LLVMBuildCall2(job->builder, LLVMGetInlineAsmFunctionType(barrier), barrier, &argument,
                          argument != NULL, "");
}

LLVMBasicBlockRef uf_add_exit(const uf_job *job, LLVMBasicBlockRef original)
{
    LLVMBasicBlockRef before = LLVMGetInsertBlock(job->builder);
    LLVMBasicBlockRef exit = LLVMAppendBasicBlockInContext(job->context, job->function, "");
    LLVMPositionBuilderAtEnd(job->builder, exit);
    build_barrier(job, NULL);
    LLVMBuildBr(job->builder, original);
    LLVMPositionBuilderAtEnd(job->builder, before);
    return exit;
}

static LLVMValueRef derive_again(const uf_job *job, LLVMValueRef pointer)
{
    int64_t offset;
    LLVMValueRef base = lw_llvm_pointer_base(job->module, pointer, &offset);
    if (!offset || LLVMIsAConstant(base) || LLVMIsAAllocaInst(base))
        return pointer;
    LLVMValueRef distance = LLVMConstInt(LLVMInt64TypeInContext(job->context), offset, true);
    return LLVMBuildGEP2(job->builder, LLVMInt8TypeInContext(job->context),
                         build_barrier(job, base), &distance, 1, "");
}

static void thin(const uf_job *job, LLVMBasicBlockRef exit)
{
    LLVMValueRef last = LLVMGetBasicBlockTerminator(exit);
    LLVMPositionBuilderBefore(job->builder, last);
    for (LLVMValueRef phi = LLVMGetFirstInstruction(LLVMGetSuccessor(last, 0)); LLVMIsAPHINode(phi);
         phi = LLVMGetNextInstruction(phi))
        for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
            if (LLVMGetIncomingBlock(phi, i) == exit &&
                LLVMGetTypeKind(LLVMTypeOf(phi)) == LLVMPointerTypeKind)
                LLVMSetOperand(phi, i, derive_again(job, LLVMGetIncomingValue(phi, i)));
}

void uf_thin_exits(const uf_job *job)
{
    LW_EACH_BLOCK (block, job->function) {
        LLVMValueRef last = LLVMGetBasicBlockTerminator(block);
        LLVMValueRef call = LLVMIsACallInst(LLVMGetPreviousInstruction(last));
        if (call && LLVMGetCalledValue(call) == barrier_for(job, NULL) && LLVMIsABranchInst(last) &&
            LLVMGetNumSuccessors(last) == 1)
            thin(job, block);
    }
}
