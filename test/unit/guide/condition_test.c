/* Which terms expressions become, and what is said of those that are wrong. */
#include "subject.h"
#include "unit.h"

#include "guide/guide.h"

static int set_up(void **state)
{
    *state = subject_new();
    return 0;
}

static int tear_down(void **state)
{
    lw_program_free(*state);
    return 0;
}

static lw_term *parsed(lw_program *program, const char *text)
{
    lw_error error;
    lw_term *condition = subject_condition(program, text, &error);
    if (!condition)
        fail_msg("%s", error.message);
    return condition;
}

static void assert_reads(lw_program *program, const char *text, lw_term *object, uint64_t offset,
                         unsigned width)
{
    lw_terms *terms = program->terms;
    lw_term *read =
        lw_read(terms, lw_binary_const(terms, LW_OP_ADD, object, offset), object, width);
    assert_ptr_equal(parsed(program, text), lw_binary_const(terms, LW_OP_EQ, read, 9));
}

static void reads_name_the_object_that_was_followed(void **state)
{
    lw_program *program = *state;
    lw_term *p = program->inputs.items[0].symbol, *rbx = LW_LAST(program->inputs).symbol;
    size_t wide = offsetof(struct node, wide);
    assert_reads(program, "p[2].wide == 9", p, 2 * sizeof(struct node) + wide, 64);
    assert_reads(program, "p->next->wide == 9", lw_read(program->terms, p, p, 64), wide, 64);
    assert_reads(program, "(*&pool[0]).wide == 9", lw_region_address(program->terms, program, 0, 0),
                 wide, 64);
    assert_reads(program, "*counter_at == 9", lw_region_address(program->terms, program, 1, 0), 0,
                 32);
    assert_reads(program, "*(int *)(8 + rbx) == 9", rbx, 8, 32);
}

static void constants_have_their_values(void **state)
{
    assert_true(lw_is_value(parsed(*state, "primes[1] == -3 && sizeof primes == 8"), 1));
    assert_true(lw_is_value(parsed(*state, "-1 < 1u"), 0));
    assert_true(lw_is_value(parsed(*state, "(bool)256 == true && (u8)256 == false"), 1));
}

static void parts_of_a_struct_are_parameters(void **state)
{
    lw_program *program = *state;
    assert_ptr_equal(parsed(program, "span . length\r\n== 4"),
                     lw_binary_const(program->terms, LW_OP_EQ, program->inputs.items[7].symbol, 4));
}

static void assert_refused(lw_program *program, const char *text, const char *start)
{
    lw_error error;
    if (subject_condition(program, text, &error))
        fail_msg("accepted: %s", text);
    if (strncmp(error.message, start, strlen(start)) != 0)
        fail_msg("wanted \"%s\", got \"%s\"", start, error.message);
}

