/* The sections of the two whole-program modes, and of samples. A log is of one of them at most. */
#include "report/section.h"

#include "sampler/sampler.h"

static void add(lw_report *report, const lw_run_log *log, const lw_log_sites *sites)
{
    (void)sites;
    lw_watched_run run;
    if (lw_watched_open(&run, log)) {
        if (run.process.watches_sharing)
            lw_sharing_add(&report->sharing, &run);
        else
            lw_misses_add(&report->misses, &run);
    }
    LW_EACH (warning, run.warnings)
        LW_PUSH(report->warnings, lw_arena_string(&report->arena, *warning));
    lw_watched_close(&run);
    lw_sharing_add_samples(&report->sharing, log);
}

static void finish(lw_report *report)
{
    lw_misses_finish(&report->misses);
    lw_sharing_finish(&report->sharing);
    LW_EACH (warning, report->sharing.warnings)
        LW_PUSH(report->warnings, *warning);
}

static void free_both(lw_report *report)
{
    lw_misses_free(&report->misses);
    lw_sharing_free(&report->sharing);
}

static bool has_misses(const lw_report *report)
{
    return report->misses.is_present;
}

static void write_misses(const lw_page *page, const lw_report *report)
{
    lw_misses_write_text(page, &report->misses);
}

static void write_misses_json(FILE *file, const lw_report *report)
{
    fputs(",\n \"cache\": ", file);
    lw_misses_write_json(file, &report->misses);
}

const lw_report_section lw_cache_section = {
    add, finish, free_both, has_misses, write_misses, .write_json = write_misses_json};

static bool has_sharing(const lw_report *report)
{
    return report->sharing.source;
}

static void write_sharing(const lw_page *page, const lw_report *report)
{
    lw_sharing_write_text(page, &report->sharing);
}

static void write_sharing_json(FILE *file, const lw_report *report)
{
    fputs(",\n \"sharing\": ", file);
    lw_sharing_write_json(file, &report->sharing);
}

static bool is_bad(const lw_report *report)
{
    return lw_has_false_sharing(&report->sharing) || lw_is_judged(report, LW_CLASS_BAD_FS);
}

static bool can_tell(const lw_report *report)
{
    return has_sharing(report) || lw_verdict_section.is_present(report);
}

const lw_report_section lw_sharing_section = {
    .is_present = has_sharing, write_sharing, write_sharing_json, "bad-fs", is_bad, can_tell};
