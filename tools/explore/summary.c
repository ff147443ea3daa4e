/* At a loop's head: whether to summarise it, and how the run goes on after a repeat. */
#include "explore/summary.h"

#include "distillate/trip.h"
#include "explore/steer.h"
#include "support/hash.h"
#include "support/search.h"

enum {
    FREE_ATTEMPTS = 4, /* at one head, before they become rarer */
    MOST_SUMMARIES = 1 << 16,
    FEWEST_FIXED_TRIPS = 33, /* a shorter loop is unrolled, which says more */
};

static void free_summary(lw_summary *summary)
{
    free(summary->carried.items);
    free(summary->smears.items);
    free(summary->found_smears.items);
}

/* Two laps part at a fork: the one where its test holds comes first. */
static int by_side(const void *a, const void *b)
{
    lw_term *const *first = ((const lw_lap *)a)->conditions;
    for (lw_term *const *second = ((const lw_lap *)b)->conditions; *first == *second; second++)
        first++;
    return lw_negated(*first) ? 1 : -1;
}

static bool is_variable(const lw_carried *carried)
{
    return carried->kind == LW_CARRIED_FREE || carried->kind == LW_CARRIED_CURSOR;
}

/* The summary in a distillate's terms. This puts its laps in their final order. */
static lw_repeat describe(lw_run *run, lw_summary *summary)
{
    lw_arena *arena = &run->outcome->arena;
    lw_terms *terms = run->terms;
    lw_repeat repeat = {.counter = summary->counter,
                        .variables = LW_ARENA_NEW(arena, lw_loop_variable, summary->carried.count),
                        .lap_count = summary->lap_count};
    for (size_t i = 0; i < summary->lap_count; i++)
        summary->laps[i].next = LW_ARENA_NEW(arena, lw_term *, summary->carried.count);
    LW_EACH (carried, summary->carried) {
        if (!is_variable(carried))
            continue;
        lw_term *origin = carried->kind == LW_CARRIED_CURSOR ? carried->initial
                                                             : lw_const(terms, 0, carried->width);
        for (size_t i = 0; i < summary->lap_count; i++)
            summary->laps[i].next[repeat.variable_count] = lw_sub(terms, carried->next[i], origin);
        repeat.variables[repeat.variable_count++] =
            (lw_loop_variable){carried->symbol, lw_sub(terms, carried->initial, origin)};
    }
    qsort(summary->laps, summary->lap_count, sizeof(lw_lap), by_side);
    repeat.laps = lw_arena_copy(arena, summary->laps, summary->lap_count * sizeof(lw_lap));
    summary->goes_on = lw_repeat_goes_on(terms, &repeat);
    return repeat;
}

/* A pointer that changes is a base of its own, so it must not lead to what was written before. */
static bool walks_written_memory(lw_run *run, const lw_summary *summary)
{
    bool walks = false;
    LW_EACH (carried, summary->carried) {
        if (carried->kind != LW_CARRIED_FREE || !carried->is_base)
            continue;
        const lw_area *first = lw_space_area(&run->space, lw_guess_base(run, carried->initial));
        if (first->last_write || first->smear.loop || first->aliases)
            return true;
        walks = true;
    }
    LW_EACH (span, run->space.spans)
        if (walks && (*span)->area->last_write && lw_taint(run, (*span)->area->base))
            return true;
    return false;
}

/* Whether the loop ends on what it reads, and not on arithmetic whose end unrolling would find. */
static bool is_search(lw_run *run, const lw_summary *summary)
{
    lw_walk walk = {0};
    lw_walk_from(&walk, summary->goes_on);
    bool reads = false;
    LW_EACH (term, walk.order)
        reads |= (*term)->op == LW_OP_READ && lw_taint(run, *term) == summary->number;
    LW_EACH (carried, summary->carried)
        if (carried->kind == LW_CARRIED_FREE && lw_is_const(carried->initial) &&
            lw_walk_visited(&walk, carried->symbol))
            reads = false;
    lw_walk_free(&walk);
    return reads;
}

/* What is true once the repeat is over. */
static lw_term *conclusion(lw_run *run, const lw_summary *summary)
{
    lw_terms *terms = run->terms;
    if (summary->exhausted && lw_is_const(summary->exhausted))
        return lw_eq(terms, summary->counter, summary->bound);
    lw_term *stops = lw_not(terms, summary->goes_on);
    return summary->bound ? lw_and(terms, stops, lw_ule(terms, summary->counter, summary->bound))
                          : stops;
}

/* Returns 0 for unrolling, or else a hash of the summary or of its prerequisite. */
static uint64_t attempt(lw_run *run, lw_summary *summary, lw_repeat *repeat)
{
    bool forks;
    uint64_t fixed;
    if (!lw_find_induction(run, summary, &forks) || walks_written_memory(run, summary))
        return 0;
    *repeat = describe(run, summary);
    summary->is_endless = !summary->exit_count;
    if (summary->is_endless)
        return 1;
    if (lw_taint(run, summary->goes_on) < summary->number) { /* it polls */
        bool is_open = lw_facts_range(&run->facts, summary->goes_on).span;
        summary->prerequisite = is_open && forks ? summary->goes_on : NULL;
        return summary->prerequisite ? summary->goes_on->hash | 1 : 0;
    }
    if (lw_fixed_bound(run, summary, &fixed) && (!forks || fixed < FEWEST_FIXED_TRIPS))
        return 0;
    lw_find_bound(run, summary);
    if (summary->prerequisite)
        return summary->prerequisite->hash | 1;
    if ((!summary->bound && !(forks && is_search(run, summary))) ||
        lw_consider(run, conclusion(run, summary)) != LW_SATISFIABLE)
        return 0;
    repeat->bound = summary->bound;
    repeat->exhausted = summary->exhausted;
    return lw_hash_mix(summary->goes_on->hash, conclusion(run, summary)->hash) | 1;
}

