/* Plans an instance from a path's conditions alone, without placing its memory. */
#include "explore/loops/plan.h"

#include "distillate/tour.h"
#include "explore/patience.h"
#include "solver/path.h"

enum {
    TRIPS_UNDER_WAY = 32
};

typedef struct planner {
    lw_terms *terms;
    lw_query *query;
    lw_path *path;
    const lw_distillate *distillate;
    lw_term_list conditions;
    LW_VECTOR(lw_repeat) repeats; /* those of the path, with only the variables that it tests */
    uint64_t first_trips;         /* of each, that are spelled out */
    lw_arena arena;
    lw_patience patience;
    uint64_t *layout;
    lw_map placed; /* the ids of the unknowns that have a value */
    bool is_stuck; /* a probe has timed out, so no more are made */
} planner;

/* A witness leaves out the regions that are in their usual places. Terms take regions to be apart,
 * so no condition would move two off each other. */
static void meet(void *context, lw_term *unknown)
{
    planner *planner = context;
    if (unknown->op == LW_OP_SYMBOL && unknown->symbol->kind == LW_SYMBOL_REGION &&
        !(*lw_map_at(&planner->placed, unknown->id))++)
        lw_query_set(planner->query, unknown, planner->layout[unknown->symbol->index]);
}

static void spend(void *context)
{
    lw_patience_spend(&((planner *)context)->patience);
}

static void add_repeat(planner *planner, lw_repeat repeat)
{
    lw_arena *arena = &planner->arena;
    size_t count = repeat.variable_count;
    repeat.variables = lw_arena_copy(arena, repeat.variables, count * sizeof(lw_loop_variable));
    repeat.laps = lw_arena_copy(arena, repeat.laps, repeat.lap_count * sizeof(lw_lap));
    for (lw_lap *lap = repeat.laps; lap < repeat.laps + repeat.lap_count; lap++)
        lap->next = (lw_term **)lw_arena_copy(arena, (void *)lap->next, count * sizeof(lw_term *));
    LW_PUSH(planner->repeats, repeat);
}

static void add_repeats(planner *planner, uint32_t leaf)
{
    lw_passage_list passages = {0};
    lw_walk needed = {0};
    lw_distillate_passages(planner->distillate, leaf, &passages);
    LW_EACH (passage, passages) {
        add_repeat(planner, *passage->repeat);
        lw_walk_from(&needed, lw_repeat_makes_trip(planner->distillate, passage->repeat));
    }
    LW_EACH (condition, planner->conditions)
        lw_walk_from(&needed, *condition);
    lw_keep_needed_variables(planner->repeats.items, planner->repeats.count, &needed);
    lw_walk_free(&needed);
    free(passages.items);
}

static planner *planner_new(const lw_distillate *distillate, uint32_t leaf, lw_ration ration)
{
    planner *planner = LW_NEW(struct planner, 1);
    lw_work += lw_terms_count(distillate->terms); /* for the arrays that are indexed by term */
    planner->distillate = distillate;
    planner->terms = distillate->terms;
    planner->first_trips = LW_EXACT_TRIPS;
    planner->query = lw_query_new(planner->terms, ration.seconds);
    planner->patience = lw_patience_of(planner->query, ration);
    planner->path =
        lw_path_new(planner->terms, planner->query, (lw_path_hooks){meet, spend, planner});
    lw_binding_list room = {0};
    lw_witness hint = lw_witness_expand(distillate->nodes.items[leaf].witness, &room);
    for (size_t i = 0; i < hint.count; i++) {
        lw_query_set(planner->query, hint.bindings[i].unknown, hint.bindings[i].value);
        *lw_map_at(&planner->placed, hint.bindings[i].unknown->id) = true;
    }
    free(room.items);
    const lw_program program = {
        .regions = {distillate->regions.items, distillate->regions.count, 0}};
    planner->layout = lw_program_layout(&program, 0);
    lw_distillate_conditions(distillate, leaf, &planner->conditions);
    add_repeats(planner, leaf);
    return planner;
}

