/* The search for an order against trying every order, on small random structs. */
#include "unit.h"

#include "layout/survey.h"

enum {
    MEMBERS = 7,
    PATHS = 3
};

typedef struct sample {
    lw_type elements[MEMBERS], arrays[MEMBERS], type;
    lw_member members[MEMBERS];
    lw_spot spots[MEMBERS];
    uint32_t touched[PATHS][MEMBERS];
    lw_footprint footprints[PATHS];
} sample;

static void make_struct(sample *sample, uint64_t *seed)
{
    uint64_t end = 0, widest = 1;
    for (uint32_t i = 0; i < MEMBERS; i++) {
        uint64_t alignment = 1 << random_below(seed, 4);
        uint64_t size = alignment * (1 + random_below(seed, 48 / alignment));
        uint64_t offset = (end + alignment - 1) / alignment * alignment;
        sample->elements[i] = (lw_type){LW_TYPE_UNSIGNED, .size = alignment};
        sample->arrays[i] = (lw_type){LW_TYPE_ARRAY, .size = size, .target = &sample->elements[i]};
        sample->members[i] = (lw_member){"member", &sample->arrays[i], 8 * offset};
        sample->spots[i] = (lw_spot){i, i, {0, size}};
        end = offset + size;
        widest = LW_MAX(widest, alignment);
    }
    sample->type = (lw_type){LW_TYPE_STRUCT, "struct sample", (end + widest - 1) / widest * widest,
                             NULL,           sample->members, MEMBERS};
}

static void make_paths(sample *sample, uint64_t *seed)
{
    for (size_t path = 0; path < PATHS; path++) {
        size_t count = 0;
        for (uint32_t i = 0; i < MEMBERS; i++)
            if (!random_below(seed, 3) || (!count && i + 1 == MEMBERS))
                sample->touched[path][count++] = i;
        sample->footprints[path] =
            (lw_footprint){sample->touched[path], count, 1 + random_below(seed, 5)};
    }
}

/* By plain arithmetic, which shares nothing with the search. Too large a struct counts as endless.
 */
static unsigned lines_of(const sample *sample, const uint32_t order[MEMBERS])
{
    uint64_t end = 0, lines[MEMBERS];
    for (size_t i = 0; i < MEMBERS; i++) {
        uint64_t alignment = sample->elements[order[i]].size;
        uint64_t offset = (end + alignment - 1) / alignment * alignment;
        end = offset + sample->arrays[order[i]].size;
        lines[order[i]] = 1 << offset / 64 | 1 << (end - 1) / 64;
    }
    unsigned total = 0;
    for (const lw_footprint *path = sample->footprints; path < sample->footprints + PATHS; path++) {
        uint64_t touched = 0;
        for (size_t i = 0; i < path->count; i++)
            touched |= lines[path->spots[i]];
        total += (unsigned)path->weight * (unsigned)__builtin_popcountll(touched);
    }
    return end <= sample->type.size ? total : UINT32_MAX;
}

static unsigned fewest_lines(const sample *sample, uint32_t order[MEMBERS], size_t fixed,
                             size_t movable)
{
    unsigned fewest = fixed == movable ? lines_of(sample, order) : UINT32_MAX;
    for (size_t i = fixed; i < movable; i++) {
        uint32_t other[MEMBERS];
        memcpy(other, order, sizeof other);
        other[fixed] = order[i];
        other[i] = order[fixed];
        unsigned lines = fewest_lines(sample, other, fixed + 1, movable);
        fewest = LW_MIN(fewest, lines);
    }
    return fewest;
}

static void finds_the_best_order_of_small_structs(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (unsigned round = 0; round < 100; round++) {
        sample sample;
        make_struct(&sample, &seed);
        make_paths(&sample, &seed);
        lw_shape shape;
        lw_error error;
        assert_true(lw_shape_of(&sample.type, NULL, &shape, &error));
        lw_survey survey = {.spots = {sample.spots, MEMBERS},
                            .footprints = {sample.footprints, PATHS}};
        lw_ruler ruler = {&shape, &survey};
        lw_arrangement best = lw_best_order(&ruler), original = lw_arrangement_new(&shape);
        assert_int_equal(lines_of(&sample, best.order),
                         fewest_lines(&sample, original.order, 0, shape.after_free));
        lw_arrangement_free(&best);
        lw_arrangement_free(&original);
        lw_ruler_free(&ruler);
        free(shape.units.items);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(finds_the_best_order_of_small_structs)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
