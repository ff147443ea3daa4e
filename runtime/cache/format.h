/* What --mode=cache keeps in the run log. It goes on counting in these records.
 * LW_LOG_CACHE_GEOMETRY is a string, as --cache takes it. */
#ifndef LINEWISE_RUNTIME_CACHE_FORMAT_H
#define LINEWISE_RUNTIME_CACHE_FORMAT_H

#include "../watch/format.h"

#include <stdbool.h>
#include <stddef.h>

#define LW_CACHE_VARIABLE "LINEWISE_CACHE"

/* What a decision tree calls these events. When their meaning changes, so must this number, and
 * `linewise train -o tools/train/simulator.tree` makes the tree again. */
#define LW_SIMULATOR "simulator-1"

/* Each is of a kind that processors count. */
typedef enum lw_cache_event {
    /* These five follow from the blocks' counters. */
    LW_INSTRUCTIONS, /* of IR, without those that take no machine instruction */
    LW_LOADS,
    LW_STORES,
    LW_LOCKED_UPDATES,
    LW_ATOMIC_ACCESSES, /* those, and atomic loads and stores */

    LW_L1_FILLS,
    LW_DEMAND_FILLS,     /* those that no prefetcher foresees */
    LW_OFFCORE_REQUESTS, /* what the private caches do not have */
    LW_LL_MISSES,
    LW_L1_TLB_MISSES,
    LW_TLB_MISSES,
    LW_OWNERSHIP_REQUESTS,
    LW_UPGRADES,     /* those for a line that is there, but shared */
    LW_INVALID_HITS, /* the line is there, but another core has taken it */
    LW_SNOOP_HITS_SHARED,
    LW_SNOOP_HITS_EXCLUSIVE,
    LW_SNOOP_HITS_MODIFIED,
    LW_ORDERING_CLEARS, /* snoops that take a line while plain accesses to it are under way */
    LW_CACHE_EVENTS
} lw_cache_event;

typedef struct lw_event_counts {
    uint64_t of[LW_CACHE_EVENTS];
} lw_event_counts;

enum {
    LW_FOUND_IN_L2,
    LW_FOUND_IN_LAST,
    LW_FOUND_IN_MEMORY,
    LW_FOUND_PLACES
};

typedef struct lw_log_site_counts {
    uint64_t further_accesses;       /* of a copy, say, beyond one each time that its block runs */
    uint64_t found[LW_FOUND_PLACES]; /* misses in L1d, by where their lines were */
    uint64_t
        transfers;    /* of its line from another core: seen, or expected of threads side by side */
    uint64_t sampled; /* the accesses that samples have stood for */
    const lw_watch_site *site; /* of no use to a reader */
} lw_log_site_counts;

/* LW_LOG_CACHE_COUNTERS: one function's, in the threads of one seat. A block has run as often as
 * its word in a second array of `block_count` exceeds its word in `left`. The sites' counts follow.
 */
typedef struct lw_log_cache_counters {
    uint32_t function; /* the id of its first byte */
    uint32_t seat;
    uint32_t block_count, site_count;
    lw_event_counts events;
    int64_t left[];
} lw_log_cache_counters;

/* How far a site's counts are from `left`. */
static inline size_t lw_counts_offset(size_t block_count, size_t site)
{
    return sizeof(int64_t[2]) * block_count + sizeof(lw_log_site_counts) * site;
}

static inline size_t lw_counters_size(const lw_watch_function *function)
{
    return sizeof(lw_log_cache_counters) +
           lw_counts_offset(function->block_count, function->site_count);
}

static inline size_t lw_site_index(const lw_watch_site *site)
{
    return (site->place - (uint32_t)sizeof(lw_watch_function)) / (uint32_t)sizeof *site;
}

static inline uint64_t lw_block_runs(const lw_log_cache_counters *counters, uint32_t block)
{
    return (uint64_t)counters->left[counters->block_count + block] -
           (uint64_t)counters->left[block];
}

static inline lw_log_site_counts *lw_counts_of(const lw_log_cache_counters *counters,
                                               const lw_watch_site *site)
{
    return (lw_log_site_counts *)((uintptr_t)counters->left +
                                  lw_counts_offset(counters->block_count, lw_site_index(site)));
}

static inline uint64_t lw_site_accesses(const lw_log_cache_counters *counters,
                                        const lw_watch_site *site)
{
    if (site->kind >= LW_WATCH_HEAP)
        return 0;
    return lw_block_runs(counters, site->block) + lw_counts_of(counters, site)->further_accesses;
}

/* Those that went at least as far as `place`. */
static inline uint64_t lw_misses_from(const lw_log_site_counts *counts, int place)
{
    return place < LW_FOUND_PLACES ? counts->found[place] + lw_misses_from(counts, place + 1) : 0;
}

static inline bool lw_is_atomic(const lw_watch_site *site)
{
    return site->is_atomic || site->kind == LW_WATCH_UPDATE;
}

static inline void lw_add_events(lw_event_counts *sum, const lw_watch_function *function,
                                 const lw_log_cache_counters *counters)
{
    const lw_watch_site *end = function->sites + function->site_count;
    for (uint32_t block = 0; block < function->block_count; block++)
        sum->of[LW_INSTRUCTIONS] += lw_block_runs(counters, block) * ((const uint32_t *)end)[block];
    for (const lw_watch_site *site = function->sites; site < end; site++) {
        if (site->kind < LW_WATCH_HEAP) {
            sum->of[LW_LOADS + site->kind] += lw_site_accesses(counters, site);
            sum->of[LW_ATOMIC_ACCESSES] += lw_is_atomic(site) * lw_site_accesses(counters, site);
            const lw_log_site_counts *counts = lw_counts_of(counters, site);
            sum->of[LW_INSTRUCTIONS] += counts->further_accesses;
            sum->of[LW_L1_FILLS] += lw_misses_from(counts, LW_FOUND_IN_L2);
            sum->of[LW_OFFCORE_REQUESTS] += lw_misses_from(counts, LW_FOUND_IN_LAST);
            sum->of[LW_OWNERSHIP_REQUESTS] +=
                site->kind != LW_WATCH_READ ? lw_misses_from(counts, LW_FOUND_IN_LAST) : 0;
            sum->of[LW_LL_MISSES] += lw_misses_from(counts, LW_FOUND_IN_MEMORY);
        }
    }
    for (int event = LW_L1_FILLS; event < LW_CACHE_EVENTS; event++)
        sum->of[event] += counters->events.of[event];
}

/* LW_LOG_CACHE_SAMPLE: how often samples of a site's accesses and misses fell in one object. */
typedef struct lw_log_cache_sample {
    uint64_t address; /* of the first */
    uint32_t site;
    uint32_t object; /* the site that made it, or 0 for a global */
    uint64_t accesses, l1_misses, last_level_misses;
} lw_log_cache_sample;

/* LW_LOG_CACHE_SLICE: a seat's events up to a time. */
typedef struct lw_log_cache_slice {
    uint64_t nanoseconds; /* from the start */
    uint32_t seat, unused;
    lw_event_counts events;
} lw_log_cache_slice;

_Static_assert(sizeof(lw_log_cache_counters) == 160 && sizeof(lw_log_site_counts) == 56 &&
                   sizeof(lw_log_cache_sample) == 40 && sizeof(lw_log_cache_slice) == 160,
               "a change of layout needs a new LW_LOG_VERSION");

#endif
