/* Calls: followed in context, sent to a variant, or kept with what they do to memory. */
#include "specialize/model.h"

#include "bridge/calls.h"
#include "bridge/rewrite.h"
#include "ir/recorded.h"
#include "support/text.h"

enum {
    DEEPEST_STACK = 4096,
    SMALL_FUNCTION = 24, /* operations */
};

static LLVMValueRef function_at(const pe_job *job, pe_value callee)
{
    LLVMValueRef origin = pe_object_at(job, callee.object)->origin;
    return pe_is_address(callee) && !callee.bits ? LLVMIsAFunction(origin) : NULL;
}

/* These write only their arguments themselves, but let other threads' writes be seen. */
static bool is_lock(LLVMValueRef function)
{
    static const char *const prefixes[] = {"pthread_mutex_",
                                           "pthread_rwlock_",
                                           "pthread_spin_",
                                           "pthread_cond_",
                                           "pthread_barrier_",
                                           "mtx_",
                                           "cnd_",
                                           "sem_"};
    for (size_t i = 0; function && LLVMIsDeclaration(function) && i < LW_COUNT(prefixes); i++)
        if (lw_starts_with(lw_ir_name_of(function), prefixes[i]))
            return true;
    return false;
}

static bool is_spared(const pe_job *job, pe_value argument)
{
    return argument.object && argument.object == job->machine.spared;
}

static bool is_pointer(const pe_register *argument)
{
    return LLVMGetTypeKind(lw_ir_lane_type(argument->type)) == LLVMPointerTypeKind;
}

/* A function that we know nothing about may free what it is given. */
static void read_arguments(pe_job *job, const pe_op *op)
{
    for (unsigned i = 0; i < op->operands.count; i++) {
        pe_value argument = pe_operand(job, i);
        lw_llvm_effects effects = lw_llvm_argument_effects(op->origin, i);
        bool may_free = !op->model && pe_object_at(job, argument.object)->kind == PE_VIRTUAL;
        if (is_spared(job, argument))
            continue;
        if (effects.captures || may_free || argument.kind == PE_BUNDLE ||
            pe_is_handle(job, argument))
            pe_escape(job, argument);
    }
    for (unsigned i = 0; i < op->operands.count; i++) {
        lw_llvm_effects effects = lw_llvm_argument_effects(op->origin, i);
        if (is_pointer(op->operands.items[i]) && (effects.reads || effects.writes))
            pe_before_read(job, pe_operand(job, i), PE_ANY_SIZE);
    }
}

static void write_arguments(pe_job *job, const pe_op *op)
{
    for (unsigned i = 0; i < op->operands.count; i++)
        if (is_pointer(op->operands.items[i]) && lw_llvm_argument_effects(op->origin, i).writes &&
            !is_spared(job, pe_operand(job, i)) && !pe_is_same(pe_operand(job, i), pe_number(0)))
            pe_before_write(job, pe_operand(job, i), PE_ANY_SIZE);
}

/* There is no sense in checking whether a program's state has survived a function that sets it. */
static void forget_written_state(pe_job *job, const pe_writes *writes)
{
    for (size_t i = 0; job->request->configuration.is_of_program && i < writes->global_count; i++) {
        uint32_t object = pe_global_object(job, writes->globals[i]);
        if (pe_object_at(job, object)->kind != PE_GLOBAL)
            continue;
        pe_flush_object(job, object);
        pe_forget(job, object);
    }
}

static bool may_unwind(const pe_op *op)
{
    return !lw_llvm_has_call_attribute(op->origin, "nounwind");
}

pe_step *pe_keep_call(pe_job *job)
{
    const pe_op *op = job->machine.op;
    LLVMValueRef callee = function_at(job, op->a->value);
    lw_llvm_effects others = lw_llvm_other_effects(op->origin);
    pe_share_streams(job, callee);
    read_arguments(job, op);
    if (others.reads || others.writes || may_unwind(op) ||
        !lw_llvm_has_call_attribute(op->origin, "willreturn"))
        pe_flush_shared(job, PE_BY_CALL);
    const pe_writes *writes = pe_writes_of(job, callee);
    if (writes->any) {
        write_arguments(job, op);
        forget_written_state(job, writes);
        if (others.writes && !job->machine.is_contained)
            pe_forget_shared(job, is_lock(callee) ? PE_BY_THREAD : PE_BY_CALL);
    }
    pe_step *call = pe_keep(job, PE_STEP_CALL);
    if (op->code == PE_CALL && (op->edge_count > 1 || pe_top(job)->is_caught) && may_unwind(op))
        call->exit = pe_add_exit(job, (pe_start){.unwinds = true});
    return call;
}

void pe_call_intrinsic(pe_job *job)
{
    const pe_model *model = job->machine.op->model;
    if (!model || !model->apply(job, model->variant))
        pe_keep_call(job);
}

