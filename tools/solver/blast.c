/* Solves a problem as a circuit. It takes in a condition only once some values have made it false,
 * so most stay out of it, and out of a refutation. What has no gates is left free, which keeps a
 * refutation sound; a solution is checked in any case. */
#include "solver/gates.h"
#include "solver/problem.h"
#include "solver/work.h"

enum {
    LAZY_ROUNDS = 12, /* before every condition is taken in */
};

typedef struct wiring {
    uint32_t first; /* 1 + the place of its lowest bit in `bits`, or 0 */
    bool is_wanted, is_asserted;
} wiring;

struct lw_blaster {
    lw_circuit circuit;
    lw_problem *problem;
    LW_VECTOR(wiring) wirings; /* by vertex */
    LW_VECTOR(lw_literal) bits;
    unsigned round;
    LW_VECTOR(uint64_t) start; /* the unknowns' values */
};

lw_blaster *lw_blaster_new(void)
{
    lw_blaster *blaster = LW_NEW(lw_blaster, 1);
    blaster->circuit.sat = lw_sat_new();
    return blaster;
}

void lw_blaster_free(lw_blaster *blaster)
{
    if (!blaster)
        return;
    lw_sat_free(blaster->circuit.sat);
    lw_map_free(&blaster->circuit.gates);
    free(blaster->wirings.items);
    free(blaster->bits.items);
    free(blaster->start.items);
    free(blaster);
}

static lw_vertex *vertex_at(const lw_blaster *blaster, uint32_t number)
{
    return &blaster->problem->vertices.items[number];
}

static lw_word word_at(const lw_blaster *blaster, uint32_t number)
{
    lw_word word;
    word.width = vertex_at(blaster, number)->term->width;
    memcpy(word.bits, blaster->bits.items + blaster->wirings.items[number].first - 1,
           word.width * sizeof *word.bits);
    return word;
}

/* Any value in the term's range. */
static lw_word free_word(lw_blaster *blaster, const lw_vertex *vertex)
{
    lw_circuit *circuit = &blaster->circuit;
    lw_range range = vertex->term->range;
    unsigned width = vertex->term->width;
    lw_word word = lw_word_of(range.ones, width);
    for (unsigned i = 0; i < width; i++)
        if (!((range.zeros | range.ones) >> i & 1))
            word.bits[i] = lw_sat_variable(circuit->sat, vertex->value >> i & 1);
    lw_word above = word, low = lw_word_of(range.low, width), span = lw_word_of(range.span, width);
    lw_word_add(circuit, &above, &low, LW_TRUE);
    lw_sat_add(circuit->sat, lw_word_below(circuit, &span, &above) ^ 1, LW_FALSE, LW_FALSE);
    return word;
}

/* The summand of a sum that is a multiple, or NULL. It is added in place, so that a difference is
 * one subtraction, and shares its gates with a comparison. */
static const lw_vertex *multiple_in(const lw_blaster *blaster, const lw_vertex *sum, uint32_t *rest)
{
    for (unsigned i = 2; sum->term->op == LW_OP_ADD && i-- > 0;) {
        const lw_vertex *summand = vertex_at(blaster, sum->operands[i]);
        *rest = sum->operands[!i];
        if (summand->term->op == LW_OP_MUL && lw_is_const(summand->term->operands[1]))
            return summand;
    }
    return NULL;
}

/* Sets `inputs` to the vertices that a vertex's gates read, and returns their number. */
static unsigned inputs_of(const lw_blaster *blaster, const lw_vertex *vertex, uint32_t *inputs)
{
    const lw_vertex *multiple = multiple_in(blaster, vertex, &inputs[2]);
    memcpy(inputs, (multiple ? multiple : vertex)->operands, (multiple ? 2 : 3) * sizeof *inputs);
    if (!lw_has_gates(vertex->term))
        return 0;
    return multiple ? 3 : lw_ops[vertex->term->op].arity;
}

static lw_word build(lw_blaster *blaster, const lw_vertex *vertex)
{
    uint32_t inputs[LW_MAX_OPERANDS];
    lw_word x[LW_MAX_OPERANDS];
    unsigned count = inputs_of(blaster, vertex, inputs);
    if (!count)
        return free_word(blaster, vertex);
    for (unsigned i = 0; i < count; i++)
        x[i] = word_at(blaster, inputs[i]);
    if (count == lw_ops[vertex->term->op].arity)
        return lw_gates_for(&blaster->circuit, vertex->term, x);
    lw_word_add_product(&blaster->circuit, &x[2], &x[0], &x[1]);
    return x[2];
}

