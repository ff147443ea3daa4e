/* The simplifier keeps every term's value, ranges hold every value, and the forms are canonical. */
#include "generate.h"

#include "support/bits.h"
#include "term/linear.h"

static void check_samples(const generator *source, const sampled *made, uint64_t seed)
{
    for (unsigned s = 0; s < SAMPLES; s++) {
        uint64_t inputs[MAX_SYMBOLS];
        for (unsigned i = 0; i < MAX_SYMBOLS; i++)
            inputs[i] = source->symbols[i].values[s];
        if (evaluate_with(made->term, inputs) != made->values[s])
            fail_msg("seed %lu: %s has the wrong value", seed, lw_ops[made->term->op].name);
        if (!lw_range_contains(made->term->range, made->values[s], made->term->width))
            fail_msg("seed %lu: %s leaves its range", seed, lw_ops[made->term->op].name);
    }
}

static void random_terms_keep_their_values(void **state)
{
    (void)state;
    static const unsigned widths[] = {1, 1, 3, 8, 32, 64};
    for (uint64_t seed = 0; seed < 30000; seed++) {
        generator source = generator_new(seed, 1 + seed % 3, seed % 2 ? 64 : 8, LW_OP_COUNT - 1);
        generate(&source, widths[seed / 6 % LW_COUNT(widths)], 5);
        LW_EACH (made, source.made)
            check_samples(&source, made, seed);
        generator_free(&source);
    }
}

static lw_range random_range(uint64_t *seed, unsigned width)
{
    uint64_t low = random_operand(seed, width);
    lw_range range = lw_range_between(low, random_operand(seed, width), width);
    assert_true(
        lw_range_meet(&range, lw_range_with_bits(random_operand(seed, width), low, width), width));
    return range;
}

static void meets_and_joins_lose_no_value(void **state)
{
    (void)state;
    const unsigned width = 5;
    for (uint64_t seed = 0; seed < 1000000;) {
        lw_range a = random_range(&seed, width), b = random_range(&seed, width), met = a;
        bool overlap = lw_range_meet(&met, b, width);
        lw_range joined = lw_range_join(a, b, width);
        for (uint64_t value = 0; value <= lw_mask(width); value++) {
            int count = lw_range_contains(a, value, width) + lw_range_contains(b, value, width);
            assert_true(count < 2 || (overlap && lw_range_contains(met, value, width)));
            assert_true(count < 1 || lw_range_contains(joined, value, width));
        }
    }
}

static lw_term *symbol(lw_terms *terms, const char *name, unsigned width)
{
    return lw_symbol_term(terms, &(lw_symbol){.name = name}, width);
}

static void equal_forms_are_one_term(void **state)
{
    (void)state;
    lw_terms *t = lw_terms_new();
    lw_term *x = symbol(t, "x", 64), *y = symbol(t, "y", 64), *n = symbol(t, "n", 32);
    lw_term *sum = lw_binary_const(t, LW_OP_ADD, lw_add(t, x, y), 8);

    assert_ptr_equal(lw_sub(t, sum, lw_add(t, y, x)), lw_const(t, 8, 64));
    assert_ptr_equal(lw_binary_const(t, LW_OP_SHL, x, 1), lw_add(t, x, x));
    assert_ptr_equal(lw_binary_const(t, LW_OP_EQ, lw_sub(t, x, y), 0), lw_eq(t, y, x));
    assert_ptr_equal(lw_or(t, lw_ult(t, x, y), lw_eq(t, x, y)), lw_ule(t, x, y));
    assert_ptr_equal(lw_and(t, lw_sle(t, y, x), lw_ne(t, x, y)), lw_slt(t, y, x));
    assert_ptr_equal(lw_concat(t, lw_extract(t, sum, 8, 56), lw_extract(t, sum, 0, 8)), sum);
    assert_ptr_equal(
        lw_binary_const(t, LW_OP_ASHR, lw_binary_const(t, LW_OP_SHL, lw_zext(t, n, 64), 32), 32),
        lw_sext(t, n, 64));
    assert_ptr_equal(lw_sext(t, lw_convert(t, LW_OP_NARROW, sum, 32), 64), sum);
    lw_terms_free(t);
}

static void a_deep_term_needs_no_deep_stack(void **state)
{
    (void)state;
    lw_terms *t = lw_terms_new();
    lw_term *term = symbol(t, "x", 64);
    uint64_t input = 7, expected = input;
    for (unsigned i = 0; i < 100000; i++) {
        term = lw_binary_const(t, LW_OP_XOR, lw_binary_const(t, LW_OP_MUL, term, 5), i | 1);
        expected = expected * 5 ^ (i | 1);
    }
    assert_int_equal(evaluate_with(lw_extract(t, term, 0, 16), &input), expected & UINT16_MAX);
    lw_terms_free(t);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_terms_keep_their_values),
        cmocka_unit_test(meets_and_joins_lose_no_value),
        cmocka_unit_test(equal_forms_are_one_term),
        cmocka_unit_test(a_deep_term_needs_no_deep_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
