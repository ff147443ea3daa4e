/* The solver's layers. For each group of conditions that the current values fail: a few moves of
 * local search, the refutations seen before, ranges, every value if there are few, a longer search,
 * a circuit, and last Z3, which is given only the conditions that the search had trouble with. */
#include "solver/query.h"

#include "solver/groups.h"
#include "solver/problem.h"
#include "solver/work.h"
#include "support/arena.h"
#include "support/map.h"

#include <math.h>

enum {
    LONG_MOVES = 250,
    LARGEST_ENUMERATION = 200000, /* values times terms */
    PARTIAL_ROUNDS = 3,           /* before Z3 is given the whole group */
    QUICK_CIRCUIT_WORK = 1000000,
    SAMPLING_WORK = 500000,
    CIRCUIT_WORK = 100000000,  /* after which Z3's better search pays */
    LEAST_SMT_WORK = 10000000, /* it takes this much to start Z3 and get anywhere */
};

/* Conditions that cannot all hold. */
typedef struct refutation {
    const struct refutation *next; /* another that has the same last condition */
    size_t count;
    lw_term *conditions[];
} refutation;

typedef struct {
    lw_term *unknown;
    uint64_t value;
} binding;

struct lw_query {
    double seconds, wall_seconds;
    int64_t limit;             /* of lw_work, for this question */
    LW_VECTOR(binding) values; /* by term id */
    LW_VECTOR(binding) replaced;
    lw_evaluator evaluator;

    void (*changed)(void *context, lw_term *unknown); /* optional */
    void *context;

    lw_groups groups;
    size_t standing;  /* the conditions at the bottom of `groups` that the next list starts with */
    size_t satisfied; /* the conditions at the bottom of `groups` that are known to be true */
    lw_term_list group;
    lw_problem problem;
    lw_facts facts;
    lw_term_list near; /* a part of the group, and its problem */
    lw_problem focus;
    lw_blaster *blaster;
    lw_smt *smt;

    lw_arena arena;
    lw_map refutations; /* by the id of their last condition */
    const refutation *blamed;
};

static uint64_t current_value(void *query, lw_term *unknown, uint64_t address)
{
    (void)address;
    return lw_query_get(query, unknown);
}

lw_query *lw_query_new(lw_terms *terms, double seconds)
{
    lw_query *query = LW_NEW(lw_query, 1);
    query->seconds = seconds;
    query->wall_seconds = INFINITY;
    query->facts.terms = terms;
    LW_EXTEND(query->values, lw_terms_count(terms));
    query->evaluator =
        (lw_evaluator){.unknown = current_value, .context = query, .walk.stop_at_reads = true};
    return query;
}

void lw_query_free(lw_query *query)
{
    if (!query)
        return;
    free(query->values.items);
    free(query->replaced.items);
    lw_evaluator_free(&query->evaluator);
    lw_groups_free(&query->groups);
    free((void *)query->group.items);
    lw_problem_free(&query->problem);
    lw_facts_free(&query->facts);
    free((void *)query->near.items);
    lw_problem_free(&query->focus);
    lw_blaster_free(query->blaster);
    lw_smt_free(query->smt);
    lw_arena_free(&query->arena);
    lw_map_free(&query->refutations);
    free(query);
}

void lw_query_allow(lw_query *query, double seconds)
{
    query->seconds = seconds;
}

void lw_query_cut_off(lw_query *query, double wall_seconds)
{
    query->wall_seconds = wall_seconds;
}

void lw_query_watch(lw_query *query, void (*changed)(void *context, lw_term *unknown),
                    void *context)
{
    query->changed = changed;
    query->context = context;
}

void lw_query_retract(lw_query *query, size_t count)
{
    query->standing = LW_MIN(query->standing, count);
}

uint64_t lw_query_get(lw_query *query, lw_term *unknown)
{
    if (unknown->id < query->values.count && query->values.items[unknown->id].unknown)
        return query->values.items[unknown->id].value;
    return lw_range_fit(unknown->range, 0, unknown->width);
}

static void bind(lw_query *query, binding given)
{
    LW_EXTEND(query->values, given.unknown->id + 1);
    query->values.items[given.unknown->id] = given;
    lw_evaluator_restart(&query->evaluator);
    if (query->changed)
        query->changed(query->context, given.unknown);
}

