/* Starts the analysis, and reports on it. */
#include "prune/model.h"

#include "bridge/modules.h"
#include "ir/recorded.h"

enum {
    DEFAULT_STEPS = 100000000,
    DEFAULT_MEMORY = 1 << 30,
    EFFORT_IN_A_STEP = 20,
};

void pr_note_end(pr_job *job, LLVMValueRef instruction, const char *reason)
{
    if (!pr_is_news(job, instruction, (uintptr_t)reason))
        return;
    lw_specialize_report *report = job->report;
    bool is_exhausted = job->steps > job->last_step;
    if (is_exhausted && !pr_is_news(job, job, 0))
        return;
    lw_add_loss(report, instruction,
                lw_arena_format(&report->arena, "following ends, since %s", reason),
                is_exhausted ? LW_REMEDY_BUDGET : LW_REMEDY_NONE, "steps");
}

void pr_note_escape(pr_job *job, LLVMValueRef instruction)
{
    if (pr_is_news(job, instruction, 0))
        lw_add_loss(job->report, instruction,
                    "this lets code outside the inputs reach much of the program's data, which is "
                    "then not known",
                    LW_REMEDY_NONE, "");
}

static void note_exhaustion(pr_job *job)
{
    job->has_given_up = true;
    const char *budget = job->sets.effort > job->most_effort ? "steps" : "memory";
    lw_add_loss(job->report, pr_copy_of(job, job->request->function)->ops->origin,
                lw_arena_format(&job->report->arena,
                                "the budget for %s ran out, so no code is dropped", budget),
                LW_REMEDY_BUDGET, budget);
}

static void follow_directive(pr_job *job, const lw_directive *directive)
{
    if (!LLVMIsAFunction(directive->subject))
        return;
    pr_function *function = pr_copy_of(job, directive->subject);
    function->is_opaque |= directive->kind == LW_DIRECTIVE_OPAQUE;
    function->is_setup |= directive->kind == LW_DIRECTIVE_SETUP;
    if (directive->kind == LW_DIRECTIVE_ALLOCATOR)
        function->allocator = PR_ALLOCATOR;
    if (directive->kind == LW_DIRECTIVE_ZEROING_ALLOCATOR)
        function->allocator = PR_ZEROING_ALLOCATOR;
}

static void add_first_objects(pr_job *job)
{
    for (uint64_t name = PR_OUTSIDE; name <= PR_FAR; name++)
        pr_named_object(
            job, name,
            (pr_object){PR_OUTSIDE_MEMORY, PR_ENDLESS,
                        .summary = {.has_escaped = name == PR_OUTSIDE, .is_many = true}});
}

static pr_state *initial_state(pr_job *job)
{
    pr_state *state = LW_NEW(pr_state, 1);
    for (LLVMValueRef next = LLVMGetFirstGlobal(job->module); next;
         next = LLVMGetNextGlobal(next)) {
        uint32_t object = pr_global_object(job, next);
        if (pr_object_at(job, object)->kind == PR_GLOBAL)
            pr_initialise(job, next, pr_own_contents(state, object));
    }
    return state;
}

/* These may run at any time, and so before `main`. They start the summary. */
static void start_others(pr_job *job, pr_state **state)
{
    LLVMValueRef main = pr_copy_of(job, job->request->function)->origin;
    for (LLVMValueRef next = NULL; (next = lw_ir_global_after(job->module, next));) {
        if (!lw_is_used_outside(next, main))
            continue;
        if (job->is_first_run) {
            job->is_first_run = false;
            pr_publish(&(pr_publication){.job = job, .state = *state});
        }
        LLVMValueRef used = LLVMIsAGlobalIFunc(next) ? LLVMGetGlobalIFuncResolver(next) : next;
        pr_escape(&(pr_machine){.job = job}, pr_constant(job, used));
    }
    if (job->is_first_run)
        return;
    pr_state_free(*state);
    *state = LW_NEW(pr_state, 1);
    pr_summarise(job);
}

/* A program runs under many names, so the first word is not known. */
static pr_value make_arguments(pr_machine *machine)
{
    pr_job *job = machine->job;
    const lw_configuration *configuration = &job->request->configuration;
    pr_value list =
        pr_allocate(machine, 0, (pr_object){PR_HEAP, PR_ENDLESS, .alignment = 8}, pr_outside(job));
    for (size_t i = 1; i <= configuration->arguments.count; i++)
        pr_store(machine, pr_moved(&job->sets, list, 8 * (int64_t)i, 0), 8, NULL,
                 i < configuration->arguments.count
                     ? pr_add_string(machine, configuration->arguments.items[i])
                     : pr_number(0, 64));
    return list;
}

