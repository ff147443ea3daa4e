/* The run log of `run --counters`. Its one record is a string of JSON:
 *
 *     {"tree": ..., "events": [NAME...], "slices": [SPAN...], "functions": [SPAN...]}
 *
 * A span is [start, end, function, counts], where a missing count is null. */
#include "counters/meter.h"

#include "host/host.h"
#include "show/escape.h"

#include <jansson.h>
#include <math.h>
#include <unistd.h>

typedef struct {
    const lw_decision_tree *tree;
    const lw_profile *profile;
} content;

static void write_spans(FILE *file, const char *key, const lw_span_list *spans, size_t events)
{
    fprintf(file, ", \"%s\": [", key);
    LW_EACH (span, *spans) {
        fprintf(file, "%s[%.9f, %.9f, ", span == spans->items ? "" : ", ", span->start, span->end);
        lw_write_quoted(file, span->function ? span->function : "");
        for (size_t event = 0; event < events; event++) {
            fputs(event ? ", " : ", [", file);
            fprintf(file, isnan(span->counts[event]) ? "null" : "%.15g", span->counts[event]);
        }
        fputs("]]", file);
    }
    fputc(']', file);
}

static void write_payload(FILE *file, const content *all)
{
    const lw_profile *profile = all->profile;
    json_t *tree = lw_tree_to_json(all->tree);
    fputs("{\"tree\": ", file);
    json_dumpf(tree, file, 0);
    json_decref(tree);
    LW_EACH (event, profile->events) {
        fputs(event == profile->events.items ? ", \"events\": [" : ", ", file);
        lw_write_quoted(file, *event);
    }
    fputc(']', file);
    write_spans(file, "slices", &profile->slices, profile->events.count);
    write_spans(file, "functions", &profile->functions, profile->events.count);
    fputc('}', file);
    do
        fputc('\0', file);
    while (ftell(file) % LW_LOG_ALIGNMENT);
}

static void write_log(FILE *file, const void *context)
{
    char *payload;
    size_t size;
    FILE *memory = open_memstream(&payload, &size);
    write_payload(memory, context);
    fclose(memory);
    lw_log_frame frame = {(uint32_t)size, LW_LOG_COUNTERS};
    lw_log_header header = {.version = LW_LOG_VERSION,
                            .process = (uint32_t)getpid(),
                            .end = sizeof header + sizeof frame + size};
    memcpy(header.magic, LW_LOG_MAGIC, sizeof header.magic);
    fwrite(&header, sizeof header, 1, file);
    fwrite(&frame, sizeof frame, 1, file);
    fwrite(payload, 1, size, file);
    free(payload);
}

bool lw_counter_log_save(const char *path, const lw_decision_tree *tree, const lw_profile *profile,
                         lw_error *error)
{
    return lw_write_private(path, write_log, &(content){tree, profile}, error);
}

static bool is_figure(double figure)
{
    return figure == 0 || (figure >= 1 / LW_LARGEST_FIGURE && figure <= LW_LARGEST_FIGURE);
}

static bool read_counts(lw_counted_span *span, const json_t *counts, size_t events)
{
    for (size_t event = 0; event < events; event++) {
        const json_t *count = json_array_get(counts, event);
        if (json_is_number(count) && is_figure(json_number_value(count)))
            span->counts[event] = json_number_value(count);
        else if (!json_is_null(count))
            return false;
    }
    return true;
}

static bool read_spans(lw_profile *profile, const json_t *array, lw_span_list *spans)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        lw_counted_span span = lw_profile_span(profile, NAN);
        const char *function;
        json_t *counts;
        if (json_unpack(json_array_get(array, i), "[FFso]", &span.start, &span.end, &function,
                        &counts) ||
            !is_figure(span.start) || !is_figure(span.end) || span.end < span.start ||
            !read_counts(&span, counts, profile->events.count))
            return false;
        if (spans == &profile->functions)
            span.function = lw_arena_string(&profile->arena, function);
        LW_PUSH(*spans, span);
    }
    return true;
}

static bool read_profile(lw_profile *profile, const json_t *json)
{
    const json_t *events = json_object_get(json, "events");
    if (json_array_size(events) > LW_MOST_EVENTS)
        return false;
    for (size_t i = 0; i < json_array_size(events); i++) {
        const char *event = json_string_value(json_array_get(events, i));
        if (!event || lw_event_add(&profile->events, event, &profile->arena) != i)
            return false;
    }
    return read_spans(profile, json_object_get(json, "slices"), &profile->slices) &&
           read_spans(profile, json_object_get(json, "functions"), &profile->functions);
}

bool lw_counter_log_read(const lw_run_log *log, const lw_log_record *record, lw_decision_tree *tree,
                         lw_profile *profile, lw_error *error)
{
    const char *text = lw_log_record_string(record, 0);
    json_t *json = text ? json_loads(text, 0, NULL) : NULL;
    bool is_read = json && read_profile(profile, json)
                       ? lw_tree_from_json(tree, json_object_get(json, "tree"), log->path, error)
                       : LW_FAIL(error, "the counts in %s are damaged", log->path);
    if (is_read) {
        profile->source = lw_arena_string(&profile->arena, tree->source);
        lw_profile_sum_slices(profile);
    }
    json_decref(json);
    return is_read;
}
