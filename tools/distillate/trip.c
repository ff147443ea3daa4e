/* Substitution for the symbols of loops, and the conditions that it draws from a repeat. */
#include "distillate/trip.h"

static lw_term *value_of(void *values, lw_term *unknown)
{
    return lw_map_get_pointer(values, unknown->id);
}

lw_term *lw_substitute(lw_substitution *substitution, lw_term *term)
{
    lw_copier *copier = &substitution->copier;
    copier->to = substitution->terms;
    copier->replace = value_of;
    copier->context = &substitution->values;
    return term && substitution->values.count ? lw_copy(copier, term) : term;
}

void lw_substitution_set(lw_substitution *substitution, lw_term *symbol, lw_term *value)
{
    lw_map_put_pointer(&substitution->values, symbol->id, value);
    lw_walk_restart(&substitution->copier.walk);
}

void lw_substitution_advance(lw_substitution *substitution, const lw_repeat *repeat,
                             const lw_lap *lap)
{
    lw_terms *terms = substitution->terms;
    lw_term **values = LW_NEW(lw_term *, repeat->variable_count);
    for (size_t i = 0; i < repeat->variable_count; i++)
        values[i] = lw_substitute(substitution, lw_variable_value(repeat, lap, i));
    for (size_t i = 0; i < repeat->variable_count; i++)
        lw_substitution_set(substitution, repeat->variables[i].symbol, values[i]);
    free((void *)values);
    lw_term *trip = lw_substitute(substitution, repeat->counter);
    lw_substitution_set(substitution, repeat->counter,
                        lap ? lw_binary_const(terms, LW_OP_ADD, trip, 1) : lw_const(terms, 0, 64));
}

void lw_substitution_free(lw_substitution *substitution)
{
    lw_map_free(&substitution->values);
    lw_copier_free(&substitution->copier);
}

lw_term *lw_traced_back(lw_terms *terms, const lw_repeat *repeat, const lw_lap *lap, lw_term *term)
{
    lw_substitution substitution = {.terms = terms};
    lw_substitution_advance(&substitution, repeat, lap);
    term = lw_substitute(&substitution, term);
    lw_substitution_free(&substitution);
    return term;
}

lw_term *lw_lap_taken(lw_terms *terms, const lw_lap *lap)
{
    lw_term *all = lw_const(terms, 1, 1);
    for (size_t i = 0; i < lap->condition_count; i++)
        all = lw_and(terms, all, lap->conditions[i]);
    return all;
}

lw_term *lw_repeat_goes_on(lw_terms *terms, const lw_repeat *repeat)
{
    lw_term *any = lw_const(terms, 0, 1);
    for (size_t i = 0; i < repeat->lap_count; i++)
        any = lw_or(terms, any, lw_lap_taken(terms, &repeat->laps[i]));
    return any;
}

/* That some lap is taken and meets its preconditions. Valid pointers bound nothing of interest. */
static lw_term *makes_trip(const lw_distillate *distillate, const lw_repeat *repeat)
{
    lw_terms *terms = distillate->terms;
    lw_term *any = lw_const(terms, 0, 1);
    for (size_t i = 0; i < repeat->lap_count; i++) {
        lw_term *all = lw_lap_taken(terms, &repeat->laps[i]);
        lw_trace rest = repeat->laps[i].trace;
        for (lw_event event; lw_event_take(&rest, &event);)
            if (event.kind == LW_EVENT_ASSUME &&
                distillate->preconditions.items[event.index].reason != LW_ASSUME_VALID_POINTER)
                all = lw_and(terms, all, distillate->preconditions.items[event.index].condition);
        any = lw_or(terms, any, all);
    }
    return any;
}

void lw_repeat_conclusions(const lw_distillate *distillate, const lw_repeat *repeat,
                           lw_term_list *conditions)
{
    lw_terms *terms = distillate->terms;
    lw_term *counter = repeat->counter, *no_trip = lw_binary_const(terms, LW_OP_EQ, counter, 0);
    lw_term *trip = makes_trip(distillate, repeat);
    LW_PUSH(*conditions, lw_not(terms, lw_repeat_goes_on(terms, repeat)));
    if (repeat->bound)
        LW_PUSH(*conditions,
                (lw_repeat_is_counted(repeat) ? lw_eq : lw_ule)(terms, counter, repeat->bound));

    lw_substitution first = {.terms = terms}, last = {.terms = terms};
    lw_substitution_advance(&first, repeat, NULL);
    LW_PUSH(*conditions, lw_or(terms, no_trip, lw_substitute(&first, trip)));
    lw_substitution_set(&last, counter, lw_binary_const(terms, LW_OP_ADD, counter, UINT64_MAX));
    for (size_t i = 0; i < repeat->variable_count; i++) {
        const lw_loop_variable *variable = &repeat->variables[i];
        lw_symbol before = {LW_SYMBOL_LOCAL, variable->symbol->id, "before", NULL, 0};
        lw_substitution_set(&last, variable->symbol,
                            lw_symbol_term(terms, &before, variable->symbol->width));
        LW_PUSH(*conditions, lw_or(terms, lw_not(terms, no_trip),
                                   lw_eq(terms, variable->symbol, variable->initial)));
    }
    LW_PUSH(*conditions, lw_or(terms, no_trip, lw_substitute(&last, trip)));
    lw_substitution_free(&first);
    lw_substitution_free(&last);
}

static bool has_variable(const lw_repeat *repeat, lw_walk *walk, lw_term *term)
{
    lw_walk_restart(walk);
    lw_walk_from(walk, term);
    for (size_t i = 0; i < repeat->variable_count; i++)
        if (lw_walk_visited(walk, repeat->variables[i].symbol))
            return true;
    return false;
}

bool lw_repeat_moves(const lw_repeat *repeat, lw_walk *walk, lw_term *term)
{
    return has_variable(repeat, walk, term) || lw_walk_visited(walk, repeat->counter);
}

lw_term *lw_repeat_stride(lw_terms *terms, const lw_repeat *repeat, lw_term *term)
{
    lw_substitution next = {.terms = terms};
    lw_substitution_set(&next, repeat->counter,
                        lw_binary_const(terms, LW_OP_ADD, repeat->counter, 1));
    lw_term *stride = lw_sub(terms, lw_substitute(&next, term), term);
    lw_substitution_free(&next);

    lw_walk walk = {0};
    bool varies = has_variable(repeat, &walk, term) || lw_repeat_moves(repeat, &walk, stride);
    lw_walk_free(&walk);
    return varies ? NULL : stride;
}

bool lw_has_loop_symbol(lw_walk *walk, lw_term *term)
{
    lw_walk_restart(walk);
    lw_walk_from(walk, term);
    LW_EACH (part, walk->order)
        if (lw_is_loop_symbol(*part))
            return true;
    return false;
}
