/* Adds blocks to the shadows, and removes them. */
#include "blocks.h"

#include <errno.h>
#include <sys/mman.h>

enum {
    NODE_BITS = 16,
    NODE_SIZE = sizeof(void *) << NODE_BITS,
    ALIGNMENT_BITS = 4,
};

/* A tree of three levels. Its key has an address's lowest bits on top, so that aligned blocks have
 * neighbouring entries and yet every address has one. */
typedef struct wide_shadow {
    void *root;
} wide_shadow;

lw_heap_view lw_heap;
uint32_t *lw_narrow_regions[LW_REGIONS];
static wide_shadow heap_blocks, own_blocks;
static enum {
    OPERATORS_UNKNOWN,
    OPERATORS_STANDARD,
    OPERATORS_OTHER
} operators;

static void *find_node(void **link)
{
    return __atomic_load_n(link, __ATOMIC_ACQUIRE);
}

static void *make_node(void **link)
{
    void *node = find_node(link);
    return node ? node : lw_install_pages(link, NODE_SIZE);
}

static inline lw_alloc_entry *wide_slot(wide_shadow *shadow, const void *block,
                                        void *(*follow)(void **link))
{
    uint64_t address = (uintptr_t)block & ((1ULL << 3 * NODE_BITS) - 1);
    uint64_t key = address >> ALIGNMENT_BITS | address << (3 * NODE_BITS - ALIGNMENT_BITS);
    void **link = &shadow->root;
    for (int shift = 2 * NODE_BITS; shift >= 0; shift -= NODE_BITS) {
        void **node = follow(link);
        if (!node)
            return NULL;
        link = &node[(uint16_t)(key >> shift)];
    }
    return (lw_alloc_entry *)link;
}

static lw_alloc_entry release(lw_alloc_entry entry)
{
    if (entry)
        lw_count_release(entry & LW_SITE_ID_MASK, entry >> LW_SITE_ID_BITS, 1);
    return entry;
}

static lw_alloc_entry remove_wide(wide_shadow *shadow, const void *block)
{
    lw_alloc_entry *slot = wide_slot(shadow, block, find_node), entry = slot ? *slot : 0;
    if (entry)
        *slot = 0;
    return release(entry);
}

lw_alloc_entry lw_alloc_remove(const void *block)
{
    uint32_t *region = *lw_narrow_region(block), entry = region ? region[lw_granule(block)] : 0;
    if (!entry)
        return remove_wide(&heap_blocks, block);
    region[lw_granule(block)] = 0;
    return release(entry);
}

static bool put_wide(wide_shadow *shadow, const void *block, lw_alloc_entry entry)
{
    lw_alloc_entry *slot = wide_slot(shadow, block, make_node);
    if (slot)
        *slot = entry;
    return slot;
}

static bool put_heap(const void *block, lw_alloc_entry entry)
{
    if (lw_heap != LW_HEAP_SEEN_GLIBC || entry > UINT32_MAX)
        return put_wide(&heap_blocks, block, entry);
    /* Huge pages would save TLB misses, but clearing the first can take a short run longer. */
    uint32_t **link = lw_narrow_region(block);
    uint32_t *region =
        *link ? *link : lw_install_pages((void **)link, LW_REGION_GRANULES * sizeof *region);
    if (region)
        region[lw_granule(block)] = (uint32_t)entry;
    return region;
}

/* Counts a call, and returns the block's entry, or 0 if it has no site. */
static lw_alloc_entry count(size_t size, lw_site *site, bool sees_frees)
{
    unsigned id = lw_charged_site(site);
    lw_note_view(id, sees_frees);
    lw_count_allocation(lw_counter_of(id), size);
    return id ? (lw_alloc_entry)size << LW_SITE_ID_BITS | id : 0;
}

/* An entry that is there already is of a block whose free was not seen, or it was made inside the
 * callee, as by a strdup of the program's own. */
__attribute__((noinline)) static void add_slowly(const void *block, size_t size, lw_site *site)
{
    if (!block)
        return;
    lw_site_id(site); /* which may be what finds out about the heap */
    lw_alloc_remove(block);
    lw_alloc_entry entry = count(size, site, lw_heap != LW_HEAP_UNSEEN);
    if (!put_heap(block, entry))
        release(entry);
}

static void add_wide(wide_shadow *shadow, const void *block, size_t size, lw_site *site,
                     bool sees_frees)
{
    remove_wide(shadow, block);
    lw_alloc_entry entry = count(size, site, sees_frees);
    if (!put_wide(shadow, block, entry))
        release(entry);
}

static inline bool is_simple(const uint32_t *region, size_t size, unsigned id)
{
    return LW_LIKELY(region) && LW_LIKELY(size < LW_NARROW_SIZE_LIMIT) &&
           LW_LIKELY(id < lw_alloc_self.direct_count);
}

static inline void add_simply(uint32_t *slot, size_t size, unsigned id)
{
    *slot = (uint32_t)size << LW_SITE_ID_BITS | id;
    lw_count_allocation(&lw_alloc_self.sites[id], size);
}

static inline void add_fresh(const void *block, size_t size, lw_site *site)
{
    uint32_t *region = *lw_narrow_region(block);
    if (LW_LIKELY(block) && is_simple(region, size, site->id))
        add_simply(&region[lw_granule(block)], size, site->id);
    else
        add_slowly(block, size, site);
}

void lw_alloc_add_fresh(const void *block, size_t size, lw_site *site)
{
    add_fresh(block, size, site);
}

void lw_alloc_add(const void *block, size_t size, lw_site *site)
{
    const uint32_t *region = *lw_narrow_region(block);
    (region && !region[lw_granule(block)] ? add_fresh : add_slowly)(block, size, site);
}

/* Another `new` may put its blocks anywhere, and inside one from malloc(). If it just passes that
 * on, the block changes its site, so that free() finds it. */
__attribute__((noinline)) static void add_unusual_new(const void *block, size_t size, lw_site *site)
{
    if (!block)
        return;
    lw_site_id(site);
    if (lw_alloc_sees_deletes()) {
        add_slowly(block, size, site);
        return;
    }
    const uint32_t *region = *lw_narrow_region(block);
    if (region && region[lw_granule(block)] >> LW_SITE_ID_BITS == size)
        lw_alloc_remove(block);
    add_wide(&heap_blocks, block, size, site, false);
}

void lw_alloc_add_new(const void *block, size_t size, lw_site *site)
{
    (LW_LIKELY(operators == OPERATORS_STANDARD) ? add_fresh : add_unusual_new)(block, size, site);
}

void lw_alloc_remove_new(const void *block)
{
    remove_wide(&heap_blocks, block);
}

void lw_alloc_restore(const void *block, lw_alloc_entry entry)
{
    if (entry && put_heap(block, entry))
        lw_count_return(entry & LW_SITE_ID_MASK, entry >> LW_SITE_ID_BITS);
}

void lw_alloc_add_own(const void *block, size_t size, lw_site *site)
{
    if (block)
        add_wide(&own_blocks, block, size, site, true);
}

void lw_alloc_remove_own(const void *block)
{
    remove_wide(&own_blocks, block);
}

int lw_alloc_sees_frees(void)
{
    return lw_heap != LW_HEAP_UNSEEN;
}

int lw_alloc_sees_deletes(void)
{
    if (operators == OPERATORS_UNKNOWN && lw_heap != LW_HEAP_UNSEEN) {
        operators = OPERATORS_OTHER; /* while the dynamic linker is asked, which may allocate */
        if (lw_has_standard_operators())
            operators = OPERATORS_STANDARD;
    }
    return operators == OPERATORS_STANDARD;
}