static void planner_free(planner *planner)
{
    lw_path_free(planner->path);
    lw_query_free(planner->query);
    free(planner->repeats.items);
    lw_arena_free(&planner->arena);
    free((void *)planner->conditions.items);
    free(planner->layout);
    lw_map_free(&planner->placed);
    free(planner);
}

/* The path keeps the conditions only if they can be met. */
static lw_verdict solve(planner *planner)
{
    lw_path_mark mark = lw_path_now(planner->path);
    lw_patience_spend(&planner->patience);
    LW_EACH (condition, planner->conditions)
        lw_path_add(planner->path, *condition);
    lw_verdict verdict = lw_path_require(planner->path, lw_const(planner->terms, 1, 1));
    if (verdict != LW_SATISFIABLE)
        lw_path_undo(planner->path, mark);
    return verdict;
}

static lw_verdict solve_within(planner *planner, uint64_t most_trips)
{
    size_t count = planner->conditions.count;
    LW_EACH (repeat, planner->repeats) {
        LW_PUSH(planner->conditions, lw_within(planner->terms, repeat->counter, 0, most_trips));
        lw_repeat_conclusions(planner->distillate, repeat, planner->first_trips,
                              &planner->conditions);
    }
    lw_verdict verdict = solve(planner);
    planner->conditions.count = count;
    return verdict;
}

/* Leaves the branches, and the preconditions that come before the end of the last repeat. */
static void drop_later_preconditions(planner *planner, uint32_t leaf)
{
    const lw_distillate *distillate = planner->distillate;
    size_t repeats = 0;
    lw_tour tour = lw_tour_of_path(distillate, leaf);
    planner->conditions.count = 0;
    LW_EACH (node, tour.route)
        if (*node)
            LW_PUSH(planner->conditions, lw_distillate_branch_to(distillate, *node));
    for (lw_event event; repeats < planner->repeats.count && lw_tour_next(&tour, &event);) {
        repeats += event.kind == LW_EVENT_REPEAT;
        if (event.kind == LW_EVENT_ASSUME && !tour.repeat)
            LW_PUSH(planner->conditions, distillate->preconditions.items[event.index].condition);
    }
    lw_tour_free(&tour);
}

static lw_prospect prospect_of(planner *planner, uint32_t leaf)
{
    if (solve_within(planner, LW_EXACT_TRIPS) == LW_SATISFIABLE)
        return LW_PROSPECT_PLANNED;
    lw_verdict verdict = solve_within(planner, LW_MOST_TRIPS);
    if (verdict != LW_UNSATISFIABLE)
        return verdict == LW_SATISFIABLE ? LW_PROSPECT_LONGER : LW_PROSPECT_UNDECIDED;
    drop_later_preconditions(planner, leaf);
    return solve_within(planner, LW_MOST_TRIPS) == LW_UNSATISFIABLE ? LW_PROSPECT_NONE
                                                                    : LW_PROSPECT_EXCLUDED;
}

lw_prospect lw_plan_any_trips(const lw_distillate *distillate, uint32_t leaf, uint64_t *trips,
                              lw_ration ration)
{
    planner *planner = planner_new(distillate, leaf, ration);
    lw_prospect prospect = prospect_of(planner, leaf);
    for (size_t i = 0; prospect == LW_PROSPECT_PLANNED && i < planner->repeats.count; i++)
        trips[i] = lw_path_value(planner->path, planner->repeats.items[i].counter);
    planner_free(planner);
    return prospect;
}

bool lw_gets_under_way(const lw_distillate *distillate, uint32_t leaf, lw_ration ration)
{
    planner *planner = planner_new(distillate, leaf, ration);
    planner->first_trips = TRIPS_UNDER_WAY;
    bool found = solve_within(planner, LW_MOST_TRIPS) == LW_SATISFIABLE;
    planner_free(planner);
    return found;
}

