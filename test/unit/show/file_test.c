/* The distillate file: what is saved comes back, and nothing that loads can crash a reader. */
#include "sample.h"

#include "distillate/format.h"
#include "support/hash.h"

#include <unistd.h>

static lw_bytes saved(const lw_distillate *distillate)
{
    char path[] = P_tmpdir "/linewise-XXXXXX";
    lw_error error;
    lw_bytes file = {0};
    close(mkstemp(path));
    assert_true(lw_distillate_save(distillate, path, &error));
    assert_true(lw_container_read(path, &file, &error));
    unlink(path);
    return file;
}

static lw_bytes sample_file(sample_shape shape)
{
    lw_distillate *distillate = sample_new(shape);
    lw_bytes file = saved(distillate);
    lw_distillate_free(distillate);
    return file;
}

static lw_distillate *decoded(lw_bytes file, lw_error *error)
{
    return lw_distillate_decode((lw_trace){file.items, file.count}, "f", error);
}

static void assert_same_files(lw_bytes a, lw_bytes b)
{
    assert_int_equal(a.count, b.count);
    assert_memory_equal(a.items, b.items, a.count);
    free(a.items);
    free(b.items);
}

static void assert_refused(lw_bytes file, const char *words)
{
    lw_error error;
    assert_null(decoded(file, &error));
    if (!strstr(error.message, words))
        fail_msg("'%s' does not say '%s'", error.message, words);
}

static void seal(lw_bytes file)
{
    lw_file_checksum checksum = lw_hash_bytes(file.items, file.count - sizeof checksum);
    memcpy(file.items + file.count - sizeof checksum, &checksum, sizeof checksum);
}

static void what_is_loaded_shows_and_saves_the_same(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < 40; seed++) {
        lw_error error;
        lw_distillate *original = sample_new((sample_shape){seed, seed % 9, 3, 0, false});
        lw_bytes file = saved(original);
        lw_distillate *loaded = decoded(file, &error);
        assert_non_null(loaded);
        for (format format = FORMAT_TREE; format <= FORMAT_PYTHON; format++) {
            char *before = shown(original, format), *after = shown(loaded, format);
            assert_string_equal(before, after);
            free(before);
            free(after);
        }
        assert_same_files(file, saved(loaded));
        lw_distillate_free(loaded);
        lw_distillate_free(original);
    }
}

static void the_order_of_terms_does_not_show(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < 20; seed++)
        assert_same_files(sample_file((sample_shape){seed, 5, 3, 0, false}),
                          sample_file((sample_shape){seed, 5, 3, 0, true}));
}

static void each_refusal_names_its_cause(void **state)
{
    (void)state;
    lw_bytes file = sample_file((sample_shape){1, 2, 2, 0, false});
    for (size_t size = 1; size < file.count; size++)
        assert_refused((lw_bytes){file.items, size, 0}, "is truncated");
    assert_refused((lw_bytes){file.items, 0, 0}, "is not a distillate");
    assert_refused((lw_bytes){file.items + 1, file.count - 1, 0}, "is not a distillate");
    for (size_t at = sizeof(lw_file_header); at < file.count; at++) {
        file.items[at] ^= 4;
        assert_refused(file, "its checksum is wrong");
        file.items[at] ^= 4;
    }
    file.items[offsetof(lw_file_header, version)]++;
    assert_refused(file, "newer Linewise");
    free(file.items);
}

/* The checksum is put right, so that only the checks on the contents stand in the way. */
static void damage_is_refused_or_harmless(void **state)
{
    (void)state;
    unsigned accepted = 0, refused = 0;
    for (uint64_t round = 0; round < 20; round++) {
        lw_bytes file = sample_file((sample_shape){round, 2, 2, 0, false});
        uint64_t seed = round << 32;
        for (unsigned i = 0; i < 300; i++) {
            lw_error error;
            uint8_t *byte = &file.items[random_below(&seed, file.count)], kept = *byte;
            *byte = i % 2 ? kept + 1 - 2 * random_below(&seed, 2) : random_operand(&seed, 8);
            seal(file);
            lw_distillate *distillate = decoded(file, &error);
            *(distillate ? &accepted : &refused) += 1;
            for (format format = FORMAT_TREE; distillate && format <= FORMAT_PYTHON; format++)
                free(shown(distillate, format));
            if (!distillate || i % 8) /* some damage stays, and builds up */
                *byte = kept;
            lw_distillate_free(distillate);
        }
        free(file.items);
    }
    assert_in_range(accepted, 500, 5500);
    assert_in_range(refused, 500, 5500);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_loaded_shows_and_saves_the_same),
        cmocka_unit_test(the_order_of_terms_does_not_show),
        cmocka_unit_test(each_refusal_names_its_cause),
        cmocka_unit_test(damage_is_refused_or_harmless),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
