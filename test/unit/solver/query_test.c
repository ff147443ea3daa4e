/* The solver's verdicts against brute force, and its encodings against our own arithmetic. */
#include "generate.h"
#include "solver/gates.h"
#include "solver/problem.h"
#include "solver/work.h"
#include "support/bits.h"
#include "support/hash.h"

static lw_term *symbol(lw_terms *terms, uint32_t index, unsigned width)
{
    return lw_symbol_term(terms, &(lw_symbol){LW_SYMBOL_INPUT, index, "x", NULL, 0}, width);
}

static bool all_hold(lw_term *const *conditions, size_t count, const uint64_t *inputs)
{
    for (size_t i = 0; i < count; i++)
        if (!evaluate_with(conditions[i], inputs))
            return false;
    return true;
}

static bool has_solution(const generator *source, lw_term *const *conditions, size_t count)
{
    uint64_t inputs[2];
    for (inputs[0] = 0; inputs[0] <= lw_mask(source->symbols[0].term->width); inputs[0]++)
        for (inputs[1] = 0; inputs[1] <= lw_mask(source->symbols[1].term->width); inputs[1]++)
            if (all_hold(conditions, count, inputs))
                return true;
    return false;
}

static void check_values(generator *source, lw_query *query, lw_term *const *conditions,
                         size_t count)
{
    uint64_t inputs[MAX_SYMBOLS];
    for (unsigned i = 0; i < source->symbol_count; i++)
        inputs[i] = lw_query_get(query, source->symbols[i].term);
    assert_true(all_hold(conditions, count, inputs));
}

static void verdicts_match_brute_force(void **state)
{
    (void)state;
    unsigned verdicts[LW_UNDECIDED + 1] = {0};
    for (uint64_t seed = 0; seed < 150; seed++) {
        generator source = generator_new(seed, 2, 5, LW_OP_CONCAT);
        lw_query *query = lw_query_new(source.terms, 10);
        lw_term *conditions[6];
        size_t count = 0;
        for (unsigned attempt = 0; attempt < LW_COUNT(conditions); attempt++) {
            conditions[count] = generate(&source, 1, 3).term;
            lw_verdict verdict = lw_query_solve(query, conditions, count + 1);
            bool expected = has_solution(&source, conditions, count + 1);
            assert_int_equal(verdict, expected ? LW_SATISFIABLE : LW_UNSATISFIABLE);
            verdicts[verdict]++;
            count += expected;
            check_values(&source, query, conditions, count);
        }
        lw_query_free(query);
        generator_free(&source);
    }
    assert_true(verdicts[LW_SATISFIABLE] > 100 && verdicts[LW_UNSATISFIABLE] > 100);
}

typedef lw_verdict layer(lw_problem *problem);

static lw_verdict by_z3(lw_problem *problem)
{
    lw_smt *smt = lw_smt_new();
    LW_EACH (vertex, problem->vertices)
        vertex->contested = vertex->required;
    lw_verdict verdict = lw_smt_solve(smt, problem, lw_work + lw_work_in(60), 600);
    lw_smt_free(smt);
    return verdict;
}

static lw_verdict by_circuit(lw_problem *problem)
{
    lw_blaster *blaster = lw_blaster_new();
    lw_blaster_start(blaster, problem);
    lw_verdict verdict = lw_blast(blaster, lw_work + lw_work_in(60));
    lw_blaster_free(blaster);
    return verdict;
}

/* With the symbols held at a sample, the term must be allowed its value there and no other. */
static void check_encoding(generator *source, sampled made, layer *solve)
{
    lw_query *query = lw_query_new(source->terms, 10);
    lw_problem problem = {0};
    lw_term_list conditions = {0};
    for (unsigned i = 0; i < source->symbol_count; i++)
        LW_PUSH(conditions, lw_binary_const(source->terms, LW_OP_EQ, source->symbols[i].term,
                                            source->symbols[i].values[0]));
    LW_PUSH(conditions, lw_binary_const(source->terms, LW_OP_EQ, made.term, made.values[0]));
    for (lw_verdict expected = LW_SATISFIABLE; expected < LW_UNDECIDED; expected++) {
        lw_problem_set(&problem, &conditions, query);
        assert_int_equal(solve(&problem), expected);
        LW_LAST(conditions) = lw_not(source->terms, LW_LAST(conditions));
    }
    free((void *)conditions.items);
    lw_problem_free(&problem);
    lw_query_free(query);
}

static void z3_agrees_on_every_operation(void **state)
{
    (void)state;
    const unsigned widths[] = {1, 8, 13, 32, 64};
    unsigned checks[LW_OP_COUNT] = {0};
    for (unsigned i = 0; i < 20000; i++) {
        generator source = generator_new(i, 4, 64, LW_OP_COUNT - 1);
        sampled made = generate(&source, widths[i % LW_COUNT(widths)], 2);
        if (checks[made.term->op]++ < 8)
            check_encoding(&source, made, by_z3);
        generator_free(&source);
    }
    for (lw_op op = LW_OP_ADD; op < LW_OP_COUNT; op++)
        if (op != LW_OP_NARROW && checks[op] == 0)
            fail_msg("%s was never generated", lw_ops[op].name);
}