void lw_query_set(lw_query *query, lw_term *unknown, uint64_t value)
{
    if (lw_query_get(query, unknown) == value)
        return;
    bind(query, (binding){unknown, value});
    if (lw_groups_mention(&query->groups, unknown))
        query->satisfied = 0;
}

bool lw_query_blames(const lw_query *query, lw_term *condition)
{
    for (size_t i = 0; i < query->blamed->count; i++)
        if (query->blamed->conditions[i] == condition)
            return true;
    return false;
}

static bool applies(const refutation *known, const lw_problem *problem)
{
    for (size_t i = 0; i < known->count; i++) {
        lw_term *condition = known->conditions[i];
        if (!lw_walk_visited(&problem->walk, condition) ||
            !problem->vertices.items[problem->vertex_of.items[condition->id]].required)
            return false;
    }
    return true;
}

static bool recall_refutation(lw_query *query)
{
    query->blamed = lw_map_get_pointer(&query->refutations, LW_LAST(query->group)->id);
    while (query->blamed && !applies(query->blamed, &query->problem))
        query->blamed = query->blamed->next;
    return query->blamed;
}

/* Remembers that the contested conditions contradict each other. */
static void record_refutation(lw_query *query)
{
    const lw_problem *problem = &query->problem;
    size_t count = 0;
    LW_EACH (vertex, problem->vertices)
        count += vertex->contested;
    refutation *found = lw_arena_allocate(&query->arena, sizeof *found + count * sizeof(lw_term *));
    LW_EACH (vertex, problem->vertices)
        if (vertex->contested)
            found->conditions[found->count++] = vertex->term;
    found->next = lw_map_get_pointer(&query->refutations, LW_LAST(query->group)->id);
    lw_map_put_pointer(&query->refutations, LW_LAST(query->group)->id, found);
    query->blamed = found;
}

static void contest_all(lw_problem *problem)
{
    LW_EACH (vertex, problem->vertices)
        vertex->contested = vertex->required;
}

/* Puts back the values that a failed search left in disorder. */
static void restart_problem(lw_query *query)
{
    LW_EACH (unknown, query->problem.unknowns) {
        lw_vertex *vertex = &query->problem.vertices.items[*unknown];
        vertex->value = lw_query_get(query, vertex->term);
    }
}

static lw_verdict ask_smt(lw_query *query)
{
    lw_problem *problem = &query->problem;
    if (!query->smt)
        query->smt = lw_smt_new();
    for (unsigned round = 0; round <= PARTIAL_ROUNDS; round++) {
        if (round == PARTIAL_ROUNDS)
            contest_all(problem);
        restart_problem(query);
        lw_verdict verdict = lw_smt_solve(query->smt, problem, query->limit, query->wall_seconds);
        if (verdict != LW_SATISFIABLE)
            return verdict;
        lw_problem_evaluate(problem);
        if (lw_problem_search(problem, LW_QUICK_MOVES, INT64_MAX))
            return LW_SATISFIABLE;
    }
    return LW_UNDECIDED;
}

/* Most circuits are solved at once. One that is not has often a product in it, and then values that
 * are tried at random do better. */
static lw_verdict ask_circuit(lw_query *query)
{
    lw_problem *problem = &query->problem;
    if (!query->blaster)
        query->blaster = lw_blaster_new();
    int64_t share = LW_MAX((query->limit - lw_work) / 2, LEAST_SMT_WORK);
    int64_t limit = LW_MIN(lw_work + LW_MIN(share, CIRCUIT_WORK), query->limit);
    restart_problem(query);
    lw_blaster_start(query->blaster, problem);
    lw_verdict verdict = lw_blast(query->blaster, LW_MIN(lw_work + QUICK_CIRCUIT_WORK, limit));
    if (verdict != LW_UNDECIDED)
        return verdict;
    if (lw_problem_sample(problem, LW_MIN(lw_work + SAMPLING_WORK, limit)))
        return LW_SATISFIABLE;
    return lw_blast(query->blaster, limit);
}

