/* The scale projector against brute force: random paths over inputs few enough to try them all. */
#include "unit.h"

#include "project/scale.h"

#define CASES 600
#define MAX_TOUCHES 4
#define TABLE_AT 0x400010
#define POINTER_FROM 0x10000

/* Every input: x, y, the pointer p, and the lowest bits of the two bytes of a table. */
enum {
    X_VALUES = 16,
    Y_VALUES = 2,
    P_VALUES = 8, /* 8 bytes apart */
    TABLES = 4,
    OTHERS = Y_VALUES * P_VALUES * TABLES
};

typedef struct example {
    uint64_t seed;
    lw_distillate *distillate;
    lw_terms *terms;
    lw_term *x, *y, *p, *table;
    lw_bytes trace;
    uint64_t offsets[MAX_TOUCHES];
} example;

static lw_term *new_input(example *example, const char *name, lw_range range)
{
    lw_symbol symbol = {LW_SYMBOL_INPUT, example->distillate->inputs.count, name, &range, 0};
    lw_term *term = lw_symbol_term(example->terms, &symbol, 64);
    LW_PUSH(example->distillate->inputs, (lw_input){term, NULL, true});
    return term;
}

static example example_new(uint64_t seed)
{
    example example = {.seed = seed, .distillate = lw_distillate_new()};
    example.distillate->function = "f";
    example.terms = example.distillate->terms;
    example.x = new_input(&example, "x", lw_range_between(0, X_VALUES - 1, 64));
    example.y = new_input(&example, "y", lw_range_between(0, Y_VALUES - 1, 64));
    example.p = new_input(&example, "p", lw_range_with_bits(~UINT64_C(0x38), POINTER_FROM, 64));
    example.table = lw_const(example.terms, TABLE_AT, 64);
    return example;
}

static void add_touch(example *example, lw_term *object, lw_term *address, uint32_t size)
{
    size_t index = example->distillate->accesses.count;
    lw_term *part = lw_split_constant(address, &example->offsets[index]);
    LW_PUSH(example->distillate->accesses, (lw_access){LW_ACCESS_READ, size, part, object, object});
    lw_event_put(&example->trace,
                 (lw_event){LW_EVENT_ACCESS, index, (int64_t)example->offsets[index]});
}

static lw_scaling scale_with_x(example *example, lw_term *condition)
{
    lw_distillate *distillate = example->distillate;
    lw_trace trace = {example->trace.items, example->trace.count};
    LW_PUSH(distillate->nodes,
            (lw_node){.trace = trace, .condition = condition, .children = {1, 2}});
    for (int i = 0; condition && i < 2; i++)
        LW_PUSH(distillate->nodes, (lw_node){0});
    lw_quantity quantity;
    lw_error error;
    assert_true(lw_quantity_find(distillate, NULL, "x", &quantity, &error));
    lw_scaling scaling = lw_scale(distillate, &quantity, (lw_time_limits){600, 60});
    lw_quantity_free(&quantity);
    return scaling;
}

static void example_free(example *example, lw_scaling *scaling)
{
    lw_scaling_free(scaling);
    lw_distillate_free(example->distillate);
    free(example->trace.items);
}

#define ONE_OF(example, ...)                                                                       \
    ((const uint64_t[]){                                                                           \
        __VA_ARGS__})[random_below(&(example)->seed, LW_COUNT(((const uint64_t[]){__VA_ARGS__})))]

static lw_term *random_index(example *example)
{
    lw_terms *terms = example->terms;
    lw_term *source = random_below(&example->seed, 4) ? example->x : example->y;
    lw_term *shifted = lw_binary_const(terms, LW_OP_LSHR, source, ONE_OF(example, 0, 0, 2));
    switch (random_below(&example->seed, 4)) {
    case 0: {
        lw_term *at = lw_add(terms, example->table, lw_binary_const(terms, LW_OP_AND, shifted, 1));
        lw_term *byte = lw_zext(terms, lw_read(terms, at, example->table, 8), 64);
        return lw_binary_const(terms, LW_OP_AND, byte, 1);
    }
    case 1:
        return lw_binary_const(terms, LW_OP_AND, shifted, ONE_OF(example, 1, 3, 6));
    case 2:
        return lw_add(terms, shifted, example->y);
    default:
        return source;
    }
}

static void add_random_touches(example *example)
{
    lw_terms *terms = example->terms;
    lw_term *object = NULL, *start = NULL;
    for (unsigned count = 1 + random_below(&example->seed, MAX_TOUCHES); count; count--) {
        if (!start || random_below(&example->seed, 3)) {
            object = random_below(&example->seed, 2) ? example->p : lw_const(terms, 0x500020, 64);
            lw_term *index = random_index(example);
            start = lw_add(terms, object,
                           lw_binary_const(terms, LW_OP_MUL, index,
                                           ONE_OF(example, 1, 2, 8, 24, 40, 64, 100, -12)));
        }
        uint64_t offset = random_below(&example->seed, 200) - UINT64_C(40);
        add_touch(example, object, lw_binary_const(terms, LW_OP_ADD, start, offset),
                  ONE_OF(example, 1, 4, 8, 32, 130));
    }
}

