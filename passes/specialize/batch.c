/* Builds a long run of guards on one object as calls of short functions.
 *
 * A loop that is peeled over tentative data has a guard at each read, and the optimiser's time
 * grows with the square of such a chain of blocks. While nothing between the guards has an effect,
 * they can all be made where the first is, and fail as it does. They keep their order, so they read
 * only what the original would have, and can race with nothing new. */
#include "specialize/build.h"

#include "ir/marks.h"

enum {
    BATCH = 32 /* guards in one function, and in the shortest run that is worth any */
};

static bool can_be_moved(const pe_job *job, const pe_step *step, uint32_t object)
{
    return step->kind == PE_STEP_HOLDS && step->operands[0].object == object &&
           pe_object_at(job, step->operands[1].object)->kind <= PE_GLOBAL &&
           !step->exit->start.refusal;
}

static bool has_no_effect(const pe_step *step)
{
    return step->kind == PE_STEP_COPY && step->op->code <= PE_LOAD;
}

static LLVMValueRef add_function(const pe_builder *builder)
{
    LLVMTypeRef parameter = builder->pointer, result = LLVMInt1TypeInContext(builder->job->context);
    LLVMValueRef function = LLVMAddFunction(builder->job->module, "linewise.differs",
                                            LLVMFunctionType(result, &parameter, 1, false));
    LLVMSetLinkage(function, LLVMInternalLinkage);
    lw_ir_add_attribute(function, "noinline");
    lw_ir_add_attribute(function, "nounwind");
    pe_copy_flags(function, builder->function);
    return function;
}

/* A function of the object's start, which says whether any of the guards fails. */
static LLVMValueRef build_batch(const pe_builder *outer, pe_step *const *guards, size_t count)
{
    pe_job *job = outer->job;
    pe_builder builder = pe_builder_new(job);
    LLVMValueRef function = builder.function = add_function(outer);
    LLVMTypeRef truth = LLVMInt1TypeInContext(job->context);
    LLVMBasicBlockRef entry = LLVMAppendBasicBlockInContext(job->context, function, "");
    LLVMBasicBlockRef failure = LLVMAppendBasicBlockInContext(job->context, function, "");
    LLVMPositionBuilderAtEnd(builder.at, failure);
    LLVMBuildRet(builder.at, LLVMConstAllOnes(truth));
    LLVMPositionBuilderAtEnd(builder.at, entry);
    for (size_t i = 0; i < count; i++) {
        const pe_value *operands = guards[i]->operands;
        pe_build_exit(&builder,
                      pe_build_differs_from(&builder, LLVMGetParam(function, 0), operands[0],
                                            guards[i]->size, operands[1]),
                      failure);
    }
    LLVMBuildRet(builder.at, LLVMConstNull(truth));
    pe_builder_free(&builder);
    return function;
}

void pe_build_batches(pe_builder *builder, pe_step *first)
{
    uint32_t object = first->operands[0].object;
    LW_VECTOR(pe_step *) run = {0};
    for (pe_step *step = first; step; step = step->next)
        if (can_be_moved(builder->job, step, object))
            LW_PUSH(run, step);
        else if (!has_no_effect(step))
            break;
    for (size_t at = 0; run.count >= BATCH && at < run.count; at += BATCH) {
        LLVMValueRef batch = build_batch(builder, run.items + at, LW_MIN(BATCH, run.count - at));
        LLVMValueRef start = pe_build_value(builder, pe_address(object, 0), builder->pointer);
        pe_build_guard(
            builder,
            LLVMBuildCall2(builder->at, LLVMGlobalGetValueType(batch), batch, &start, 1, ""),
            first);
    }
    LW_EACH (guard, run)
        (*guard)->is_batched = run.count >= BATCH;
    free((void *)run.items);
}
