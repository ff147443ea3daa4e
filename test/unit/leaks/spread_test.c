/* The rules for secret bits, against two evaluations that differ only in those. */
#include "leaks/spread.h"
#include "support/bits.h"
#include "support/hash.h"
#include "support/memory.h"
#include "unit.h"

enum {
    ROUNDS = 300000
};

/* Dense, sparse, short or empty, so that carries both run and stop. */
static uint64_t random_mask(uint64_t *seed)
{
    uint64_t a = lw_random(seed), b = lw_random(seed);
    const uint64_t masks[] = {0, 0, a, a & b, a | b, a >> b % 64, a % 64, UINT64_C(1) << a % 64};
    return masks[lw_random(seed) % LW_COUNT(masks)];
}

static leak_bits random_bits(uint64_t *seed, unsigned width, uint64_t values[2])
{
    uint64_t ones = random_mask(seed) & lw_mask(width);
    uint64_t open = random_mask(seed) & lw_mask(width) & ~ones, secret = open & random_mask(seed);
    values[0] = ones | (open & (lw_random(seed) | random_mask(seed)));
    values[1] = values[0] ^ (secret & (lw_random(seed) | random_mask(seed)));
    return (leak_bits){ones | open, ones, secret};
}

/* Sets the widths of the operands too. */
static lw_operation random_operation(uint64_t *seed, unsigned widths[LW_MAX_OPERANDS])
{
    lw_op op = LW_OP_ADD + lw_random(seed) % (LW_OP_FADD - LW_OP_ADD);
    unsigned width = 8U << lw_random(seed) % 4, part = 1 + lw_random(seed) % (width - 1);
    widths[0] = widths[1] = widths[2] = width;
    if (op == LW_OP_EXTRACT || op == LW_OP_NARROW)
        return (lw_operation){op, part, width,
                              op == LW_OP_EXTRACT ? lw_random(seed) % (width - part) : 0};
    if (op >= LW_OP_ITE)
        widths[0] = op == LW_OP_ITE ? 1 : part;
    if (op == LW_OP_CONCAT)
        widths[1] = width - part;
    return (lw_operation){op, op >= LW_OP_EQ && op <= LW_OP_SLT ? 1 : width, widths[0], 0};
}

static void holds_of_any_two_runs(void **state)
{
    (void)state;
    uint64_t seed = 0;
    for (unsigned round = 0; round < ROUNDS; round++) {
        unsigned widths[LW_MAX_OPERANDS];
        lw_operation operation = random_operation(&seed, widths);
        leak_bits bits[LW_MAX_OPERANDS];
        uint64_t values[LW_MAX_OPERANDS][2] = {0};
        for (unsigned i = 0; i < LW_MAX_OPERANDS; i++)
            bits[i] =
                i < lw_ops[operation.op].arity ? random_bits(&seed, widths[i], values[i]) : bits[0];

        leak_bits result = leak_spread(operation, bits);
        uint64_t first = lw_op_compute(operation, values[0][0], values[1][0], values[2][0]);
        uint64_t second = lw_op_compute(operation, values[0][1], values[1][1], values[2][1]);
        if ((first & ~result.possible) || (result.ones & ~first) ||
            ((first ^ second) & ~result.secret))
            fail_msg("%s, in round %u", lw_ops[operation.op].name, round);
    }
}

static void stops_where_no_carry_can_go(void **state)
{
    (void)state;
    const leak_bits aligned = {~UINT64_C(63), 0, 0}, anywhere = {UINT64_MAX, 0, 0};
    const leak_bits index = {63, 0, 63};
    assert_int_equal(leak_spread_sum(aligned, index, 64).secret, 63);
    assert_int_equal(leak_spread_sum(anywhere, index, 64).secret, UINT64_MAX);
    assert_int_equal(leak_spread_sum(leak_bits_exactly(0x101), index, 64).secret, 127);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(holds_of_any_two_runs),
        cmocka_unit_test(stops_where_no_carry_can_go),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
