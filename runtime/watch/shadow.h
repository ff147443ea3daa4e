/* A cell of our own for each granule of the program's address space. Cells start as zero, and take
 * memory only where they are written. */
#ifndef LINEWISE_RUNTIME_WATCH_SHADOW_H
#define LINEWISE_RUNTIME_WATCH_SHADOW_H

#include "support/pages.h"

#include <stdint.h>

enum {
    LW_SHADOW_REGION_BITS = 30,
    LW_SHADOW_REGIONS = 1 << (48 - LW_SHADOW_REGION_BITS),
    LW_PAGE_BITS = 12,
    LW_PAGE_SIZE = 1 << LW_PAGE_BITS,
};

typedef struct lw_shadow {
    void *regions[LW_SHADOW_REGIONS];
} lw_shadow;

/* A constant, so that its arithmetic folds away. */
typedef struct lw_shadow_shape {
    lw_shadow *shadow;
    unsigned granule_bits;
    size_t cell_size;
} lw_shadow_shape;

static inline size_t lw_shadow_region_size(lw_shadow_shape shape)
{
    return shape.cell_size << (LW_SHADOW_REGION_BITS - shape.granule_bits);
}

static inline void **lw_shadow_link(lw_shadow_shape shape, uint64_t address)
{
    return &shape.shadow->regions[(address >> LW_SHADOW_REGION_BITS) % LW_SHADOW_REGIONS];
}

/* NULL if no cell near it has been made. The cells of one page follow each other. */
static inline void *lw_shadow_find(lw_shadow_shape shape, uint64_t address)
{
    char *region = __atomic_load_n(lw_shadow_link(shape, address), __ATOMIC_ACQUIRE);
    uint64_t granule = (address % (1 << LW_SHADOW_REGION_BITS)) >> shape.granule_bits;
    return region ? region + granule * shape.cell_size : NULL;
}

/* NULL if there is no memory. */
static inline void *lw_shadow_make(lw_shadow_shape shape, uint64_t address)
{
    void *cell = lw_shadow_find(shape, address);
    if (__builtin_expect(!!cell, 1))
        return cell;
    lw_install_pages(lw_shadow_link(shape, address), lw_shadow_region_size(shape));
    return lw_shadow_find(shape, address);
}

/* Frees the pages that hold nothing but cells of granules within a range. */
static inline void lw_shadow_release(lw_shadow_shape shape, uint64_t address, uint64_t size)
{
    const uint64_t granule = UINT64_C(1) << shape.granule_bits, step = granule * LW_PAGE_SIZE;
    for (uint64_t at = address + -address % step; at + step <= address + size; at += step) {
        void *cells = lw_shadow_find(shape, at);
        if (cells)
            lw_clear_pages(cells, shape.cell_size * LW_PAGE_SIZE);
    }
}

static inline void lw_shadow_clear(lw_shadow_shape shape)
{
    for (size_t i = 0; i < LW_SHADOW_REGIONS; i++)
        if (shape.shadow->regions[i])
            lw_clear_pages(shape.shadow->regions[i], lw_shadow_region_size(shape));
}

#endif
