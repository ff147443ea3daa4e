/* The cache model against a slow one that stamps each line with the time of its last use, and
 * against sequences whose outcome follows from the policies' definitions. */
#include "unit.h"

#include "runtime/cache/model.h"

#include <string.h>

static lw_cache *cache_of(const char *list)
{
    lw_cache_geometry geometry = {.levels = {{1024, 2}, {1024, 2}}, .line_size = 64};
    lw_cache_text complaint;
    assert_true(lw_cache_geometry_parse(list, &geometry, &complaint));
    return lw_cache_new(&geometry);
}

enum {
    LINES = 400 /* that the random accesses touch */
};

typedef struct reference {
    lw_cache_geometry geometry;
    uint64_t now, stamps[LW_CACHE_LEVELS][LINES + 1]; /* 0 for a line that is not there */
} reference;

static bool reference_hits(reference *slow, lw_cache_place place, uint64_t line)
{
    lw_cache_shape shape = slow->geometry.levels[place];
    uint64_t sets = shape.size / 64 / shape.ways, *stamps = slow->stamps[place];
    bool is_hit = stamps[line];
    stamps[line] = ++slow->now;
    uint64_t held = 0, oldest = line;
    for (uint64_t other = line % sets; other <= LINES; other += sets) {
        held += stamps[other] != 0;
        if (stamps[other] && stamps[other] < stamps[oldest])
            oldest = other;
    }
    bool leaves_all = place == LW_CACHE_LL && slow->geometry.is_inclusive;
    for (lw_cache_place from = leaves_all ? 0 : place; held > shape.ways && from <= place; from++)
        slow->stamps[from][oldest] = 0;
    return is_hit;
}

static lw_cache_place reference_access(reference *slow, lw_cache_place first, uint64_t address,
                                       uint64_t size)
{
    const lw_cache_place route[] = {first, LW_CACHE_L2, LW_CACHE_LL};
    for (size_t i = 0; i < 3; i++) {
        if (!slow->geometry.levels[route[i]].size)
            continue;
        bool is_hit = true;
        for (uint64_t line = address / 64; line <= (address + size - 1) / 64; line++)
            is_hit &= reference_hits(slow, route[i], line);
        if (is_hit)
            return route[i];
    }
    return LW_CACHE_MEMORY;
}

static void agrees_with_time_stamps(void **state)
{
    (void)state;
    /* With two ways, a tree is exact LRU. */
    static const char *const lists[] = {
        "LL=8K:4",
        "L1d=768:3,L2=3K:4,LL=15K:5",
        "L1d=512:8,L1i=256:1,LL=4K:64",
        "L2=2K:4,LL=4K:2,inclusive=yes",
        "L2=2K:2,LL=8K:2,policy=plru",
        "LL=2K:2,policy=plru,inclusive=yes",
    };
    uint64_t seed = 1;
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
        lw_cache *cache = cache_of(lists[i]);
        for (unsigned round = 0; round < 40; round++) {
            reference slow = {.geometry = cache->geometry};
            unsigned span = 1 + random_below(&seed, LINES * 64);
            for (unsigned left = round % 2 ? 20 : 2000; left; left--) {
                lw_cache_place first = random_below(&seed, 4) ? LW_CACHE_L1D : LW_CACHE_L1I;
                uint64_t address = random_below(&seed, span), size = 1u << random_below(&seed, 7);
                assert_int_equal(lw_cache_access(cache, first, address, size, 0),
                                 reference_access(&slow, first, address, size));
            }
            lw_cache_empty(cache);
        }
        lw_cache_free(cache);
    }
}

static void sifting_changes_nothing(void **state)
{
    (void)state;
    enum {
        BATCH = 100
    };
    static const char *const lists[] = {"L1d=2K:8,LL=8K:4", "L1d=1536:12,L2=4K:4,LL=8K:8",
                                        "L1d=1K:8,L2=2K:16,LL=6K:12", "L1d=2K:16,LL=6K:16",
                                        "L1d=1K:4,LL=4K:4,prefetch=next-line"};
    uint64_t seed = 3;
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
        lw_cache *quick = cache_of(lists[i]), *plain = cache_of(lists[i]);
        for (unsigned round = 0; round < 300; round++) {
            lw_cache_request requests[BATCH], expected[BATCH];
            size_t missed = 0;
            for (uint64_t next = 0; next < BATCH; next++) {
                lw_cache_request made = {random_below(&seed, 1024 << round % 5),
                                         next << 16 | 1u << random_below(&seed, 5)};
                requests[next] = made;
                uint64_t found =
                    lw_cache_look_up(plain, LW_CACHE_L1D, made.address, (uint8_t)made.detail, 0);
                if (found != LW_CACHE_L1D)
                    expected[missed++] = (lw_cache_request){
                        made.address, made.detail | found << LW_REQUEST_PLACE_SHIFT};
            }
            assert_int_equal(lw_cache_sift(quick, requests, BATCH), missed);
            assert_memory_equal(requests, expected, missed * sizeof *expected);
        }
        lw_cache_free(quick);
        lw_cache_free(plain);
    }
}