static void errors_name_the_column_and_the_cause(void **state)
{
    static const char *const cases[][2] = {
        {"", "column 1: expected a value, but the expression ends"},
        {"i = 4", "column 3: '=' assigns, and an assumption cannot change anything; write '==' to "
                  "compare\n  i = 4\n    ^"},
        {"i == \u22121", "column 6: this is a typographic minus sign"},
        {"c == \u2018a\u2019", "column 6: this is a typographic quote"},
        {"i\u00a0== 1", "column 2: this is a no-break space"},
        {"gr\u00f6\u00dfe \u2264 1", "column 7: this is a typographic sign; write '<='"},
        {"countre > 1", "column 1: no parameter, global or enumerator is called 'countre'; did you "
                        "mean 'counter'"},
        {"i < MAX_FILES", "column 5: no parameter, global or enumerator is called 'MAX_FILES'; if "
                          "it is a macro"},
        {"elsewhere", "column 1: no parameter, global or enumerator is called 'elsewhere'; the "
                      "parameters are p, a, i"},
        {"p->hihg", "column 4: struct node has no field 'hihg'; did you mean 'high'"},
        {"p.port", "column 3: a pointer has no fields; follow it with '->'"},
        {"pool[0]->port", "column 8: struct node is not a pointer; write '.'"},
        {"*p == 0", "column 4: struct node is not a number"},
        {"*rbx", "column 1: '*' needs a pointer, and this is an integer"},
        {"*(void *)p", "column 1: this points at void"},
        {"*(int *)4096", "column 1: this address is not in any known object"},
        {"pool[4].port", "column 1: this reads at offset 264 of 'pool', which has 256 bytes"},
        {"p % 64 == 0", "column 3: '%' cannot take a pointer here; cast it"},
        {"p - a", "column 3: these point at types of different sizes"},
        {"p == d", "column 3: a pointer and a floating-point number do not mix"},
        {"&i", "column 1: a parameter or a computed value has no address"},
        {"&p->flags", "column 1: a bit-field has no address"},
        {"0 < i < 9", "column 7: in C, a < b < c compares 0 or 1 with c"},
        {"i and u", "column 3: join conditions with '&&', not 'and'"},
        {"i / 0", "column 3: this divides by zero"},
        {"1 << 32", "column 3: a value of 32 bits shifts by 0 to 31"},
        {"i == 08", "column 6: 08 starts with 0, so it is octal"},
        {"i == 4k", "column 6: '4k' is not a number"},
        {"18446744073709551616", "column 1: 18446744073709551616 does not fit in 64 bits"},
        {"c == 'ab'", "column 6: a character constant holds exactly one byte"},
        {"c == '\\q'", "column 6: this escape sequence does not stand for a byte"},
        {"c == 'a", "column 6: this character constant has no closing '"},
        {"(struct node *)a", "column 2: the debug info does not define struct node"},
        {"(short long)i", "column 2: this is no type"},
        {"counter(1)", "column 8: an assumption cannot call a function"},
        {"(i", "column 3: expected ')', but the expression ends"},
        {"i u", "column 3: expected an operator, not 'u'"},
    };
    for (size_t i = 0; i < LW_COUNT(cases); i++)
        assert_refused(*state, cases[i][0], cases[i][1]);
}

static char *repeated(const char *piece, size_t count, const char *end)
{
    char *text = LW_NEW(char, strlen(piece) * count + strlen(end) + 1), *next = text;
    for (size_t i = 0; i < count; i++)
        next = stpcpy(next, piece);
    stpcpy(next, end);
    return text;
}

static void deep_nesting_is_refused_and_long_chains_are_not(void **state)
{
    static const char *const pieces[] = {"(", "!", "*&", "(int)", "a[", "i ? 1 : ", "sizeof "};
    for (size_t i = 0; i < LW_COUNT(pieces); i++) {
        lw_error error;
        char *text = repeated(pieces[i], 50000, "i");
        assert_null(subject_condition(*state, text, &error));
        assert_non_null(strstr(error.message, "nested more than 200 deep"));
        free(text);
    }
    char *chain = repeated("i + ", 50000, "0 == 50000 * i");
    assert_true(lw_is_value(parsed(*state, chain), 1));
    free(chain);
}

static void any_text_gives_a_condition_or_an_error(void **state)
{
    static const char *const pieces[] = {
        "p", "a", "i", "d",  "pool", "primes", "counter_at", "next", "grid", "flags", "NULL",   "1",
        "(", ")", "[", "]",  "->",   ".",      "*",          "&",    "-",    "+",     "<<",     "?",
        ":", "<", "'", "\\", "\xe2", "sizeof", "(char *)",   "void", "1.5",  "%",     "(float)"};
    uint64_t seed = 2;
    for (int round = 0; round < 40000; round++) {
        char text[128], *next = text;
        for (unsigned count = 1 + random_below(&seed, 7); count; count--)
            next = stpcpy(stpcpy(next, pieces[random_below(&seed, LW_COUNT(pieces))]), " ");
        lw_error error;
        lw_term *condition = subject_condition(*state, text, &error);
        assert_true(condition ? condition->width == 1 : strncmp(error.message, "column ", 7) == 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_name_the_object_that_was_followed),
        cmocka_unit_test(constants_have_their_values),
        cmocka_unit_test(parts_of_a_struct_are_parameters),
        cmocka_unit_test(errors_name_the_column_and_the_cause),
        cmocka_unit_test(deep_nesting_is_refused_and_long_chains_are_not),
        cmocka_unit_test(any_text_gives_a_condition_or_an_error),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
