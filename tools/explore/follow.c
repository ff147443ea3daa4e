/* Follows each lead, and joins its path to the tree. To expand, it then follows each again as far
 * as the forks that it was the first to pass and whose other sides no lead took, and finds one path
 * down each of those sides. */
#include "explore/follow.h"

#include "explore/join.h"
#include "host/host.h"

typedef struct follower {
    lw_campaign campaign;
    lw_tree tree;
    lw_joiner joiner;
    lw_end stop;
    LW_VECTOR(lw_task) expansions;
} follower;

static lw_outcome *run_task(follower *all, lw_task *task)
{
    const lw_explore_options *options = all->campaign.options;
    task->quantum = UINT64_MAX;
    task->most_paths = options->budgets.paths - all->tree.paths;
    lw_outcome *outcome = lw_task_run(&all->campaign, task);
    lw_tree_graft(&all->tree, outcome);
    all->stop = outcome->stop;
    if (options->interrupted && *options->interrupted)
        all->stop = LW_END_INTERRUPTED;
    else if (lw_now() >= all->campaign.deadline)
        all->stop = LW_END_TIME_BUDGET;
    else if (all->tree.paths >= options->budgets.paths)
        all->stop = LW_END_PATH_BUDGET;
    else if (lw_tree_bytes(&all->tree) > options->budgets.memory / 2)
        all->stop = LW_END_MEMORY_BUDGET;
    if (options->progress)
        options->progress(options->context, all->tree.paths);
    return outcome;
}

static void follow(follower *all, lw_lead *lead)
{
    lw_task task = {.lead = lead};
    lw_outcome *outcome = run_task(all, &task);
    lw_node *leaf = &LW_LAST(all->tree.twigs).node;
    leaf->count = lead->count;
    /* Pruning would take such a path for one that no input takes. */
    if (leaf->end == LW_END_OUT_OF_BOUNDS) {
        leaf->end = LW_END_DIVERGED;
        leaf->detail = "an access outside its object";
    }
    /* A call that crashes is never counted. */
    if (lead->count && (leaf->end == LW_END_TRAP || leaf->end == LW_END_FAULT))
        leaf->end = LW_END_DIVERGED;

    uint32_t last = (uint32_t)all->tree.twigs.count - 1;
    lw_join(&all->joiner, last + 1 - (uint32_t)outcome->twigs.count, last);
    LW_EACH (fork, outcome->rest.forks)
        if (all->campaign.options->expands && fork->depth >= all->joiner.first_new_fork)
            LW_PUSH(task.route.forks, *fork);
    if (task.route.forks.count)
        LW_PUSH(all->expansions, task);
    lw_outcome_free(outcome);
}

static void expand(follower *all, lw_task *task)
{
    size_t open = 0;
    LW_EACH (fork, task->route.forks) {
        const uint32_t *children = all->tree.twigs.items[fork->twig].node.children;
        if (!children[0] || !children[1])
            task->route.forks.items[open++] = *fork;
    }
    task->route.forks.count = open;
    if (open)
        lw_outcome_free(run_task(all, task));
}

static const char *name_loss(lw_end stop)
{
    switch (stop) {
    case LW_END_INTERRUPTED:
        return "it was interrupted before every path was followed";
    case LW_END_TIME_BUDGET:
        return "time ran out before every path was followed; raise --timeout";
    case LW_END_PATH_BUDGET:
        return "there are more paths to follow; raise --max-paths";
    default:
        return "memory ran out before every path was followed; raise --max-memory";
    }
}

lw_distillate *lw_follow(lw_program *program, const lw_explore_options *options,
                         lw_lead *const *leads, size_t count)
{
    lw_explore_options unrolled = *options;
    unrolled.summarises = false;
    follower all = {
        .campaign = {.options = &unrolled, .deadline = lw_now() + options->budgets.seconds}};
    lw_library_open(&all.campaign.library, program);
    all.tree = lw_tree_new(&all.campaign.library);
    lw_joiner_start(&all.joiner, &all.tree);
    lw_distillate *distillate = all.tree.distillate;
    distillate->coverage = leads[0]->count ? LW_COVERAGE_COUNTED : LW_COVERAGE_FOLLOWED;

    for (size_t i = 0; i < count; i++) {
        if (!all.stop) {
            follow(&all, leads[i]);
            continue;
        }
        distillate->loss = name_loss(all.stop);
        distillate->dropped += leads[i]->count;
    }
    LW_EACH (task, all.expansions) {
        if (!all.stop)
            expand(&all, task);
        if (all.stop)
            distillate->loss = name_loss(all.stop);
        lw_route_free(&task->route);
    }
    free(all.expansions.items);

    lw_joiner_finish(&all.joiner);
    lw_tree_finish(&all.tree);
    lw_library_close(&all.campaign.library);
    return distillate;
}
