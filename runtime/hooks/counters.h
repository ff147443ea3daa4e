/* Each thread's allocation counters, which it updates with no atomic operation. */
#ifndef LINEWISE_RUNTIME_HOOKS_COUNTERS_H
#define LINEWISE_RUNTIME_HOOKS_COUNTERS_H

#include "site.h"

typedef struct lw_alloc_thread {
    lw_alloc_counter *sites;
    unsigned count;                  /* of `sites` */
    unsigned direct_count;           /* the same, but 0 while a helper is charging its caller */
    unsigned charged;                /* that helper's site */
    const uintptr_t *charging_frame; /* of that helper's wrapper */
    uintptr_t charging_return;       /* the return address in that frame */
} lw_alloc_thread;

extern _Thread_local lw_alloc_thread lw_alloc_self;

/* The thread's counter for `site`. If the log is full, one that nobody reads. */
lw_alloc_counter *lw_counter_of(unsigned site);

/* The id of the site that pays for an allocation at `site`. */
unsigned lw_charged_site(lw_site *site);

/* Has the log say so, if the free of a block of `site` may go unseen. */
static inline void lw_note_view(unsigned site, bool sees_frees)
{
    lw_log_site *record = site && !sees_frees ? lw_site_at(LW_SITE_ALLOC, site)->record : NULL;
    if (record && !record->may_miss_frees)
        record->may_miss_frees = true;
}

/* Brings the site's peak up to date, and then takes up the counter's slack. */
void lw_counter_settle(lw_alloc_counter *counter, unsigned site);

static inline void lw_counter_grow(lw_alloc_counter *counter, size_t size)
{
    if (LW_LIKELY((counter->slack -= (int64_t)size) >= 0))
        return;
    counter->high -= counter->slack;
    counter->slack = 0;
}

static inline void lw_count_allocation(lw_alloc_counter *counter, size_t size)
{
    counter->calls++;
    /* Joined into a vector, the two sums take several times as long to reach the next call. */
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    counter->bytes += size;
    lw_counter_grow(counter, size);
}

/* Returns whether the counter must now be settled. */
static inline bool lw_count_free(lw_alloc_counter *counter, size_t size)
{
    counter->frees++;
    return (counter->slack += (int64_t)size) > LW_ALLOC_MAX_SLACK;
}

/* `size` bytes and `blocks` blocks of `site` are no longer live. */
void lw_count_release(unsigned site, size_t size, int blocks);

/* Takes back the release of a block. */
void lw_count_return(unsigned site, size_t size);

#endif