static bool is_small(const lw_problem *problem)
{
    return lw_problem_domain(problem) <= LARGEST_ENUMERATION / problem->vertices.count;
}

/* A false condition is most often ruled out by others about the same unknowns. */
static bool is_refuted_nearby(lw_query *query)
{
    lw_problem *problem = &query->problem, *focus = &query->focus;
    lw_problem_focus(problem, &query->near);
    lw_problem_set(focus, &query->near, query);
    if (lw_problem_tighten(focus, &query->facts) &&
        (!is_small(focus) || lw_problem_enumerate(focus)))
        return false;
    LW_EACH (vertex, problem->vertices)
        vertex->contested = false;
    LW_EACH (condition, query->near)
        problem->vertices.items[problem->vertex_of.items[(*condition)->id]].contested = true;
    return true;
}

static lw_verdict solve_thoroughly(lw_query *query)
{
    lw_problem *problem = &query->problem;
    if (is_refuted_nearby(query))
        return LW_UNSATISFIABLE;
    bool is_consistent = lw_problem_tighten(problem, &query->facts);
    if (!is_consistent || is_small(problem)) {
        contest_all(problem);
        return is_consistent && lw_problem_enumerate(problem) ? LW_SATISFIABLE : LW_UNSATISFIABLE;
    }
    if (lw_problem_search(problem, LONG_MOVES + 4 * problem->conditions.count,
                          lw_work + (query->limit - lw_work) / 4))
        return LW_SATISFIABLE;
    lw_verdict verdict = ask_circuit(query);
    return verdict == LW_UNDECIDED && query->limit - lw_work >= LEAST_SMT_WORK ? ask_smt(query)
                                                                               : verdict;
}

static lw_verdict give_up(lw_query *query)
{
    (void)query;
    return LW_UNDECIDED;
}

typedef lw_verdict last_resort(lw_query *query);

static lw_verdict solve_group(lw_query *query, last_resort *persist)
{
    lw_problem_set(&query->problem, &query->group, query);
    if (recall_refutation(query))
        return LW_UNSATISFIABLE;
    lw_verdict verdict = lw_problem_search(&query->problem, LW_QUICK_MOVES, INT64_MAX)
                             ? LW_SATISFIABLE
                             : persist(query);
    if (verdict == LW_UNSATISFIABLE)
        record_refutation(query);
    return verdict;
}

static void adopt_solution(lw_query *query)
{
    LW_EACH (unknown, query->problem.unknowns) {
        const lw_vertex *vertex = &query->problem.vertices.items[*unknown];
        uint64_t old = lw_query_get(query, vertex->term);
        if (old == vertex->value)
            continue;
        LW_PUSH(query->replaced, {vertex->term, old});
        bind(query, (binding){vertex->term, vertex->value});
    }
}

static lw_verdict solve(lw_query *query, lw_term *const *conditions, size_t count,
                        last_resort *persist)
{
    size_t kept = lw_groups_update(&query->groups, conditions, count, query->standing);
    query->standing = query->changed ? count : 0;
    query->satisfied = LW_MIN(query->satisfied, kept);
    query->replaced.count = 0;
    for (size_t i = query->satisfied; i < count; i++) {
        if (lw_evaluate(&query->evaluator, conditions[i])) {
            query->satisfied += !query->replaced.count && query->satisfied == i;
            continue;
        }
        lw_groups_select(&query->groups, conditions[i], &query->group);
        lw_verdict verdict = solve_group(query, persist);
        if (verdict != LW_SATISFIABLE) {
            while (query->replaced.count)
                bind(query, LW_POP(query->replaced));
            return verdict;
        }
        adopt_solution(query);
    }
    query->satisfied = count;
    return LW_SATISFIABLE;
}

lw_verdict lw_query_solve(lw_query *query, lw_term *const *conditions, size_t count)
{
    query->limit = lw_work + lw_work_in(query->seconds);
    return query->seconds > 0 && query->wall_seconds > 0
               ? solve(query, conditions, count, solve_thoroughly)
               : LW_UNDECIDED;
}

lw_verdict lw_query_try(lw_query *query, lw_term *const *conditions, size_t count)
{
    return solve(query, conditions, count, give_up);
}
