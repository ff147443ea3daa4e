/* A run log that is cut anywhere gives its whole records and says so, and damage is harmless. */
#include "log/reader.h"
#include "support/hash.h"
#include "unit.h"

typedef struct sample {
    lw_log_header header;
    lw_log_frame module_frame;
    uint64_t module[sizeof(lw_log_module) / 8];
    char path[8];
    lw_log_frame unfinished_frame;
    uint64_t unfinished;
    lw_log_frame last_frame;
    uint64_t last[2];
} sample;

static sample make_sample(void)
{
    sample log = {
        .header = {.version = LW_LOG_VERSION, .end = sizeof log},
        .module_frame = {sizeof log.module + sizeof log.path, LW_LOG_MODULE},
        .module = {[3] = 2, [4] = 0xcdab},
        .path = "/a.out",
        .unfinished_frame = {sizeof log.unfinished, LW_LOG_UNFINISHED},
        .last_frame = {sizeof log.last, 1000},
    };
    memcpy(log.header.magic, LW_LOG_MAGIC, sizeof log.header.magic);
    return log;
}

static void gives_what_is_whole(void **state)
{
    (void)state;
    sample bytes = make_sample();
    for (size_t size = 0; size <= sizeof bytes; size++) {
        lw_run_log log;
        lw_error error;
        bool is_read = lw_run_log_parse(&log, "a.lwlog", &bytes, size, &error);
        assert_int_equal(is_read, size >= sizeof bytes.header);
        assert_int_equal(log.records.count,
                         (size >= offsetof(sample, unfinished_frame)) + (size == sizeof bytes));
        assert_int_equal(log.warnings.count, is_read && size < sizeof bytes);
        LW_EACH (warning, log.warnings)
            assert_non_null(strstr(*warning, "a.lwlog is truncated"));
        const lw_log_module *module = lw_run_log_module(&log, offsetof(sample, module));
        assert_int_equal(module != NULL, log.records.count > 0);
        if (module)
            assert_string_equal(lw_log_module_build_id(module).digits, "abcd");
        lw_run_log_free(&log);
    }
}

static void keeps_damaged_records_inside_the_file(void **state)
{
    (void)state;
    uint64_t seed = 0;
    for (unsigned round = 0; round < 20000; round++) {
        sample bytes = make_sample();
        for (unsigned i = 0; i < 3; i++)
            ((uint8_t *)&bytes)[lw_random(&seed) % sizeof bytes] = (uint8_t)lw_random(&seed);
        lw_run_log log;
        lw_error error;
        lw_run_log_parse(&log, "a.lwlog", &bytes, sizeof bytes, &error);
        LW_EACH (record, log.records) {
            assert_true(record->offset + record->size <= sizeof bytes);
            const lw_log_module *module = lw_run_log_module(&log, record->offset);
            if (module)
                assert_true(strlen(module->path) + strlen(lw_log_module_build_id(module).digits) <
                            record->size);
        }
        lw_run_log_free(&log);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gives_what_is_whole),
        cmocka_unit_test(keeps_damaged_records_inside_the_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
