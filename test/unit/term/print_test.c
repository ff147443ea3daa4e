/* Terms print as a person would write them. */
#include "term/print.h"
#include "unit.h"

static lw_terms *terms;

static lw_term *symbol(const char *name, unsigned width)
{
    return lw_symbol_term(terms, &(lw_symbol){.name = name}, width);
}

static lw_term *times(lw_term *term, uint64_t factor)
{
    return lw_binary_const(terms, LW_OP_MUL, term, factor);
}

static lw_term *plus(lw_term *term, int64_t addend)
{
    return lw_binary_const(terms, LW_OP_ADD, term, (uint64_t)addend);
}

static void assert_prints(lw_term *term, const char *text)
{
    lw_printer printer = {0};
    assert_string_equal(lw_print(&printer, term), text);
    lw_printer_free(&printer);
}

static void assert_condition(lw_term *term, const char *text, const char *opposite)
{
    lw_printer printer = {0};
    assert_prints(term, text);
    assert_string_equal(lw_print_negation(&printer, term).text, opposite);
    lw_printer_free(&printer);
}

static void sums_start_with_their_base(void **state)
{
    (void)state;
    lw_term *table = symbol("proc_tbl", 64), *fd = symbol("fd", 64);
    lw_term *pid = lw_zext(terms, symbol("pid", 32), 64);
    assert_prints(plus(lw_add(terms, lw_add(terms, times(fd, 8), times(pid, 256)), table), 64),
                  "proc_tbl + 256*pid + 8*fd + 64");
    assert_prints(plus(symbol("rsp", 64), -8), "rsp - 8");
    assert_prints(plus(lw_neg(terms, fd), 16), "16 - fd");
    assert_prints(lw_read(terms, plus(table, 8), table, 32), "*(u32 *)(proc_tbl + 8)");
}

static void parentheses_and_casts_keep_the_meaning(void **state)
{
    (void)state;
    lw_term *x = symbol("x", 32), *y = symbol("y", 32), *byte = symbol("c", 8);
    assert_prints(lw_binary_const(terms, LW_OP_LSHR, times(x, 2654435761), 24),
                  "(0x9e3779b1*x) >> 24");
    assert_prints(lw_binary(terms, LW_OP_UDIV, x, lw_binary(terms, LW_OP_UREM, x, y)),
                  "x / (x % y)");
    assert_prints(lw_binary_const(terms, LW_OP_ASHR, x, 3), "(i32)x >> 3");
    assert_prints(lw_zext(terms, plus(byte, 1), 32), "(u8)(c + 1)");
    assert_prints(lw_binary_const(terms, LW_OP_AND, lw_extract(terms, x, 0, 8), 4), "x & 4");
    assert_prints(lw_sext(terms, byte, 64), "(i8)c");
    assert_prints(lw_binary_const(terms, LW_OP_ROTL, x, 7), "rotl32(x, 7)");
}

static void conditions_have_plain_opposites(void **state)
{
    (void)state;
    lw_term *x = symbol("x", 32), *y = symbol("y", 32);
    assert_condition(lw_ult(terms, x, y), "x < y", "x >= y");
    assert_condition(lw_sle(terms, x, y), "(i32)y >= (i32)x", "(i32)y < (i32)x");
    assert_condition(lw_within(terms, x, 1, 16), "1 <= x && x <= 16", "x < 1 || x > 16");
    assert_condition(lw_extract(terms, x, 4, 1), "(x & 0x10) != 0", "(x & 0x10) == 0");
    assert_condition(lw_binary(terms, LW_OP_FLT, x, y), "as_f32(x) < as_f32(y)",
                     "!(as_f32(x) < as_f32(y))");
}

static void long_operands_are_defined_once(void **state)
{
    (void)state;
    const size_t rounds = 100000;
    lw_term *hash = symbol("seed", 64);
    for (size_t i = 0; i < rounds; i++)
        hash = lw_xor(terms, lw_binary_const(terms, LW_OP_ROTL, hash, 5), plus(hash, 77));
    lw_printer printer = {0};
    size_t size = strlen(lw_print(&printer, hash));
    LW_EACH (definition, printer.definitions)
        size += strlen(definition->text);
    assert_in_range(size, rounds, 100 * rounds);
    lw_printer_free(&printer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sums_start_with_their_base),
        cmocka_unit_test(parentheses_and_casts_keep_the_meaning),
        cmocka_unit_test(conditions_have_plain_opposites),
        cmocka_unit_test(long_operands_are_defined_once),
    };
    terms = lw_terms_new();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    lw_terms_free(terms);
    return failures;
}
