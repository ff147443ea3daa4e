/* Open addressing with linear probing. */
#include "support/map.h"

#include "support/bits.h"
#include "support/memory.h"

#include <stdlib.h>

struct lw_map_entry {
    uint64_t key, value, generation;
};

static struct lw_map_entry *probe(const lw_map *map, uint64_t key)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    size_t i = (key * golden_ratio) >> (64 - lw_trailing_zeros(map->capacity));
    while (map->entries[i].generation == map->generation && map->entries[i].key != key)
        i = (i + 1) & (map->capacity - 1);
    return &map->entries[i];
}

static void grow(lw_map *map)
{
    lw_map old = *map;
    map->capacity = LW_MAX(2 * old.capacity, 32);
    map->entries = LW_NEW(struct lw_map_entry, map->capacity);
    map->generation = LW_MAX(old.generation, 1);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].generation == old.generation)
            *probe(map, old.entries[i].key) = old.entries[i];
    free(old.entries);
}

uint64_t lw_map_get(const lw_map *map, uint64_t key)
{
    if (!map->count)
        return 0;
    const struct lw_map_entry *entry = probe(map, key);
    return entry->generation == map->generation ? entry->value : 0;
}

uint64_t *lw_map_at(lw_map *map, uint64_t key)
{
    if (2 * map->count >= map->capacity)
        grow(map);
    struct lw_map_entry *entry = probe(map, key);
    if (entry->generation != map->generation) {
        *entry = (struct lw_map_entry){key, 0, map->generation};
        map->count++;
    }
    return &entry->value;
}

void lw_map_clear(lw_map *map)
{
    map->generation++;
    map->count = 0;
}

void lw_map_free(lw_map *map)
{
    free(map->entries);
    *map = (lw_map){0};
}
