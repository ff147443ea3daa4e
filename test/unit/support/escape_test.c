/* Escape sequences have the values that the compiler gives them, and end where it ends them. */
#include "support/escape.h"
#include "unit.h"

static void expect(const char *text, uint64_t value, size_t length)
{
    const char *end;
    assert_int_equal(LW_MIN(lw_escaped(text, &end), UINT8_MAX + 1), value);
    assert_int_equal(end - text, length);
}

static void bytes_are_read_as_c_reads_them(void **state)
{
    (void)state;
    expect("n0", '\n', 1);
    expect("1014", "\1014"[0], 3);
    expect("08", '\0', 1);
    expect("x00000000000000000041", '\x00000000000000000041', 21);
    expect("x0x41", '\x0', 2);
}

static void the_rest_has_no_value(void **state)
{
    (void)state;
    expect("", UINT8_MAX + 1, 0);
    expect("q", UINT8_MAX + 1, 1);
    expect("xg", UINT8_MAX + 1, 1);
    expect("400", UINT8_MAX + 1, 3);
    expect("x10000000000000000", UINT8_MAX + 1, 18);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bytes_are_read_as_c_reads_them),
        cmocka_unit_test(the_rest_has_no_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
