/* Local search. A move takes a false condition, and walks from it down to one unknown, working out
 * at each step what an operand would have to be. The move is kept unless what it breaks outweighs
 * what it mends. A condition that stays false grows heavier. Most branches need one move. */
#include "solver/invert.h"
#include "solver/problem.h"
#include "solver/work.h"
#include "support/bits.h"
#include "support/hash.h"

typedef struct {
    uint32_t vertex;
    uint64_t value;
} wish;

/* How good a step it is to give the goal's operand this value. */
static unsigned merit(lw_inversion goal, uint64_t value)
{
    lw_term *operand = goal.term->operands[goal.index];
    if (value == goal.values[goal.index])
        return 1;
    if (!lw_range_contains(goal.range, value, operand->width) || lw_is_load_address(operand))
        return 2;
    goal.values[goal.index] = value;
    return lw_term_compute(goal.term, goal.values) == goal.target ? 4 : 3;
}

static wish descend(const lw_problem *problem, wish from, uint64_t *seed)
{
    const lw_vertex *all = problem->vertices.items, *vertex = &all[from.vertex];
    lw_inversion goal = {.term = vertex->term, .target = from.value, .seed = seed};
    for (unsigned i = 0; i < LW_MAX_OPERANDS; i++)
        goal.values[i] = all[vertex->operands[i]].value;

    uint64_t choice = lw_random(seed);
    unsigned arity = lw_ops[vertex->term->op].arity, best = 0, enough = choice % 16 ? 4 : 2;
    wish chosen = {vertex->operands[0], goal.values[0]};
    for (unsigned i = 0; i < arity && best < enough; i++) {
        goal.index = ((choice >> 8) + i) % arity;
        const lw_vertex *operand = &all[vertex->operands[goal.index]];
        if (lw_is_const(operand->term))
            continue;
        goal.range = operand->range;
        uint64_t value = lw_invert(&goal);
        unsigned score = merit(goal, value);
        if (score > best) {
            best = score;
            chosen = (wish){vertex->operands[goal.index], value};
        }
    }
    return chosen;
}

static uint32_t some_false_condition(const lw_problem *problem, uint64_t *seed)
{
    size_t skipped = lw_random(seed) % problem->failing;
    for (const uint32_t *condition = &LW_LAST(problem->conditions);; condition--)
        if (!problem->vertices.items[*condition].value && !skipped--)
            return *condition;
}

/* The weight of the conditions that the latest assignment mended, less that of those it broke. */
static int64_t gain(const lw_problem *problem)
{
    int64_t total = 0;
    LW_EACH (made, problem->changes) {
        const lw_vertex *vertex = &problem->vertices.items[made->vertex];
        total += made->before ? -(int64_t)vertex->weight : vertex->weight;
    }
    return total;
}

static void move(lw_problem *problem, uint64_t *seed)
{
    const uint32_t heaviest = 1 << 20;
    lw_vertex *all = problem->vertices.items, *aim = &all[some_false_condition(problem, seed)];
    wish next = {(uint32_t)(aim - all), 1};
    for (; all[next.vertex].term->op >= LW_OP_LOOKUP; lw_work += 8)
        next = descend(problem, next, seed);

    const lw_vertex *leaf = &all[next.vertex];
    if (lw_is_const(leaf->term))
        return;
    lw_problem_assign(problem, next.vertex,
                      lw_range_fit(leaf->term->range, next.value, leaf->term->width));
    if (gain(problem) >= 0)
        return;
    if (aim->value)
        aim->weight = LW_MIN(aim->weight + aim->weight / 2 + 1, heaviest);
    lw_problem_unassign(problem);
}

/* Powers of two and their neighbours are where products overflow and quotients change. */
static uint64_t round_value(uint64_t *seed, unsigned width)
{
    uint64_t choice = lw_random(seed), power = UINT64_C(1) << (choice >> 8) % width;
    const uint64_t values[] = {choice >> 60, power, power - 1, -power};
    return values[choice % LW_COUNT(values)];
}

bool lw_problem_sample(lw_problem *problem, int64_t limit)
{
    uint64_t seed = LW_LAST(problem->vertices).term->hash;
    while (problem->failing && lw_work < limit) {
        LW_EACH (unknown, problem->unknowns) {
            lw_vertex *vertex = &problem->vertices.items[*unknown];
            unsigned width = vertex->term->width;
            if (!lw_is_load_address(vertex->term) && lw_random(&seed) % problem->unknowns.count < 3)
                vertex->value = lw_range_fit(
                    vertex->term->range,
                    lw_range_fit(vertex->range, round_value(&seed, width), width), width);
        }
        lw_problem_evaluate(problem);
        for (size_t i = 0;
             i < LW_QUICK_MOVES + problem->conditions.count && problem->failing && lw_work < limit;
             i++)
            move(problem, &seed);
    }
    return !problem->failing;
}

bool lw_problem_search(lw_problem *problem, uint64_t moves, int64_t limit)
{
    uint64_t seed = LW_LAST(problem->vertices).term->hash + moves;
    for (uint64_t i = 0; i < moves && problem->failing && lw_work < limit; i++)
        move(problem, &seed);
    return !problem->failing;
}
