/* Which site each live block came from, and its size. That is kept beside the heap, so blocks lie
 * where they would without us, and with no lock, since only a block's owner touches its entry.
 *
 * The narrow shadow has 4 bytes for every 32 of the heap. It takes the small blocks of glibc's
 * malloc, which are at least that far apart, if every free is seen. The wide one takes the rest. */
#ifndef LINEWISE_RUNTIME_HOOKS_BLOCKS_H
#define LINEWISE_RUNTIME_HOOKS_BLOCKS_H

#include "counters.h"

#include <linewise/with/alloc.h>

enum {
    LW_SITE_ID_MASK = (1 << LW_SITE_ID_BITS) - 1, /* an entry has the size above the site */
    LW_NARROW_SIZE_LIMIT = 1 << (32 - LW_SITE_ID_BITS),
    LW_GRANULE_BITS = 5,
    LW_REGION_BITS = 28,
    LW_REGIONS = 1 << (47 - LW_REGION_BITS),
    LW_REGION_GRANULES = 1 << (LW_REGION_BITS - LW_GRANULE_BITS),
};

typedef enum lw_heap_view {
    LW_HEAP_UNSEEN, /* frees are seen only where they are wrapped */
    LW_HEAP_SEEN,
    LW_HEAP_SEEN_GLIBC,
} lw_heap_view;

extern __attribute__((visibility("hidden"))) lw_heap_view lw_heap;
extern __attribute__((visibility("hidden"))) uint32_t *lw_narrow_regions[LW_REGIONS];

static inline uint32_t **lw_narrow_region(const void *block)
{
    return &lw_narrow_regions[((uintptr_t)block >> LW_REGION_BITS) % LW_REGIONS];
}

static inline size_t lw_granule(const void *block)
{
    return ((uintptr_t)block >> LW_GRANULE_BITS) % LW_REGION_GRANULES;
}

/* Whether `new` and `delete` are those of a shared standard library. Not in the archive. */
__attribute__((weak, visibility("hidden"))) bool lw_has_standard_operators(void);

#endif
