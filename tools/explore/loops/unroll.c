/* Substitutes trip after trip, for as long as the state takes a lap. */
#include "explore/loops/unroll.h"

#include "term/linear.h"

/* A pointer that starts inside an object has that object's base. */
lw_access lw_access_on_trip(lw_substitution *substitution, lw_access access, int64_t *offset)
{
    uint64_t constant = 0, within;
    if (access.part)
        access.part = lw_split_constant(lw_substitute(substitution, access.part), &constant);
    lw_term *base = lw_split_constant(lw_substitute(substitution, access.base), &within);
    access.base = base ? base : lw_const(substitution->terms, 0, 64);
    access.object = lw_substitute(substitution, access.object);
    *offset = (int64_t)((uint64_t)*offset + constant);
    return access;
}

static void report(lw_unroller *unroller, lw_term *condition)
{
    if (unroller->on_condition)
        unroller->on_condition(unroller, lw_substitute(&unroller->substitution, condition));
}

/* The later conditions of a lap that is not taken may read through a null pointer. */
static lw_term *first_false(lw_unroller *unroller, const lw_lap *lap)
{
    for (size_t i = 0; i < lap->condition_count; i++)
        if (!lw_evaluate(unroller->state,
                         lw_substitute(&unroller->substitution, lap->conditions[i])))
            return lap->conditions[i];
    return NULL;
}

/* NULL if the repeat is over. */
static const lw_lap *next_lap(lw_unroller *unroller, const lw_repeat *repeat)
{
    lw_terms *terms = unroller->distillate->terms;
    const lw_lap *end = repeat->laps + repeat->lap_count;
    for (const lw_lap *lap = repeat->laps; lap < end; lap++) {
        if (first_false(unroller, lap))
            continue;
        for (size_t i = 0; i < lap->condition_count; i++)
            report(unroller, lap->conditions[i]);
        return lap;
    }
    for (const lw_lap *lap = repeat->laps; lap < end; lap++)
        report(unroller, lw_not(terms, first_false(unroller, lap)));
    return NULL;
}

static bool unroll_trace(lw_unroller *unroller, lw_trace rest);

static bool unroll_repeat(lw_unroller *unroller, const lw_repeat *repeat)
{
    lw_substitution_advance(&unroller->substitution, repeat, NULL);
    unroller->repeat = repeat;
    unroller->trip = 0;
    for (const lw_lap *lap; (lap = next_lap(unroller, repeat)); unroller->trip++) {
        if (!unroller->most_trips)
            return false;
        unroller->most_trips--;
        unroll_trace(unroller, lap->trace);
        lw_substitution_advance(&unroller->substitution, repeat, lap);
    }
    unroller->repeat = NULL;
    return true;
}

static bool unroll_trace(lw_unroller *unroller, lw_trace rest)
{
    const lw_distillate *distillate = unroller->distillate;
    for (lw_event event; lw_event_take(&rest, &event);) {
        if (event.kind == LW_EVENT_ASSUME)
            report(unroller, distillate->preconditions.items[event.index].condition);
        if ((event.kind == LW_EVENT_ACCESS || event.kind == LW_EVENT_ALIAS) && unroller->on_event)
            unroller->on_event(unroller, event);
        if (event.kind == LW_EVENT_REPEAT &&
            !unroll_repeat(unroller, &distillate->repeats.items[event.index]))
            return false;
    }
    return true;
}

bool lw_unroll(lw_unroller *unroller, uint32_t leaf)
{
    const lw_distillate *distillate = unroller->distillate;
    unroller->substitution = (lw_substitution){.terms = distillate->terms};
    lw_node_list route = {0};
    lw_distillate_route(distillate, leaf, &route);
    bool is_done = true;
    for (size_t i = 0; is_done && i < route.count; i++) {
        if (i)
            report(unroller, lw_distillate_branch_to(distillate, route.items[i]));
        is_done = unroll_trace(unroller, distillate->nodes.items[route.items[i]].trace);
    }
    free(route.items);
    lw_substitution_free(&unroller->substitution);
    return is_done;
}
