/* Substitution for the symbols of loops, and the conditions that it draws from a repeat. */
#include "distillate/trip.h"

/* NULL if an operand has to be done first, which is then pending. */
static lw_term *result_for(lw_substitution *substitution, lw_term *term)
{
    lw_term *value =
        lw_is_unknown(term) ? lw_map_get_pointer(&substitution->values, term->id) : NULL;
    lw_term *operands[LW_MAX_OPERANDS] = {0};
    bool has_changed = false;
    for (unsigned i = 0; !value && i < LW_MAX_OPERANDS && term->operands[i]; i++) {
        lw_term *operand = term->operands[i];
        operands[i] = lw_is_const(operand)
                          ? operand
                          : lw_map_get_pointer(&substitution->results, operand->id);
        if (!operands[i]) {
            LW_PUSH(substitution->pending, operand);
            return NULL;
        }
        has_changed |= operands[i] != operand;
    }
    return value ? value : has_changed ? lw_rebuild(substitution->terms, term, operands) : term;
}

lw_term *lw_substitute(lw_substitution *substitution, lw_term *term)
{
    if (!term || !substitution->values.count)
        return term;
    lw_term *result = lw_map_get_pointer(&substitution->results, term->id);
    if (!result)
        LW_PUSH(substitution->pending, term);
    while (substitution->pending.count) {
        result = result_for(substitution, LW_LAST(substitution->pending));
        if (result)
            lw_map_put_pointer(&substitution->results, LW_POP(substitution->pending)->id, result);
    }
    return result;
}

void lw_substitution_set(lw_substitution *substitution, lw_term *symbol, lw_term *value)
{
    lw_map_put_pointer(&substitution->values, symbol->id, value);
    lw_map_clear(&substitution->results);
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
    lw_map_free(&substitution->results);
    free((void *)substitution->pending.items);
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

lw_term *lw_repeat_makes_trip(const lw_distillate *distillate, const lw_repeat *repeat)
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

lw_lap lw_any_lap(lw_terms *terms, const lw_repeat *repeat, lw_arena *arena)
{
    lw_lap any = {.next = (lw_term **)lw_arena_copy(arena, (void *)repeat->laps->next,
                                                    repeat->variable_count * sizeof(lw_term *))};
    for (const lw_lap *lap = repeat->laps + 1; lap < repeat->laps + repeat->lap_count; lap++)
        for (size_t i = 0; i < repeat->variable_count; i++)
            any.next[i] = lw_ite(terms, lw_lap_taken(terms, lap), lap->next[i], any.next[i]);
    return any;
}

/* Appends that the variables have the values in `substitution`, unless `otherwise` holds. */
static void add_values(lw_substitution *substitution, const lw_repeat *repeat, lw_term *otherwise,
                       lw_term_list *conditions)
{
    lw_terms *terms = substitution->terms;
    for (size_t i = 0; i < repeat->variable_count; i++) {
        lw_term *symbol = repeat->variables[i].symbol;
        LW_PUSH(*conditions,
                lw_or(terms, otherwise, lw_eq(terms, symbol, lw_substitute(substitution, symbol))));
    }
}

static void add_first_trips(lw_terms *terms, const lw_repeat *repeat, const lw_lap *any,
                            lw_term *trip, uint64_t exact_trips, lw_term_list *conditions)
{
    lw_substitution now = {.terms = terms};
    for (uint64_t made = 0; made <= exact_trips; made++) {
        lw_substitution_advance(&now, repeat, made ? any : NULL);
        lw_term *count = lw_const(terms, made, 64);
        add_values(&now, repeat, lw_ne(terms, repeat->counter, count), conditions);
        LW_PUSH(*conditions,
                lw_or(terms, lw_ule(terms, repeat->counter, count), lw_substitute(&now, trip)));
    }
    lw_substitution_free(&now);
}

static void add_last_trip(lw_terms *terms, const lw_repeat *repeat, const lw_lap *any,
                          lw_term *trip, lw_term_list *conditions)
{
    lw_term *counter = repeat->counter;
    lw_term *is_exact = lw_ule(terms, counter, lw_const(terms, LW_EXACT_TRIPS, 64));
    lw_substitution last = {.terms = terms};
    lw_substitution_set(&last, counter, lw_binary_const(terms, LW_OP_ADD, counter, UINT64_MAX));
    for (size_t i = 0; i < repeat->variable_count; i++) {
        lw_term *symbol = repeat->variables[i].symbol;
        lw_symbol before = {LW_SYMBOL_LOCAL, symbol->symbol->index, "before", NULL, 0};
        lw_substitution_set(&last, symbol, lw_symbol_term(terms, &before, symbol->width));
    }
    LW_PUSH(*conditions, lw_or(terms, is_exact, lw_substitute(&last, trip)));
    lw_substitution_advance(&last, repeat, any);
    add_values(&last, repeat, is_exact, conditions);
    lw_substitution_free(&last);
}

void lw_repeat_conclusions(const lw_distillate *distillate, const lw_repeat *repeat,
                           uint64_t first_trips, lw_term_list *conditions)
{
    lw_terms *terms = distillate->terms;
    lw_arena arena = {0};
    lw_lap any = lw_any_lap(terms, repeat, &arena);
    lw_term *trip = lw_repeat_makes_trip(distillate, repeat);
    if (repeat->bound)
        LW_PUSH(*conditions, (lw_repeat_is_counted(repeat) ? lw_eq : lw_ule)(terms, repeat->counter,
                                                                             repeat->bound));
    LW_PUSH(*conditions, lw_not(terms, lw_repeat_goes_on(terms, repeat)));
    add_first_trips(terms, repeat, &any, trip, first_trips, conditions);
    add_last_trip(terms, repeat, &any, trip, conditions);
    lw_arena_free(&arena);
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
