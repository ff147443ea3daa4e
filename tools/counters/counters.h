/* The processor's counters, read through perf_event_open. Events have the names that perf gives
 * them: `cache-misses`, `L1-dcache-load-misses`, or `r04d2` for a raw code. With `:u` after it, an
 * event leaves out the kernel. */
#ifndef LINEWISE_COUNTERS_COUNTERS_H
#define LINEWISE_COUNTERS_COUNTERS_H

#include "classify/profile.h"
#include "support/error.h"

#include <linux/perf_event.h>

/* This processor as a source of events, such as "GenuineIntel-6-8F": vendor, family and model. */
const char *lw_host_processor(lw_arena *arena);

/* Appends the events worth trying on this processor. Some may not exist on it. */
void lw_candidate_events(lw_event_names *events);

/* Sets what identifies the event, and `scale`, which takes its count to what perf would print. */
bool lw_event_encode(const char *event, struct perf_event_attr *attributes, double *scale,
                     lw_error *error);

/* Opens an encoded event for the programs that this thread starts from now on, with all their
 * threads and children, on one CPU or on any if that is -1. Returns -1 on failure. */
int lw_event_open(const char *event, struct perf_event_attr *attributes, int cpu, lw_error *error);

typedef struct lw_counter_reading {
    uint64_t count, enabled, running; /* as the kernel gives them */
} lw_counter_reading;

typedef struct lw_counter {
    int file;
    double scale;
    lw_counter_reading last;
} lw_counter;

/* Zeroed, it has no counters. */
typedef struct lw_counters {
    lw_profile *profile;
    LW_VECTOR(lw_counter) open; /* by event */
} lw_counters;

/* Starts to count an event for the programs that this thread starts, and adds it to the profile. */
bool lw_counters_add(lw_counters *counters, const char *event, lw_error *error);

/* What has been counted since the last call. */
lw_counted_span lw_counters_read(lw_counters *counters);

void lw_counters_close(lw_counters *counters);

/* The count between two readings, scaled up if the event had to share its counter. NAN if it never
 * had a turn. */
double lw_counter_estimate(lw_counter_reading before, lw_counter_reading after);

#endif