static bool is_worth_trying(lw_run *run, lw_code *code)
{
    unsigned rarity = LW_MIN(LW_MAX(code->failures, FREE_ATTEMPTS) - FREE_ATTEMPTS, 32);
    return !(code->entries++ & lw_mask(2 * rarity)) && run->at.summary_count < MOST_SUMMARIES;
}

/* A trial moves the witness, which a replay is following. */
static uint64_t replay_attempt(lw_run *run, lw_summary *summary, lw_repeat *repeat)
{
    uint64_t expected = lw_choose(run, 0);
    if (!expected)
        return 0;
    run->replaying = false;
    uint64_t verdict = attempt(run, summary, repeat);
    run->replaying = true;
    if (verdict == expected && lw_space_reseed(&run->space))
        return verdict;
    /* The solver answered differently this time. Unless time is up, unroll the loop. */
    if (lw_undecided_end(run) == LW_END_SOLVER_BUDGET)
        run->space.lost = lw_lost_value(run, summary->loop, 1);
    return lw_end_path(run, LW_END_SOLVER_BUDGET, NULL);
}

/* The same on the path of a real state, which also says how many trips there are. */
static uint64_t follow_attempt(lw_run *run, lw_summary *summary, lw_repeat *repeat)
{
    bool was_replaying = run->replaying;
    run->following = run->replaying = false;
    uint64_t verdict = attempt(run, summary, repeat);
    run->following = true;
    run->replaying = was_replaying;
    if (!lw_space_reseed(&run->space)) {
        run->space.lost = lw_lost_value(run, summary->loop, 1);
        return lw_end_path(run, LW_END_SOLVER_BUDGET, NULL);
    }
    if (!verdict || summary->is_endless)
        return verdict;
    if (!summary->prerequisite)
        return lw_rehearse(run, repeat) ? verdict : 0;
    return !summary->assumes_prerequisite || lw_path_value(run->space.path, summary->prerequisite)
               ? verdict
               : 0;
}

static void keep(lw_run *run, lw_summary *summary)
{
    lw_summary *kept = lw_arena_copy(&run->arena, summary, sizeof *summary);
    kept->carried.items = lw_arena_copy(&run->arena, summary->carried.items,
                                        summary->carried.count * sizeof(lw_carried));
    kept->smears.items =
        lw_arena_copy(&run->arena, summary->smears.items, summary->smears.count * sizeof(lw_smear));
    run->at.summary = kept;
    run->at.summary_count++;
    run->at.effects |= summary->effects;
}

static bool begin_repeat(lw_run *run, lw_summary *summary, const lw_repeat *repeat)
{
    if (summary->exhausted && lw_is_const(summary->exhausted) &&
        lw_assume(run, lw_within(run->terms, summary->bound, 0, LW_MOST_TRIPS),
                  LW_ASSUME_FEW_TRIPS) != LW_YES)
        return !run->ended && lw_end_path(run, LW_END_TRIP_BUDGET, NULL);
    if (lw_imply(run, conclusion(run, summary)) != LW_YES)
        return !run->ended && lw_end_path(run, LW_END_TRIP_BUDGET, NULL);
    lw_record(run, LW_EVENT_REPEAT, run->outcome->repeats.count, 0);
    LW_PUSH(run->outcome->repeats, *repeat);
    keep(run, summary);
    return true;
}

static bool try_summary(lw_run *run)
{
    lw_code *code = run->at.code;
    lw_summary summary = {.loop = code->loop, .number = run->at.summary_count + 1};
    lw_repeat repeat;
    uint64_t verdict = 0;
    summary.counter = lw_loop_symbol(run, &summary, 0, 64);
    if (run->replaying && !run->following) {
        verdict = replay_attempt(run, &summary, &repeat);
    } else {
        if (is_worth_trying(run, code)) {
            verdict = (run->following ? follow_attempt : attempt)(run, &summary, &repeat);
            code->failures = verdict ? 0 : code->failures + 1;
        }
        lw_choose(run, verdict);
    }
    bool is_done = (!verdict || summary.is_endless) && !run->ended;
    if (verdict && summary.is_endless)
        run->at.endless = code->loop;
    else if (verdict && !summary.prerequisite)
        is_done = begin_repeat(run, &summary, &repeat);
    else if (verdict && summary.assumes_prerequisite)
        lw_assume(run, summary.prerequisite, LW_ASSUME_FEW_TRIPS);
    else if (verdict)
        lw_decide(run, summary.prerequisite);
    free_summary(&summary);
    return is_done;
}

static bool finish_repeat(lw_run *run)
{
    lw_summary *summary = run->at.summary;
    lw_answer made_all = summary->exhausted ? lw_decide(run, summary->exhausted) : LW_NO;
    if (made_all == LW_NO_RESULT)
        return false;
    lw_generalise(run, summary, made_all == LW_YES ? summary->bound : summary->counter);
    run->at.summary = NULL;
    return true;
}

bool lw_do_loop(lw_run *run)
{
    const lw_loop *loop = run->at.code->loop;
    if (run->trial)
        return lw_trial_at_head(run);
    if (run->at.endless == loop) /* after one trip, which shows what it does */
        return lw_end_path(run, LW_END_ENDLESS, NULL);
    if (run->at.loop && run->at.loop->first == loop->first)
        return true;
    if (run->space.lost) /* the exploration is about to start again */
        return lw_end_path(run, LW_END_INTERRUPTED, NULL);
    if (!run->at.summary && !try_summary(run))
        return false;
    if (run->at.summary && !finish_repeat(run))
        return false;
    run->at.loop = loop;
    return true;
}
