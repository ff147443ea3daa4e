/* The section on what a decision tree says of the run: good, bad-fs or bad-ma. */
#include "report/section.h"

#include "counters/counters.h"
#include "counters/meter.h"
#include "counters/perf_stat.h"
#include "host/host.h"

/* Counts of two runs would need one tree, and their slices one clock. */
static bool claim(lw_report *report, const char *path, lw_error *error)
{
    if (report->verdict.path)
        return LW_FAIL(error, "%s and %s both have counts of events; report each by itself",
                       report->verdict.path, path);
    report->verdict.path = lw_arena_string(&report->arena, path);
    return true;
}

static bool add_perf_stat(lw_report *report, const char *path, lw_error *error)
{
    const char *processor = report->verdict.processor;
    return claim(report, path, error) &&
           lw_perf_stat_read(&report->verdict.reached.profile, path,
                             processor ? processor : lw_host_processor(&report->arena), error);
}

bool lw_report_add_file(lw_report *report, const char *path, lw_error *error)
{
    if (lw_is_run_log(path))
        return lw_report_add(report, path, error);
    if (report->verdict.tree_path)
        return add_perf_stat(report, path, error);
    lw_profile profile = {0};
    bool is_perf_stat = lw_perf_stat_read(&profile, path, "", error);
    lw_profile_free(&profile);
    if (!is_perf_stat)
        return lw_report_add(report, path, error);
    return LW_FAIL(error,
                   "%s is from `perf stat`: give --tree, with a tree that `linewise train` "
                   "has made for its processor",
                   path);
}

bool lw_add_counters(lw_report *report, const lw_run_log *log, lw_error *error)
{
    lw_classification *verdict = &report->verdict.reached;
    LW_EACH (record, log->records)
        if (record->type == LW_LOG_COUNTERS &&
            !(claim(report, log->path, error) &&
              lw_counter_log_read(log, record, &verdict->tree, &verdict->profile, error)))
            return false;
    return true;
}

static bool add_simulated(lw_report *report, lw_error *error)
{
    lw_classification *verdict = &report->verdict.reached;
    if (!claim(report, "the run in cache mode", error))
        return false;
    lw_misses_list_events(&report->misses, &verdict->profile);
    char *path = lw_install_path("simulator.tree");
    bool is_loaded = report->verdict.tree_path || lw_tree_load(&verdict->tree, path, error);
    free(path);
    return is_loaded;
}

bool lw_report_classify(lw_report *report, lw_error *error)
{
    if (report->misses.is_present && !add_simulated(report, error))
        return false;
    lw_classification *verdict = &report->verdict.reached;
    const char *path = report->verdict.path, *tree_path = report->verdict.tree_path;
    if (!path)
        return !tree_path || LW_FAIL(error, "--tree needs counts of events: from --mode=cache, "
                                            "`run --counters` or `perf stat -x,`");
    if (tree_path) {
        lw_tree_free(&verdict->tree);
        if (!lw_tree_load(&verdict->tree, tree_path, error))
            return false;
    }
    if (!lw_verdict_reach(verdict, path, error))
        return false;
    if (!verdict->whole.decision.is_complete)
        LW_PUSH(report->warnings,
                lw_arena_format(&report->arena,
                                "the verdict is incomplete: %s has no count of an event that "
                                "decides it",
                                path));
    return true;
}

static void free_verdict(lw_report *report)
{
    lw_verdict_free(&report->verdict.reached);
}

static bool is_present(const lw_report *report)
{
    return report->verdict.reached.whole.span;
}

/* False sharing by atomics or locks has the counts of true sharing, which the tree calls good. */
static bool has_much_traffic(const lw_report *report)
{
    const uint64_t *events = report->misses.events.of;
    return events[LW_SNOOP_HITS_MODIFIED] > LW_MAX(events[LW_INSTRUCTIONS] / 1000, 1000);
}

static void write_text(const lw_page *page, const lw_report *report)
{
    lw_verdict_write_text(page, &report->verdict.reached);
    if (lw_is_judged(report, LW_CLASS_BAD_FS))
        fputs("\n  --mode=sharing names the objects and the fields.\n", page->file);
    else if (has_much_traffic(report))
        fputs(
            "\n  Lines often move between cores here. Counts cannot tell whether atomics and locks "
            "share\n  them truly or falsely; --mode=sharing can.\n",
            page->file);
}

/* Beside a log that has findings, those give the verdict on sharing. */
static void write_json(FILE *file, const lw_report *report)
{
    fprintf(file, ",\n \"%s\": {", report->sharing.source ? "classifier" : "sharing");
    lw_verdict_write_json(file, &report->verdict.reached);
    fputs(",\n  \"findings\": []}", file);
}

bool lw_is_judged(const lw_report *report, lw_class label)
{
    lw_decision decision = report->verdict.reached.whole.decision;
    return decision.is_complete && decision.verdict == label;
}

static bool has_bad_accesses(const lw_report *report)
{
    return lw_is_judged(report, LW_CLASS_BAD_MA);
}

const lw_report_section lw_verdict_section = {
    .free = free_verdict,
    .is_present = is_present,
    .write_text = write_text,
    .write_json = write_json,
    .finding = "bad-ma",
    .has_finding = has_bad_accesses,
    .can_tell = is_present,
};
