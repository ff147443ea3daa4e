/* A task from start to finish: the state on entry, the depth-first search, and what is left over.
 */
#include "explore/run.h"
#include "host/host.h"

enum {
    REPLAY_SHARE = 8 /* a task works at least this many times as long as its replay took */
};

void lw_campaign_open(lw_campaign *campaign, lw_program *program, const lw_explore_options *options)
{
    campaign->options = options;
    campaign->deadline = lw_now() + options->budgets.seconds;
    lw_library_open(&campaign->library, program);
    if (options->guidance)
        campaign->library.guidance = options->guidance;
    campaign->library.finds_loops = options->summarises;
}

void lw_campaign_close(lw_campaign *campaign)
{
    lw_map_free(&campaign->peeled);
    lw_map_free(&campaign->given_up);
    lw_map_free(&campaign->work_spent);
    lw_library_close(&campaign->library);
}

static void open_run(lw_run *run, lw_campaign *campaign, const lw_task *task)
{
    lw_terms *terms = lw_terms_new();
    *run = (lw_run){.campaign = campaign,
                    .library = &campaign->library,
                    .program = campaign->library.program,
                    .task = task,
                    .outcome = LW_NEW(lw_outcome, 1),
                    .terms = terms,
                    .facts.terms = terms,
                    .store = {.terms = terms, .facts = &run->facts},
                    .replaying = task->route.forks.count,
                    .following = task->lead,
                    .is_hurried = task->is_hurried,
                    .counted = lw_work};
    run->outcome->terms = terms;
    lw_space_open(&run->space, run->library, terms, &run->trail, 0);
    run->space.lead = task->lead;
    run->space.is_fixed = task->lead && !task->lead->state;
    run->state = task->lead ? task->lead->state : NULL;
    if (task->lead && task->lead->start)
        task->lead->start(task->lead, run);
    LW_EACH (seed, task->route.seeds)
        *lw_map_at(&run->space.seeds, seed->hash) = seed->value;
    if (!run->replaying)
        LW_PUSH(run->outcome->twigs, {0});
}

static void close_run(lw_run *run)
{
    lw_map *maps[] = {&run->codes,    &run->instructions, &run->lanes,  &run->siblings,
                      &run->accesses, &run->unfolded,     &run->tables, &run->synonyms,
                      &run->bounded,  &run->provenance};
    for (size_t i = 0; i < LW_COUNT(maps); i++)
        lw_map_free(maps[i]);
    void *vectors[] = {run->slots.items,  run->temporaries.items, run->calls.items,
                       run->frames.items, run->trail.bytes.items, run->checkpoints.items,
                       run->saved.items,  run->choices.items,     run->taints.items};
    for (size_t i = 0; i < LW_COUNT(vectors); i++)
        free(vectors[i]);
    lw_walk_free(&run->heeded);
    lw_facts_free(&run->facts);
    lw_space_close(&run->space);
    lw_store_free(&run->store);
    lw_arena_free(&run->arena);
}

static void set_entry_state(lw_run *run)
{
    const lw_program *program = run->program;
    lw_copier entry = {.to = run->terms};
    run->stack_pointer = lw_copy(&entry, program->stack_pointer);
    lw_path_value(run->space.path, run->stack_pointer);
    if (program->return_address)
        run->return_address = lw_copy(&entry, program->return_address);
    LW_EACH (slot, program->slots)
        LW_PUSH(run->slots, *slot ? lw_value_of(lw_copy(&entry, *slot)) : (lw_value){0});
    lw_guide_entry(run, &entry);
    LW_EACH (store, program->stores) {
        unsigned size = store->value->width / 8U;
        if (!run->ended && lw_aim(run, lw_value_of(lw_copy(&entry, store->address)), size, true))
            lw_store_write(&run->store, run->at.lane, run->at.offset, size,
                           lw_value_of(lw_copy(&entry, store->value)));
    }
    lw_copier_free(&entry);
}

static void keep_rest(lw_run *run)
{
    lw_route *rest = &run->outcome->rest;
    LW_EACH (checkpoint, run->checkpoints)
        LW_PUSH(rest->forks, checkpoint->fork);
    LW_EACH (term, *lw_path_terms(run->space.path))
        if (lw_is_unknown(*term))
            LW_PUSH(rest->seeds, {(*term)->hash, lw_query_get(run->space.query, *term)});
}

static void search(lw_run *run)
{
    lw_outcome *outcome = run->outcome;
    run->quantum = run->task->quantum;
    lw_execute(run);
    run->following = run->space.is_fixed = false;
    if (run->replaying) {
        run->replaying = false;
        outcome->trace.count = 0;
        run->quantum = LW_MAX(run->quantum, REPLAY_SHARE * run->work);
    }
    while (run->checkpoints.count && !outcome->stop && !run->space.lost &&
           run->work < run->quantum) {
        if (outcome->paths >= run->task->most_paths)
            outcome->stop = LW_END_PATH_BUDGET;
        else if (lw_backtrack(run))
            lw_execute(run);
        lw_count_work(run);
        if (run->work >= run->next_check)
            lw_check_budgets(run);
    }
    outcome->work = run->work;
}

lw_outcome *lw_task_run(lw_campaign *campaign, const lw_task *task)
{
    lw_run run;
    open_run(&run, campaign, task);
    set_entry_state(&run);
    search(&run);
    if (run.space.lost && !run.outcome->setback.refusal)
        run.outcome->setback = (lw_setback){LW_REFUSAL_LOST, run.space.lost->symbol->extent};
    LW_EACH (choice, run.choices)
        LW_PUSH(run.outcome->rest.choices, *choice);
    if (run.checkpoints.count && !task->lead)
        keep_rest(&run);
    close_run(&run);
    return run.outcome;
}

void lw_route_free(lw_route *route)
{
    free(route->seeds.items);
    free(route->choices.items);
    free(route->forks.items);
}

void lw_outcome_free(lw_outcome *outcome)
{
    if (!outcome)
        return;
    lw_terms_free(outcome->terms);
    lw_arena_free(&outcome->arena);
    free(outcome->trace.items);
    free(outcome->twigs.items);
    free(outcome->instructions.items);
    free(outcome->accesses.items);
    free(outcome->preconditions.items);
    free(outcome->aliases.items);
    free((void *)outcome->gaps.items);
    free(outcome->repeats.items);
    lw_route_free(&outcome->rest);
    free(outcome);
}
