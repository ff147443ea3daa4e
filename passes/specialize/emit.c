/* Turns the traces that can be reached into LLVM functions. Every unknown that is live at a merge
 * gets a phi there, so no value has to dominate more than its own trace and that trace's arms. */
#include "specialize/build.h"

#include "bridge/calls.h"
#include "bridge/rewrite.h"
#include "ir/instruction.h"
#include "ir/recorded.h"
#include "ir/source.h"

#include <llvm-c/DebugInfo.h>
#include <unistd.h>

static LLVMValueRef build_pointer(pe_builder *builder, pe_value value)
{
    return pe_build_value(builder, value, builder->pointer);
}

/* A constant stays as it was written, since it may be poison, or have to be an immediate. */
static LLVMValueRef build_operand(pe_builder *builder, const pe_step *step, unsigned index,
                                  LLVMValueRef original)
{
    if (!LLVMIsAInstruction(original) && !LLVMIsAArgument(original))
        return original;
    return pe_build_value(builder, step->operands[index], LLVMTypeOf(original));
}

static void add_clauses(LLVMValueRef pad, LLVMValueRef outer)
{
    for (unsigned i = 0; i < LLVMGetNumClauses(outer); i++)
        LLVMAddClause(pad, LLVMGetClause(outer, i));
    if (LLVMIsCleanup(outer))
        LLVMSetCleanup(pad, true);
}

static LLVMValueRef build_copy(pe_builder *builder, const pe_step *step)
{
    LLVMValueRef origin = step->op->origin, copy = LLVMInstructionClone(origin);
    for (unsigned i = 0; i < step->operand_count; i++)
        LLVMSetOperand(copy, i, build_operand(builder, step, i, LLVMGetOperand(origin, i)));
    lw_llvm_drop_scoped_metadata(copy);
    for (uint64_t i = 0; step->outer_pads && i < step->size; i++)
        add_clauses(copy, step->outer_pads[i]);
    LLVMInsertIntoBuilder(builder->at, copy);
    LLVMInstructionSetDebugLoc(copy, LLVMGetCurrentDebugLocation2(builder->at));
    return copy;
}

static LLVMValueRef build_call(pe_builder *builder, const pe_step *step)
{
    LLVMValueRef origin = step->op->origin;
    unsigned count = step->operand_count - 1;
    LLVMValueRef callee = step->variant
                              ? step->variant->built
                              : build_operand(builder, step, count, LLVMGetCalledValue(origin));
    LLVMValueRef arguments[count + builder->job->passed.count + 1];
    for (unsigned i = 0; i < count; i++)
        arguments[i] = build_operand(builder, step, i, LLVMGetOperand(origin, i));
    LW_EACH (object, builder->job->passed)
        if (step->variant)
            arguments[count++] = build_pointer(builder, pe_address(*object, 0));

    LLVMBasicBlockRef normal = step->exit ? pe_add_block(builder) : NULL;
    LLVMValueRef call = lw_llvm_build_call_like(builder->at, origin, callee, arguments, count,
                                                normal, step->exit ? step->exit->built : NULL);
    if (step->variant)
        lw_llvm_forget_effects(call);
    if (normal)
        LLVMPositionBuilderAtEnd(builder->at, normal);
    return call;
}

static void build_store(pe_builder *builder, const pe_step *step)
{
    pe_value to = step->operands[0];
    LLVMValueRef pointer = build_pointer(builder, to);
    LLVMValueRef offset = LLVMConstInt(builder->word, step->offset, false);
    if (step->offset)
        pointer = LLVMBuildGEP2(builder->at, builder->byte, pointer, &offset, 1, "");
    LLVMValueRef store = LLVMBuildStore(
        builder->at, pe_build_scalar(builder, step->operands[1], step->size), pointer);
    LLVMSetAlignment(store, pe_alignment_of(builder->job, pe_moved(to, step->offset)));
}

