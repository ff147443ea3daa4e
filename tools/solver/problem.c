/* Building a problem, keeping its values up to date, and trying every value. */
#include "solver/problem.h"

#include "solver/work.h"
#include "support/bits.h"

static uint64_t compute(const lw_problem *problem, const lw_vertex *vertex)
{
    const lw_vertex *all = problem->vertices.items;
    const uint64_t operands[] = {all[vertex->operands[0]].value, all[vertex->operands[1]].value,
                                 all[vertex->operands[2]].value};
    return lw_term_compute(vertex->term, operands);
}

static void add_vertex(lw_problem *problem, lw_term *term, lw_query *query)
{
    uint32_t number = (uint32_t)problem->vertices.count;
    problem->vertex_of.items[term->id] = number;
    LW_PUSH(problem->vertices,
            {.term = term, .operands = {number, number, number}, .range = term->range});
    lw_vertex *vertex = &LW_LAST(problem->vertices);
    if (lw_is_unknown(term)) {
        vertex->value = lw_query_get(query, term);
        LW_PUSH(problem->unknowns, number);
        return;
    }
    for (unsigned i = 0; i < LW_MAX_OPERANDS && term->operands[i]; i++)
        vertex->operands[i] = problem->vertex_of.items[term->operands[i]->id];
    vertex->value = compute(problem, vertex);
}

static void narrow(lw_vertex *vertex, lw_range range)
{
    if (lw_range_meet(&range, vertex->range, vertex->term->width))
        vertex->range = range;
}

static void add_condition(lw_problem *problem, lw_term *condition, lw_query *query)
{
    LW_EXTEND(problem->vertex_of, condition->id + 1);
    lw_walk_from(&problem->walk, condition);
    LW_EACH (term, problem->walk.order)
        add_vertex(problem, *term, query);

    uint32_t number = problem->vertex_of.items[condition->id];
    lw_vertex *vertex = &problem->vertices.items[number];
    if (vertex->required)
        return;
    vertex->required = true;
    vertex->weight = 1;
    vertex->contested = !vertex->value;
    problem->failing += !vertex->value;
    LW_PUSH(problem->conditions, number);

    lw_range values;
    lw_term *bounded = lw_bounded_by(condition, &values);
    if (bounded)
        narrow(&problem->vertices.items[problem->vertex_of.items[bounded->id]], values);
}

/* Carries the bounds that conditions set up to the terms that the search will aim at. */
static void spread_ranges(lw_problem *problem)
{
    LW_EACH (vertex, problem->vertices) {
        if (vertex->term->op < LW_OP_ADD || vertex->term->width == 1)
            continue;
        lw_range operands[LW_MAX_OPERANDS];
        bool narrowed = false;
        for (unsigned i = 0; i < lw_ops[vertex->term->op].arity; i++) {
            const lw_vertex *operand = &problem->vertices.items[vertex->operands[i]];
            operands[i] = operand->range;
            narrowed |= operand->range.span != operand->term->range.span;
        }
        if (narrowed)
            narrow(vertex, lw_range_compute(vertex->term->operation, operands));
    }
}

void lw_problem_set(lw_problem *problem, const lw_term_list *conditions, lw_query *query)
{
    problem->vertices.count = problem->unknowns.count = problem->conditions.count = 0;
    problem->failing = 0;
    problem->walk.stop_at_reads = true;
    lw_walk_restart(&problem->walk);
    LW_EACH (condition, *conditions)
        add_condition(problem, *condition, query);
    spread_ranges(problem);
    lw_work += 4 * problem->vertices.count;
}

bool lw_problem_tighten(lw_problem *problem, lw_facts *facts)
{
    lw_vertex *all = problem->vertices.items;
    lw_facts_undo(facts, 0);
    facts->is_contradicted = false;
    LW_EACH (condition, problem->conditions)
        lw_facts_learn(facts, all[*condition].term);
    LW_EACH (vertex, problem->vertices)
        narrow(vertex, *lw_facts_about(facts, vertex->term));
    spread_ranges(problem);
    lw_work += 50 * problem->conditions.count;
    return !facts->is_contradicted;
}

