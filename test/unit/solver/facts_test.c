/* Facts never rule out a value that some input meeting the conditions gives. */
#include "generate.h"
#include "solver/facts.h"

static void check_ranges(lw_facts *facts, const generator *source, unsigned sample)
{
    LW_EACH (made, source->made)
        assert_true(lw_range_contains(lw_facts_range(facts, made->term), made->values[sample],
                                      made->term->width));
    assert_false(facts->is_contradicted);
}

static void what_is_learned_holds_for_the_inputs(void **state)
{
    (void)state;
    unsigned narrowed = 0;
    for (uint64_t seed = 0; seed < 6000; seed++) {
        generator source = generator_new(seed, 3, seed % 2 ? 8 : 64, LW_OP_CONCAT);
        lw_facts facts = {.terms = source.terms};
        sampled conditions[5];
        for (size_t i = 0; i < LW_COUNT(conditions); i++)
            conditions[i] = generate(&source, 1, 3);
        for (unsigned sample = 0; sample < SAMPLES; sample++) {
            for (size_t i = 0; i < LW_COUNT(conditions); i++)
                lw_facts_learn(&facts, conditions[i].values[sample]
                                           ? conditions[i].term
                                           : lw_not(source.terms, conditions[i].term));
            check_ranges(&facts, &source, sample);
            narrowed += facts.learned.count > 2 * LW_COUNT(conditions);
            lw_facts_undo(&facts, 0);
        }
        lw_facts_free(&facts);
        generator_free(&source);
    }
    assert_true(narrowed > 1000);
}

static void orders_follow_from_each_other(void **state)
{
    (void)state;
    lw_terms *terms = lw_terms_new();
    lw_facts facts = {.terms = terms};
    lw_term *a = lw_symbol_term(terms, &(lw_symbol){.index = 0, .name = "a"}, 32);
    lw_term *b = lw_symbol_term(terms, &(lw_symbol){.index = 1, .name = "b"}, 32);
    lw_facts_learn(&facts, lw_sle(terms, a, b));
    assert_int_equal(lw_facts_range(&facts, lw_slt(terms, a, b)).span, 1);
    lw_facts_learn(&facts, lw_ne(terms, a, b));
    assert_int_equal(lw_facts_range(&facts, lw_slt(terms, a, b)).ones, 1);
    assert_int_equal(lw_facts_range(&facts, lw_ult(terms, a, b)).span, 1);
    lw_facts_free(&facts);
    lw_terms_free(terms);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_learned_holds_for_the_inputs),
        cmocka_unit_test(orders_follow_from_each_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
