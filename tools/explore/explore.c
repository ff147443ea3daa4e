/* Hands out tasks first in, first out, and grafts their outcomes in that same order. So the tree
 * grows the same way with any number of workers, and a budget leaves it broad rather than deep.
 *
 * Once the tree has a dead end, no amount of work makes it complete. It then gets a period of
 * grace, which is enough to finish a small function, and to show what else stands in the way of a
 * large one. The tasks of that period are hurried: they are short, and spend little on any one
 * branch.
 *
 * A loop or a recursion that no number ends can also hide its dead end behind minutes of work. If
 * the user has done nothing to narrow the inputs, such an exploration is trusted for a while, and
 * for longer as long as it finds paths quickly. All of this goes by work, and so is reproducible.
 */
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
    uint64_t growth;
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

    uint64_t work;      /* of all that was grafted, over all starts */
    uint64_t grace_end; /* of `work`; 0 before the first dead end */
    uint64_t trust_end; /* likewise, before an open-ended path that is in doubt */
    bool is_hurried;    /* this tree has a dead end */
} scheduler;

static void enqueue(scheduler *all, const lw_route *route, size_t first, size_t end)
{
    entry *next = LW_NEW(entry, 1);
    next->growth = LW_MIN(1 + all->queue.count / TASKS_PER_GROWTH, MOST_GROWTH);
    next->task.most_paths = all->campaign.options->budgets.paths - all->tree.paths;
    LW_EACH (seed, route->seeds)
        LW_PUSH(next->task.route.seeds, *seed);
    LW_EACH (choice, route->choices)
        LW_PUSH(next->task.route.choices, *choice);
    for (size_t i = first; i < end; i++)
        LW_PUSH(next->task.route.forks, route->forks.items[i]);
    LW_PUSH(all->queue, next);
}

static lw_end end_for_giving_up(const scheduler *all)
{
    return all->is_hurried ? LW_END_GIVEN_UP : LW_END_UNPROMISING;
}

/* Until the exploration is given up; INT64_MAX if there is no reason to so far. */
static int64_t work_left(const scheduler *all)
{
    if (all->is_hurried)
        return (int64_t)(all->grace_end - all->work);
    return all->trust_end
               ? (int64_t)(all->trust_end + LW_TRUST_PER_PATH * all->tree.paths - all->work)
               : INT64_MAX;
}

/* What one task, or the confirmation of its paths, may take of that. */
static uint64_t work_for_task(const scheduler *all)
{
    return LW_MAX(LW_MIN(work_left(all), LW_TRUST), LW_HASTE / 2);
}

/* Tells the task at a place in the queue how things stand. */
static void brief(const scheduler *all, size_t place)
{
    lw_task *task = &all->queue.items[place]->task;
    task->is_hurried = all->is_hurried;
    task->most_work = work_for_task(all);
    task->quantum = FIRST_QUANTUM * (all->is_hurried ? 1 : all->queue.items[place]->growth);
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
    if (lw_tree_bytes(&all->tree) > budgets->memory / 2)
        return LW_END_MEMORY_BUDGET;
    return work_left(all) <= 0 ? end_for_giving_up(all) : outcome->stop;
}

/* A task that started ahead of its turn may have had more paths, or more leisure, than are left. */
static void redo_if_stale(scheduler *all, entry *done)
{
    uint64_t room = all->campaign.options->budgets.paths - all->tree.paths;
    uint64_t had = done->task.most_work, has = work_for_task(all);
    bool is_alike = done->task.is_hurried == all->is_hurried &&
                    (had == has || done->outcome->work <= LW_MIN(had, has));
    if (done->outcome->paths <= room && (is_alike || all->stop))
        return;
    done->task.most_paths = LW_MIN(done->task.most_paths, room);
    brief(all, all->grafted);
    lw_outcome_free(done->outcome);
    done->outcome = lw_task_run(&all->campaign, &done->task);
}

/* A new start needs some work to be left, or it would find less than this one has. */
static bool may_start_again(const scheduler *all)
{
    return !all->tree.twigs.count || work_left(all) > LW_HASTE;
}

static void confirm(scheduler *all, uint32_t first, uint64_t paths)
{
    int64_t start = lw_work;
    lw_diligence diligence = {lw_campaign_ration(&all->campaign, all->is_hurried, true), INT64_MAX,
                              end_for_giving_up(all), may_start_again(all)};
    if (work_left(all) < INT64_MAX)
        diligence.limit = start + (int64_t)work_for_task(all) * LW_WORK_PER_INSTRUCTION;
    const lw_loop *coarse = lw_tree_confirm(&all->tree, first, &all->campaign, diligence);
    uint64_t spent = (lw_work - start) / LW_WORK_PER_INSTRUCTION;
    all->work += spent;
    if (all->trust_end)
        all->trust_end += LW_MIN(spent, LW_TRUST_PER_CHECK * paths);
    if (coarse && !lw_map_get(&all->campaign.given_up, coarse->first))
        all->setback = (lw_setback){LW_REFUSAL_COARSE, coarse->first};
}

static void look_for_dead_end(scheduler *all, uint32_t first)
{
    for (uint32_t i = first; all->campaign.options->persistence && i < all->tree.twigs.count; i++) {
        const lw_twig *twig = &all->tree.twigs.items[i];
        all->is_hurried |= twig->fate == LW_TWIG_KEPT && lw_is_dead_end(twig->node.end);
    }
    if (all->is_hurried && !all->grace_end)
        all->grace_end = all->work + LW_GRACE;
}

static void graft(scheduler *all, entry *done)
{
    const lw_explore_options *options = all->campaign.options;
    redo_if_stale(all, done);
    if (!all->trust_end && done->outcome->is_open_ended &&
        options->persistence == LW_PERSIST_WHILE_PROMISING)
        all->trust_end = all->work + LW_TRUST;
    all->work += done->outcome->work;
    if (done->outcome->setback.refusal && !may_start_again(all)) {
        all->stop = all->stop ? all->stop : end_for_giving_up(all);
        return;
    }
    all->setback = done->outcome->setback;
    if (!all->setback.refusal) {
        uint32_t first = (uint32_t)all->tree.twigs.count;
        lw_tree_graft(&all->tree, done->outcome);
        confirm(all, first, done->outcome->paths);
        look_for_dead_end(all, first);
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

/* Once a budget of paths, memory or work is spent, what other workers have found must not be kept:
 * one worker would not have found it. */
static bool is_full(const scheduler *all)
{
    return all->setback.refusal || all->stop == LW_END_PATH_BUDGET ||
           all->stop == LW_END_MEMORY_BUDGET || all->stop >= LW_END_GIVEN_UP ||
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
    brief(all, all->started);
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
    all->campaign.cancelled = all->is_hurried = false;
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
