/* Hands out tasks first in, first out, and grafts their outcomes in that same order. So the tree
 * grows the same way with any number of workers, and a budget leaves it broad rather than deep. */
#include "explore/tree.h"

const lw_budgets lw_default_budgets = {
    .seconds = 60,
    .solver_seconds = 5,
    .paths = 250000,
    .trips = 256,
    .steps = 20000000,
    .memory = UINT64_C(2) << 30,
};

enum {
    FIRST_QUANTUM = 400000, /* about 10 ms */
    TASKS_PER_GROWTH = 8,   /* later tasks get more, so that the queue stays short */
    MOST_GROWTH = 32,
    LEAD_PER_JOB = 4, /* tasks that may be started beyond the oldest unfinished one */
};

typedef struct {
    lw_task task;
    lw_outcome *outcome;
} entry;

typedef struct {
    lw_campaign campaign;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    LW_VECTOR(entry *) queue;
    size_t started, grafted;
    LW_VECTOR(pthread_t) helpers;
    lw_tree tree;
    lw_end stop;
    size_t contradiction;
    lw_setback setback;
} scheduler;

static void enqueue(scheduler *all, const lw_route *route, size_t first, size_t end)
{
    entry *next = LW_NEW(entry, 1);
    uint64_t growth = LW_MIN(1 + all->queue.count / TASKS_PER_GROWTH, MOST_GROWTH);
    next->task.quantum = FIRST_QUANTUM * growth;
    next->task.most_paths = all->campaign.options->budgets.paths - all->tree.paths;
    LW_EACH (seed, route->seeds)
        LW_PUSH(next->task.route.seeds, *seed);
    LW_EACH (choice, route->choices)
        LW_PUSH(next->task.route.choices, *choice);
    for (size_t i = first; i < end; i++)
        LW_PUSH(next->task.route.forks, route->forks.items[i]);
    LW_PUSH(all->queue, next);
}

static void free_entry(entry *done)
{
    if (!done)
        return;
    lw_route_free(&done->task.route);
    lw_outcome_free(done->outcome);
    free(done);
}

static lw_end reason_to_stop(const scheduler *all, const lw_outcome *outcome)
{
    const lw_budgets *budgets = &all->campaign.options->budgets;
    if (all->tree.paths >= budgets->paths)
        return LW_END_PATH_BUDGET;
    return lw_tree_bytes(&all->tree) > budgets->memory / 2 ? LW_END_MEMORY_BUDGET : outcome->stop;
}

static void graft(scheduler *all, entry *done)
{
    const lw_explore_options *options = all->campaign.options;
    uint64_t room = options->budgets.paths - all->tree.paths;
    if (done->outcome->paths > room) { /* other tasks have used some of its paths: cut it short */
        done->task.most_paths = room;
        lw_outcome_free(done->outcome);
        done->outcome = lw_task_run(&all->campaign, &done->task);
    }
    all->setback = done->outcome->setback;
    if (!all->setback.refusal) {
        uint32_t first = (uint32_t)all->tree.twigs.count;
        lw_tree_graft(&all->tree, done->outcome);
        const lw_loop *coarse = lw_tree_confirm(&all->tree, first, &all->campaign);
        if (coarse && !lw_map_get(&all->campaign.given_up, coarse->first))
            all->setback = (lw_setback){LW_REFUSAL_COARSE, coarse->first};
    }
    if (all->setback.refusal) {
        all->stop = LW_END_INTERRUPTED;
        return;
    }
    all->contradiction |= done->outcome->contradiction;
    if (!all->stop)
        all->stop = reason_to_stop(all, done->outcome);
    if (options->progress)
        options->progress(options->context, all->tree.paths);

    const lw_route *rest = &done->outcome->rest;
    size_t half = rest->forks.count / 2;
    if (!all->stop && half)
        enqueue(all, rest, 0, half);
    if (!all->stop && rest->forks.count)
        enqueue(all, rest, half, rest->forks.count);
}

/* Once a budget of paths or memory is spent, what other workers have found must not be kept: one
 * worker would not have found it. */
static bool is_full(const scheduler *all)
{
    return all->setback.refusal || all->stop == LW_END_PATH_BUDGET ||
           all->stop == LW_END_MEMORY_BUDGET ||
           all->tree.paths >= all->campaign.options->budgets.paths;
}

static void graft_finished(scheduler *all)
{
    while (!is_full(all) && all->grafted < all->started &&
           all->queue.items[all->grafted]->outcome) {
        graft(all, all->queue.items[all->grafted]);
        free_entry(all->queue.items[all->grafted]);
        all->queue.items[all->grafted++] = NULL;
    }
    all->campaign.cancelled = is_full(all);
    pthread_cond_broadcast(&all->changed);
}

static void *work(void *context);

static entry *take(scheduler *all)
{
    unsigned jobs = all->campaign.options->jobs;
    while (!all->stop && all->grafted < all->queue.count &&
           all->started >= LW_MIN(all->queue.count, all->grafted + (size_t)LEAD_PER_JOB * jobs))
        pthread_cond_wait(&all->changed, &all->lock);
    if (all->stop || all->started == all->queue.count)
        return NULL;

    pthread_t helper;
    if (all->started + 1 < all->queue.count && all->helpers.count + 1 < jobs &&
        pthread_create(&helper, NULL, work, all) == 0)
        LW_PUSH(all->helpers, helper);
    return all->queue.items[all->started++];
}

static void *work(void *context)
{
    scheduler *all = context;
    pthread_mutex_lock(&all->lock);
    for (entry *next = take(all); next; next = take(all)) {
        pthread_mutex_unlock(&all->lock);
        lw_outcome *outcome = lw_task_run(&all->campaign, &next->task);
        pthread_mutex_lock(&all->lock);
        next->outcome = outcome;
        graft_finished(all);
    }
    pthread_mutex_unlock(&all->lock);
    return NULL;
}

/* NULL if the exploration has to start again. */
static lw_distillate *grow_tree(scheduler *all)
{
    all->tree = lw_tree_new(&all->campaign.library);
    enqueue(all, &(lw_route){0}, 0, 0);
    work(all);
    LW_EACH (helper, all->helpers)
        pthread_join(*helper, NULL);
    LW_EACH (left, all->queue)
        free_entry(*left);
    all->helpers.count = all->queue.count = all->started = all->grafted = 0;

    if (!all->setback.refusal) {
        lw_tree_prune(&all->tree, all->stop);
        return lw_tree_finish(&all->tree);
    }
    lw_distillate_free(lw_tree_finish(&all->tree));
    lw_campaign_demote(&all->campaign, all->setback);
    all->setback = (lw_setback){0};
    all->campaign.cancelled = false;
    all->stop = LW_END_RETURN;
    return NULL;
}

lw_distillate *lw_explore(lw_program *program, const lw_explore_options *options,
                          size_t *contradiction)
{
    scheduler all = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    lw_campaign_open(&all.campaign, program, options);
    lw_distillate *distillate = NULL;
    while (!distillate)
        distillate = grow_tree(&all);

    free(all.helpers.items);
    free((void *)all.queue.items);
    lw_campaign_close(&all.campaign);
    if (!all.contradiction)
        return distillate;
    *contradiction = all.contradiction - 1;
    lw_distillate_free(distillate);
    return NULL;
}
