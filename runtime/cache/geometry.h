/* The shape and the policies of a cache hierarchy, as --cache spells them. */
#ifndef LINEWISE_RUNTIME_CACHE_GEOMETRY_H
#define LINEWISE_RUNTIME_CACHE_GEOMETRY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* From the core outwards. */
typedef enum lw_cache_place {
    LW_CACHE_L1I,
    LW_CACHE_L1D,
    LW_CACHE_L2,
    LW_CACHE_LL,
    LW_CACHE_MEMORY,
    LW_CACHE_LEVELS = LW_CACHE_MEMORY
} lw_cache_place;

/* "L1i", "L1d", "L2" and "LL". */
extern const char *const lw_cache_level_names[LW_CACHE_LEVELS];

typedef struct lw_cache_shape {
    uint64_t size; /* in bytes; 0 for an L2 that is not there */
    uint32_t ways;
} lw_cache_shape;

typedef struct lw_cache_geometry {
    lw_cache_shape levels[LW_CACHE_LEVELS];
    uint32_t line_size;
    bool is_plru;      /* tree pseudo-LRU; otherwise LRU */
    bool is_inclusive; /* a line that leaves LL leaves every level */
    bool prefetches_next_line, prefetches_strides;
} lw_cache_geometry;

/* Room for a geometry as text, or for a complaint about one. */
typedef struct lw_cache_text {
    char text[256];
} lw_cache_text;

/* The first processor's caches, with LRU and no prefetch. Where the kernel does not tell, they are
 * L1i=32K:8,L1d=32K:8,L2=1M:16,LL=32M:16. */
lw_cache_geometry lw_cache_host_geometry(void);

/* Changes `geometry` by a list such as "L1d=32K:8,LL=32M:16,policy=plru". A list that names LL and
 * not L2 means that there is no L2, as in Cachegrind. */
bool lw_cache_geometry_parse(const char *list, lw_cache_geometry *geometry,
                             lw_cache_text *complaint);

/* A list that gives this geometry on any host. */
lw_cache_text lw_cache_geometry_text(const lw_cache_geometry *geometry);

/* Reads 65536, 48K, 1.25M, 32MB or 2GiB, where a K is 1024. Returns what follows, or NULL. */
const char *lw_read_size(const char *text, double *bytes);

#endif
