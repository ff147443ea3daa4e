/* The scale projector against brute force: random trees over inputs few enough to try them all. */
#include "unit.h"

#include "project/scale.h"

#define CASES 80
#define DEPTH 5
#define TOUCHES 6
#define TABLE_AT 0x400010
#define POINTER_FROM 0x10000

/* Every input: x, y, the pointer p, and the lowest bits of the two bytes of a table. */
enum {
    X_VALUES = 16,
    Y_VALUES = 2,
    P_VALUES = 8, /* 8 bytes apart */
    TABLES = 4,
    OTHERS = Y_VALUES * P_VALUES * TABLES,
    INPUTS = OTHERS * X_VALUES
};

typedef struct example {
    uint64_t seed;
    lw_distillate *distillate;
    lw_terms *terms;
    lw_term *x, *y, *p, *table;
    lw_term *flags;   /* for branches that bear on no address */
    bool is_parallel; /* two arrays with few alignments, and branches on flags alone */
    uint64_t offsets[TOUCHES];
    struct {
        uint64_t first, last;
    } lines[INPUTS][TOUCHES];
    lw_line_count right[2 << DEPTH]; /* by node */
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
    example.flags = new_input(&example, "flags", lw_range_any(64));
    example.table = lw_const(example.terms, TABLE_AT, 64);
    return example;
}

static void add_touch(example *example, lw_term *object, lw_term *address, uint32_t size)
{
    size_t index = example->distillate->accesses.count;
    lw_term *part = lw_split_constant(address, &example->offsets[index]);
    LW_PUSH(example->distillate->accesses, (lw_access){LW_ACCESS_READ, size, part, object, object});
}

/* With a bit in `touches` for each that it makes. */
static uint32_t add_node(example *example, uint32_t parent, unsigned touches)
{
    lw_distillate *distillate = example->distillate;
    lw_bytes bytes = {0};
    lw_event_put(&bytes, (lw_event){LW_EVENT_INSTRUCTION, 0, 0});
    for (uint32_t i = 0; i < TOUCHES; i++)
        if (touches >> i & 1)
            lw_event_put(&bytes, (lw_event){LW_EVENT_ACCESS, i, (int64_t)example->offsets[i]});
    lw_trace trace = {lw_arena_copy(&distillate->arena, bytes.items, bytes.count), bytes.count};
    free(bytes.items);
    LW_PUSH(distillate->nodes, (lw_node){.trace = trace, .parent = parent});
    return distillate->nodes.count - 1;
}

