/* Finds the separator of a `perf stat -x` file, and adds up its lines. perf has already scaled the
 * count of an event that shared its counter with others. */
#include "counters/perf_stat.h"

#include "host/host.h"
#include "support/hash.h"
#include "support/map.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>

enum {
    LONGEST_SEPARATOR = 8,
    SEARCHED_COLUMNS = 64, /* the first field ends within these */
    SEARCHED_LINES = 500,  /* at each end of the file, for one with a count */
    LARGEST_FILE = 256,    /* MiB */
};

/* An event in one interval and one place. It has several counts if it was in several groups, or if
 * runs were appended to the file; their mean is taken. */
typedef struct {
    size_t event;
    double time, sum;
    unsigned counts;
} reading;

typedef struct {
    const char *path;
    lw_profile *profile;
    char *text, *end; /* each line ends with a zero */
    char separator[LONGEST_SEPARATOR + 1];
    LW_VECTOR(reading) readings;
    lw_map by_key; /* → the index of a reading, from 1 */
    double time;   /* of the last interval, or 0 */
    size_t line_count, interval_count;
} reader;

/* Drops quotes too, which come from spreadsheets, never from perf. */
static void split_lines(reader *in)
{
    in->end = in->text;
    for (const char *next = in->text; *next; next++) {
        bool ends_line = *next == '\n' || *next == '\r';
        next += next[0] == '\r' && next[1] == '\n';
        in->line_count += ends_line;
        if (*next != '"')
            *in->end++ = ends_line ? '\0' : *next;
    }
    *in->end = '\0';
}

/* The separator follows a field that ends in a digit or in `<not ...>`, and makes the line parse.
 */
static bool find_separator_in(const char *line, char *separator)
{
    size_t size = strlen(line);
    for (size_t start = 1; start < LW_MIN(size, SEARCHED_COLUMNS); start++) {
        if (!isdigit((unsigned char)line[start - 1]) && line[start - 1] != '>')
            continue;
        for (size_t length = 1; length <= LONGEST_SEPARATOR && start + length <= size; length++) {
            if (isalnum((unsigned char)line[start + length - 1]))
                break;
            snprintf(separator, length + 1, "%s", line + start);
            if (lw_perf_line_parse(line, separator).kind == LW_PERF_COUNT)
                return true;
        }
    }
    return false;
}

static bool find_separator(reader *in, lw_error *error)
{
    size_t index = 0;
    for (const char *line = in->text; line < in->end; line += strlen(line) + 1) {
        bool is_near_end = index < SEARCHED_LINES || index + SEARCHED_LINES >= in->line_count;
        if (is_near_end && find_separator_in(line, in->separator))
            return true;
        index++;
    }
    return LW_FAIL(error, "%s has no counts in the form that `perf stat -x, -o FILE` writes",
                   in->path);
}

static void add_reading(reader *in, const lw_perf_line *line)
{
    char *name = lw_format("%.*s", (int)line->event_length, line->event);
    size_t event = lw_event_add(&in->profile->events, name, &in->profile->arena);
    free(name);
    uint64_t key = lw_hash_mix(lw_hash_bytes(line->place, line->place_length),
                               lw_hash_mix(lw_hash_bytes(&line->time, sizeof line->time), event));
    uint64_t *number = lw_map_at(&in->by_key, key);
    if (!*number) {
        LW_PUSH(in->readings, (reading){.event = event, .time = line->time});
        *number = in->readings.count;
    }
    if (!isnan(line->count)) {
        in->readings.items[*number - 1].sum += line->count;
        in->readings.items[*number - 1].counts++;
    }
}

static bool read_line(reader *in, const char *text, size_t number, lw_error *error)
{
    lw_perf_line line = lw_perf_line_parse(text, in->separator);
    if (line.kind == LW_PERF_DAMAGED)
        return LW_FAIL(error,
                       "%s:%zu: this is not a count, a unit, an event, a time and a percentage, "
                       "separated by '%s': %.100s",
                       in->path, number, in->separator, text);
    if (line.kind != LW_PERF_COUNT)
        return true;
    if (line.time < in->time || line.time == 0)
        return LW_FAIL(error, "%s:%zu: time does not advance here; keep one run in a file",
                       in->path, number);
    in->interval_count += line.time > in->time;
    in->time = fmax(in->time, line.time);
    add_reading(in, &line);
    return lw_profile_can_hold(in->profile->events.count, in->interval_count, in->path, error);
}

static bool read_lines(reader *in, lw_error *error)
{
    size_t number = 0;
    for (const char *line = in->text; line < in->end; line += strlen(line) + 1)
        if (!read_line(in, line, ++number, error))
            return false;
    return true;
}

static lw_counted_span *slice_ending(lw_profile *profile, double time)
{
    double start = profile->slices.count ? LW_LAST(profile->slices).end : 0;
    if (time > start) {
        lw_counted_span slice = lw_profile_span(profile, NAN);
        slice.start = start;
        slice.end = time;
        LW_PUSH(profile->slices, slice);
    }
    return &LW_LAST(profile->slices);
}

/* A summary after the intervals only repeats them. */
static void add_up(const reader *in)
{
    lw_profile *profile = in->profile;
    profile->whole = lw_profile_span(profile, NAN);
    LW_EACH (one, in->readings) {
        lw_counted_span *span =
            isnan(one->time) ? &profile->whole : slice_ending(profile, one->time);
        double *count = &span->counts[one->event];
        if (one->counts)
            *count = (isnan(*count) ? 0 : *count) + one->sum / one->counts;
    }
    if (profile->slices.count)
        lw_profile_sum_slices(profile);
}

bool lw_perf_stat_read(lw_profile *profile, const char *path, const char *source, lw_error *error)
{
    reader in = {.path = path, .profile = profile};
    profile->source = lw_arena_string(&profile->arena, source);
    in.text = lw_read_text(path, LARGEST_FILE, "a file from `perf stat -x`", error);
    if (in.text)
        split_lines(&in);
    bool is_read = in.text && find_separator(&in, error) && read_lines(&in, error);
    if (is_read)
        add_up(&in);
    free(in.text);
    free(in.readings.items);
    lw_map_free(&in.by_key);
    return is_read;
}
