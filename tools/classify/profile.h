/* The events that were counted in a run, by whatever means: the simulator, the processor's
 * counters, or `perf stat`. A count is a double because multiplexed counts are estimates, and
 * because NAN stands for one that is missing. */
#ifndef LINEWISE_CLASSIFY_PROFILE_H
#define LINEWISE_CLASSIFY_PROFILE_H

#include "support/arena.h"
#include "support/error.h"
#include "support/vector.h"

#include <stdbool.h>
#include <stdint.h>

/* Rates are events for every so many of the unit. */
#define LW_RATE_BASE 1000.0

/* No count, time or threshold in a file is larger, so that no sum or rate can overflow. */
#define LW_LARGEST_FIGURE 1e20

enum {
    LW_MOST_EVENTS = 1024,
    LW_MOST_COUNTS = 1 << 24, /* events times spans */
};

typedef LW_VECTOR(const char *) lw_event_names;

/* The index of `name`, or the list's length if it is not there. */
size_t lw_event_index(const lw_event_names *events, const char *name);

/* The same, but a new name is copied and appended. */
size_t lw_event_add(lw_event_names *events, const char *name, lw_arena *arena);

/* The whole run, a slice of its time, or a function. */
typedef struct lw_counted_span {
    const char *function;
    double start, end; /* of a slice, in seconds */
    double *counts;    /* by event */
} lw_counted_span;

typedef LW_VECTOR(lw_counted_span) lw_span_list;

/* A zeroed profile is empty. All events are added before any span. */
typedef struct lw_profile {
    const char *source; /* the simulator's version, or the processor's model */
    lw_event_names events;
    lw_counted_span whole;
    lw_span_list slices, functions;
    lw_arena arena;
} lw_profile;

/* Fails if the file `name` has more than those limits allow. */
bool lw_profile_can_hold(size_t events, size_t spans, const char *name, lw_error *error);

/* A span in which every count is `count`. */
lw_counted_span lw_profile_span(lw_profile *profile, double count);

/* Makes the whole run the sum of the slices. An event that some slices lack is extrapolated from
 * the others, by their share of the time. */
void lw_profile_sum_slices(lw_profile *profile);

/* The event that counts instructions, under any of its usual names; NULL if there is none. */
const char *lw_profile_instructions(const lw_profile *profile);

/* NAN if the event was not counted. */
double lw_span_count(const lw_profile *profile, const lw_counted_span *span, const char *event);

/* NAN if either was not counted, or the span has none of `unit`. A span counts as at least 100,000
 * instructions long. */
double lw_span_rate(const lw_profile *profile, const lw_counted_span *span, const char *event,
                    const char *unit);

void lw_profile_free(lw_profile *profile);

#endif