static lw_scaling scale_with_x(const lw_distillate *distillate)
{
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
    bool parallel = example->is_parallel;
    for (unsigned count = TOUCHES; count; count--) {
        if (parallel ? count % (TOUCHES / 2) == 0 : !start || random_below(&example->seed, 2)) {
            bool in_pointee = parallel ? !start : random_below(&example->seed, 2);
            object = in_pointee ? example->p : lw_const(terms, 0x500020, 64);
            lw_term *index = parallel ? example->x : random_index(example);
            start = lw_add(
                terms, object,
                lw_binary_const(terms, LW_OP_MUL, index,
                                parallel ? 32 : ONE_OF(example, 1, 2, 8, 24, 40, 64, 100, -12)));
        }
        uint64_t offset = random_below(&example->seed, 200) - UINT64_C(40);
        add_touch(example, object, lw_binary_const(terms, LW_OP_ADD, start, offset),
                  parallel ? 32 : ONE_OF(example, 1, 4, 8, 32, 130));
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

/* Inputs are numbered, with x changing fastest. */
static uint64_t value_of(void *context, lw_term *unknown, uint64_t address)
{
    unsigned input = *(const unsigned *)context, others = input / X_VALUES;
    unsigned rest = others / Y_VALUES;
    if (unknown->op == LW_OP_READ)
        return rest / P_VALUES >> (address - TABLE_AT) & 1;
    const uint64_t values[] = {input % X_VALUES, others % Y_VALUES,
                               POINTER_FROM + 8 * (rest % P_VALUES)};
    return values[unknown->symbol->index];
}

static void evaluate_all(lw_term *term, uint64_t values[INPUTS])
{
    unsigned input = 0;
    lw_evaluator evaluator = {.unknown = value_of, .context = &input};
    for (; input < INPUTS; input++) {
        lw_evaluator_restart(&evaluator);
        values[input] = term ? lw_evaluate(&evaluator, term) : 0;
    }
    lw_evaluator_free(&evaluator);
}

static void find_lines(example *example)
{
    uint64_t parts[INPUTS];
    for (size_t touch = 0; touch < TOUCHES; touch++) {
        const lw_access *access = &example->distillate->accesses.items[touch];
        evaluate_all(access->part, parts);
        for (unsigned input = 0; input < INPUTS; input++) {
            uint64_t address = parts[input] + example->offsets[touch];
            example->lines[input][touch].first = address / 64;
            example->lines[input][touch].last = (address + access->size - 1) / 64;
        }
    }
}

static bool varies(lw_term *term, const bool allowed[INPUTS])
{
    uint64_t values[INPUTS], least = UINT64_MAX, most = 0;
    evaluate_all(term, values);
    for (unsigned input = 0; input < INPUTS; input++) {
        least = allowed[input] ? LW_MIN(least, values[input]) : least;
        most = allowed[input] ? LW_MAX(most, values[input]) : most;
    }
    return least != most;
}

/* The same number for inputs that agree on all in `part` but x, and what is loaded through x. */
static void classify(const example *example, const bool allowed[INPUTS], lw_term *part,
                     uint64_t classes[INPUTS])
{
    lw_walk walk = {.stop_at_reads = true};
    lw_walk_from(&walk, part);
    LW_EACH (next, walk.order) {
        if (!lw_is_unknown(*next) || *next == example->x)
            continue;
        lw_walk inner = {0};
        lw_walk_from(&inner, *next);
        if (!lw_walk_visited(&inner, example->x) || !varies((*next)->operands[0], allowed)) {
            uint64_t values[INPUTS];
            evaluate_all(*next, values);
            for (unsigned input = 0; input < INPUTS; input++)
                classes[input] = classes[input] << 20 | values[input];
        }
        lw_walk_free(&inner);
    }
    lw_walk_free(&walk);
}

static bool moves(const example *example, const bool allowed[INPUTS], size_t touch)
{
    lw_term *part = example->distillate->accesses.items[touch].part;
    if (!part)
        return false;
    uint64_t classes[INPUTS] = {0};
    classify(example, allowed, part, classes);
    lw_map seen = {0};
    bool moved = false;
    for (unsigned input = 0; input < INPUTS && !moved; input++) {
        if (!allowed[input])
            continue;
        uint64_t lines =
            example->lines[input][touch].first << 32 | example->lines[input][touch].last;
        uint64_t *earlier = lw_map_at(&seen, classes[input]);
        moved = *earlier && *earlier != lines;
        *earlier = lines;
    }
    lw_map_free(&seen);
    return moved;
}

static lw_line_count brute_force(const example *example, const bool allowed[INPUTS],
                                 unsigned touches)
{
    for (size_t touch = 0; touch < TOUCHES; touch++)
        if (touches >> touch & 1 && !moves(example, allowed, touch))
            touches &= ~(1U << touch);
    lw_line_count count = {UINT64_MAX, 0, true};
    lw_map lines = {0};
    for (unsigned input = 0; input < INPUTS; input++) {
        if (!allowed[input])
            continue;
        lw_map_clear(&lines);
        for (size_t touch = 0; touch < TOUCHES; touch++)
            for (uint64_t line = example->lines[input][touch].first;
                 touches >> touch & 1 && line <= example->lines[input][touch].last; line++)
                *lw_map_at(&lines, line) = 1;
        count.least = LW_MIN(count.least, lines.count);
        count.most = LW_MAX(count.most, lines.count);
    }
    lw_map_free(&lines);
    return count;
}

/* A condition that some of the allowed inputs meet and some do not, and which those are. */
static lw_term *random_branch(example *example, unsigned depth, const bool allowed[INPUTS],
                              bool sides[2][INPUTS])
{
    lw_term *condition = random_condition(example);
    uint64_t truth[INPUTS];
    bool taken[2] = {false, false};
    evaluate_all(condition, truth);
    for (unsigned input = 0; input < INPUTS; input++)
        taken[truth[input]] |= allowed[input];
    bool splits = !example->is_parallel && taken[false] && taken[true] &&
                  random_below(&example->seed, 3) == 0;
    for (unsigned side = 0; side < 2; side++)
        for (unsigned input = 0; input < INPUTS; input++)
            sides[side][input] = allowed[input] && (!splits || truth[input] == side);
    return splits ? condition : lw_extract(example->terms, example->flags, depth, 1);
}

static uint32_t grow(example *example, uint32_t parent, unsigned depth, const bool allowed[INPUTS],
                     unsigned touches)
{
    unsigned added = 1U << random_below(&example->seed, TOUCHES + 1);
    if (example->is_parallel)
        added = depth == DEPTH ? random_below(&example->seed, 1 << TOUCHES) : 0;
    uint32_t node = add_node(example, parent, added);
    if (depth == DEPTH) {
        example->right[node] = brute_force(example, allowed, touches | added);
        return node;
    }
    bool sides[2][INPUTS];
    example->distillate->nodes.items[node].condition =
        random_branch(example, depth, allowed, sides);
    for (unsigned side = 0; side < 2; side++) {
        uint32_t child = grow(example, node, depth + 1, sides[side], touches | added);
        example->distillate->nodes.items[node].children[side] = child;
    }
    return node;
}

static void agrees_with_brute_force(void **unused)
{
    (void)unused;
    bool all[INPUTS];
    memset(all, true, sizeof all);
    unsigned varied = 0;
    for (uint64_t seed = 0; seed < CASES; seed++) {
        example example = example_new(seed << 16);
        example.is_parallel = seed % 4 == 0;
        add_random_touches(&example);
        find_lines(&example);
        grow(&example, 0, 0, all, 0);
        lw_scaling scaling = scale_with_x(example.distillate);
        LW_EACH (path, scaling.paths) {
            lw_line_count right = example.right[path->leaf], got = path->lines;
            if (!got.exact || got.least != right.least || got.most != right.most)
                fail_msg("case %d, node %d: %d to %d, not %d to %d", (int)seed, (int)path->leaf,
                         (int)got.least, (int)got.most, (int)right.least, (int)right.most);
            varied += right.least < right.most;
        }
        example_free(&example, &scaling);
    }
    assert_true(varied > (CASES << DEPTH) / 2);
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
    add_node(&example, 0, 7);
    lw_scaling scaling = scale_with_x(example.distillate);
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