/* All that is ever stored in a stream is its position. */
static void build_seek(pe_builder *builder, const pe_step *step)
{
    pe_value handle = pe_address(step->operands[0].object, PE_HANDLE);
    bool is_buffered = pe_object_at(builder->job, handle.object)->is_buffered;
    LLVMContextRef context = builder->job->context;
    LLVMValueRef arguments[] = {
        pe_build_value(builder, handle,
                       is_buffered ? builder->pointer : LLVMInt32TypeInContext(context)),
        pe_build_scalar(builder, step->operands[1], 8)};
    lw_build_runtime_call(builder->at,
                          is_buffered ? "__linewise_seek_stream" : "__linewise_seek_descriptor",
                          LLVMVoidTypeInContext(context), arguments, 2);
}

static void build_bytes(pe_builder *builder, const pe_step *step)
{
    LLVMValueRef to = build_pointer(builder, step->operands[0]);
    LLVMValueRef size = LLVMConstInt(builder->word, step->size, false);
    unsigned alignment = pe_alignment_of(builder->job, step->operands[0]);
    if (step->kind == PE_STEP_FILL)
        LLVMBuildMemSet(builder->at, to, pe_build_scalar(builder, step->operands[1], 1), size,
                        alignment);
    else if (step->kind == PE_STEP_DATA)
        LLVMBuildMemCpy(builder->at, to, alignment, pe_build_data(builder, step->data, step->size),
                        1, size);
    else
        LLVMBuildMemMove(builder->at, to, alignment, build_pointer(builder, step->operands[1]),
                         pe_alignment_of(builder->job, step->operands[1]), size);
}

static LLVMValueRef build_mismatch(pe_builder *builder, const pe_step *step)
{
    const pe_object *object = pe_object_at(builder->job, step->operands[1].object);
    const lw_known_file *file = object->file;
    LLVMTypeRef integer = LLVMInt32TypeInContext(builder->job->context);
    /* Where a program's launcher has closed a standard descriptor, it should not be refused. */
    unsigned lowest = builder->job->request->configuration.is_exclusive ? 0 : STDERR_FILENO + 1;
    LLVMValueRef arguments[] = {
        step->operands[0].unknown->built,
        file ? pe_build_data(builder, file->bytes, file->size)
             : lw_add_constant(builder->job->module, object->initial),
        LLVMConstInt(builder->word, file ? file->size : object->size, false),
        LLVMConstInt(integer, lowest, false)};
    const char *check = !file                 ? "__linewise_is_text"
                        : object->is_buffered ? "__linewise_stream_holds"
                                              : "__linewise_descriptor_holds";
    return LLVMBuildIsNull(
        builder->at, lw_build_runtime_call(builder->at, check, integer, arguments, file ? 4 : 3),
        "");
}

static LLVMValueRef build_failure(pe_builder *builder, const pe_step *step)
{
    if (step->kind == PE_STEP_HOLDS)
        return pe_build_differs(builder, step->operands[0], step->size, step->operands[1]);
    if (step->kind == PE_STEP_IS_TEXT || step->kind == PE_STEP_IS_FILE)
        return build_mismatch(builder, step);
    LLVMValueRef found = build_pointer(builder, step->operands[0]);
    LLVMValueRef other = pe_build_value(builder, step->operands[1], LLVMTypeOf(found));
    if (step->kind != PE_STEP_WITHIN)
        return LLVMBuildICmp(builder->at, step->kind == PE_STEP_IS ? LLVMIntNE : LLVMIntEQ, found,
                             other, "");
    return LLVMBuildICmp(builder->at, LLVMIntUGT,
                         LLVMBuildPtrDiff2(builder->at, builder->byte, found, other, ""),
                         LLVMConstInt(builder->word, step->size, false), "");
}

