/* Small functions, where the fixed cost of recording a call and the cost of each load show most. */
#include "timing.h"

#include <uthash.h>

#define ENTRY __attribute__((noinline))

enum {
    ITEMS = 4096
};

struct item {
    uint32_t key, hits;
    struct item *next;
    UT_hash_handle hh;
};

struct item items[ITEMS], *table, *buckets[ITEMS];
uint32_t sorted[ITEMS];
uint64_t counters[2];

static uint32_t scrambled(uint64_t i)
{
    return (uint32_t)(i * 0x9e3779b97f4a7c15 >> 32);
}

ENTRY uint64_t count_parity(uint64_t i)
{
    if (i % 4)
        return 0;
    return ++counters[i / 4 % 2];
}

ENTRY uint32_t find_hashed(uint32_t key)
{
    struct item *found;
    HASH_FIND(hh, table, &key, sizeof key, found);
    return found ? ++found->hits : 0;
}

ENTRY uint32_t find_chained(uint32_t key)
{
    for (struct item *item = buckets[scrambled(key) % ITEMS]; item; item = item->next)
        if (item->key == key)
            return ++item->hits;
    return 0;
}

ENTRY size_t find_sorted(uint32_t key)
{
    size_t low = 0, high = ITEMS;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (sorted[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

ENTRY uint32_t add_up(const uint32_t *numbers, size_t count)
{
    uint32_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += numbers[i];
    return sum;
}

static uint32_t count_hit(uint32_t key)
{
    return key + items[key % ITEMS].hits++;
}

static uint32_t translate(uint32_t key)
{
    return sorted[key % ITEMS];
}

uint32_t (*filters[])(uint32_t key) = {translate, count_hit, translate, count_hit, NULL};

ENTRY uint32_t run_filters(uint32_t key)
{
    for (size_t i = 0; filters[i]; i++)
        key = filters[i](key);
    return key;
}

int main(int argc, char **argv)
{
    for (uint32_t i = 0; i < ITEMS; i++) {
        struct item *item = &items[i], **bucket = &buckets[scrambled(3 * i) % ITEMS];
        sorted[i] = item->key = 3 * i;
        item->next = *bucket;
        *bucket = item;
        HASH_ADD(hh, table, key, sizeof item->key, item);
    }
    CASE("count_parity", count_parity(i))
    CASE("find_hashed", find_hashed(scrambled(i) % (2 * ITEMS) * 3))
    CASE("find_chained", find_chained(scrambled(i) % (2 * ITEMS) * 3))
    CASE("find_sorted", find_sorted(scrambled(i) % (3 * ITEMS)))
    CASE("add_up", add_up(sorted + i % 8, 256))
    CASE("run_filters", run_filters(scrambled(i)))
    return 1;
}