/* Moves the counter to a value between two others, if it can have one. */
static bool move_between(planner *planner, lw_term *counter, int64_t a, int64_t b)
{
    lw_path_mark mark = lw_path_now(planner->path);
    lw_patience_spend(&planner->patience);
    lw_term *goal = lw_within(planner->terms, counter, LW_MIN(a, b), LW_MAX(a, b));
    lw_verdict verdict = planner->is_stuck ? LW_UNDECIDED : lw_path_require(planner->path, goal);
    lw_path_undo(planner->path, mark);
    planner->is_stuck = verdict == LW_UNDECIDED;
    return verdict == LW_SATISFIABLE;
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

lw_prospect lw_plan_trips_within(const lw_distillate *distillate, uint32_t leaf, uint64_t *trips,
                                 uint64_t most, lw_ration ration)
{
    planner *planner = planner_new(distillate, leaf, ration);
    lw_path_mark start = lw_path_now(planner->path);
    solve_within(planner, LW_EXACT_TRIPS); /* which leaves good values to start from */
    lw_path_undo(planner->path, start);
    lw_verdict verdict = solve_within(planner, most);
    /* The rest only makes the counts nicer. */
    ration.seconds /= 4;
    planner->patience = lw_patience_of(planner->query, ration);
    for (size_t i = 0; verdict == LW_SATISFIABLE && i < planner->repeats.count; i++) {
        lw_term *counter = planner->repeats.items[i].counter;
        int64_t wish = (int64_t)LW_MIN(trips[i], most);
        if (!move_between(planner, counter, wish, wish))
            move_between(planner, counter, wish, (int64_t)most);
        approach(planner, counter, wish);
        trips[i] = lw_path_value(planner->path, counter);
        lw_path_add(planner->path, lw_binary_const(planner->terms, LW_OP_EQ, counter, trips[i]));
    }
    planner_free(planner);
    if (verdict == LW_UNDECIDED)
        return LW_PROSPECT_UNDECIDED;
    return verdict == LW_SATISFIABLE ? LW_PROSPECT_PLANNED : LW_PROSPECT_LONGER;
}

bool lw_plan_trips(const lw_distillate *distillate, uint32_t leaf, uint64_t *trips)
{
    return lw_plan_trips_within(distillate, leaf, trips, LW_MOST_INSTANCE_TRIPS,
                                (lw_ration){.seconds = LW_INSTANCE_SECONDS}) == LW_PROSPECT_PLANNED;
}

/* Appends to `choices` a term for the number of each trip's lap. */
static void unroll(planner *planner, lw_substitution *substitution, const lw_repeat *repeat,
                   uint64_t trips, lw_term_list *choices)
{
    lw_terms *terms = planner->terms;
    lw_arena arena = {0};
    lw_lap any = lw_any_lap(terms, repeat, &arena);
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
    planner *planner = planner_new(distillate, request->leaf, lw_ration_for(request));
    lw_substitution substitution = {.terms = planner->terms};
    lw_term_list choices = {0};
    bool is_short = true;
    for (size_t i = 0; i < planner->repeats.count; i++)
        is_short &= request->trips[i] <= LW_MOST_INSTANCE_TRIPS;
    for (size_t i = 0; is_short && i < planner->repeats.count; i++)
        unroll(planner, &substitution, &planner->repeats.items[i], request->trips[i], &choices);
    LW_EACH (condition, planner->conditions)
        *condition = lw_substitute(&substitution, *condition);
    bool found = is_short && solve(planner) == LW_SATISFIABLE;
    for (size_t i = 0; found && i < choices.count; i++)
        LW_PUSH(*laps, (uint32_t)lw_path_value(planner->path, choices.items[i]));
    free((void *)choices.items);
    lw_substitution_free(&substitution);
    planner_free(planner);
    return found;
}