static void build_step(pe_builder *builder, pe_step *step)
{
    pe_build_from(builder, step->op->origin);
    LLVMValueRef result = NULL;
    switch (step->kind) {
    case PE_STEP_COPY:
        result = build_copy(builder, step);
        break;
    case PE_STEP_CALL:
        result = build_call(builder, step);
        break;
    case PE_STEP_STORE:
        (pe_is_handle(builder->job, step->operands[0]) ? build_seek : build_store)(builder, step);
        break;
    case PE_STEP_FILL:
    case PE_STEP_DATA:
    case PE_STEP_MOVE:
        build_bytes(builder, step);
        break;
    case PE_STEP_BIND:
        pe_build_binding(builder, step->operands[0], build_pointer(builder, step->operands[1]));
        break;
    case PE_STEP_BIND_LOADED:
        pe_build_loaded_binding(builder, step->operands[0], step->operands[1]);
        break;
    case PE_STEP_HOLDS:
    case PE_STEP_WITHIN:
    case PE_STEP_IS:
    case PE_STEP_IS_NOT:
    case PE_STEP_IS_TEXT:
    case PE_STEP_IS_FILE:
        if (step->kind == PE_STEP_HOLDS && !step->is_batched)
            pe_build_batches(builder, step);
        if (!step->is_batched)
            pe_build_guard(builder, build_failure(builder, step), step);
        break;
    }
    if (step->result)
        step->result->built = result;
}

static void build_jump(pe_builder *builder, const pe_trace *trace)
{
    const pe_state *target = &trace->target->state;
    LLVMBasicBlockRef from = LLVMGetInsertBlock(builder->at);
    pe_build_from(builder, NULL);
    for (size_t i = 0; i < target->value_count; i++) {
        if (!pe_is_unknown(target->values[i]))
            continue;
        LLVMValueRef phi = target->values[i].unknown->built;
        LLVMValueRef value = pe_build_value(builder, trace->exit.values[i], LLVMTypeOf(phi));
        LLVMAddIncoming(phi, &value, &from, 1);
    }
    LLVMBuildBr(builder->at, trace->target->built);
}

static void build_branch(pe_builder *builder, const pe_trace *trace, LLVMValueRef condition)
{
    LLVMValueRef branch = LLVMBuildCondBr(builder->at, condition, trace->cases[1].arm->built,
                                          trace->cases[0].arm->built);
    unsigned weights = LLVMGetMDKindIDInContext(builder->job->context, "prof", strlen("prof"));
    LLVMSetMetadata(branch, weights, LLVMGetMetadata(trace->chooser->origin, weights));
}

static void build_switch(pe_builder *builder, const pe_trace *trace, LLVMValueRef value)
{
    LLVMValueRef choice =
        LLVMBuildSwitch(builder->at, value, trace->cases->arm->built, trace->case_count);
    for (const pe_case *next = trace->cases + 1; next < trace->cases + trace->case_count; next++)
        LLVMAddCase(choice, pe_build_value(builder, next->label, trace->choice_type),
                    next->arm->built);
}

/* Labels are the original function's, so that must stay. */
static void build_comparisons(pe_builder *builder, const pe_trace *trace, LLVMValueRef value)
{
    if (trace->chooser->code == PE_INDIRECT)
        lw_llvm_pin(lw_ir_function_of(trace->chooser->origin));
    for (const pe_case *next = trace->cases + 1; next < trace->cases + trace->case_count; next++)
        pe_build_exit(
            builder,
            LLVMBuildICmp(builder->at, LLVMIntEQ, value, build_pointer(builder, next->label), ""),
            next->arm->built);
    if (trace->case_count)
        LLVMBuildBr(builder->at, trace->cases->arm->built);
    else
        LLVMBuildUnreachable(builder->at);
}

/* Unlike a select, a branch may not be given poison. */
static void build_choice(pe_builder *builder, const pe_trace *trace)
{
    pe_build_from(builder, trace->chooser->origin);
    LLVMValueRef value = pe_build_value(builder, trace->choice, trace->choice_type);
    if (trace->chooser->code == PE_SELECT)
        build_branch(builder, trace, LLVMBuildFreeze(builder->at, value, ""));
    else if (trace->chooser->code == PE_BRANCH)
        build_branch(builder, trace, value);
    else if (trace->chooser->code == PE_SWITCH)
        build_switch(builder, trace, value);
    else
        build_comparisons(builder, trace, value);
}

