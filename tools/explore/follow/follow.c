/* Follows each lead, and joins its path to the tree. To expand, it then follows each again as far
 * as the forks that it was the first to pass and whose other sides no lead took, and finds one path
 * down each of those sides. */
#include "explore/follow/follow.h"

#include "explore/follow/join.h"
#include "explore/follow/steer.h"
#include "explore/loops/instance.h"
#include "host/host.h"

typedef struct follower {
    lw_campaign campaign;
    lw_tree tree;
    lw_joiner joiner;
    lw_end stop;
    LW_VECTOR(lw_task) expansions;
    bool starts_again; /* with another loop unrolled */
} follower;

static lw_outcome *run_task(follower *all, lw_task *task)
{
    const lw_explore_options *options = all->campaign.options;
    task->quantum = UINT64_MAX;
    task->most_paths = options->budgets.paths - all->tree.paths;
    lw_outcome *outcome = lw_task_run(&all->campaign, task);
    lw_tree_graft(&all->tree, outcome);
    all->stop = outcome->stop;
    lw_end stop = lw_campaign_stop(&all->campaign);
    if (stop)
        all->stop = stop;
    else if (all->tree.paths >= options->budgets.paths)
        all->stop = LW_END_PATH_BUDGET;
    else if (lw_tree_bytes(&all->tree) > options->budgets.memory / 2)
        all->stop = LW_END_MEMORY_BUDGET;
    if (outcome->setback.refusal) {
        all->starts_again |= lw_campaign_demote(&all->campaign, outcome->setback);
        all->stop = LW_END_INTERRUPTED;
    }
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
    if (task.route.forks.count) {
        LW_EACH (choice, outcome->rest.choices)
            LW_PUSH(task.route.choices, *choice);
        LW_PUSH(all->expansions, task);
    }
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

const char *lw_name_loss(lw_end stop)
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

/* Returns how many it has followed. Of the rest, only those that were counted are looked at. */
static size_t follow_leads(follower *all, const lw_leads *leads)
{
    lw_distillate *distillate = all->tree.distillate;
    size_t followed = 0;
    lw_lead *lead;
    for (; (lead = leads->at(leads->context, followed)) && !all->stop; followed++)
        follow(all, lead);
    distillate->loss = lead ? lw_name_loss(all->stop) : leads->loss;
    for (size_t i = followed; lead && lead->count; lead = leads->at(leads->context, ++i))
        distillate->dropped += lead->count;
    return followed;
}

static void expand_leads(follower *all)
{
    LW_EACH (task, all->expansions) {
        if (!all->stop)
            expand(all, task);
        if (all->stop)
            all->tree.distillate->loss = lw_name_loss(all->stop);
        lw_route_free(&task->route);
    }
    all->expansions.count = 0;
}

/* NULL if it has to start again. */
static lw_distillate *grow_tree(follower *all, const lw_leads *leads)
{
    all->stop = LW_END_RETURN;
    all->starts_again = false;
    all->tree = lw_tree_new(&all->campaign.library);
    lw_joiner_start(&all->joiner, &all->tree);
    size_t followed = follow_leads(all, leads);
    expand_leads(all);
    lw_joiner_finish(&all->joiner);
    lw_distillate *distillate = lw_tree_finish(&all->tree);

    for (size_t i = 0; i < followed && distillate->repeats.count && !all->starts_again; i++) {
        lw_location head;
        const lw_loop *loop =
            lw_find_unfit_loop(distillate, leads->at(leads->context, i)->state, &head)
                ? lw_library_loop(&all->campaign.library, head)
                : NULL;
        all->starts_again =
            loop && lw_campaign_demote(&all->campaign, (lw_setback){LW_REFUSAL_KIN, loop->first});
    }
    if (all->starts_again) {
        lw_distillate_free(distillate);
        return NULL;
    }
    uint64_t trips = LW_MOST_INSTANCE_TRIPS;
    for (size_t i = 0; i < followed && distillate->repeats.count && trips; i++)
        lw_note_trips(distillate, leads->at(leads->context, i)->state, &trips);
    return distillate;
}

lw_distillate *lw_follow_all(lw_program *program, const lw_explore_options *options,
                             const lw_leads *leads)
{
    follower all = {0};
    lw_campaign_open(&all.campaign, program, options);
    const lw_lead *first = leads->at(leads->context, 0);
    all.campaign.library.finds_loops = options->summarises && first->state;
    lw_distillate *distillate = NULL;
    while (!distillate)
        distillate = grow_tree(&all, leads);
    distillate->coverage = first->count ? LW_COVERAGE_COUNTED : LW_COVERAGE_FOLLOWED;
    free(all.expansions.items);
    lw_campaign_close(&all.campaign);
    return distillate;
}

typedef struct lead_list {
    lw_lead *const *items;
    size_t count;
} lead_list;

static lw_lead *listed_at(void *context, size_t index)
{
    const lead_list *list = context;
    return index < list->count ? list->items[index] : NULL;
}

lw_distillate *lw_follow(lw_program *program, const lw_explore_options *options,
                         lw_lead *const *leads, size_t count)
{
    return lw_follow_all(program, options,
                         &(lw_leads){.at = listed_at, .context = &(lead_list){leads, count}});
}
