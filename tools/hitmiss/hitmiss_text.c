/* The hitmiss projector's answer in words: the paths, the curve, and the fields that miss. */
#include "hitmiss/hitmiss.h"

#include "support/search.h"

#include <inttypes.h>
#include <math.h>

enum {
    SHOWN_GAUGES = LW_DATA_GAUGES + 1, /* of code, only the first level */
    COLUMN = 8,
    BAR = 20,
};

static const char *spread_text(lw_printout *report, lw_spread spread)
{
    const char *least = lw_mean_text(report, spread.least),
               *most = lw_mean_text(report, spread.most);
    return strcmp(least, most) == 0 ? least : LW_TEXT(report, "%s-%s", least, most);
}

/* The first `count` gauges that there are: their misses, or without an outcome their names. */
static const char *columns(const lw_hitmiss *result, lw_printout *report,
                           const lw_measurement *outcome, size_t count)
{
    const char *text = "";
    for (size_t i = 0; i < count; i++)
        if (lw_hitmiss_has_gauge(result, &lw_gauges[i]))
            text = LW_TEXT(report, "%s %*s", text, COLUMN,
                           outcome ? spread_text(report, outcome->misses[i]) : lw_gauges[i].name);
    return text;
}

static lw_measurement mean_only(const lw_counts *counts)
{
    lw_measurement outcome = {0};
    lw_outcome_add(&outcome, 0, 1, counts);
    return outcome;
}

static double accesses_of(const lw_counts *counts)
{
    return lw_hits(counts, lw_gauges) + lw_misses(counts, lw_gauges);
}

static void write_path(const lw_hitmiss *result, lw_printout *report, const char *start,
                       const lw_measurement outcomes[LW_TEMPERATURES], const char *end)
{
    lw_say(report, "%s %9s %s %s  %s", start,
           lw_mean_text(report, accesses_of(&outcomes[LW_COLD].mean)),
           columns(result, report, &outcomes[LW_COLD], SHOWN_GAUGES),
           columns(result, report, &outcomes[LW_WARM], SHOWN_GAUGES), end);
}

static void write_paths(const lw_hitmiss *result, lw_printout *report)
{
    const char *names = columns(result, report, NULL, SHOWN_GAUGES);
    size_t places[LW_PRINTED_ROWS], count = lw_heaviest_paths(&result->mix, places);
    lw_say_heading(report, "%25s%*s %*s", "", (int)strlen(names), "cold misses", (int)strlen(names),
                   "warm misses");
    lw_say_in(report, LW_STYLE_STRONG, "  path  weight  accesses %s %s  condition", names, names);
    for (size_t i = 0; i < count; i++) {
        const lw_share *share = &result->mix.paths.items[places[i]];
        const lw_path_misses *path = &result->paths.items[places[i]];
        const char *condition = lw_condition_text(report, share->leaf);
        if (lw_names_progress(report->names, share->leaf).repeats)
            condition =
                LW_TEXT(report, "(%s) %s",
                        lw_name_count(report->names, path->trips, "trip", "trips"), condition);
        write_path(result, report,
                   LW_TEXT(report, "%6" PRIu32 "  %6s", share->number,
                           lw_weight_text(report, share->weight)),
                   path->outcomes, condition);
    }
    lw_say_more(report, result->mix.paths.count);
    const lw_measurement means[] = {mean_only(&result->outcomes[LW_COLD].mean),
                                    mean_only(&result->outcomes[LW_WARM].mean)};
    if (count > 1)
        write_path(result, report, "  mean        ", means, "");
}

static int compare_sites(const void *first, const void *second)
{
    const lw_counts *a = *(const lw_counts *const *)first, *b = *(const lw_counts *const *)second;
    double left = lw_misses(a, lw_gauges), right = lw_misses(b, lw_gauges);
    return fabs(left - right) > 1e-9 ? LW_COMPARE(right, left) : LW_COMPARE(a, b);
}

