/* A flat map from 64-bit keys to 64-bit values, for hot paths where uthash's node per entry costs
 * too much. A zeroed lw_map is empty. Zero is the value of an absent key. */
#ifndef LINEWISE_SUPPORT_MAP_H
#define LINEWISE_SUPPORT_MAP_H

#include <stddef.h>
#include <stdint.h>

typedef struct lw_map {
    struct lw_map_entry *entries;
    size_t count, capacity;
    uint64_t generation; /* entries of another generation are free, so clearing costs nothing */
} lw_map;

uint64_t lw_map_get(const lw_map *map, uint64_t key);

/* The value of `key`, added as zero if absent. The pointer holds until the next addition. */
uint64_t *lw_map_at(lw_map *map, uint64_t key) __attribute__((returns_nonnull));

static inline void *lw_map_get_pointer(const lw_map *map, uint64_t key)
{
    return (void *)(uintptr_t)lw_map_get(map, key);
}

static inline void lw_map_put_pointer(lw_map *map, uint64_t key, const void *pointer)
{
    *lw_map_at(map, key) = (uintptr_t)pointer;
}

void lw_map_clear(lw_map *map);
void lw_map_free(lw_map *map);

#endif
