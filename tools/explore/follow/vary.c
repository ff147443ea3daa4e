/* Finds a state for each path that the freed values allow, by concolic search.
 *
 * Each state stands for a cell: the values that meet a list of conditions. It is followed, with
 * loops unrolled. Every condition on its path that is about the free values and new to the list
 * cuts the cell in two, and the solver finds a state in the half that this one is not in. So no two
 * cells overlap, and together they hold all values. The states are then the leads of a distillate.
 */
#include "explore/follow/freedom.h"
#include "explore/follow/steer.h"
#include "host/host.h"
#include "support/hash.h"

/* The last of a list of conditions. */
typedef struct cut {
    lw_term *condition;
    uint64_t site; /* the operation that it is from */
    const struct cut *previous;
} cut;

typedef struct cell {
    lw_lead lead;
    lw_state state;
    const cut *cuts;
} cell;

typedef struct search {
    lw_lead scout;
    lw_leads leads;
    lw_campaign campaign;
    lw_freedom freedom;
    lw_query *query;
    lw_arena arena;
    LW_VECTOR(cell *) found, kept;
    size_t scouted; /* of those found */

    /* Of the cell at hand. */
    const cut *cuts;
    lw_term_list conditions;
    lw_map known, trips; /* by condition, and by site */
    bool is_real, is_dropped;
} search;

static void add_cell(search *all, const cut *cuts, const lw_change *changes, size_t count)
{
    cell *added = LW_ARENA_NEW(&all->arena, cell, 1);
    added->state = (lw_state){all->freedom.real.real,
                              lw_arena_copy(&all->arena, changes, count * sizeof *changes), count};
    added->lead = lw_lead_for(&added->state);
    added->cuts = cuts;
    LW_PUSH(all->found, added);
}

static const cut *extend(search *all, lw_term *condition, uint64_t site)
{
    return lw_arena_copy(&all->arena, &(cut){condition, site, all->cuts}, sizeof(cut));
}

static void note(search *all, const cut *next)
{
    LW_PUSH(all->conditions, next->condition);
    *lw_map_at(&all->known, next->condition->id) = true;
    ++*lw_map_at(&all->trips, next->site);
}

/* The solver starts from the state at hand, and so changes little. */
static lw_verdict solve(search *all, lw_term *condition)
{
    LW_EACH (value, all->freedom.values)
        lw_query_set(all->query, value->symbol, lw_freedom_value(&all->freedom, value->symbol));
    lw_query_allow(all->query, all->campaign.options->budgets.solver_seconds);
    lw_query_cut_off(all->query, all->campaign.deadline - lw_now());
    LW_PUSH(all->conditions, condition);
    lw_verdict verdict = lw_query_solve(all->query, all->conditions.items, all->conditions.count);
    all->conditions.count--;
    if (verdict == LW_UNDECIDED)
        all->leads.loss = "the solver could not decide a condition; raise --solver-timeout";
    return verdict;
}

/* Adds the solver's values as the state of the part of the cell in which `condition` holds. */
static void split_off(search *all, lw_term *condition, uint64_t site)
{
    LW_VECTOR(lw_change) changes = {0};
    LW_EACH (value, all->freedom.values) {
        uint64_t now = lw_free_value_for(value, lw_query_get(all->query, value->symbol));
        if (now != value->real.value)
            LW_PUSH(changes, {value->real.place, value->real.size, now});
    }
    add_cell(all, extend(all, condition, site), changes.items, changes.count);
    free(changes.items);
}

static bool is_new(const search *all, lw_term *condition)
{
    return !lw_is_const(condition) && !lw_map_get(&all->known, condition->id);
}

static void keep_to(search *all, lw_term *condition, uint64_t site)
{
    all->cuts = extend(all, condition, site);
    note(all, all->cuts);
}

/* False if the state is not worth following further. */
static bool fork_cell(search *all, lw_term *condition, uint64_t site)
{
    if (!is_new(all, condition))
        return true;
    lw_term *other = lw_not(all->freedom.terms, condition);
    if (solve(all, other) != LW_SATISFIABLE) {
        keep_to(all, condition, 0);
        return true;
    }
    if (lw_map_get(&all->trips, site) >= all->campaign.options->budgets.trips) {
        all->leads.loss = "the freed values have too many trips or addresses to choose from; "
                          "narrow them with --assume, or raise --max-trips";
        return false;
    }
    split_off(all, other, site);
    keep_to(all, condition, site);
    return true;
}

/* A made-up state that breaks an assumption gives way to one that does not, if there is one. */
static bool assume_in_cell(search *all, lw_term *condition)
{
    if (!is_new(all, condition))
        return true;
    if (lw_freedom_value(&all->freedom, condition)) {
        keep_to(all, condition, 0);
        return true;
    }
    if (all->is_real || solve(all, condition) != LW_SATISFIABLE)
        return true;
    split_off(all, condition, 0);
    return false;
}

