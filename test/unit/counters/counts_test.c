/* Files in each form that `perf stat -x` writes, with each separator and decimal mark; and the
 * arithmetic of live counters. */
#include "unit.h"

#include "counters/counters.h"
#include "counters/perf_stat.h"

#include <math.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

/* In the text, | is the separator and ^ the locale's decimal mark. */
static const struct sample {
    const char *text, *event;
    double count;
    size_t slices;
} samples[] = {
    {"49||page-faults|791190|100^00|61^932|K/sec\n", "page-faults", 49},
    {"0^79|msec|task-clock|791190|100^00|0^299|CPUs utilized\n", "task-clock", 0.79},
    {"# started on Mon Jan  4 14:09:08 2027\n\n50||r04d2:u|1^00%|816799|100^00||\n", "r04d2:u", 50},
    {"7||cpu/event=0xd2,umask=4/u|5000|33^31||", "cpu/event=0xd2,umask=4/u", 7},
    {"<not supported>||cycles:u|0|100^00||\n", "cycles:u", NAN},
    {"<not counted>||LLC-loads|0|0^00||\n", "LLC-loads", NAN},
    {"a program's own output\n12345678901234||x|9|100^00\n|||||0^52|stalled cycles\n", "x",
     12345678901234},
    {"CPU0|17||x|4800|100^00||\nCPU1|796||x|3436|100^00||\n", "x", 813},
    {"S0-D0-C0|1|926||x|4000|100^00||\nS0-D0-C1|1|2328||x|2400|100^00||\n", "x", 3254},
    {"my-pool-3-4711|5||x|40|100^00||\n7z-4712|6||x|40|100^00||\n", "x", 11},
    /* One event in two groups. */
    {"100||x|50|50^00||\n5||y|50|50^00||\n110||x|50|50^00||\n", "x", 105},
    /* In the second interval the program sleeps. */
    {"     0.100000000|75||x|1116|100^00|67^184|K/sec\n"
     "     0.100000000||||||0^5|a metric\n"
     "     0.200000000|<not counted>||x|0|100^00||\n"
     "     0.250000000|5||x|669|100^00|0^000|/sec\n"
     "         summary|80||x|1785|100^00||\n",
     "x", 80, 3},
    /* In the second interval the event gets no counter. */
    {"     1.000000000|S0|2|30||x|575|25^00||\r\n"
     "     2.000000000|S0|2|<not counted>||x|0|0^00||\r\n"
     "     3.000000000|S0|2|50||x|575|25^00||\r\n",
     "x", 120, 3},
};

static bool read_text(lw_profile *profile, const char *text, const char *separator, char mark,
                      lw_error *error)
{
    FILE *file = fdopen(memfd_create("counts", 0), "w");
    for (; *text; text++)
        *text == '|' ? fputs(separator, file) : fputc(*text == '^' ? mark : *text, file);
    fflush(file);
    char *path = lw_format("/proc/self/fd/%d", fileno(file));
    bool is_read = lw_perf_stat_read(profile, path, "test", error);
    free(path);
    fclose(file);
    return is_read;
}

static void check(const struct sample *sample, const char *separator, char mark)
{
    lw_profile profile = {0};
    lw_error error;
    if (!read_text(&profile, sample->text, separator, mark, &error))
        fail_msg("'%s' in %s: %s", separator, sample->text, error.message);
    double count = lw_span_count(&profile, &profile.whole, sample->event);
    if (strcmp(profile.events.items[0], sample->event) != 0 ||
        profile.slices.count != sample->slices ||
        (isnan(sample->count) ? !isnan(count) : !(fabs(count - sample->count) < 1e-9)))
        fail_msg("'%s' in %s: %g of %s", separator, sample->text, count, profile.events.items[0]);
    lw_profile_free(&profile);
}

static void reads_every_form(void **state)
{
    (void)state;
    static const char *const separators[] = {",", ";",  "\t", " ",   ":", "|",
                                             "/", ", ", "::", " | ", "§"};
    for (size_t i = 0; i < LW_COUNT(samples); i++) {
        for (size_t j = 0; j < LW_COUNT(separators); j++) {
            check(&samples[i], separators[j], '.');
            check(&samples[i], separators[j], ',');
        }
    }
}

static void names_the_fault(void **state)
{
    (void)state;
    static const char *const faults[][2] = {
        {"", "has no counts"},
        {"     1,234      instructions\n", "has no counts"},
        {"5||x|9|100^00||\n1234||instruc", ":2: this is not a count"},
        {"5||x|9|100^00||\n1.2E+10||y|9|100^00||", ":2: this is not a count"},
        {"5||x|9|100^00||\n-5||y|9|100^00||", ":2: this is not a count"},
        {"5||x|9|100^00||\n30,123||y|9|100^00||", ":2: this is not a count"},
        {"5||x|9|100^00||\nn/a||y|9|100^00||", ":2: this is not a count"},
        {"2.000000000|5||x|9|100^00\n1.000000000|5||x|9|100^00\n", ":2: time does not advance"},
    };
    for (size_t i = 0; i < LW_COUNT(faults); i++) {
        lw_profile profile = {0};
        lw_error error = {0};
        if (read_text(&profile, faults[i][0], ",", '.', &error) ||
            !strstr(error.message, faults[i][1]))
            fail_msg("%s: %s", faults[i][0], error.message);
        lw_profile_free(&profile);
    }
}

static void scales_multiplexed_counts(void **state)
{
    (void)state;
    lw_counter_reading before = {100, 1000, 500};
    assert_float_equal(lw_counter_estimate(before, (lw_counter_reading){130, 1400, 600}), 120, 0);
    assert_float_equal(lw_counter_estimate(before, (lw_counter_reading){130, 1400, 900}), 30, 0);
    assert_true(lw_counter_estimate(before, before) == 0);
    assert_true(isnan(lw_counter_estimate(before, (lw_counter_reading){100, 1400, 500})));
}

/* The codes are those that `perf stat -vv` prints. */
static void encodes_events(void **state)
{
    (void)state;
    struct perf_event_attr attributes = {0};
    double scale;
    lw_error error;
    assert_true(lw_event_encode("dTLB-store-misses:u", &attributes, &scale, &error));
    assert_true(attributes.type == 3 && attributes.config == 0x10103 && attributes.exclude_kernel);
    assert_true(lw_event_encode("r04d2", &attributes, &scale, &error));
    assert_true(attributes.type == 4 && attributes.config == 0x4d2 && !attributes.exclude_kernel);
    static const char *const unknown[] = {"", "r", "r4g", "cycles:k", "cycle", "ref-cycles"};
    for (size_t i = 0; i < LW_COUNT(unknown); i++)
        assert_false(lw_event_encode(unknown[i], &attributes, &scale, &error));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_every_form),
        cmocka_unit_test(names_the_fault),
        cmocka_unit_test(scales_multiplexed_counts),
        cmocka_unit_test(encodes_events),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