static void wire(lw_blaster *blaster, uint32_t number)
{
    const lw_vertex *vertex = vertex_at(blaster, number);
    lw_range range = vertex->term->range;
    lw_word word = lw_word_of(range.ones, vertex->term->width);
    lw_word made = lw_is_const(vertex->term) ? word : build(blaster, vertex);
    blaster->wirings.items[number].first = (uint32_t)blaster->bits.count + 1;
    for (unsigned i = 0; i < word.width; i++)
        LW_PUSH(blaster->bits, (range.zeros | range.ones) >> i & 1 ? word.bits[i] : made.bits[i]);
    lw_work += 2 * word.width;
}

/* Wires up the conditions that are wanted, and requires them. False if the work runs out. */
static bool take_in(lw_blaster *blaster, int64_t limit)
{
    wiring *all = blaster->wirings.items;
    uint32_t count = (uint32_t)blaster->wirings.count, inputs[LW_MAX_OPERANDS];
    for (uint32_t i = count; i-- > 0;)
        if (all[i].is_wanted && !all[i].first)
            for (unsigned j = inputs_of(blaster, vertex_at(blaster, i), inputs); j-- > 0;)
                all[inputs[j]].is_wanted = true;
    for (uint32_t i = 0; i < count && lw_work < limit; i++) {
        if (all[i].is_wanted && !all[i].first)
            wire(blaster, i);
        if (all[i].is_wanted && vertex_at(blaster, i)->required) {
            lw_sat_add(blaster->circuit.sat, word_at(blaster, i).bits[0], LW_FALSE, LW_FALSE);
            all[i].is_asserted = true;
        }
    }
    return lw_work < limit;
}

/* False if there are no more to want. */
static bool want_conditions(lw_blaster *blaster)
{
    unsigned round = blaster->round++;
    bool is_any = false;
    LW_EACH (number, blaster->problem->conditions) {
        wiring *condition = &blaster->wirings.items[*number];
        const lw_vertex *vertex = vertex_at(blaster, *number);
        bool is_due = !vertex->value || round >= LAZY_ROUNDS ||
                      (vertex->contested && round >= LAZY_ROUNDS / 2);
        is_any |= is_due && !condition->is_wanted;
        condition->is_wanted |= is_due;
    }
    return is_any;
}

/* An unknown that is not in the circuit gets the value that it started with. */
static void read_solution(lw_blaster *blaster)
{
    lw_problem *problem = blaster->problem;
    for (size_t i = 0; i < problem->unknowns.count; i++) {
        uint32_t number = problem->unknowns.items[i], first = blaster->wirings.items[number].first;
        lw_vertex *unknown = vertex_at(blaster, number);
        unknown->value = first ? 0 : blaster->start.items[i];
        for (unsigned j = 0; first && j < unknown->term->width; j++)
            unknown->value |=
                (uint64_t)lw_sat_value(blaster->circuit.sat, blaster->bits.items[first - 1 + j])
                << j;
    }
    lw_problem_evaluate(problem);
}

void lw_blaster_start(lw_blaster *blaster, lw_problem *problem)
{
    blaster->problem = problem;
    lw_sat_clear(blaster->circuit.sat);
    lw_map_clear(&blaster->circuit.gates);
    blaster->wirings.count = blaster->bits.count = blaster->start.count = 0;
    LW_EXTEND(blaster->wirings, problem->vertices.count);
    LW_EACH (unknown, problem->unknowns)
        LW_PUSH(blaster->start, vertex_at(blaster, *unknown)->value);
    blaster->round = 0;
    lw_problem_evaluate(problem);
    want_conditions(blaster);
}

static bool is_solved(lw_blaster *blaster)
{
    read_solution(blaster);
    if (lw_problem_search(blaster->problem, LW_QUICK_MOVES, INT64_MAX))
        return true;
    read_solution(blaster);
    return false;
}

lw_verdict lw_blast(lw_blaster *blaster, int64_t limit)
{
    lw_verdict verdict;
    do {
        verdict =
            take_in(blaster, limit) ? lw_sat_solve(blaster->circuit.sat, limit) : LW_UNDECIDED;
        if (verdict == LW_SATISFIABLE && is_solved(blaster))
            return verdict;
    } while (verdict == LW_SATISFIABLE && want_conditions(blaster));
    if (verdict != LW_UNSATISFIABLE)
        return LW_UNDECIDED;
    for (uint32_t i = 0; i < blaster->wirings.count; i++)
        vertex_at(blaster, i)->contested = blaster->wirings.items[i].is_asserted;
    return verdict;
}
