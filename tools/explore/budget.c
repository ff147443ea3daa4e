/* The budgets that a running task watches. */
#include "explore/run.h"
#include "host/host.h"

enum {
    CHECK_INTERVAL = 1 << 12, /* instructions */
    TERM_BYTES = 200,         /* a term, and its entries in the tables that are indexed by term */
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

static bool is_in_doubt(const lw_campaign *campaign, bool is_open_ended)
{
    return is_open_ended && campaign->options->persistence == LW_PERSIST_WHILE_PROMISING;
}

lw_ration lw_campaign_ration(const lw_campaign *campaign, bool is_hurried, bool is_open_ended)
{
    lw_ration ration = {campaign->options->budgets.solver_seconds, campaign->deadline};
    if (is_hurried || is_in_doubt(campaign, is_open_ended))
        ration.seconds = lw_work_seconds((int64_t)(is_hurried ? LW_HASTE : LW_TRUST / 2) *
                                         LW_WORK_PER_INSTRUCTION);
    return ration;
}

void lw_count_work(lw_run *run)
{
    int64_t now = lw_work + LW_WORK_PER_INSTRUCTION * (int64_t)lw_terms_effort(run->terms);
    run->work += (now - run->counted) / LW_WORK_PER_INSTRUCTION;
    run->counted = now;
    if (!run->at.is_open_ended)
        run->closed_work += run->work - run->seen_work;
    run->seen_work = run->work;
}

static lw_end reason_to_stop(const lw_run *run)
{
    lw_end stop = lw_campaign_stop(run->campaign);
    if (!stop && run->task->is_hurried && run->work > run->task->most_work)
        return LW_END_GIVEN_UP;
    if (!stop && is_in_doubt(run->campaign, run->at.is_open_ended) &&
        run->work - run->closed_work > run->task->most_work)
        return LW_END_UNPROMISING;
    return stop;
}

/* Why this task should end, though the others can go on; or LW_END_RETURN. What it holds is freed
 * when it ends. */
static lw_end reason_to_yield(const lw_run *run)
{
    if (run->replaying)
        return LW_END_RETURN;
    if (bytes_in_use(run) > run->campaign->options->budgets.memory / 2)
        return LW_END_MEMORY_BUDGET;
    return run->is_hurried && run->work > LW_HASTE && !run->trial ? LW_END_GIVEN_UP : LW_END_RETURN;
}

void lw_check_budgets(lw_run *run)
{
    lw_count_work(run);
    run->next_check = run->work + CHECK_INTERVAL;
    if (!run->outcome->stop)
        run->outcome->stop = reason_to_stop(run);
    lw_end end = run->outcome->stop ? run->outcome->stop : reason_to_yield(run);
    if (end)
        run->quantum = 0;
    if ((end || (run->space.lost && !run->trial)) && !run->ended)
        lw_end_path(run, end ? end : LW_END_INTERRUPTED, NULL);
}

lw_verdict lw_solve(lw_run *run, lw_term *condition)
{
    lw_ration ration = lw_campaign_ration(run->campaign, run->is_hurried, run->at.is_open_ended);
    if (run->attempt_limit)
        ration.seconds = lw_work_seconds(run->attempt_limit - lw_work);
    run->space.patience = lw_patience_of(run->space.query, ration);
    lw_verdict verdict = lw_path_require(run->space.path, condition);
    run->space.patience.query = NULL;
    lw_query_allow(run->space.query, run->campaign->options->budgets.solver_seconds);
    lw_count_work(run);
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
    run->outcome->stop = reason_to_stop(run);
    if (run->outcome->stop)
        return run->outcome->stop;
    return run->is_hurried ? LW_END_GIVEN_UP : LW_END_SOLVER_BUDGET;
}