static lw_term *random_condition(example *example)
{
    lw_term *index = random_index(example);
    if (random_below(&example->seed, 3) == 0)
        return lw_eq(example->terms, index, random_index(example));
    if (random_below(&example->seed, 4) == 0)
        index = lw_binary_const(example->terms, LW_OP_AND, example->p, 0x18);
    lw_op op = ONE_OF(example, LW_OP_EQ, LW_OP_ULT);
    return lw_binary_const(example->terms, op, index, ONE_OF(example, 0, 1, 2, 8));
}

typedef struct input {
    unsigned x, others;
} input;

static uint64_t value_of(void *context, lw_term *unknown, uint64_t address)
{
    const input *input = context;
    unsigned y = input->others % Y_VALUES, rest = input->others / Y_VALUES;
    if (unknown->op == LW_OP_READ)
        return rest / P_VALUES >> (address - TABLE_AT) & 1;
    return (uint64_t[]){input->x, y, POINTER_FROM + 8 * (rest % P_VALUES)}[unknown->symbol->index];
}

/* What one input does. */
typedef struct run {
    bool side;
    uint64_t first[MAX_TOUCHES], last[MAX_TOUCHES];
} run;

typedef run all_runs[OTHERS][X_VALUES];

/* False if they all take one side. */
static bool run_all(const example *example, lw_term *condition, all_runs runs)
{
    input input;
    bool taken[2] = {false, false};
    lw_evaluator evaluator = {.unknown = value_of, .context = &input};
    for (unsigned i = 0; i < OTHERS * X_VALUES; i++) {
        input = (struct input){i % X_VALUES, i / X_VALUES};
        run *run = &runs[input.others][input.x];
        lw_evaluator_restart(&evaluator);
        run->side = lw_evaluate(&evaluator, condition);
        taken[run->side] = true;
        for (size_t touch = 0; touch < example->distillate->accesses.count; touch++) {
            const lw_access *access = &example->distillate->accesses.items[touch];
            uint64_t address = example->offsets[touch] +
                               (access->part ? lw_evaluate(&evaluator, access->part) : 0);
            run->first[touch] = address / 64;
            run->last[touch] = (address + access->size - 1) / 64;
        }
    }
    lw_evaluator_free(&evaluator);
    return taken[false] && taken[true];
}

static bool moves(all_runs runs, bool side, size_t touch)
{
    for (unsigned others = 0; others < OTHERS; others++) {
        const run *earlier = NULL;
        for (const run *run = runs[others]; run < runs[others] + X_VALUES; run++) {
            if (run->side != side)
                continue;
            if (earlier && (earlier->first[touch] != run->first[touch] ||
                            earlier->last[touch] != run->last[touch]))
                return true;
            earlier = run;
        }
    }
    return false;
}

static lw_line_count brute_force(const example *example, all_runs runs, bool side)
{
    bool moving[MAX_TOUCHES] = {0};
    for (size_t touch = 0; touch < example->distillate->accesses.count; touch++)
        moving[touch] = moves(runs, side, touch);
    lw_line_count count = {UINT64_MAX, 0, true};
    lw_map lines = {0};
    for (unsigned i = 0; i < OTHERS * X_VALUES; i++) {
        const run *run = &runs[i / X_VALUES][i % X_VALUES];
        lw_map_clear(&lines);
        for (size_t touch = 0; touch < MAX_TOUCHES; touch++)
            for (uint64_t line = run->first[touch]; moving[touch] && line <= run->last[touch];
                 line++)
                *lw_map_at(&lines, line) = 1;
        if (run->side == side)
            count = (lw_line_count){LW_MIN(count.least, lines.count),
                                    LW_MAX(count.most, lines.count), true};
    }
    lw_map_free(&lines);
    return count;
}

static void agrees_with_brute_force(void **unused)
{
    (void)unused;
    static all_runs runs;
    unsigned varied = 0;
    for (uint64_t seed = 0; seed < CASES; seed++) {
        example example = example_new(seed << 16);
        add_random_touches(&example);
        lw_term *condition = random_condition(&example);
        while (!run_all(&example, condition, runs))
            condition = random_condition(&example);
        lw_scaling scaling = scale_with_x(&example, condition);
        LW_EACH (path, scaling.paths) {
            lw_line_count right = brute_force(&example, runs, path->leaf == 2), got = path->lines;
            if (!got.exact || got.least != right.least || got.most != right.most)
                fail_msg("case %d, node %d: %d to %d, not %d to %d", (int)seed, (int)path->leaf,
                         (int)got.least, (int)got.most, (int)right.least, (int)right.most);
            varied += right.least < right.most;
        }
        example_free(&example, &scaling);
    }
    assert_true(varied > CASES / 2);
}

static void two_of_three_addresses_change(void **unused)
{
    (void)unused;
    example example = example_new(0);
    lw_term *x = new_input(&example, "x", lw_range_any(64));
    lw_term *fixed = lw_const(example.terms, 500, 64);
    add_touch(&example, fixed, fixed, 1);
    add_touch(&example, x, lw_binary_const(example.terms, LW_OP_ADD, x, 16), 1);
    add_touch(&example, x, lw_binary_const(example.terms, LW_OP_ADD, x, 72), 1);
    lw_scaling scaling = scale_with_x(&example, NULL);
    assert_int_equal(scaling.lines.least, 1);
    assert_int_equal(scaling.lines.most, 2);
    assert_int_equal(lw_scaling_values_that_fit(&scaling, 32 << 20), 262144);
    example_free(&example, &scaling);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(two_of_three_addresses_change),
                                       cmocka_unit_test(agrees_with_brute_force)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
