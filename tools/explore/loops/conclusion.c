/* What the rest of a path may rely on after a repeat. The repeat itself fixes the values of its
 * symbols, but to the solver they are free. Whatever it is not told here can only make a path seem
 * feasible that is not, so it is told what compiled code tends to test again. */
#include "explore/loops/summary.h"

lw_term *lw_on_trip(lw_run *run, const lw_summary *summary, lw_term *term, lw_term *trip)
{
    lw_substitution substitution = {.terms = run->terms};
    lw_substitution_set(&substitution, summary->repeat.counter, trip);
    term = lw_substitute(&substitution, term);
    lw_substitution_free(&substitution);
    return term;
}

typedef struct cases {
    lw_term *no_trip, *some_trip;
} cases;

static void add_variables(lw_terms *terms, const lw_summary *summary, cases *known)
{
    LW_EACH (carried, summary->carried) {
        if (carried->kind != LW_CARRIED_FREE)
            continue;
        lw_range range = carried->next_range;
        if (range.span == lw_mask(carried->width))
            continue;
        lw_term *moved = lw_within(terms, carried->symbol, range.low, range.low + range.span);
        known->some_trip = lw_and(terms, known->some_trip, moved);
        if (lw_is_const(carried->initial))
            known->no_trip =
                lw_and(terms, known->no_trip, lw_eq(terms, carried->symbol, carried->initial));
    }
}

/* It does not say that a pointer still has its first value: a witness keeps two bases apart. */
static void add_first_trip(lw_terms *terms, const lw_summary *summary, cases *known)
{
    const lw_lap *lap = &summary->laps[0];
    for (size_t i = 0; i < lap->condition_count; i++) {
        lw_term *condition = lap->conditions[i];
        if (condition == summary->countdown || !lw_is_in_every_lap(summary, condition))
            continue;
        lw_term *at_first = lw_traced_back(terms, &summary->repeat, NULL, condition);
        known->no_trip = lw_and(terms, known->no_trip, lw_eq(terms, condition, at_first));
        known->some_trip = lw_and(terms, known->some_trip, at_first);
    }
}

/* Whether the counter is all that moves in a condition, and it reads nothing on the way. */
static bool is_about_counter(lw_run *run, const lw_summary *summary, lw_term *condition)
{
    lw_walk walk = {0};
    lw_walk_from(&walk, condition);
    bool is_about = lw_walk_visited(&walk, summary->repeat.counter);
    LW_EACH (term, walk.order)
        is_about &= !lw_is_unknown(*term) || *term == summary->repeat.counter ||
                    lw_taint(run, *term) < summary->number;
    lw_walk_free(&walk);
    return is_about;
}

/* In place of a bound. */
static void add_last_trip(lw_run *run, const lw_summary *summary, cases *known)
{
    lw_term *last = lw_binary_const(run->terms, LW_OP_ADD, summary->repeat.counter, UINT64_MAX);
    const lw_lap *lap = &summary->laps[0];
    for (size_t i = 0; i < lap->condition_count; i++) {
        lw_term *condition = lap->conditions[i];
        if (condition != summary->countdown && lw_is_in_every_lap(summary, condition) &&
            is_about_counter(run, summary, condition))
            known->some_trip =
                lw_and(run->terms, known->some_trip, lw_on_trip(run, summary, condition, last));
    }
}

lw_term *lw_conclusion(lw_run *run, const lw_summary *summary)
{
    lw_terms *terms = run->terms;
    const lw_repeat *repeat = &summary->repeat;
    cases known = {lw_const(terms, 1, 1), lw_const(terms, 1, 1)};
    lw_term *stops;
    add_variables(terms, summary, &known);
    if (lw_repeat_is_counted(repeat)) {
        stops = lw_eq(terms, repeat->counter, repeat->bound);
    } else {
        stops = lw_not(terms, summary->goes_on);
        if (repeat->bound)
            stops = lw_and(terms, stops, lw_ule(terms, repeat->counter, repeat->bound));
        add_first_trip(terms, summary, &known);
        add_last_trip(run, summary, &known);
    }
    lw_term *is_zero = lw_binary_const(terms, LW_OP_EQ, repeat->counter, 0);
    return lw_and(terms, stops,
                  lw_and(terms, lw_or(terms, lw_not(terms, is_zero), known.no_trip),
                         lw_or(terms, is_zero, known.some_trip)));
}
