/* Runs attempts until one is the last, and emits that. */
#include "specialize/job.h"

#include "bridge/modules.h"

static const lw_specialize_budgets default_budgets = {
    .steps = 2000000000,
    .growth = LW_DEFAULT_GROWTH,
    .memory = UINT64_C(1) << 30,
};

static void end_attempt(pe_job *job)
{
    pe_attempt *attempt = &job->attempt;
    pe_restore_snapshot(job, &(pe_snapshot){0});
    lw_map_free(&attempt->variant_of);
    lw_map_free(&attempt->points);
    lw_map_free(&attempt->shared_frames);
    lw_map_free(&attempt->key_values);
    free((void *)attempt->reached.items);
    free((void *)attempt->arms.items);
    free((void *)attempt->merges.items);
    lw_arena_free(&attempt->arena);
    *attempt = (pe_attempt){0};
}

static void run_attempt(pe_job *job)
{
    end_attempt(job);
    job->attempts++;
    LW_EACH (function, job->functions)
        (*function)->residual = (*function)->variants = (*function)->calls = 0;
    LW_EACH (key, job->keys)
        (*key)->values = (*key)->has_overflowed = 0;
    LW_EACH (presumed, job->presumed) {
        const pe_object *object = pe_object_at(job, *presumed);
        memset(object->relied_on, 0, pe_page_count(object) * sizeof *object->relied_on);
    }
    job->attempt.root = pe_root_variant(job);
    for (pe_trace *trace; !job->attempt.is_abandoned && (trace = pe_next_trace(job));)
        pe_run(job, trace);
}

static void start_job(pe_job *job, const lw_specialize_request *request)
{
    const lw_specialize_budgets *asked = &request->budgets;
    job->request = request;
    job->budgets = (lw_specialize_budgets){
        asked->steps ? asked->steps : default_budgets.steps,
        asked->growth ? asked->growth : default_budgets.growth,
        asked->memory ? asked->memory : default_budgets.memory,
        asked->seconds,
    };
    job->size_limit = job->budgets.growth;
    job->started = lw_processor_seconds();
    job->module = LLVMGetGlobalParent(request->function);
    job->context = LLVMGetModuleContext(job->module);
    job->layout = LLVMGetModuleDataLayout(job->module);
    job->terms = lw_terms_new();
    pe_add_object(job, (pe_object){.kind = PE_FOREIGN});
    lw_llvm_target target = lw_llvm_target_of(job->module);
    job->is_x86_64 = target.abi == LW_LLVM_ABI_X86_64;
    if (!target.is_little_endian_64) {
        job->refusal = "its target is not 64-bit and little-endian";
        return;
    }
    job->root = pe_decoded(job, request->function);
    job->refusal = job->root->obstacle;
}

static void end_job(pe_job *job)
{
    end_attempt(job);
    const pe_machine *machine = &job->machine;
    void *vectors[] = {
        machine->frames.items, machine->saved.items,          machine->locals.items,
        machine->visits.items, (void *)machine->chunks.items, machine->chunk_changed.items,
        job->objects.items,    (void *)job->functions.items,  job->presumed.items,
        job->passed.items,     (void *)job->keys.items,       (void *)job->key_cells.items,
        job->scratch.items,    (void *)job->listed.items,
    };
    for (size_t i = 0; i < LW_COUNT(vectors); i++)
        free(vectors[i]);
    lw_map *maps[] = {&job->function_of, &job->object_of,     &job->named_objects,
                      &job->constants,   &job->layouts,       &job->cells,
                      &job->real_sites,  &job->variable_names};
    for (size_t i = 0; i < LW_COUNT(maps); i++)
        lw_map_free(maps[i]);
    lw_terms_free(job->terms);
    lw_arena_free(&job->arena);
}

static void run_job(pe_job *job, const lw_specialize_request *request, lw_specialize_report *report)
{
    start_job(job, request);
    if (!job->refusal) {
        pe_read_request(job);
        do
            run_attempt(job);
        while (pe_review(job) && !job->refusal);
    }
    pe_write_report(job, report);
    job->residual = job->refusal ? NULL : pe_emit(job);
}

static bool doubts_string(const pe_job *job)
{
    LW_EACH (trace, job->attempt.reached)
        for (const pe_step *step = (*trace)->first; step; step = step->next) {
            const pe_object *object =
                step->kind == PE_STEP_HOLDS ? pe_object_at(job, step->operands->object) : NULL;
            if (object && object->kind == PE_PARAMETER && object->initial &&
                pe_is_string(object->initial))
                return true;
        }
    return false;
}

/* Returns the size of the copy. */
static uint64_t run_other_job(pe_job *job, const lw_specialize_request *request,
                              lw_specialize_report *report)
{
    lw_specialize_report own;
    run_job(job, request, &own);
    report->attempts += own.attempts;
    report->steps += own.steps;
    report->seconds += own.seconds;
    uint64_t size = own.residual_instructions;
    lw_specialize_report_free(&own);
    return size;
}

/* A string that the function or another thread may write must be checked at each read, unless it is
 * a literal. That is so common that it gets a copy of its own. */
LLVMValueRef lw_specialize(const lw_specialize_request *request, lw_specialize_report *report)
{
    pe_job job = {0}, for_literals = {.takes_literals = true}, for_threads = {.is_wary = true};
    run_job(&job, request, report);
    if (job.residual && !request->configuration.is_of_program) {
        if (pe_relies_on_shared_data(&job))
            report->threaded_instructions = run_other_job(&for_threads, request, report);
        if (doubts_string(&job) || doubts_string(&for_threads))
            report->literal_instructions = run_other_job(&for_literals, request, report);
    }
    if (request->before_guarding)
        request->before_guarding(request->context);
    if (job.residual)
        pe_guard_entry(&job, for_literals.residual ? &for_literals : NULL,
                       for_threads.residual ? &for_threads : NULL);
    pe_job *jobs[] = {&for_threads, &for_literals, &job};
    for (size_t i = 0; i < LW_COUNT(jobs); i++) {
        if (jobs[i]->residual)
            pe_peel_small_loops(jobs[i]);
        if (jobs[i]->request)
            end_job(jobs[i]);
    }
    return job.residual;
}

LLVMValueRef lw_specialize_unguarded(const lw_specialize_request *request,
                                     lw_specialize_report *report)
{
    pe_job job = {.takes_literals = true};
    run_job(&job, request, report);
    end_job(&job);
    return job.residual;
}