static void write_sites(const lw_hitmiss *result, lw_printout *report, const lw_site_counts *sites,
                        const char *title)
{
    LW_VECTOR(const lw_counts *) missing = {0};
    LW_EACH (counts, *sites)
        if (lw_misses(counts, lw_gauges) > 0)
            LW_PUSH(missing, counts);
    LW_SORT(missing, compare_sites);
    if (missing.count)
        lw_say_heading(report, "%s  %s, in an average call",
                       columns(result, report, NULL, LW_DATA_GAUGES), title);
    for (size_t i = 0; i < LW_MIN(missing.count, LW_PRINTED_ROWS); i++) {
        const lw_script_site *site = &result->sites.items[missing.items[i] - sites->items];
        lw_measurement outcome = mean_only(missing.items[i]);
        lw_say(report, "%s  %s  %s", columns(result, report, &outcome, LW_DATA_GAUGES),
               lw_field_text(&result->fields.all.items[site->field], &report->arena),
               site->instruction ? lw_name_position(report->names, site->instruction) : "");
    }
    lw_say_more(report, missing.count);
    free((void *)missing.items);
}

static const char *values_text(lw_printout *report, double values)
{
    return lw_name_count(report->names, (uint64_t)llround(values), "value", "values");
}

/* The same without its noun. */
static const char *number_text(lw_printout *report, double values)
{
    const char *text = values_text(report, values);
    return LW_TEXT(report, "%.*s", (int)strcspn(text, " "), text);
}

static void write_turn(const lw_hitmiss *result, lw_printout *report, size_t gauge)
{
    const lw_curve *curve = &result->curve;
    const lw_turn *turn = &curve->turns[gauge];
    const char *level = lw_cache_level_names[lw_gauges[gauge].place], *range = "";
    if (turn->values.least != turn->values.most)
        range =
            LW_TEXT(report, " (%s to %s, by placement)", number_text(report, turn->values.least),
                    number_text(report, turn->values.most));
    if (turn->placements && turn->placements < curve->placements)
        range = LW_TEXT(report, "%s, or in some placements outside this curve", range);
    if (turn->placements)
        lw_say(report, "%s turns at %s%s.", level, values_text(report, turn->values.mean), range);
    else if (turn->is_before)
        lw_say(report, "%s has turned before %s.", level,
               values_text(report, (double)curve->points.items->values));
    else
        lw_say(report, "%s has not turned at %s%s.", level,
               values_text(report, (double)LW_LAST(curve->points).values),
               curve->has_all_values ? ", which is all that the paths allow" : "");
}

/* One bar for all levels: each miss is drawn by the last level that it missed in. */
static const char *bar_text(lw_printout *report, const lw_counts *counts, double longest)
{
    static const char *const shades[LW_DATA_GAUGES] = {"░", "▒", "█"};
    const char *text = "";
    long drawn = 0;
    for (size_t i = LW_DATA_GAUGES; longest > 0 && i-- > 0;)
        for (long end = lround(BAR * lw_misses(counts, &lw_gauges[i]) / longest); drawn < end;
             drawn++)
            text = LW_TEXT(report, "%s%s", text, shades[i]);
    return text;
}

static void write_points(const lw_hitmiss *result, lw_printout *report)
{
    const lw_curve *curve = &result->curve;
    double longest = curve->lines_per_value.mean;
    LW_EACH (point, curve->points)
        longest = LW_MAX(longest, lw_misses(&point->outcome.mean, lw_gauges));
    lw_say_heading(report, "      values%s  misses in an average call",
                   columns(result, report, NULL, LW_DATA_GAUGES));
    LW_EACH (point, curve->points) {
        bool is_flat =
            point < &LW_LAST(curve->points) && lw_misses(&point[1].outcome.mean, lw_gauges) == 0;
        lw_measurement mean = mean_only(&point->outcome.mean);
        if (!is_flat || point == curve->points.items)
            lw_say(report, "%12s%s  %s", number_text(report, (double)point->values),
                   columns(result, report, &mean, LW_DATA_GAUGES),
                   bar_text(report, &mean.mean, longest));
    }
}

