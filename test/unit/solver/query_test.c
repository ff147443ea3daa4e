/* The solver's verdicts against brute force, and Z3's encoding against our own arithmetic. */
#include "generate.h"
#include "solver/problem.h"
#include "support/bits.h"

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

/* With the symbols held at a sample, Z3 must allow the term its value there and no other. */
static void check_encoding(generator *source, sampled made)
{
    lw_smt *smt = lw_smt_new();
    lw_query *query = lw_query_new(source->terms, 10);
    lw_problem problem = {0};
    lw_term_list conditions = {0};
    for (unsigned i = 0; i < source->symbol_count; i++)
        LW_PUSH(conditions, lw_binary_const(source->terms, LW_OP_EQ, source->symbols[i].term,
                                            source->symbols[i].values[0]));
    LW_PUSH(conditions, lw_binary_const(source->terms, LW_OP_EQ, made.term, made.values[0]));
    for (lw_verdict expected = LW_SATISFIABLE; expected < LW_UNDECIDED; expected++) {
        lw_problem_set(&problem, &conditions, query);
        LW_EACH (vertex, problem.vertices)
            vertex->contested = vertex->required;
        assert_int_equal(lw_smt_solve(smt, &problem, 60), expected);
        LW_LAST(conditions) = lw_not(source->terms, LW_LAST(conditions));
    }
    free((void *)conditions.items);
    lw_problem_free(&problem);
    lw_smt_free(smt);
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
            check_encoding(&source, made);
        generator_free(&source);
    }
    for (lw_op op = LW_OP_ADD; op < LW_OP_COUNT; op++)
        if (op != LW_OP_NARROW && checks[op] == 0)
            fail_msg("%s was never generated", lw_ops[op].name);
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
    lw_query *query = lw_query_new(terms, 0.01);
    lw_term *p = lw_zext(terms, symbol(terms, 0, 32), 64);
    lw_term *q = lw_zext(terms, symbol(terms, 1, 32), 64);
    lw_term *factors = lw_binary_const(terms, LW_OP_EQ, lw_binary(terms, LW_OP_MUL, p, q),
                                       UINT64_C(3000000019) * 2147483659);
    assert_int_equal(lw_query_solve(query, &factors, 1), LW_UNDECIDED);
    lw_query_free(query);
    lw_terms_free(terms);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(verdicts_match_brute_force),
        cmocka_unit_test(z3_agrees_on_every_operation),
        cmocka_unit_test(a_refutation_blames_its_conditions),
        cmocka_unit_test(lookups_are_solved_and_refuted),
        cmocka_unit_test(a_time_out_is_not_a_refutation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
