/* The budgets that a running task watches. */
#include "explore/run.h"
#include "host/host.h"

enum {
    CHECK_INTERVAL = 1 << 16, /* instructions */
    TERM_BYTES = 160,         /* a term, and its entries in the tables that are indexed by term */
};

static size_t bytes_in_use(const lw_run *run)
{
    const lw_outcome *outcome = run->outcome;
    return outcome->trace.capacity + outcome->arena.size + run->arena.size + run->saved.capacity +
           run->trail.bytes.capacity + lw_store_bytes(&run->store) +
           run->slots.capacity * sizeof(lw_value) + TERM_BYTES * lw_terms_count(run->terms);
}

lw_end lw_campaign_stop(const lw_campaign *campaign)
{
    const lw_explore_options *options = campaign->options;
    if (campaign->cancelled || (options->interrupted && *options->interrupted))
        return LW_END_INTERRUPTED;
    return lw_now() >= campaign->deadline ? LW_END_TIME_BUDGET : LW_END_RETURN;
}

void lw_check_budgets(lw_run *run)
{
    run->next_check = run->work + CHECK_INTERVAL;
    if (!run->outcome->stop)
        run->outcome->stop = lw_campaign_stop(run->campaign);
    /* What a task holds is freed when it ends, so the others can go on. */
    bool is_full =
        !run->replaying && bytes_in_use(run) > run->campaign->options->budgets.memory / 2;
    if (is_full)
        run->quantum = 0;
    if ((run->outcome->stop || is_full || (run->space.lost && !run->trial)) && !run->ended)
        lw_end_path(run, run->outcome->stop ? run->outcome->stop : LW_END_MEMORY_BUDGET, NULL);
}

lw_verdict lw_solve(lw_run *run, lw_term *condition)
{
    double left =
        (run->attempt_deadline ? run->attempt_deadline : run->campaign->deadline) - lw_now();
    lw_query_allow(run->space.query, LW_MIN(left, run->campaign->options->budgets.solver_seconds));
    uint64_t before = lw_query_effort(run->space.query);
    lw_verdict verdict = lw_path_require(run->space.path, condition);
    run->work +=
        (lw_query_effort(run->space.query) - before + lw_path_terms(run->space.path)->count) / 4;
    return verdict;
}

lw_verdict lw_consider(lw_run *run, lw_term *condition)
{
    lw_path_mark mark = lw_path_now(run->space.path);
    lw_verdict verdict = lw_solve(run, condition);
    lw_path_undo(run->space.path, mark);
    return verdict;
}

lw_end lw_undecided_end(lw_run *run)
{
    run->outcome->stop = lw_campaign_stop(run->campaign);
    return run->outcome->stop ? run->outcome->stop : LW_END_SOLVER_BUDGET;
}
