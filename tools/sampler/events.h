/* The perf events that sample the programs which this thread starts. A sample costs 17 microseconds
 * in some virtual machines, so two slow timers run all the time, and a fast one only when asked. */
#ifndef LINEWISE_SAMPLER_EVENTS_H
#define LINEWISE_SAMPLER_EVENTS_H

#include "counters/ring.h"
#include "support/vector.h"

#include <stdint.h>

/* Out of step with each other and with the scheduler's tick, so that no rhythm of a program fools
 * them all. */
enum {
    LW_FAST_NANOSECONDS = 1009000,
    LW_SLOW_NANOSECONDS = 9467000,
    LW_SLOWER_NANOSECONDS = 22549000,
    LW_TIMERS = 3,
};

/* A sample starts with this, and every other record ends with it. */
typedef struct lw_stamp {
    uint32_t process, thread;
    uint64_t time;
} lw_stamp;

/* From a timer, it has ax, bx, cx, dx, si, di, bp, sp, ip and r8 to r15. From a context switch, it
 * is marked as in the kernel, and has cx and ip. */
typedef struct lw_told_sample {
    lw_stamp when;
    uint64_t period, abi, registers[];
} lw_told_sample;

typedef LW_VECTOR(int) lw_event_files;

/* Each has one for each CPU, as an inherited event needs. All write to the rings. */
typedef struct lw_sampling_events {
    LW_VECTOR(lw_ring) rings; /* of the slow timer */
    lw_event_files slower_timers, fast_timers, switches;
} lw_sampling_events;

/* Either way, they are to be closed. The fast timer starts with each program. */
bool lw_sampling_open(lw_sampling_events *events, lw_error *error);
void lw_sampling_close(lw_sampling_events *events);

void lw_sampling_hurry(const lw_sampling_events *events);
void lw_sampling_relax(const lw_sampling_events *events);

#endif