uint64_t pe_sign(const pe_job *job, uint64_t signature, pe_value argument)
{
    const pe_object *object = pe_object_at(job, argument.object);
    bool is_in_table = pe_is_address(argument) && argument.bits <= object->size &&
                       (object->initial || object->kind == PE_HEAP || object->kind == PE_VIRTUAL);
    return is_in_table ? pe_mix(pe_mix(signature, argument.object), argument.bits) : signature;
}

/* Recursion is followed while control is known, or while it moves through known data. */
static bool may_recurse_forever(const pe_job *job, const pe_function *callee, uint64_t signature)
{
    const pe_machine *machine = &job->machine;
    for (size_t i = machine->frames.count; callee->active && i-- > 0;) {
        const pe_frame *frame = &machine->frames.items[i];
        if (frame->function != callee)
            continue;
        if (i >= machine->old_frames)
            return false;
        if (frame->signature == signature)
            return true;
    }
    return false;
}

static bool knows_something(const pe_job *job, const pe_op *op)
{
    for (unsigned i = 0; i < op->operands.count; i++)
        if (!pe_is_unknown(pe_operand(job, i)) || pe_operand(job, i).object ||
            pe_operand(job, i).unknown->cause.variable)
            return true;
    return job->presumed.count || !(job->machine.forgotten >> PE_BY_CALL & 1);
}

static bool can_share_frame(pe_job *job, const pe_function *callee)
{
    if (callee->inline_obstacle || job->machine.frames.count >= DEEPEST_STACK ||
        (callee->is_variadic && !pe_can_pass_varargs(job, callee)))
        return false;
    if (!callee->has_pads)
        return true;
    pe_variant *variant = job->machine.trace->variant;
    if (!variant->personality)
        variant->personality = LLVMGetPersonalityFn(callee->origin);
    return variant->personality == LLVMGetPersonalityFn(callee->origin);
}

/* The function that a call goes to, if we can evaluate it. */
static pe_function *find_callee(pe_job *job, pe_op *op)
{
    if (pe_is_same(op->last_callee, op->a->value))
        return op->callee;
    LLVMValueRef origin = function_at(job, op->a->value);
    op->last_callee = pe_number(0);
    op->model = NULL;
    op->callee = NULL;
    if (!origin)
        return NULL;
    bool is_usable = !lw_llvm_is_interposable(origin) &&
                     LLVMGetCalledFunctionType(op->origin) == LLVMGlobalGetValueType(origin) &&
                     LLVMGetInstructionCallConv(op->origin) == LLVMGetFunctionCallConv(origin) &&
                     !pe_decoded(job, origin)->obstacle;
    op->last_callee = op->a->value;
    op->model = pe_find_model(op->origin, origin);
    op->callee = is_usable ? pe_decoded(job, origin) : NULL;
    op->is_compiled_alike =
        is_usable && pe_is_compiled_alike(origin, job->machine.block->function->origin);
    return op->callee;
}

static const pe_edge *keep(pe_job *job, const pe_op *op, pe_variant *variant)
{
    pe_keep_call(job)->variant = variant;
    return op->edges;
}

static bool apply_model(pe_job *job, const pe_op *op)
{
    if (!op->model || !op->model->apply(job, op->model->variant))
        return false;
    job->machine.trace->removed.calls++;
    return true;
}

const pe_edge *pe_call(pe_job *job)
{
    pe_op *op = job->machine.op;
    pe_value target = op->a->value;
    if (pe_is_unknown(target) && target.unknown->choice_count && !job->machine.is_generic) {
        pe_fork_choices(job, op->a);
        return NULL;
    }
    if (pe_is_unknown(target))
        pe_add_note(job, PE_NOTE_UNDECIDED)->cause = target.unknown->cause;
    pe_function *callee = find_callee(job, op);
    if (apply_model(job, op))
        return op->edges;
    if (!callee || job->machine.is_generic || callee->treatment == PE_KEEP ||
        (callee->size > SMALL_FUNCTION && !knows_something(job, op)))
        return keep(job, op, NULL);
    uint64_t signature = 0;
    for (unsigned i = 0; i < callee->parameter_count; i++)
        signature = pe_sign(job, signature, pe_operand(job, i));
    if (callee->treatment == PE_OUTLINE || !op->is_compiled_alike ||
        !can_share_frame(job, callee) || may_recurse_forever(job, callee, signature))
        return keep(job, op, pe_variant_for_call(job, callee));
    pe_enter(job, callee, signature);
    job->machine.trace->removed.calls++;
    return &callee->entry;
}

const pe_edge *pe_return(pe_job *job)
{
    const pe_op *op = job->machine.op;
    if (job->machine.frames.count == 1) {
        pe_leave(job);
        return NULL;
    }
    pe_value result = op->a ? op->a->value : pe_number(0);
    pe_op *call = pe_pop_frame(job);
    if (call->result)
        call->result->value = result;
    return call->edges;
}
