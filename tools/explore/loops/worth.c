/* Which loops are better unrolled. Unrolling gives each trip its own addresses and conditions, so
 * it says more, as long as the code itself brings it to an end in a fair number of paths. */
#include "explore/loops/summary.h"

enum {
    MOST_SHORT_TRIPS = 32,
    MOST_SHORT_PATHS = 1 << 17,
};

static bool is_short(const lw_summary *summary, uint64_t trips)
{
    uint64_t paths = 1;
    for (uint64_t i = 0; i < trips && i < MOST_SHORT_TRIPS && paths <= MOST_SHORT_PATHS; i++)
        paths *= summary->lap_count;
    return trips <= MOST_SHORT_TRIPS && paths <= MOST_SHORT_PATHS;
}

static bool is_choice(lw_term *term)
{
    return term->width > 1 && term->operands[0] && term->operands[0]->width == 1;
}

/* Queues what a term's value is made of. A comparison inside a number only picks among such things.
 */
static void push_sources(const lw_repeat *repeat, lw_term *term, lw_term_list *pending)
{
    for (unsigned i = 0; i < LW_MAX_OPERANDS && term->operands[i]; i++)
        if (i || !is_choice(term))
            LW_PUSH(*pending, term->operands[i]);
    for (size_t i = 0; i < repeat->variable_count; i++) {
        if (term != repeat->variables[i].symbol)
            continue;
        for (size_t lap = 0; lap < repeat->lap_count; lap++)
            LW_PUSH(*pending, repeat->laps[lap].next[i]);
    }
}

/* What a condition depends on, be it through the loop's variables. */
typedef struct sources {
    bool inputs;     /* unknowns that the loop does not define */
    bool open_ended; /* its counter, what it reads as it goes, or a choice that it makes */
} sources;

/* What a condition is on the first trip stands for the variables' first values, some of whose bits
 * may not matter. */
static sources sources_of(lw_run *run, const lw_summary *summary, lw_term *condition)
{
    sources found = {0};
    lw_map seen = {0};
    lw_term_list pending = {0};
    LW_PUSH(pending, condition);
    LW_PUSH(pending, lw_traced_back(run->terms, &summary->repeat, NULL, condition));
    while (pending.count) {
        lw_term *term = LW_POP(pending);
        if ((*lw_map_at(&seen, term->id))++)
            continue;
        bool moves = lw_taint(run, term) == summary->number;
        found.inputs |= term->op == LW_OP_READ || (term->op == LW_OP_SYMBOL && !moves);
        found.open_ended |= term == summary->repeat.counter ||
                            (moves && (term->op == LW_OP_READ || is_choice(term)));
        push_sources(&summary->repeat, term, &pending);
    }
    free((void *)pending.items);
    lw_map_free(&seen);
    return found;
}

static uint64_t value_or_zero(void *values, lw_term *unknown, uint64_t address)
{
    (void)address;
    return lw_map_get(values, unknown->id);
}

/* How long a condition lasts if every trip takes one lap and every input is 0. */
static uint64_t lifetime(const lw_repeat *repeat, const lw_lap *lap, lw_term *condition)
{
    lw_map values[2] = {0};
    lw_evaluator evaluator = {.unknown = value_or_zero, .context = &values[1]};
    uint64_t trips = 0;
    for (; trips <= MOST_SHORT_TRIPS; trips++) {
        lw_map *now = &values[trips % 2];
        for (size_t i = 0; i < repeat->variable_count; i++)
            *lw_map_at(now, repeat->variables[i].symbol->id) =
                lw_evaluate(&evaluator, lw_variable_value(repeat, trips ? lap : NULL, i));
        *lw_map_at(now, repeat->counter->id) = trips;
        evaluator.context = now;
        lw_evaluator_restart(&evaluator);
        if (!lw_evaluate(&evaluator, condition))
            break;
    }
    lw_evaluator_free(&evaluator);
    lw_map_free(&values[0]);
    lw_map_free(&values[1]);
    return trips;
}

static bool leads_to_other_lap(lw_run *run, const lw_summary *summary, lw_term *condition)
{
    lw_term *opposite = lw_not(run->terms, condition);
    for (const lw_lap *lap = summary->laps; lap < summary->laps + summary->lap_count; lap++)
        if (lw_is_among(opposite, lap->conditions, lap->condition_count))
            return true;
    return false;
}

/* How many laps soon come to an end on numbers alone, as in a binary search of 256 entries, or a
 * merge of two arrays of 6. */
static size_t count_short_laps(lw_run *run, const lw_summary *summary)
{
    const lw_repeat *repeat = &summary->repeat;
    size_t count = 0;
    for (const lw_lap *lap = repeat->laps; lap < repeat->laps + repeat->lap_count; lap++) {
        bool ends = false;
        for (size_t i = 0; i < lap->condition_count && !ends; i++)
            ends = !leads_to_other_lap(run, summary, lap->conditions[i]) &&
                   !sources_of(run, summary, lap->conditions[i]).inputs &&
                   is_short(summary, lifetime(repeat, lap, lap->conditions[i]));
        count += ends;
    }
    return count;
}

bool lw_is_worth_summarising(lw_run *run, lw_summary *summary)
{
    lw_estimate trips = lw_estimate_trips(run, summary);
    if (!summary->first_trip_forks && (!trips.counts || trips.fixed != UINT64_MAX))
        return lw_refuse(summary, LW_REFUSAL_DECIDED);
    if (summary->loop != run->at.code->loop && count_short_laps(run, summary))
        return lw_refuse(summary, LW_REFUSAL_SHORT); /* the outer loop is */
    if (run->campaign->options->summarises_short)
        return true;
    bool searches = summary->lap_count == 1 && !trips.only_counts;
    if (run->at.stay.trips <= MOST_SHORT_TRIPS &&
        (is_short(summary, searches ? trips.most : trips.fixed) ||
         count_short_laps(run, summary) == summary->lap_count))
        return lw_refuse(summary, LW_REFUSAL_SHORT);
    /* Otherwise it is like `x >>= 1`, whose end unrolling finds. */
    return summary->lap_count > 1 || sources_of(run, summary, summary->goes_on).open_ended ||
           lw_refuse(summary, LW_REFUSAL_ARITHMETIC);
}