/* The gates of a term's own operation, on numbers and on variables that are held at those. */
static void check_gates(lw_circuit *circuit, lw_term *term, uint64_t *seed)
{
    uint64_t values[LW_MAX_OPERANDS] = {0};
    lw_word words[LW_MAX_OPERANDS];
    lw_sat_clear(circuit->sat);
    lw_map_clear(&circuit->gates);
    LW_VECTOR(lw_literal) held = {0};
    for (unsigned i = 0; i < lw_ops[term->op].arity; i++) {
        unsigned width = term->operands[i]->width;
        uint64_t open = lw_random(seed) % 3 ? ~random_operand(seed, width) : 0;
        values[i] = i && lw_random(seed) % 4 == 0 ? values[0] & lw_mask(width)
                                                  : random_operand(seed, width);
        words[i] = lw_word_of(values[i], width);
        for (unsigned j = 0; j < width; j++) {
            if (!(open >> j & 1))
                continue;
            lw_literal variable = lw_sat_variable(circuit->sat, lw_random(seed) % 2);
            LW_PUSH(held, variable ^ words[i].bits[j]);
            words[i].bits[j] = variable;
        }
    }
    lw_word result = lw_gates_for(circuit, term, words);
    lw_word expected = lw_word_of(lw_term_compute(term, values), term->width);
    lw_literal is_right = lw_word_equal(circuit, &result, &expected);
    LW_EACH (literal, held)
        lw_sat_add(circuit->sat, *literal, LW_FALSE, LW_FALSE);
    assert_int_equal(result.width, term->width);
    assert_int_equal(lw_sat_solve(circuit->sat, INT64_MAX), LW_SATISFIABLE);
    lw_sat_add(circuit->sat, is_right ^ 1, LW_FALSE, LW_FALSE);
    assert_int_equal(lw_sat_solve(circuit->sat, INT64_MAX), LW_UNSATISFIABLE);
    free(held.items);
}

static void gates_agree_on_every_operation(void **state)
{
    (void)state;
    const unsigned widths[] = {1, 8, 13, 32, 64};
    unsigned checks[LW_OP_COUNT] = {0};
    lw_circuit circuit = {.sat = lw_sat_new()};
    for (uint64_t i = 0, seed = 1; i < 20000; i++) {
        generator source = generator_new(i, 4, 64, i % 2 ? LW_OP_COUNT - 1 : LW_OP_CONCAT);
        sampled made = generate(&source, widths[i % LW_COUNT(widths)], 2);
        if (lw_has_gates(made.term) && checks[made.term->op]++ < 60) {
            check_gates(&circuit, made.term, &seed);
            if (i % 2 == 0)
                check_encoding(&source, made, by_circuit);
        }
        generator_free(&source);
    }
    for (lw_op op = LW_OP_ADD; op <= LW_OP_FLT; op++)
        if (op != LW_OP_NARROW && (op < LW_OP_FADD || op >= LW_OP_FEQ) && checks[op] == 0)
            fail_msg("%s was never generated", lw_ops[op].name);
    lw_sat_free(circuit.sat);
    lw_map_free(&circuit.gates);
}

static void circuits_match_brute_force(void **state)
{
    (void)state;
    unsigned verdicts[LW_UNDECIDED + 1] = {0};
    for (uint64_t seed = 0; seed < 600; seed++) {
        generator source = generator_new(seed, 2, 5, LW_OP_CONCAT);
        lw_query *query = lw_query_new(source.terms, 10);
        lw_problem problem = {0};
        lw_term_list conditions = {0};
        while (conditions.count < 1 + seed % 3)
            LW_PUSH(conditions, generate(&source, 1, 4).term);
        lw_problem_set(&problem, &conditions, query);
        lw_verdict verdict = by_circuit(&problem);
        verdicts[verdict]++;
        if (verdict == LW_UNSATISFIABLE) { /* what it blames must be enough */
            conditions.count = 0;
            LW_EACH (vertex, problem.vertices)
                if (vertex->contested)
                    LW_PUSH(conditions, vertex->term);
        }
        assert_int_equal(verdict, has_solution(&source, conditions.items, conditions.count)
                                      ? LW_SATISFIABLE
                                      : LW_UNSATISFIABLE);
        free((void *)conditions.items);
        lw_problem_free(&problem);
        lw_query_free(query);
        generator_free(&source);
    }
    assert_true(verdicts[LW_SATISFIABLE] > 100 && verdicts[LW_UNSATISFIABLE] > 100);
}

/* Random clauses, all true of one hidden assignment, at the density that is hardest: enough
 * conflicts for restarts and reductions, where a wrong lesson would show as a refutation. */
