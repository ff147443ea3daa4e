/* Residual functions. A call that cannot share its caller's frame, as under recursion that may not
 * end, goes to a variant of its callee for the known arguments that can take only so many values.
 */
#include "specialize/job.h"

#include "bridge/rewrite.h"

enum {
    MOST_VARIANTS = 512 /* of one function */
};

static pe_variant *add_variant(pe_job *job, pe_function *function, const pe_value *arguments,
                               bool trusts_entry)
{
    lw_arena *arena = &job->attempt.arena;
    pe_variant *variant = LW_ARENA_NEW(arena, pe_variant, 1);
    variant->function = function;
    variant->trusts_entry = trusts_entry;
    variant->personality = function->has_pads ? LLVMGetPersonalityFn(function->origin) : NULL;
    variant->arguments =
        lw_arena_copy(arena, arguments, function->parameter_count * sizeof *arguments);
    variant->entry = pe_add_trace(job, variant, (pe_state){0}, false);
    function->variants++;
    function->calls++;
    return variant;
}

pe_variant *pe_root_variant(pe_job *job)
{
    return add_variant(job, job->root, job->arguments, true);
}

static bool is_kept(pe_job *job, const pe_function *callee, unsigned index, pe_value argument)
{
    if (pe_is_number(argument))
        return callee->registers[index].variable->role == PE_KEY;
    const pe_object *object = pe_object_at(job, argument.object);
    return pe_is_address(argument) && argument.bits <= object->size &&
           (object->kind == PE_FOREIGN || object->kind == PE_CONSTANT || object->presumption) &&
           !lw_llvm_parameter_by_value(LLVMGetParam(callee->origin, index));
}

static pe_value generalise(pe_job *job, const pe_function *callee, unsigned index,
                           pe_value argument)
{
    pe_variable *variable = callee->registers[index].variable;
    pe_cause cause = {.variable = variable->role == PE_MERGED ? variable : NULL};
    if (pe_is_unknown(argument))
        cause = argument.unknown->cause;
    else if (!pe_is_number(argument))
        cause.variable = NULL;
    return pe_new_unknown(job, 0, cause);
}

static bool is_as_on_entry(const pe_job *job)
{
    LW_EACH (object, job->presumed)
        if (pe_object_at(job, *object)->contents != pe_object_at(job, *object)->presumption)
            return false;
    return true;
}

pe_variant *pe_variant_for_call(pe_job *job, pe_function *callee)
{
    if (callee->is_variadic)
        return NULL;
    bool trusts_entry = is_as_on_entry(job),
         is_useful =
             job->presumed.count && (trusts_entry || !job->request->configuration.is_of_program);
    uint64_t name = pe_mix((uintptr_t)callee, trusts_entry);
    pe_value arguments[callee->parameter_count + 1];
    for (unsigned i = 0; i < callee->parameter_count; i++) {
        pe_value argument = pe_operand(job, i);
        bool keeps = is_kept(job, callee, i, argument);
        arguments[i] = keeps ? argument : generalise(job, callee, i, argument);
        name = pe_mix(name, keeps ? pe_hash_key(job, callee->registers[i].variable, argument) : 0);
        is_useful |= keeps || arguments[i].unknown->cause.variable;
    }
    pe_variant *variant = lw_map_get_pointer(&job->attempt.variant_of, name);
    if (variant || !is_useful || callee->variants >= MOST_VARIANTS)
        return variant;
    variant = add_variant(job, callee, arguments, trusts_entry);
    lw_map_put_pointer(&job->attempt.variant_of, name, variant);
    return variant;
}

/* The guard of a program that serves one configuration reads no global that others can reach. */
static bool is_doubted_on_entry(const pe_job *job, const pe_object *object)
{
    if (object->kind == PE_GLOBAL && job->request->configuration.is_exclusive)
        return job->doubts_globals || LLVMIsDeclaration(object->origin);
    return job->is_wary && !object->is_thread_private;
}

void pe_start_variant(pe_job *job, pe_variant *variant)
{
    pe_function *function = variant->function;
    pe_frame frame = {.function = function, .path = pe_mix((uintptr_t)variant, 0)};
    pe_block nowhere = {.ops = function->blocks->ops};
    pe_resume(job, &(pe_state){&nowhere, nowhere.ops, &frame, .frame_count = 1});
    job->machine.block = function->blocks;
    job->machine.old_frames = 0;
    for (unsigned i = 0; i < function->parameter_count; i++) {
        function->registers[i].value = variant->arguments[i];
        pe_top(job)->signature = pe_sign(job, pe_top(job)->signature, variant->arguments[i]);
    }
    if (variant == job->attempt.root && job->argv)
        pe_bind_arguments(job);
    /* A program has long since changed its globals, but known data seldom changes. */
    if (!variant->trusts_entry && job->request->configuration.is_of_program)
        return;
    LW_EACH (object, job->presumed) {
        pe_set_contents(job, *object, pe_object_at(job, *object)->presumption);
        if (!variant->trusts_entry || is_doubted_on_entry(job, pe_object_at(job, *object)))
            pe_doubt(job, *object);
    }
}