static void write_turns(const lw_hitmiss *result, lw_printout *report)
{
    const lw_workload *workload = &result->question->workload;
    const lw_curve *curve = &result->curve;
    if (!curve->points.count) {
        lw_say_heading(report, "No address changes with %s, so it has no miss curve.",
                       workload->symbol);
        return;
    }
    const char *popularity = lw_popularity_names[workload->popularity];
    if (workload->popularity == LW_POPULARITY_ZIPF)
        popularity = LW_TEXT(report, "%s %g", popularity, workload->exponent);
    lw_say_heading(report, "Values of %s (%s): an average call touches %s lines of its own.",
                   workload->symbol, popularity, spread_text(report, curve->lines_per_value));
    for (size_t i = 0; curve->points.count > 1 && i < LW_DATA_GAUGES; i++)
        if (lw_hitmiss_has_gauge(result, &lw_gauges[i]))
            write_turn(result, report, i);
}

static void write_curve(const lw_hitmiss *result, lw_printout *report)
{
    const lw_curve *curve = &result->curve;
    write_turns(result, report);
    if (!curve->points.count)
        return;
    write_points(result, report);
    write_sites(result, report, &curve->sites,
                LW_TEXT(report, "misses with %s",
                        values_text(report, (double)LW_LAST(curve->points).values)));
}

static void write_question(const lw_hitmiss *result, lw_printout *report)
{
    const lw_hitmiss_question *question = result->question;
    lw_say_in(report, LW_STYLE_STRONG, "%s", lw_subject_text(report, &result->mix));
    lw_say(report, "Cache: %s", lw_cache_geometry_text(&question->geometry).text);
    if (question->placements > 1)
        lw_say(report,
               "A range is the spread over %u placements of unknown pointers and free indices.",
               question->placements);
    if (result->excluded)
        lw_say(report, "--set rules out %s.",
               lw_name_count(report->names, result->excluded, "path", "paths"));
}

static void write_doubts(const lw_hitmiss *result, lw_printout *report)
{
    lw_say_doubts(report, &result->mix);
    lw_say_unsolved(report, result->unsolved);
}

void lw_hitmiss_write_text(const lw_hitmiss *result, lw_printout *report)
{
    write_question(result, report);
    if (result->paths.count)
        write_paths(result, report);
    if (result->question->workload.symbol) {
        write_curve(result, report);
    } else {
        write_sites(result, report, &result->site_counts[LW_COLD], "cold misses");
        write_sites(result, report, &result->site_counts[LW_WARM], "warm misses");
    }
    lw_say_definitions(report);
    write_doubts(result, report);
}

static void write_average(const lw_hitmiss *result, lw_printout *report)
{
    const lw_counts *cold = &result->outcomes[LW_COLD].mean,
                    *warm = &result->outcomes[LW_WARM].mean;
    lw_say(report, "Of an average call's %s accesses, %s miss in %s when it is cold, and %s warm.",
           lw_mean_text(report, accesses_of(cold)),
           lw_mean_text(report, lw_misses(cold, lw_gauges)), lw_cache_level_names[lw_gauges->place],
           lw_mean_text(report, lw_misses(warm, lw_gauges)));
}

void lw_hitmiss_write_html(const lw_hitmiss *result, lw_printout *report)
{
    lw_html_begin_words(report->html, "answer");
    if (result->question->workload.symbol)
        write_turns(result, report);
    else if (result->paths.count)
        write_average(result, report);
    lw_html_begin_words(report->html, "question");
    write_question(result, report);
    lw_html_begin_words(report->html, "doubts");
    write_doubts(result, report);
    lw_html_begin_json(report->html, "result");
    lw_hitmiss_write_json(result, report);
}