static void planted_solutions_are_found(void **state)
{
    (void)state;
    enum {
        VARIABLES = 200,
        CLAUSES = 850
    };
    lw_sat *sat = lw_sat_new();
    for (uint64_t seed = 1, round = 0; round < 12; round++) {
        lw_literal hidden[VARIABLES], clauses[CLAUSES][3];
        lw_sat_clear(sat);
        for (size_t i = 0; i < VARIABLES; i++)
            hidden[i] = lw_sat_variable(sat, false) ^ lw_random(&seed) % 2;
        for (size_t i = 0; i < CLAUSES; i++) {
            uint64_t flips = 1 + lw_random(&seed) % 6, place = lw_random(&seed);
            for (unsigned j = 0; j < 3; j++, place += 1 + lw_random(&seed) % (VARIABLES / 2 - 1))
                clauses[i][j] = hidden[place % VARIABLES] ^ (flips >> j & 1);
            lw_sat_add(sat, clauses[i][0], clauses[i][1], clauses[i][2]);
        }
        assert_int_equal(lw_sat_solve(sat, INT64_MAX), LW_SATISFIABLE);
        for (size_t i = 0; i < CLAUSES; i++)
            assert_true(lw_sat_value(sat, clauses[i][0]) || lw_sat_value(sat, clauses[i][1]) ||
                        lw_sat_value(sat, clauses[i][2]));
    }
    lw_sat_free(sat);
}

static void a_refutation_blames_its_conditions(void **state)
{
    (void)state;
    lw_terms *terms = lw_terms_new();
    lw_query *query = lw_query_new(terms, 10);
    lw_term *x = symbol(terms, 0, 32), *y = symbol(terms, 1, 32), *z = symbol(terms, 2, 32);
    lw_term *conditions[] = {lw_binary_const(terms, LW_OP_EQ, symbol(terms, 3, 32), 7),
                             lw_slt(terms, x, y), lw_slt(terms, y, z), lw_slt(terms, z, x)};
    assert_int_equal(lw_query_solve(query, conditions, 4), LW_UNSATISFIABLE);
    assert_int_equal(lw_query_get(query, symbol(terms, 3, 32)), 0);
    for (size_t i = 0; i < LW_COUNT(conditions); i++)
        assert_int_equal(lw_query_blames(query, conditions[i]), i > 0);
    assert_int_equal(lw_query_try(query, conditions, 4), LW_UNSATISFIABLE);
    assert_int_equal(lw_query_solve(query, conditions, 3), LW_SATISFIABLE);
    lw_query_free(query);
    lw_terms_free(terms);
}

static void lookups_are_solved_and_refuted(void **state)
{
    (void)state;
    lw_terms *terms = lw_terms_new();
    lw_query *query = lw_query_new(terms, 10);
    const uint8_t bytes[] = {3, 1, 4, 1, 5, 9, 2, 6};
    lw_term *offset = symbol(terms, 0, 64);
    lw_term *entry = lw_lookup(terms, lw_table_new(terms, bytes, sizeof bytes), offset, 16);
    lw_term *present = lw_binary_const(terms, LW_OP_EQ, entry, 0x0209);
    lw_term *absent = lw_binary_const(terms, LW_OP_EQ, entry, 0x0902);
    assert_int_equal(lw_query_solve(query, &present, 1), LW_SATISFIABLE);
    assert_int_equal(lw_query_get(query, offset), 5);
    assert_int_equal(lw_query_solve(query, &absent, 1), LW_UNSATISFIABLE);
    lw_query_free(query);
    lw_terms_free(terms);
}

static void a_time_out_is_not_a_refutation(void **state)
{
    (void)state;
    lw_terms *terms = lw_terms_new();
    lw_term *p = lw_zext(terms, symbol(terms, 0, 32), 64);
    lw_term *q = lw_zext(terms, symbol(terms, 1, 32), 64);
    lw_term *factors = lw_binary_const(terms, LW_OP_EQ, lw_binary(terms, LW_OP_MUL, p, q),
                                       UINT64_C(3000000019) * 2147483659);
    int64_t spent[2];
    for (unsigned i = 0; i < 2; i++) { /* enough for the circuit and for Z3 */
        lw_query *query = lw_query_new(terms, 0.15);
        int64_t start = lw_work;
        assert_int_equal(lw_query_solve(query, &factors, 1), LW_UNDECIDED);
        spent[i] = lw_work - start;
        lw_query_free(query);
    }
    assert_int_equal(spent[0], lw_work_in(0.15));
    assert_int_equal(spent[1], spent[0]);
    lw_terms_free(terms);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(verdicts_match_brute_force),
        cmocka_unit_test(z3_agrees_on_every_operation),
        cmocka_unit_test(gates_agree_on_every_operation),
        cmocka_unit_test(circuits_match_brute_force),
        cmocka_unit_test(planted_solutions_are_found),
        cmocka_unit_test(a_refutation_blames_its_conditions),
        cmocka_unit_test(lookups_are_solved_and_refuted),
        cmocka_unit_test(a_time_out_is_not_a_refutation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
