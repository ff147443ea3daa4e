/* The scale projector's answer in words: the count, what it means for the cache, the fields that
 * make it up, and the paths. */
#include "project/scale.h"

#include "support/hash.h"
#include "support/search.h"

#include <inttypes.h>

enum {
    MAX_ROWS = 32,
    MAX_CONDITION = 160 /* bytes */
};

static const char *size_text(lw_printout *report, uint64_t bytes)
{
    static const char *const units[] = {" bytes", "K", "M", "G", "T"};
    size_t unit = 0;
    for (; unit + 1 < LW_COUNT(units) && bytes && bytes % 1024 == 0; unit++)
        bytes /= 1024;
    return LW_TEXT(report, "%" PRIu64 "%s", bytes, units[unit]);
}

static const char *count_text(lw_printout *report, lw_line_count lines)
{
    if (lines.least == lines.most)
        return LW_TEXT(report, "%" PRIu64, lines.most);
    return LW_TEXT(report, "%" PRIu64 " to %" PRIu64, lines.least, lines.most);
}

static void write_count(const lw_scaling *scaling, lw_printout *report)
{
    const lw_distillate *distillate = scaling->distillate;
    lw_line_count lines = scaling->lines;
    const char *count = lines.most == 0 ? "no" : count_text(report, lines);
    bool one = lines.most == 0 || (lines.least == 1 && lines.most == 1);
    lw_say(report, "%s (%s level): %s cache %s with %s%s%s.", distillate->function,
           lw_name_level(distillate->level), count, one ? "line changes" : "lines change",
           scaling->symbol, scaling->growths.count ? " outside its loops" : "",
           lw_distillate_covers_all(distillate) ? "" : ", as far as the paths go");
    if (lines.most == 0 && scaling->decides_path && !scaling->growths.count)
        lw_say(report, "%s does decide which path is taken, and paths may touch different lines.",
               scaling->symbol);
}

static void write_capacity(const lw_scaling *scaling, lw_printout *report, uint64_t cache_size)
{
    const char *cache = size_text(report, cache_size);
    uint64_t most = scaling->lines.most;
    if (!lw_scaling_has_capacity(scaling))
        return;
    uint64_t fitting = lw_scaling_values_that_fit(scaling, cache_size);
    lw_say(report,
           "At %" PRIu64 " line%s each, a %s cache holds %" PRIu64
           " values of %s that share no line; %" PRIu64 " outgrow it.",
           most, most == 1 ? "" : "s", cache, fitting, scaling->symbol, fitting + 1);
    if (scaling->ceiling <= cache_size / LW_LINE_SIZE)
        lw_say(report,
               "But values share lines: all of these are in globals that span %" PRIu64
               " lines and fit whole.",
               scaling->ceiling);
}

static void write_growth(const lw_scaling *scaling, lw_printout *report, uint64_t cache_size)
{
    const lw_growth *steepest = lw_scaling_steepest(scaling);
    if (steepest)
        lw_say(report,
               "Each trip of a loop adds up to %g line%s, so a %s cache holds %" PRIu64 " trips.",
               lw_lines_per_trip(steepest), steepest->lines == LW_LINE_SIZE ? "" : "s",
               size_text(report, cache_size), lw_trips_that_fit(steepest, cache_size));
}

/* What a path's loops add, such as `0.125*n + 17`. */
static const char *growth_text(const lw_scaling *scaling, lw_printout *report,
                               const lw_path_scaling *path)
{
    const char *text = "";
    uint64_t tables = 0;
    for (size_t i = 0; i < path->growth_count; i++) {
        const lw_growth *growth = &scaling->growths.items[path->first_growth + i];
        const char *trips = lw_name_term(report->names, growth->trips);
        tables += growth->tables;
        if (growth->lines)
            text = LW_TEXT(report, strchr(trips, ' ') ? "%s + %g*(%s)" : "%s + %g*%s", text,
                           lw_lines_per_trip(growth), trips);
    }
    if (tables)
        text = LW_TEXT(report, "%s + %" PRIu64, text, tables);
    return *text ? LW_TEXT(report, " (loops add up to %s)", text + strlen(" + ")) : "";
}

static const char *touch_text(lw_printout *report, const lw_touch *touch)
{
    const char *field = lw_name_field(report->names, touch->access, touch->offset);
    const char *last = lw_name_last_field(report->names, touch->access, touch->offset);
    if (field && last)
        return LW_TEXT(report, "%s to %s", field, last);
    return field ? field : lw_name_address(report->names, touch->access, touch->offset);
}

static void write_fields(const lw_scaling *scaling, lw_printout *report)
{
    if (!scaling->moving.count)
        return;
    fputc('\n', report->page.file);
    lw_say(report, "  bytes  what changes with %s", scaling->symbol);
    for (size_t i = 0; i < LW_MIN(scaling->moving.count, MAX_ROWS); i++)
        lw_say(report, "  %5" PRIu32 "  %s", scaling->moving.items[i].size,
               touch_text(report, &scaling->moving.items[i]));
    if (scaling->moving.count > MAX_ROWS)
        lw_say(report, "         and %zu more, which --format json lists",
               scaling->moving.count - MAX_ROWS);
}

