/* A set-associative cache hierarchy, for `hitmiss` and for instrumented programs.
 *
 * An access looks up each of its lines in a level, and brings in those that are missing. If one
 * was, that is one miss, and the whole access goes on to the next level. Reads and writes are
 * alike. With LRU, no L2, no inclusion and no prefetch, this is Cachegrind's model.
 *
 * The prefetchers see a data access that misses in L1d or that is the first to use a prefetched
 * line. They bring one line into every level, at once: the next one, or the one a stride ahead
 * once the same site has moved by the same stride twice.
 *
 * A cache is for one thread. Nothing here takes a lock, calls malloc or changes errno. */
#ifndef LINEWISE_RUNTIME_CACHE_MODEL_H
#define LINEWISE_RUNTIME_CACHE_MODEL_H

#include "geometry.h"

/* A line's tag is the address of its last byte, so that 0 is no line. */
typedef struct lw_cache_level {
    /* In a first level, for each set, the tag that its latest access used, or 0. Using that line
     * again changes nothing under any policy, so callers may skip it: see lw_cache_is_recent(). */
    uint64_t *recent;
    uint64_t *tags;  /* `ways` for each set; under LRU, the most recently used first */
    uint64_t *trees; /* under PLRU, one for each set; otherwise NULL */
    uint32_t sets, ways;
    uint32_t *filled; /* the sets that hold something, so that emptying a large cache is cheap */
    uint64_t filled_count;
} lw_cache_level;

enum {
    LW_CACHE_STREAMS = 64
};

typedef struct lw_cache_stream {
    uint64_t site, address, stride;
} lw_cache_stream;

typedef struct lw_cache_batch lw_cache_batch;

typedef struct lw_cache {
    lw_cache_level levels[LW_CACHE_LEVELS];
    unsigned line_shift;
    bool is_plain;
    lw_cache_geometry geometry;
    lw_cache_stream streams[LW_CACHE_STREAMS];
    lw_cache_batch *batch;
    size_t mapped_size;
} lw_cache;

/* LRU, with no inclusion and no prefetch. */
static inline bool lw_cache_is_plain(const lw_cache_geometry *geometry)
{
    return !geometry->is_plru && !geometry->is_inclusive && !geometry->prefetches_next_line &&
           !geometry->prefetches_strides;
}

/* An empty cache, or NULL if there is no memory. Only the sets that are used take any. */
lw_cache *lw_cache_new(const lw_cache_geometry *geometry);
void lw_cache_free(lw_cache *cache);
void lw_cache_empty(lw_cache *cache);

/* Makes an access of at least one byte through `first`, which is LW_CACHE_L1I or LW_CACHE_L1D, and
 * returns the place that had all of it. It missed in every level before that. `site` is any number
 * that tells instructions apart, for the stride prefetcher. */
lw_cache_place lw_cache_look_up(lw_cache *cache, lw_cache_place first, uint64_t address,
                                uint64_t size, uint64_t site);

enum {
    LW_REQUEST_PLACE_SHIFT = 12,
    LW_REQUEST_CALLERS_SHIFT = 16, /* from here up, all of `detail` is the caller's */
    LW_LONGEST_REQUEST = 64,
    LW_MOST_SIFTED = 256,
};

/* A data access, whose size is the low byte of `detail`. Above that the bits are the caller's, but
 * for the four from LW_REQUEST_PLACE_SHIFT, which start as 0. */
typedef struct lw_cache_request {
    uint64_t address, detail;
} lw_cache_request;

/* Makes up to LW_MOST_SIFTED accesses in order, faster than one by one. Those that miss in L1d are
 * moved to the front, and given the place that had them. Returns how many those are. A plain
 * cache with 64-byte lines may have no L1d, and then all of them miss. */
size_t lw_cache_sift(lw_cache *cache, lw_cache_request *requests, size_t count);

/* Whether L1d or L2 has a line, and taking it out of the levels before the last. Another thread may
 * ask the first, if it can bear a wrong answer while the line's set is changing. */
bool lw_cache_holds(const lw_cache *cache, uint64_t address);
void lw_cache_forget(lw_cache *cache, uint64_t address);

/* Whether the access is a hit that changes nothing. Inline code can leave out the first test if the
 * access is no longer than a line and there are two sets or more: the set is that of the first
 * byte, and the tag that of the last. */
static inline bool lw_cache_is_recent(const lw_cache *cache, lw_cache_place first, uint64_t address,
                                      uint64_t size)
{
    const lw_cache_level *level = &cache->levels[first];
    uint64_t tag = (address + size - 1) | (cache->geometry.line_size - 1);
    return tag - address < cache->geometry.line_size &&
           level->recent[(address >> cache->line_shift) & (level->sets - 1)] == tag;
}

/* As lw_cache_look_up(), but quicker for the usual access. */
static inline lw_cache_place lw_cache_access(lw_cache *cache, lw_cache_place first,
                                             uint64_t address, uint64_t size, uint64_t site)
{
    return lw_cache_is_recent(cache, first, address, size)
               ? first
               : lw_cache_look_up(cache, first, address, size, site);
}

#endif
