/* Reads what `perf stat -x SEPARATOR` writes. */
#ifndef LINEWISE_COUNTERS_PERF_STAT_H
#define LINEWISE_COUNTERS_PERF_STAT_H

#include "classify/profile.h"
#include "support/error.h"

/* Fills an empty profile, which is to be freed either way. The file does not say which processor
 * it is from, so `source` does. The counts of all CPUs and threads are added up, and the intervals
 * of -I become slices. */
bool lw_perf_stat_read(lw_profile *profile, const char *path, const char *source, lw_error *error);

/* One line of such a file. */
typedef struct lw_perf_line {
    enum {
        LW_PERF_COUNT,
        LW_PERF_OTHER,   /* a comment, a further metric, or the program's own output */
        LW_PERF_DAMAGED, /* it begins or ends as a count does */
    } kind;
    double time;       /* the end of its interval; NAN for the whole run */
    const char *place; /* the CPU, core or thread, if any */
    const char *event;
    size_t place_length, event_length;
    double count; /* NAN if it is not supported, or never had a turn on a counter */
} lw_perf_line;

lw_perf_line lw_perf_line_parse(const char *text, const char *separator);

#endif