static bool heed(lw_lead *scout, lw_run *run, lw_term *condition, bool is_fork)
{
    search *all = (search *)scout;
    const lw_cursor *at = &run->at;
    uint64_t site =
        at->code ? lw_hash_mix(at->code->first, (uint64_t)(at->step - at->code->steps)) : 1;
    lw_term_list provisos = {0};
    condition = lw_freedom_reduce(&all->freedom, condition, &provisos);
    bool goes_on = true;
    LW_EACH (proviso, provisos)
        goes_on = goes_on && fork_cell(all, *proviso, lw_hash_mix(site, 1));
    free((void *)provisos.items);
    goes_on =
        goes_on && (is_fork ? fork_cell(all, condition, site) : assume_in_cell(all, condition));
    all->is_dropped = !goes_on && !all->is_real;
    lw_check_budgets(run);
    return !run->ended && (goes_on || lw_end_path(run, LW_END_TRIP_BUDGET, NULL));
}

static void enter_cell(search *all, const cell *next)
{
    all->scout.state = &next->state;
    all->cuts = next->cuts;
    all->is_real = next == all->found.items[0];
    all->is_dropped = false;
    all->conditions.count = 0;
    lw_map_clear(&all->known);
    lw_map_clear(&all->trips);
    for (const cut *last = next->cuts; last; last = last->previous)
        note(all, last);
    lw_term **conditions = all->conditions.items;
    for (size_t first = 0, end = all->conditions.count; first + 1 < end; first++, end--) {
        lw_term *early = conditions[end - 1];
        conditions[end - 1] = conditions[first];
        conditions[first] = early;
    }
    lw_freedom_start(&all->freedom, &next->state);
}

static void scout(search *all, cell *next)
{
    enter_cell(all, next);
    lw_outcome *outcome = lw_task_run(
        &all->campaign, &(lw_task){.quantum = UINT64_MAX, .most_paths = 1, .lead = &all->scout});
    if (outcome->stop) {
        all->leads.loss = lw_name_loss(outcome->stop);
        all->scouted = all->found.count;
    }
    if (all->is_real || (!all->is_dropped && !outcome->stop))
        LW_PUSH(all->kept, next);
    lw_outcome_free(outcome);
}

static lw_lead *lead_at(void *context, size_t index)
{
    search *all = context;
    while (index >= all->kept.count && all->scouted < all->found.count)
        scout(all, all->found.items[all->scouted++]);
    return index < all->kept.count ? &all->kept.items[index]->lead : NULL;
}

static void close_search(search *all)
{
    lw_query_free(all->query);
    lw_freedom_close(&all->freedom);
    lw_campaign_close(&all->campaign);
    lw_arena_free(&all->arena);
    free((void *)all->found.items);
    free((void *)all->kept.items);
    free((void *)all->conditions.items);
    lw_map_free(&all->known);
    lw_map_free(&all->trips);
}

static lw_distillate *follow_freed(lw_program *program, const lw_explore_options *options,
                                   const lw_real *real, const lw_data *freed)
{
    search all = {.scout = lw_lead_for(NULL), .leads = {.at = lead_at, .context = &all}};
    all.scout.heed = heed;
    lw_explore_options unrolled = *options;
    unrolled.summarises = false;
    lw_campaign_open(&all.campaign, program, &unrolled);
    lw_freedom_open(&all.freedom, real, freed);
    all.query = lw_query_new(all.freedom.terms, options->budgets.solver_seconds);
    add_cell(&all, NULL, NULL, 0);
    lw_distillate *distillate = lw_follow_all(program, options, &all.leads);
    close_search(&all);
    return distillate;
}

static bool assumptions_hold(const lw_guidance *guidance, lw_state *state, size_t *untrue)
{
    lw_evaluator evaluator = {.unknown = lw_state_unknown, .context = state};
    for (*untrue = 0; *untrue < guidance->assumptions.count; ++*untrue)
        if (!lw_evaluate(&evaluator, guidance->assumptions.items[*untrue]))
            break;
    lw_evaluator_free(&evaluator);
    return *untrue == guidance->assumptions.count;
}

lw_distillate *lw_explore_from(lw_program *program, const lw_explore_options *options,
                               const lw_real *real, const lw_data *freed, size_t *untrue)
{
    lw_state state = {.real = real};
    if (options->guidance && !assumptions_hold(options->guidance, &state, untrue))
        return NULL;
    lw_lead lead = lw_lead_for(&state);
    return freed->count ? follow_freed(program, options, real, freed)
                        : lw_follow(program, options, (lw_lead *[]){&lead}, 1);
}