static bool is_complete(const lw_scaling *scaling, const lw_path_scaling *path)
{
    return lw_end_is_complete(scaling->distillate->nodes.items[path->leaf].end);
}

/* Paths that the table shows as one. */
typedef struct row {
    const lw_path_scaling *first;
    size_t others;
} row;

static void write_row(const lw_scaling *scaling, lw_printout *report, const row *row)
{
    const lw_path_scaling *path = row->first;
    const char *others = row->others ? LW_TEXT(report, ", and %zu more", row->others) : "";
    lw_say(report, "  %10s  %zu%s%s%s%s: %s", count_text(report, path->lines),
           (size_t)(path - scaling->paths.items) + 1, others,
           is_complete(scaling, path) ? "" : " (incomplete)", path->lines.exact ? "" : " (bounds)",
           growth_text(scaling, report, path),
           lw_name_last_branches(report->names, path->leaf, MAX_CONDITION));
}

static int compare_rows(const void *first, const void *second)
{
    const lw_path_scaling *a = ((const row *)first)->first, *b = ((const row *)second)->first;
    return a->lines.most != b->lines.most ? LW_COMPARE(b->lines.most, a->lines.most)
                                          : LW_COMPARE(a, b);
}

/* Where there are many, paths with the same answer share a row. */
static void write_paths(const lw_scaling *scaling, lw_printout *report)
{
    row *rows = LW_NEW(row, scaling->paths.count);
    size_t count = 0;
    lw_map by_answer = {0};
    LW_EACH (path, scaling->paths) {
        uint64_t answer = path->lines.most << 33 | path->lines.least << 2 |
                          (uint64_t)path->lines.exact << 1 | is_complete(scaling, path);
        for (size_t i = 0; i < path->growth_count; i++) {
            const lw_growth *growth = &scaling->growths.items[path->first_growth + i];
            answer = lw_hash_mix(lw_hash_mix(answer, growth->trips->id),
                                 growth->lines << 32 | growth->tables);
        }
        uint64_t *number = lw_map_at(&by_answer, answer);
        if (*number && scaling->paths.count > MAX_ROWS) {
            rows[*number - 1].others++;
        } else {
            rows[count].first = path;
            *number = ++count;
        }
    }
    qsort(rows, count, sizeof *rows, compare_rows);
    fputs("\n       lines  path\n", report->page.file);
    for (size_t i = 0; i < LW_MIN(count, MAX_ROWS); i++)
        write_row(scaling, report, &rows[i]);
    if (count > MAX_ROWS)
        lw_say(report, "              and others with no more lines, which --format json lists");
    free(rows);
    lw_map_free(&by_answer);
}

static void write_doubts(const lw_scaling *scaling, lw_printout *report)
{
    const lw_path_scaling *example = NULL;
    size_t incomplete = 0, inexact = 0;
    LW_EACH (path, scaling->paths) {
        inexact += !path->lines.exact;
        if (!is_complete(scaling, path) && incomplete++ == 0)
            example = path;
    }
    if (inexact || example)
        fputc('\n', report->page.file);
    if (inexact)
        lw_say(
            report,
            "Not exact: the solver gave up on %zu of %zu paths, whose true counts lie within the "
            "bounds shown.",
            inexact, scaling->paths.count);
    if (example) {
        lw_say(report, "Incomplete: %zu of %zu paths stop early, so more lines may change.",
               incomplete, scaling->paths.count);
        lw_say(report, "Path %zu is %s", (size_t)(example - scaling->paths.items) + 1,
               lw_name_end(report->names, example->leaf));
    }
    lw_say_omissions(report, scaling->distillate);
}

static void write_answer(const lw_scale_answer *answer, lw_printout *report)
{
    write_count(answer->scaling, report);
    write_capacity(answer->scaling, report, answer->cache_size);
    write_growth(answer->scaling, report, answer->cache_size);
}

void lw_scale_write_text(const lw_scale_answer *answer, lw_printout *report)
{
    const lw_scaling *scaling = answer->scaling;
    write_answer(answer, report);
    write_fields(scaling, report);
    if ((scaling->paths.count > 1 && scaling->lines.most) || scaling->growths.count)
        write_paths(scaling, report);
    lw_line_maps_write_text(lw_scaling_maps(scaling, report->names), &report->page);
    lw_say_definitions(report);
    write_doubts(scaling, report);
}

void lw_scale_write_html(const lw_scale_answer *answer, lw_printout *report)
{
    lw_html_begin_words(report->html, "answer");
    write_answer(answer, report);
    lw_html_begin_words(report->html, "doubts");
    write_doubts(answer->scaling, report);
    lw_html_add_maps(report->html, lw_scaling_maps(answer->scaling, report->names));
    lw_html_begin_json(report->html, "result");
    lw_scale_write_json(answer, report);
}
