/* An object has a cell where it starts, and each further page of it says where that is. */
#include "objects.h"

#include "shadow.h"
#include "sites.h"

enum {
    BLOCK_BITS = 5, /* glibc's blocks are at least this far apart */
    VARIABLE_BITS = 2,
    SIZE_BITS = 64 - LW_SITE_BITS - BLOCK_BITS,
};

typedef struct cell {
    uint64_t size : SIZE_BITS, site : LW_SITE_BITS, past_granule : BLOCK_BITS;
} cell;

typedef struct registry {
    lw_shadow_shape cells, pages;
} registry;

static lw_shadow shadows[4];
static const registry heap = {{&shadows[0], BLOCK_BITS, sizeof(cell)},
                              {&shadows[1], LW_PAGE_BITS, sizeof(uint64_t)}};
static const registry stack = {{&shadows[2], VARIABLE_BITS, sizeof(cell)},
                               {&shadows[3], LW_PAGE_BITS, sizeof(uint64_t)}};

static inline void add(registry kind, uint64_t start, uint64_t size, uint32_t site)
{
    const uint64_t largest = (UINT64_C(1) << SIZE_BITS) - 1;
    cell *first = lw_shadow_make(kind.cells, start);
    if (!first)
        return;
    size = size < largest ? size : largest;
    *first = (cell){size, site, start % (1U << kind.cells.granule_bits)};
    for (uint64_t page = (start | (LW_PAGE_SIZE - 1)) + 1; page < start + size;
         page += LW_PAGE_SIZE) {
        uint64_t *origin = lw_shadow_make(kind.pages, page);
        if (origin)
            *origin = start;
    }
}

static inline void remove_at(registry kind, uint64_t start)
{
    cell *first = lw_shadow_find(kind.cells, start);
    if (first && first->size)
        *first = (cell){0};
}

void lw_add_variable(uint64_t start, uint64_t size, uint32_t site)
{
    for (uint64_t offset = 0; offset < size; offset += 1 << VARIABLE_BITS)
        remove_at(stack, start + offset);
    add(stack, start, size, site);
}

/* The object that starts in the granule of `near`, if it has `address`. */
static inline lw_log_object starting_at(registry kind, uint64_t near, uint64_t address)
{
    const cell *found = lw_shadow_find(kind.cells, near);
    cell first = found ? *found : (cell){0};
    uint64_t start =
        (near >> kind.cells.granule_bits << kind.cells.granule_bits) + first.past_granule;
    return address - start < first.size ? (lw_log_object){start, first.size, first.site, 0}
                                        : (lw_log_object){0};
}

static inline lw_log_object find(registry kind, uint64_t address)
{
    const uint64_t *origin = lw_shadow_find(kind.pages, address);
    lw_log_object object =
        origin && *origin ? starting_at(kind, *origin, address) : (lw_log_object){0};
    if (!lw_shadow_find(kind.cells, address))
        return object;
    uint64_t step = 1U << kind.cells.granule_bits;
    for (uint64_t back = 0; !object.size && back <= address % LW_PAGE_SIZE; back += step)
        object = starting_at(kind, address - back, address);
    return object;
}

/* A page's origin is asked first, so it must not be a block that is gone. That also makes old cells
 * harmless beyond the first page. */
void lw_add_block(uint64_t start, uint64_t size, uint32_t site)
{
    const uint64_t *origin = lw_shadow_find(heap.pages, start);
    if (origin && *origin && starting_at(heap, *origin, start).size)
        remove_at(heap, *origin);
    for (uint64_t at = start + (1 << BLOCK_BITS); at < start + size && (at ^ start) < LW_PAGE_SIZE;
         at += 1 << BLOCK_BITS)
        remove_at(heap, at);
    add(heap, start, size, site);
}

lw_log_object lw_object_at(uint64_t address)
{
    lw_log_object block = find(heap, address);
    return block.size ? block : find(stack, address);
}
