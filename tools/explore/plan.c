/* Plans an instance from a path's conditions alone, without placing its memory. */
#include "explore/plan.h"

#include "solver/path.h"

typedef struct planner {
    lw_terms *terms;
    lw_query *query;
    lw_path *path;
    lw_passage_list passages;
    lw_term_list conditions;
} planner;

static void meet_nothing(void *context, lw_term *unknown)
{
    (void)context;
    (void)unknown;
}

static void check_nothing(void *context)
{
    (void)context;
}

static planner planner_new(const lw_distillate *distillate, uint32_t leaf)
{
    planner planner = {.terms = distillate->terms,
                       .query = lw_query_new(distillate->terms, LW_INSTANCE_SECONDS)};
    planner.path = lw_path_new(planner.terms, planner.query,
                               (lw_path_hooks){meet_nothing, check_nothing, NULL});
    lw_witness hint = distillate->nodes.items[leaf].witness;
    for (size_t i = 0; i < hint.count; i++)
        lw_query_set(planner.query, hint.bindings[i].unknown, hint.bindings[i].value);
    lw_distillate_passages(distillate, leaf, &planner.passages);
    lw_distillate_conditions(distillate, leaf, &planner.conditions);
    return planner;
}

static void planner_free(planner *planner)
{
    lw_path_free(planner->path);
    lw_query_free(planner->query);
    free(planner->passages.items);
    free((void *)planner->conditions.items);
}

static bool solve(planner *planner)
{
    LW_EACH (condition, planner->conditions)
        lw_path_add(planner->path, *condition);
    return lw_path_require(planner->path, lw_const(planner->terms, 1, 1)) == LW_SATISFIABLE;
}

/* Moves the counter to a value between two others, if it can have one. */
static bool move_between(planner *planner, lw_term *counter, int64_t a, int64_t b)
{
    lw_path_mark mark = lw_path_now(planner->path);
    lw_term *goal = lw_within(planner->terms, counter, LW_MIN(a, b), LW_MAX(a, b));
    bool moved = lw_path_require(planner->path, goal) == LW_SATISFIABLE;
    lw_path_undo(planner->path, mark);
    return moved;
}

/* Moves the counter as near to `wish` as it goes, from the side that it is on. */
static void approach(planner *planner, lw_term *counter, int64_t wish)
{
    int64_t now = (int64_t)lw_path_value(planner->path, counter), outward = now < wish ? -1 : 1;
    for (int64_t guess = wish; wish != now; guess = wish + (now - wish) / 2) {
        if (move_between(planner, counter, wish, guess))
            now = (int64_t)lw_path_value(planner->path, counter);
        else
            wish = guess + outward;
    }
}

bool lw_plan_trips(const lw_distillate *distillate, uint32_t leaf, uint64_t *trips)
{
    planner planner = planner_new(distillate, leaf);
    LW_EACH (passage, planner.passages) {
        lw_repeat_conclusions(distillate, passage->repeat, &planner.conditions);
        LW_PUSH(planner.conditions,
                lw_within(planner.terms, passage->repeat->counter, 0, LW_MOST_INSTANCE_TRIPS));
    }
    bool found = solve(&planner);
    for (size_t i = 0; found && i < planner.passages.count; i++) {
        lw_term *counter = planner.passages.items[i].repeat->counter;
        int64_t wish = (int64_t)LW_MIN(trips[i], LW_MOST_INSTANCE_TRIPS);
        if (!move_between(&planner, counter, wish, wish))
            move_between(&planner, counter, wish, LW_MOST_INSTANCE_TRIPS);
        approach(&planner, counter, wish);
        trips[i] = lw_path_value(planner.path, counter);
        lw_path_add(planner.path, lw_binary_const(planner.terms, LW_OP_EQ, counter, trips[i]));
    }
    planner_free(&planner);
    return found;
}

/* One lap that does whatever the lap that is taken does to the variables. */
static lw_lap any_lap(lw_terms *terms, const lw_repeat *repeat, lw_arena *arena)
{
    lw_lap any = {.next = lw_arena_copy(arena, (void *)repeat->laps->next,
                                        repeat->variable_count * sizeof(lw_term *))};
    for (const lw_lap *lap = repeat->laps + 1; lap < repeat->laps + repeat->lap_count; lap++)
        for (size_t i = 0; i < repeat->variable_count; i++)
            any.next[i] = lw_ite(terms, lw_lap_taken(terms, lap), lap->next[i], any.next[i]);
    return any;
}

/* Appends to `choices` a term for the number of each trip's lap. */
static void unroll(planner *planner, lw_substitution *substitution, const lw_repeat *repeat,
                   uint64_t trips, lw_term_list *choices)
{
    lw_terms *terms = planner->terms;
    lw_arena arena = {0};
    lw_lap any = any_lap(terms, repeat, &arena);
    lw_term *goes_on = lw_repeat_goes_on(terms, repeat), *choice = lw_const(terms, 0, 32);
    for (size_t i = 1; i < repeat->lap_count; i++)
        choice =
            lw_ite(terms, lw_lap_taken(terms, &repeat->laps[i]), lw_const(terms, i, 32), choice);

    lw_substitution_advance(substitution, repeat, NULL);
    for (; trips; trips--) {
        lw_path_add(planner->path, lw_substitute(substitution, goes_on));
        LW_PUSH(*choices, lw_substitute(substitution, choice));
        lw_substitution_advance(substitution, repeat, &any);
    }
    LW_PUSH(planner->conditions, lw_not(terms, goes_on));
    lw_arena_free(&arena);
}

bool lw_plan_laps(const lw_distillate *distillate, const lw_instance_request *request,
                  lw_lap_list *laps)
{
    planner planner = planner_new(distillate, request->leaf);
    lw_substitution substitution = {.terms = planner.terms};
    lw_term_list choices = {0};
    for (size_t i = 0; i < planner.passages.count; i++)
        unroll(&planner, &substitution, planner.passages.items[i].repeat, request->trips[i],
               &choices);
    LW_EACH (condition, planner.conditions)
        *condition = lw_substitute(&substitution, *condition);
    bool found = solve(&planner);
    for (size_t i = 0; found && i < choices.count; i++)
        LW_PUSH(*laps, (uint32_t)lw_path_value(planner.path, choices.items[i]));
    free((void *)choices.items);
    lw_substitution_free(&substitution);
    planner_free(&planner);
    return found;
}
