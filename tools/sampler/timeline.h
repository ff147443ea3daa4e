/* A log of samples, by process and thread, in order of time. */
#ifndef LINEWISE_SAMPLER_TIMELINE_H
#define LINEWISE_SAMPLER_TIMELINE_H

#include "log/reader.h"
#include "sampler/code.h"
#include "sampler/events.h"

/* A time in which a thread did not wait for anything, though it may have been preempted. Stretches
 * that overlap would run side by side if there were cores enough. */
typedef struct lw_stretch {
    uint64_t start, end;
    uint64_t samples;
} lw_stretch;

/* What one timer has seen of a thread. */
typedef struct lw_timer_view {
    uint64_t period;
    uint64_t since;       /* its last sample, or when the thread got a CPU if that is later */
    bool is_working;      /* the thread, at its last tick */
    uint64_t busy, stops; /* ticks that found it working; those after which the next did not */
} lw_timer_view;

typedef struct lw_sampled_thread {
    uint32_t id, number; /* the first of a process has number 0 */
    uint64_t samples;
    uint64_t stack; /* its stack pointer at its last sample */

    lw_stretch *stretch; /* NULL while it waits */
    uint64_t unsampled;  /* its CPU time since its last sample */
    uint64_t last_seen;  /* its last sample, or when it got a CPU if that is later */
    lw_timer_view timers[LW_TIMERS];
} lw_sampled_thread;

/* A sample whose code is known. */
typedef struct lw_sighting {
    const lw_log_sample *sample;
    const lw_vicinity *vicinity;
    const lw_sampled_thread *thread;
    const lw_stretch *stretch;
    uint64_t ordinal;     /* among its thread's samples */
    uint64_t nanoseconds; /* that it stands for */
} lw_sighting;

/* One address space: a process from a fork or an exec to the next exec. */
typedef struct lw_sampled_process {
    uint32_t id;
    lw_run_log modules; /* a log with only their records */
    LW_VECTOR(lw_sampled_thread *) threads;
    LW_VECTOR(lw_sighting) sightings;
    uint64_t samples, unreadable, nanoseconds;
    bool hides_yields; /* what is logged as a preemption may be one */
} lw_sampled_process;

typedef struct lw_timeline {
    const lw_run_log *log;
    const lw_log_sampling *sampling;
    size_t inherited; /* modules */
    bool has_losses;
    LW_VECTOR(lw_sampled_process *) processes;
    LW_VECTOR(const lw_log_probe *) probes;
    lw_map process_ids, thread_ids;
    lw_code_shelf code;
    lw_arena arena;
} lw_timeline;

/* False if it is no log of samples. Either way, the timeline is to be freed. */
bool lw_timeline_read(lw_timeline *timeline, const lw_run_log *log);
void lw_timeline_free(lw_timeline *timeline);

/* Whether some timer often finds it spinning or in the kernel, just after finding it at work. */
bool lw_thread_is_restless(const lw_sampled_thread *thread);

#endif