void lw_problem_focus(lw_problem *problem, lw_term_list *near)
{
    lw_vertex *all = problem->vertices.items;
    const uint32_t *latest = &LW_LAST(problem->conditions);
    while (!all[*latest].contested)
        latest--;

    /* First mark what it is made of, and then what is made of anything else. */
    all[*latest].changed = true;
    for (size_t i = *latest + 1; i-- > 0;)
        for (unsigned j = 0; all[i].changed && j < LW_MAX_OPERANDS; j++)
            all[all[i].operands[j]].changed = true;
    LW_EACH (vertex, problem->vertices) {
        vertex->changed = lw_is_unknown(vertex->term) && !vertex->changed;
        for (unsigned j = 0; j < LW_MAX_OPERANDS; j++)
            vertex->changed |= all[vertex->operands[j]].changed;
    }
    near->count = 0;
    LW_EACH (condition, problem->conditions)
        if (!all[*condition].changed)
            LW_PUSH(*near, all[*condition].term);
    LW_EACH (vertex, problem->vertices)
        vertex->changed = false;
}

void lw_problem_free(lw_problem *problem)
{
    free(problem->vertices.items);
    free(problem->unknowns.items);
    free(problem->conditions.items);
    free(problem->changes.items);
    lw_walk_free(&problem->walk);
    free(problem->vertex_of.items);
}

static void put(lw_problem *problem, lw_vertex *vertex, uint64_t value)
{
    if (vertex->required) {
        problem->failing += vertex->value - value;
        vertex->contested |= !value;
    }
    vertex->value = value;
}

static void change(lw_problem *problem, uint32_t number, uint64_t value)
{
    lw_vertex *vertex = &problem->vertices.items[number];
    if (vertex->value == value)
        return;
    LW_PUSH(problem->changes, {number, vertex->value});
    vertex->changed = true;
    put(problem, vertex, value);
}

void lw_problem_assign(lw_problem *problem, uint32_t unknown, uint64_t value)
{
    lw_vertex *all = problem->vertices.items;
    problem->changes.count = 0;
    change(problem, unknown, value);
    for (uint32_t i = unknown + 1; i < problem->vertices.count; i++) {
        const uint32_t *operands = all[i].operands;
        if (all[operands[0]].changed | all[operands[1]].changed | all[operands[2]].changed)
            change(problem, i, compute(problem, &all[i]));
    }
    LW_EACH (made, problem->changes)
        all[made->vertex].changed = false;
    lw_work += problem->changes.count + (problem->vertices.count - unknown) / 4;
}

void lw_problem_unassign(lw_problem *problem)
{
    LW_EACH (made, problem->changes)
        put(problem, &problem->vertices.items[made->vertex], made->before);
}

void lw_problem_evaluate(lw_problem *problem)
{
    problem->failing = 0;
    LW_EACH (vertex, problem->vertices) {
        if (!lw_is_unknown(vertex->term))
            vertex->value = compute(problem, vertex);
        problem->failing += vertex->required && !vertex->value;
        vertex->contested |= vertex->required && !vertex->value;
    }
    lw_work += problem->vertices.count;
}

uint64_t lw_problem_domain(const lw_problem *problem)
{
    uint64_t size = 1;
    LW_EACH (unknown, problem->unknowns) {
        lw_range range = problem->vertices.items[*unknown].range;
        uint64_t steps = range.span / lw_range_stride(range);
        if (steps == UINT64_MAX || __builtin_mul_overflow(size, steps + 1, &size))
            return UINT64_MAX;
    }
    return size;
}

/* Counts up, with an unknown for each digit. False after the last combination. */
static bool advance(lw_problem *problem)
{
    LW_EACH (unknown, problem->unknowns) {
        const lw_vertex *digit = &problem->vertices.items[*unknown];
        uint64_t mask = lw_mask(digit->term->width), stride = lw_range_stride(digit->range);
        bool carries = digit->range.span - ((digit->value - digit->range.low) & mask) < stride;
        lw_problem_assign(problem, *unknown,
                          carries ? digit->range.low : (digit->value + stride) & mask);
        if (!carries)
            return true;
    }
    return false;
}

static bool is_solution(const lw_problem *problem)
{
    if (problem->failing)
        return false;
    LW_EACH (unknown, problem->unknowns) {
        const lw_vertex *vertex = &problem->vertices.items[*unknown];
        if (!lw_range_contains(vertex->range, vertex->value, vertex->term->width))
            return false;
    }
    return true;
}

bool lw_problem_enumerate(lw_problem *problem)
{
    LW_EACH (unknown, problem->unknowns)
        problem->vertices.items[*unknown].value = problem->vertices.items[*unknown].range.low;
    lw_problem_evaluate(problem);
    while (!is_solution(problem))
        if (!advance(problem))
            return false;
    return true;
}
