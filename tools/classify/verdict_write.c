/* A verdict as text and as JSON. */
#include "classify/verdict.h"

#include "show/escape.h"

#include <math.h>

static void write_class(const lw_page *page, lw_decision decision)
{
    lw_page_write(page, decision.verdict == LW_CLASS_GOOD ? LW_STYLE_GOOD : LW_STYLE_WARNING,
                  lw_class_names[decision.verdict]);
}

static void write_test(FILE *file, const lw_classification *verdict, const lw_judgement *judgement,
                       const lw_tree_node *test)
{
    double rate = judgement->rates[test->event];
    lw_write_visible(file, verdict->tree.events.items[test->event]);
    if (isnan(rate))
        fputs(" was not counted", file);
    else
        fprintf(file, " %.*f %s %g", rate < 10 ? 3 : 1, rate,
                lw_side_of(test, rate) == LW_SIDE_ABOVE ? ">" : "<=", test->threshold);
}

/* The class, and its tests on one line. */
static void write_row(const lw_page *page, const lw_classification *verdict,
                      const lw_judgement *judgement)
{
    lw_decision decision = judgement->decision;
    write_class(page, decision);
    fprintf(page->file, "%-*s", 8 - (int)strlen(lw_class_names[decision.verdict]),
            decision.is_complete ? "" : "?");
    const char *separator = "";
    for (const lw_tree_node *test = NULL; (test = lw_next_test(verdict, judgement, test));) {
        fputs(separator, page->file);
        write_test(page->file, verdict, judgement, test);
        separator = ", ";
    }
    fputc('\n', page->file);
}

static bool is_alike(const lw_judgement *a, const lw_judgement *b)
{
    return a->decision.verdict == b->decision.verdict &&
           a->decision.is_complete == b->decision.is_complete;
}

/* Neighbours with one verdict take one line, with the tests of the busiest. */
static void write_slices(const lw_page *page, const lw_classification *verdict)
{
    fputs("\n  By time, in seconds\n", page->file);
    const lw_judgement *end = verdict->slices.items + verdict->slices.count;
    for (const lw_judgement *first = verdict->slices.items, *next; first < end; first = next) {
        const lw_judgement *busiest = first;
        for (next = first; next < end && is_alike(first, next); next++)
            if (lw_verdict_share(verdict, next->span) > lw_verdict_share(verdict, busiest->span))
                busiest = next;
        fprintf(page->file, "  %8.3f to %-8.3f ", first->span->start, next[-1].span->end);
        write_row(page, verdict, busiest);
    }
}

static void write_functions(const lw_page *page, const lw_classification *verdict)
{
    fputs("\n  By function, with its share of the run\n", page->file);
    LW_EACH (function, verdict->functions) {
        fprintf(page->file, "  %7.1f%%  ", 100 * lw_verdict_share(verdict, function->span));
        lw_page_write(page, LW_STYLE_STRONG, function->span->function);
        int room = 10 - (int)strlen(function->span->function);
        fprintf(page->file, room < 0 ? "\n%*s" : "%*s", room < 0 ? 23 : room + 1, "");
        write_row(page, verdict, function);
    }
}

void lw_verdict_write_text(const lw_page *page, const lw_classification *verdict)
{
    FILE *file = page->file;
    const lw_judgement *whole = &verdict->whole;
    lw_page_write(page, LW_STYLE_STRONG, "Verdict: ");
    write_class(page, whole->decision);
    fputs(whole->decision.is_complete ? "" : " (incomplete: only the likeliest)", file);
    fputs("\n  From a decision tree, on events from ", file);
    lw_write_visible(file, verdict->tree.source);
    fputs(" per 1,000 ", file);
    lw_write_visible(file, verdict->tree.unit);
    fputs(":\n", file);
    for (const lw_tree_node *test = NULL; (test = lw_next_test(verdict, whole, test));) {
        fputs("    ", file);
        write_test(file, verdict, whole, test);
        fputc('\n', file);
    }
    if (verdict->slices.count > 1)
        write_slices(page, verdict);
    if (verdict->functions.count)
        write_functions(page, verdict);
}

static void write_test_json(FILE *file, const lw_classification *verdict, const lw_tree_node *test,
                            double rate)
{
    fputs("{\"event\": ", file);
    lw_write_quoted(file, verdict->tree.events.items[test->event]);
    fprintf(file, ", \"threshold\": %.15g, ", test->threshold);
    if (isnan(rate))
        fputs("\"rate\": null, \"above\": null}", file);
    else
        fprintf(file, "\"rate\": %.9g, \"above\": %s}", rate,
                lw_side_of(test, rate) == LW_SIDE_ABOVE ? "true" : "false");
}

static void write_members(FILE *file, const lw_classification *verdict,
                          const lw_judgement *judgement)
{
    fprintf(file, "\"verdict\": \"%s\", \"complete\": %s, \"tests\": [",
            lw_class_names[judgement->decision.verdict],
            judgement->decision.is_complete ? "true" : "false");
    for (const lw_tree_node *test = NULL; (test = lw_next_test(verdict, judgement, test));) {
        fputs(test == verdict->tree.root ? "" : ", ", file);
        write_test_json(file, verdict, test, judgement->rates[test->event]);
    }
    fputc(']', file);
}

static void write_array(FILE *file, const char *key, const lw_classification *verdict,
                        const lw_judgements *judgements)
{
    fprintf(file, ",\n  \"%s\": [", key);
    LW_EACH (judgement, *judgements) {
        const lw_counted_span *span = judgement->span;
        fputs(judgement == judgements->items ? "\n    {" : ",\n    {", file);
        if (span->function) {
            fputs("\"function\": ", file);
            lw_write_quoted(file, span->function);
        } else {
            fprintf(file, "\"start\": %.6f, \"end\": %.6f", span->start, span->end);
        }
        fprintf(file, ", \"share\": %.6f, ", lw_verdict_share(verdict, span));
        write_members(file, verdict, judgement);
        fputc('}', file);
    }
    fputc(']', file);
}

static void write_counts(FILE *file, const lw_profile *profile)
{
    fputs(",\n  \"counts\": {", file);
    for (size_t event = 0; event < profile->events.count; event++) {
        fputs(event ? ", " : "", file);
        lw_write_quoted(file, profile->events.items[event]);
        double count = profile->whole.counts[event];
        fprintf(file, isnan(count) ? ": null" : ": %.15g", count);
    }
    fputc('}', file);
}

void lw_verdict_write_json(FILE *file, const lw_classification *verdict)
{
    write_members(file, verdict, &verdict->whole);
    fputs(",\n  \"source\": \"tree\", \"events_from\": ", file);
    lw_write_quoted(file, verdict->tree.source);
    fputs(", \"unit\": ", file);
    lw_write_quoted(file, verdict->tree.unit);
    write_counts(file, &verdict->profile);
    write_array(file, "slices", verdict, &verdict->slices);
    write_array(file, "functions", verdict, &verdict->functions);
}
