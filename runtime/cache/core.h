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
    lw_cache *cache;     /* without L1d, if the view has that */
    uint64_t misses;     /* in L1d, so far */
    uint32_t burst;      /* accesses that are still to be sampled */
    uint32_t miss_delay; /* misses until the next is */
    uint64_t transfers;  /* seen, and not yet matched by one that was expected */
    uint64_t last_tick, next_slice;
    uint64_t tlb[LW_TLB_ENTRIES];
    lw_locality recent;
    lw_cache_request missed[LW_MOST_SIFTED];
    lw_cache_view view;
} lw_core;

static inline lw_log_cache_counters *lw_counters_around(int64_t *left)
{
    return (lw_log_cache_counters *)((char *)left - offsetof(lw_log_cache_counters, left));
}

static inline lw_log_site_counts *lw_counts_for(const lw_cache_request *request)
{
    return (lw_log_site_counts *)(request->detail >> LW_REQUEST_COUNTS_SHIFT);
}

/* A request, for what is too rare to need speed. */
typedef struct lw_cache_step {
    uint64_t address, size;
    const lw_watch_site *site;
    lw_log_cache_counters *counters;
} lw_cache_step;

/* For the code of threads that have no core yet, or never will. It has no counters. */
extern LW_HIDDEN lw_cache_view lw_idle_view;
extern LW_EXPORT _Thread_local lw_cache_view *lw_cache_self;

/* The thread, now busy, if it has a core. */
lw_thread *lw_enter_core(void);

/* front.c */

/* Gives a view the geometry's L1d. If that is not of a kind that it can have, returns false, and
 * the view queues every access. */
bool lw_start_front(lw_cache_view *view, const lw_cache_geometry *geometry);

lw_cache_fetch lw_fetch_nothing;
lw_cache_range lw_fetch_range;
bool lw_front_holds(const lw_cache_view *view, uint64_t address);

/* simulate.c */

/* For a queue that has reached its limit. */
void lw_cache_drain(void);
void lw_drain_queue(lw_thread *thread);
lw_cache_step lw_step_of(const lw_cache_request *request);

/* coherence.c */

/* When the second core appears: says that the first has what is in its caches. */
void lw_start_coherence(lw_core *first);

/* Gets the requests' lines from the other cores, as far as they need them. A request whose
 * line another core had taken no longer hits. */
void lw_claim_lines(const lw_thread *thread, lw_cache_request *requests, size_t count);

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
