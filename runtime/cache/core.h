/* --mode=cache: each seat is a core, with private caches in front of one shared last level. */
#ifndef LINEWISE_RUNTIME_CACHE_CORE_H
#define LINEWISE_RUNTIME_CACHE_CORE_H

#include "format.h"
#include "locality.h"
#include "model.h"
#include "watch/thread.h"

enum {
    LW_TLB_ENTRIES = 2048
};

typedef struct lw_core {
    lw_cache *cache;
    bool can_filter;     /* false unless the last line of a filter's place is the last of its set */
    uint64_t misses;     /* in L1d, so far */
    uint32_t burst;      /* accesses that are still to be sampled */
    uint32_t miss_delay; /* misses until the next is */
    uint64_t transfers;  /* seen, and not yet matched by one that was expected */
    uint64_t last_tick, next_slice;
    uint64_t tlb[LW_TLB_ENTRIES];
    lw_locality recent;
    lw_cache_view view;
} lw_core;

static inline lw_log_cache_counters *lw_counters_around(int64_t *left)
{
    return (lw_log_cache_counters *)((char *)left - offsetof(lw_log_cache_counters, left));
}

/* A request, for what is too rare to need speed. */
typedef struct lw_cache_step {
    uint64_t address, size;
    const lw_watch_site *site;
    lw_log_cache_counters *counters;
} lw_cache_step;

extern LW_EXPORT _Thread_local lw_cache_view *lw_cache_self;

/* The thread, now busy, if it has a core. */
lw_thread *lw_enter_core(void);

/* simulate.c */
void lw_drain_queue(lw_thread *thread);
lw_cache_step lw_step_of(const lw_cache_request *request);

/* coherence.c */

/* When the second core appears: says that the first has what is in its caches. */
void lw_start_coherence(lw_core *first);

/* Gets the requests' lines from the other cores, as far as they need them. */
void lw_claim_lines(const lw_thread *thread, const lw_cache_request *requests, size_t count);

/* samples.c */
void lw_sample_access(lw_thread *thread, const lw_cache_step *step);
void lw_sample_miss(lw_thread *thread, const lw_cache_step *step, lw_cache_place found);

/* counters.c */
extern LW_HIDDEN bool lw_has_idled;
bool lw_is_idle_counter(const void *counter);
void lw_start_slices(void);
void lw_log_slice(const lw_thread *thread);
void lw_counters_of_cache_after_fork(void);

#endif
