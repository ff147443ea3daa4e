/* Rehearses until the interpreter holds all the code that it often runs, and then copies it. */
#include "unfold/job.h"

#include "ir/recorded.h"
#include "specialize/code.h"
#include "specialize/shared.h"

enum {
    MOST_REHEARSALS = 10,
    DEEPEST_HELPER = 8,
};

/* Inlining may have freed a local from having its address taken. */
static void promote_locals(const uf_job *job)
{
    lw_run_passes(job->module, "function(sroa<preserve-cfg>)");
}

static uf_fetches find_fetches(const uf_job *job)
{
    uf_isolate_results(job);
    return uf_find_fetches(job);
}

static bool find_shape(uf_job *job, lw_error *error)
{
    uf_fetches fetches = find_fetches(job);
    for (int i = 0; i < DEEPEST_HELPER && !fetches.opcodes.count && fetches.helper; i++) {
        if (!uf_inline(job, fetches.helper))
            break;
        promote_locals(job);
        uf_fetches_free(&fetches);
        fetches = find_fetches(job);
    }
    bool is_found = fetches.opcodes.count;
    if (is_found)
        uf_find_shape(job, &fetches);
    uf_fetches_free(&fetches);
    return is_found || LW_FAIL(error,
                               "%s is not an interpreter: it has no switch or computed goto on a "
                               "number that it loads",
                               lw_ir_name_of(job->function));
}

static bool can_copy(const uf_job *job, lw_error *error)
{
    pe_function seen = {.origin = job->function};
    pe_find_obstacles(&seen);
    const char *obstacle = seen.obstacle ? seen.obstacle : seen.inline_obstacle;
    return !obstacle ||
           LW_FAIL(error, "%s cannot be unfolded: %s", lw_ir_name_of(job->function), obstacle);
}

static bool rehearse(uf_job *job, lw_error *error)
{
    for (int round = 1;; round++) {
        if (!find_shape(job, error) || !uf_rehearse(job, error))
            return false;
        if (round == MOST_REHEARSALS || !uf_inline_hot_calls(job))
            return true;
        promote_locals(job);
    }
}

static void report_coverage(const uf_job *job)
{
    lw_unfolded *unfolded = &job->report->unfolded;
    lw_map copied = {0};
    LW_EACH (copy, job->plan.copies)
        for (size_t i = 0; i < (*copy)->context_count; i++)
            if ((*copy)->block->role == LW_REHEARSAL_DISPATCH)
                *lw_map_at(&copied, (*copy)->contexts[i]) = true;
    LW_EACH (step, job->steps)
        if (job->blocks.items[step->from].role == LW_REHEARSAL_DISPATCH &&
            lw_map_get(&copied, step->context))
            unfolded->covered += step->count;
    unfolded->instructions = copied.count;
    unfolded->rehearsed = job->instructions;
    lw_map_free(&copied);
}

static uint64_t word_size(const uf_block *block)
{
    return block->fetch ? (LLVMGetIntTypeWidth(LLVMTypeOf(block->fetch)) + 7) / 8 : 0;
}

static void write_report(const uf_job *job)
{
    lw_specialize_report *report = job->report;
    uint64_t bytes = 0;
    LW_EACH (copy, job->plan.copies) {
        report->guards += (*copy)->block->fetch ? (*copy)->arms.count : 0;
        bytes += word_size((*copy)->block) * (*copy)->arms.count;
    }
    if (bytes)
        LW_PUSH(report->included, {lw_arena_format(&report->arena, "what it interpreted, given %s",
                                                   job->request->sources),
                                   bytes});
    report->residual_instructions = job->plan.size;
    report->residual_functions = 1;
    report_coverage(job);
}

static void end_job(uf_job *job)
{
    uf_plan_free(&job->plan);
    free((void *)job->dispatches.items);
    free(job->blocks.items);
    free((void *)job->calls.items);
    free((void *)job->functions.items);
    free(job->steps.items);
    free(job->call_steps.items);
    lw_map_free(&job->block_of);
    lw_arena_free(&job->arena);
    LLVMDisposeBuilder(job->builder);
}

bool lw_unfold_interpreter(const lw_unfold_request *request, lw_specialize_report *report,
                           lw_error *error)
{
    double started = lw_processor_seconds();
    uf_job job = {request, report, request->interpreter,
                  .module = LLVMGetGlobalParent(request->interpreter)};
    job.context = LLVMGetModuleContext(job.module);
    job.builder = LLVMCreateBuilderInContext(job.context);
    uf_find_dispatches(&job);
    bool is_done = can_copy(&job, error) && rehearse(&job, error);
    if (is_done) {
        uf_make_plan(&job);
        write_report(&job);
        uf_build_plan(&job);
        lw_run_passes(job.module, "function(sccp,early-cse)");
        uf_thin_exits(&job);
    }
    end_job(&job);
    report->seconds = lw_processor_seconds() - started;
    return is_done;
}