static void follow_main(pr_job *job, pr_state *state)
{
    pr_function *main = pr_copy_of(job, job->request->function);
    pr_decode(job, main);
    pr_value parameters[main->parameter_count + 1];
    for (uint32_t i = 0; i <= main->parameter_count; i++)
        parameters[i] =
            main->widths.items[i] == 64 ? pr_outside(job) : pr_any_number(main->widths.items[i]);
    if (job->knows_arguments) {
        parameters[0] = pr_number(job->request->configuration.arguments.count, 32);
        parameters[1] = make_arguments(&(pr_machine){.job = job, .state = state});
    }
    pr_follow(job, state, main, parameters, (pr_site){0});
}

/* To check them could race with a thread that has them, and would not hold for long. */
static void settle_arguments(pr_job *job)
{
    bool are_declared = job->request->configuration.arguments.count;
    job->knows_arguments = are_declared && !lw_shares_arguments(job->module);
    LLVMValueRef main = pr_copy_of(job, job->request->function)->origin;
    if (are_declared && !job->knows_arguments)
        lw_add_loss(job->report, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(main)),
                    "a constructor takes the command line, so the code for any other is kept",
                    LW_REMEDY_NONE, "");
}

static void analyse(pr_job *job)
{
    settle_arguments(job);
    add_first_objects(job);
    LW_EACH (directive, job->request->directives)
        follow_directive(job, directive);
    pr_state *state = initial_state(job);
    start_others(job, &state);
    bool reads_summary = !job->is_first_run;
    for (uint64_t before = 0; before != job->last_news; state = NULL) {
        before = job->last_news;
        follow_main(job, state ? state : LW_NEW(pr_state, 1));
        job->is_first_run = false;
        pr_summarise(job);
        if (!reads_summary)
            break;
    }
}

static void end_job(pr_job *job)
{
    LW_EACH (function, job->functions)
        pr_function_free(*function);
    LW_EACH (object, job->objects)
        pr_contents_free(&(*object)->summary);
    void *vectors[] = {
        (void *)job->functions.items, (void *)job->stack.items, (void *)job->objects.items,
        (void *)job->instances.items, job->reruns.items,        job->links.items,
        job->guarded.items,           job->touched.items};
    for (size_t i = 0; i < LW_COUNT(vectors); i++)
        free(vectors[i]);
    lw_map *maps[] = {&job->function_of, &job->object_of, &job->tags, &job->narrowed,
                      &job->instance_of, &job->noted,     &job->runs, &job->searches,
                      &job->copies,      &job->originals};
    for (size_t i = 0; i < LW_COUNT(maps); i++)
        lw_map_free(maps[i]);
    pr_sets_free(&job->sets);
    LLVMDisposeModule(job->module);
    lw_terms_free(job->terms);
    lw_arena_free(&job->arena);
}

void lw_prune(const lw_specialize_request *request, lw_specialize_report *report)
{
    *report = (lw_specialize_report){.attempts = 1};
    LLVMModuleRef module = LLVMGetGlobalParent(request->function);
    if (lw_llvm_target_of(module).abi != LW_LLVM_ABI_X86_64) {
        report->refusal = "only programs for x86-64 can be pruned";
        return;
    }
    double started = lw_processor_seconds();
    pr_job job = {request,  report,        .terms = lw_terms_new(), .is_first_run = true,
                  .now = 2, .last_news = 2};
    job.last_step = request->budgets.steps ? request->budgets.steps : DEFAULT_STEPS;
    job.most_effort = EFFORT_IN_A_STEP * LW_MAX(job.last_step, DEFAULT_STEPS);
    job.most_memory = request->budgets.memory ? request->budgets.memory : DEFAULT_MEMORY;
    pr_prepare(&job);
    analyse(&job);
    if (pr_is_exhausted(&job))
        note_exhaustion(&job);
    pr_add_checks(&job);
    pr_cut(&job);
    report->steps = job.steps;
    report->seconds = lw_processor_seconds() - started;
    end_job(&job);
}