/* So that debuggers, the annotator and the explorer have the source's names and types. */
static void describe_parameters(const pe_job *job, const pe_variant *variant)
{
    LLVMMetadataRef scope = LLVMGetSubprogram(variant->built);
    if (!scope)
        return;
    unsigned count = variant->function->parameter_count, line = LLVMDISubprogramGetLine(scope);
    lw_llvm_binding *bindings = LW_NEW(lw_llvm_binding, count + 1);
    lw_ir_bind_arguments(variant->function->origin, bindings);
    LLVMDIBuilderRef debug = LLVMCreateDIBuilder(job->module);
    for (unsigned i = 0; i < count; i++) {
        const lw_llvm_binding *binding = &bindings[i];
        if (!binding->name || binding->is_address || binding->bit_offset ||
            binding[1].position == binding->position)
            continue;
        LLVMDIBuilderInsertDbgValueRecordBefore(
            debug, LLVMGetParam(variant->built, i),
            LLVMDIBuilderCreateParameterVariable(debug, scope, binding->name, strlen(binding->name),
                                                 binding->position, LLVMDIScopeGetFile(scope), line,
                                                 binding->type, false, LLVMDIFlagZero),
            LLVMDIBuilderCreateExpression(debug, NULL, 0),
            LLVMDIBuilderCreateDebugLocation(job->context, line, 0, scope, NULL),
            LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(variant->built)));
    }
    LLVMDisposeDIBuilder(debug);
    free(bindings);
}

static void declare_variant(pe_builder *builder, pe_variant *variant)
{
    const pe_job *job = builder->job;
    variant->built = lw_llvm_declare_like(variant->function->origin, ".specialized",
                                          variant == job->attempt.root ? 0 : job->passed.count);
    if (variant->personality)
        LLVMSetPersonalityFn(variant->built, variant->personality);
    LLVMAppendBasicBlockInContext(job->context, variant->built, "");
    for (unsigned i = 0; i < variant->function->parameter_count; i++)
        if (pe_is_unknown(variant->arguments[i]))
            variant->arguments[i].unknown->built = LLVMGetParam(variant->built, i);
}

static void declare_trace(pe_builder *builder, pe_trace *trace)
{
    pe_variant *variant = trace->variant;
    if (trace == variant->entry)
        declare_variant(builder, variant);
    trace->built = LLVMAppendBasicBlockInContext(builder->job->context, variant->built, "");
    if (trace == variant->entry) {
        LLVMPositionBuilderAtEnd(builder->at, LLVMGetEntryBasicBlock(variant->built));
        LLVMBuildBr(builder->at, trace->built);
        describe_parameters(builder->job, variant);
    }
    if (!trace->is_merge)
        return;
    LLVMPositionBuilderAtEnd(builder->at, trace->built);
    pe_register **registers = pe_registers_of(builder->job, &trace->state);
    for (size_t i = 0; i < trace->state.value_count; i++)
        if (pe_is_unknown(trace->state.values[i]))
            trace->state.values[i].unknown->built =
                LLVMBuildPhi(builder->at, registers[i]->type, "");
}

static void build_trace(pe_builder *builder, const pe_trace *trace)
{
    builder->function = trace->variant->built;
    LLVMPositionBuilderAtEnd(builder->at, trace->built);
    pe_build_from(builder, NULL);
    for (pe_step *step = trace->first; step; step = step->next)
        build_step(builder, step);
    if (trace->ending == PE_ENDS_IN_JUMP)
        build_jump(builder, trace);
    else if (trace->ending == PE_ENDS_IN_CHOICE)
        build_choice(builder, trace);
    else if (trace->ending == PE_ENDS_IN_REFUSAL)
        pe_build_refusal(builder, trace->start.refusal);
}

LLVMValueRef pe_emit(pe_job *job)
{
    pe_builder builder = pe_builder_new(job);
    LW_EACH (trace, job->attempt.reached)
        declare_trace(&builder, *trace);
    LW_EACH (trace, job->attempt.reached)
        build_trace(&builder, *trace);
    pe_builder_free(&builder);
    return job->attempt.root->built;
}
