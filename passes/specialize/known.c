/* Turns a request into the root's arguments, the memory that is presumed on entry, and directives.
 */
#include "specialize/job.h"

#include "bridge/rewrite.h"

enum {
    /* How much of what a parameter points at we follow. Nothing says that it is that large. */
    FOLLOWED_SIZE = 32 << 10,
    STEPS_IN_A_TRIP = 256,
};

void pe_presume(pe_job *job, uint32_t object, LLVMValueRef initial)
{
    if (pe_object_at(job, object)->initial)
        return;
    pe_object_at(job, object)->initial = initial;
    pe_contents *contents = pe_initial_contents(job, object);
    pe_object *described = pe_object_at(job, object);
    for (uint64_t i = 0; i < pe_page_count(described); i++) {
        if (contents->pages[i] == &pe_zero_page)
            contents->pages[i] = (pe_page *)&pe_presumed_zero_page;
        else
            contents->pages[i]->presumed = contents->pages[i]->known;
    }
    described->presumption = contents;
    described->relied_on = LW_ARENA_NEW(&job->arena, uint64_t, pe_page_count(described));
    LW_PUSH(job->presumed, object);
}

/* What known data points at is known too, unless it starts out empty and so is to be filled in. */
static void presume_reachable(pe_job *job, LLVMValueRef constant, lw_map *seen)
{
    if (LLVMIsAFunction(constant) || LLVMIsABlockAddress(constant) ||
        (!LLVMGetNumOperands(constant)) || (*lw_map_at(seen, (uintptr_t)constant))++)
        return;
    if (LLVMIsAGlobalVariable(constant) && !LLVMIsThreadLocal(constant)) {
        uint32_t object = pe_global_object(job, constant);
        LLVMValueRef initial = LLVMGetInitializer(constant);
        if (pe_object_at(job, object)->kind == PE_GLOBAL && !LLVMIsNull(initial))
            pe_presume(job, object, initial);
    }
    for (int i = 0; i < LLVMGetNumOperands(constant); i++)
        presume_reachable(job, LLVMGetOperand(constant, i), seen);
}

void pe_know_global(pe_job *job, LLVMValueRef global, LLVMValueRef value)
{
    uint32_t object = pe_global_object(job, global);
    pe_object *described = pe_object_at(job, object);
    if (described->kind == PE_FOREIGN) {
        described->kind = PE_GLOBAL;
        described->size = LLVMABISizeOfType(job->layout, LLVMTypeOf(value));
        described->alias_class = PE_GLOBALS;
    }
    pe_presume(job, object, value);
}

bool pe_is_string(LLVMValueRef constant)
{
    return LLVMGetTypeKind(LLVMTypeOf(constant)) == LLVMArrayTypeKind;
}

static const lw_known *known_about(const pe_job *job, LLVMValueRef subject)
{
    LW_EACH (known, job->request->known)
        if (known->subject == subject)
            return known;
    return NULL;
}

static pe_value root_argument(pe_job *job, LLVMValueRef parameter)
{
    if (job->request->configuration.arguments.count &&
        parameter == LLVMGetParam(job->root->origin, 1))
        return pe_know_arguments(job, parameter);
    const lw_known *known = known_about(job, parameter);
    pe_value value = known && !known->is_contents ? pe_constant(job, known->value)
                                                  : (pe_value){.kind = PE_UNKNOWN};
    if (!pe_is_unknown(value))
        return value;
    if (LLVMGetTypeKind(LLVMTypeOf(parameter)) != LLVMPointerTypeKind)
        return (pe_value){.unknown = LW_ARENA_NEW(&job->arena, pe_unknown, 1), .kind = PE_UNKNOWN};
    pe_object model = {.size = FOLLOWED_SIZE, .kind = PE_PARAMETER, .origin = parameter};
    model.alias_class = PE_GLOBALS + job->objects.count;
    bool has_contents = known && known->is_contents;
    if (has_contents)
        model.size = LLVMABISizeOfType(job->layout, LLVMTypeOf(known->value));
    model.is_literal = has_contents && job->takes_literals && pe_is_string(known->value);
    if (model.is_literal)
        model.alias_class = PE_UNALIASED;
    uint32_t object = pe_add_object(job, model);
    if (has_contents) {
        pe_presume(job, object, known->value);
        LW_PUSH(job->passed, object);
    }
    return pe_address(object, 0);
}

static void follow_directive(pe_job *job, const lw_directive *directive)
{
    if (directive->kind == LW_DIRECTIVE_PRIVATE) {
        uint32_t object = pe_global_object(job, directive->subject);
        pe_object_at(job, object)->is_thread_private = true;
        return;
    }
    pe_function *function = pe_function_of(job, directive->subject);
    if (directive->kind == LW_DIRECTIVE_OPAQUE)
        function->treatment = PE_KEEP;
    function->is_pure |= directive->kind == LW_DIRECTIVE_PURE;
    if (directive->kind == LW_DIRECTIVE_BOUND) {
        function->trip_bound = directive->number;
        function->peeled_size = directive->number * STEPS_IN_A_TRIP;
        job->has_bounds = true;
    }
}

void pe_read_request(pe_job *job)
{
    LW_EACH (directive, job->request->directives)
        follow_directive(job, directive);
    LW_EACH (known, job->request->known)
        if (LLVMIsAGlobalVariable(known->subject))
            pe_know_global(job, known->subject, known->value);
    if (job->request->configuration.is_of_program)
        pe_know_globals(job);
    lw_map seen = {0};
    LW_EACH (known, job->request->known)
        if (job->request->knows_initializers)
            presume_reachable(job, known->value, &seen);
    lw_map_free(&seen);
    job->arguments = LW_ARENA_NEW(&job->arena, pe_value, job->root->parameter_count);
    for (unsigned i = 0; i < job->root->parameter_count; i++)
        job->arguments[i] = root_argument(job, LLVMGetParam(job->root->origin, i));
}