static void skipping_recent_lines_changes_nothing(void **state)
{
    (void)state;
    const char *list = "L1d=1536:6,LL=4K:4,policy=plru,inclusive=yes,prefetch=both";
    lw_cache *quick = cache_of(list), *plain = cache_of(list);
    uint64_t seed = 2, address = 0;
    for (unsigned i = 0; i < 50000; i++) {
        address = random_below(&seed, 4) ? address + 24 : random_below(&seed, 8192);
        assert_int_equal(lw_cache_access(quick, LW_CACHE_L1D, address, 8, i % 3),
                         lw_cache_look_up(plain, LW_CACHE_L1D, address, 8, i % 3));
    }
    lw_cache_free(quick);
    lw_cache_free(plain);
}

/* Each letter is a line, and a capital one must miss in L1d. */
static void expect_letters(const char *list, const char *letters)
{
    lw_cache *cache = cache_of(list);
    for (; *letters; letters++) {
        uint64_t address = (uint64_t)(*letters | ' ') * 64;
        assert_int_equal(lw_cache_access(cache, LW_CACHE_L1D, address, 1, 0) != LW_CACHE_L1D,
                         *letters < 'a');
    }
    lw_cache_free(cache);
}

static void a_tree_evicts_from_the_other_half(void **state)
{
    (void)state;
    expect_letters("L1d=256:4,LL=8K:4,policy=lru", "ABCDaEcB");
    expect_letters("L1d=256:4,LL=8K:4,policy=plru", "ABCDaEbC");
}

static unsigned misses_of_walk(const char *list, int64_t stride)
{
    lw_cache *cache = cache_of(list);
    unsigned misses = 0;
    for (int64_t i = 0; i < 100; i++)
        misses += lw_cache_access(cache, LW_CACHE_L1D, (1 << 20) + i * stride, 8, 7) > LW_CACHE_L1D;
    lw_cache_free(cache);
    return misses;
}

static void prefetchers_follow_their_patterns(void **state)
{
    (void)state;
    assert_int_equal(misses_of_walk("LL=8K:4", 32), 50);
    assert_int_equal(misses_of_walk("LL=8K:4,prefetch=next-line", 32), 1);
    assert_int_equal(misses_of_walk("LL=8K:4,prefetch=next-line", 200), 100);
    assert_int_equal(misses_of_walk("LL=8K:4,prefetch=stride", 200), 3);
    assert_int_equal(misses_of_walk("LL=8K:4,prefetch=both", -256), 3);
}

static void an_access_may_wrap_around(void **state)
{
    (void)state;
    lw_cache *cache = cache_of("LL=8K:4");
    assert_int_equal(lw_cache_access(cache, LW_CACHE_L1D, -4, 8, 0), LW_CACHE_MEMORY);
    assert_int_equal(lw_cache_access(cache, LW_CACHE_L1D, 0, 8, 0), LW_CACHE_L1D);
    lw_cache_free(cache);
}

static void geometries_print_as_they_parse(void **state)
{
    (void)state;
    lw_cache_geometry geometry = lw_cache_host_geometry();
    lw_cache_text complaint, printed = lw_cache_geometry_text(&geometry);
    assert_true(lw_cache_geometry_parse(printed.text, &geometry, &complaint));
    assert_true(lw_cache_geometry_parse("l1d=48KiB:12, L1i=32768:8,L2=1.25M:10,LL=36MB:12,line=64,"
                                        "prefetch=stride,policy=PLRU,inclusive=yes",
                                        &geometry, &complaint));
    printed = lw_cache_geometry_text(&geometry);
    assert_string_equal(printed.text, "L1i=32K:8,L1d=48K:12,L2=1280K:10,LL=36M:12,line=64,"
                                      "policy=plru,inclusive=yes,prefetch=stride");
}

static void impossible_geometries_are_explained(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "expected NAME=VALUE"},
        {"L1d=32K", "SIZE:WAYS"},
        {"L1d=32K:0", "from 1 to 65536 ways"},
        {"L1d=32K:-8", "from 1 to 65536 ways"},
        {"L1d=32K:7", "not a whole number of sets"},
        {"L1d=48K:8", "96 sets"},
        {"L2=0:8", "too small"},
        {"LL=1T:8", "too large"},
        {"L1d=64K:8,LL=32K:8", "LL is smaller than L1d"},
        {"LL=1M:8,LL=2M:8", "twice"},
        {"LL=1M:128,policy=plru", "at most 64 ways"},
        {"line=48", "power of two"},
        {"L3=1M:8", "unknown name 'L3'"},
        {"policy=fifo", "lru or plru"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        lw_cache_geometry geometry = lw_cache_host_geometry();
        lw_cache_text complaint;
        assert_false(lw_cache_geometry_parse(cases[i][0], &geometry, &complaint));
        assert_non_null(strstr(complaint.text, cases[i][1]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_time_stamps),
        cmocka_unit_test(sifting_changes_nothing),
        cmocka_unit_test(skipping_recent_lines_changes_nothing),
        cmocka_unit_test(a_tree_evicts_from_the_other_half),
        cmocka_unit_test(prefetchers_follow_their_patterns),
        cmocka_unit_test(an_access_may_wrap_around),
        cmocka_unit_test(geometries_print_as_they_parse),
        cmocka_unit_test(impossible_geometries_are_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
