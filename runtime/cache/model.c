/* Replacement in a set, an access's way through the levels, and the prefetchers. */
#include "model.h"

#include "../support/hash.h"
#include "../support/pages.h"
#include "sift.h"

#include <string.h>
#include <sys/mman.h>

enum {
    USED = 1, /* a tag's lowest bit, which is clear in L1d until a prefetched line is first used */
    HOST_LINE = 64
};

/* Room for lw_cache_sift(), which may run on a small stack. */
struct lw_cache_batch {
    uint8_t hits[LW_CACHE_LEVELS][LW_MOST_SIFTED];
    lw_cache_request offcore[LW_MOST_SIFTED];
};

/* Takes `size` bytes of a mapping, which is NULL while its size is being measured. */
static void *carve(char *mapping, size_t *used, size_t size)
{
    size_t start = *used;
    *used += (size + HOST_LINE - 1) / HOST_LINE * HOST_LINE;
    return mapping && size ? mapping + start : NULL;
}

static lw_cache lay_out(const lw_cache_geometry *geometry, char *mapping)
{
    lw_cache cache = {
        .geometry = *geometry,
        .line_shift = (unsigned)__builtin_ctz(geometry->line_size),
        .is_plain = lw_cache_is_plain(geometry),
    };
    size_t *used = &cache.mapped_size;
    carve(mapping, used, sizeof cache);
    for (lw_cache_place place = 0; place < LW_CACHE_LEVELS; place++) {
        lw_cache_shape shape = geometry->levels[place];
        lw_cache_level *level = &cache.levels[place];
        if (!shape.size)
            continue;
        level->ways = shape.ways;
        level->sets = (uint32_t)(shape.size / geometry->line_size / shape.ways);
        size_t words = level->sets * sizeof(uint64_t);
        level->recent = carve(mapping, used, place <= LW_CACHE_L1D ? words : 0);
        level->tags = carve(mapping, used, words * shape.ways);
        level->trees = carve(mapping, used, geometry->is_plru ? words : 0);
        level->filled = carve(mapping, used, level->sets * sizeof *level->filled);
    }
    cache.batch = carve(mapping, used, sizeof *cache.batch);
    return cache;
}

lw_cache *lw_cache_new(const lw_cache_geometry *geometry)
{
    lw_cache *cache = lw_reserve_pages(lay_out(geometry, NULL).mapped_size);
    if (!cache)
        return NULL;
    *cache = lay_out(geometry, (char *)cache);
    return cache;
}

void lw_cache_free(lw_cache *cache)
{
    if (cache)
        munmap(cache, cache->mapped_size);
}

static inline uint64_t *ways_of(const lw_cache_level *level, uint32_t set)
{
    return level->tags + (size_t)set * level->ways;
}

static void empty_level(lw_cache_level *level)
{
    bool is_all = level->filled_count >= level->sets;
    for (uint32_t i = 0; i < (is_all ? level->sets : level->filled_count); i++) {
        uint32_t set = is_all ? i : level->filled[i];
        memset(ways_of(level, set), 0, level->ways * sizeof *level->tags);
        if (level->recent)
            level->recent[set] = 0;
        if (level->trees)
            level->trees[set] = 0;
    }
    level->filled_count = 0;
}

void lw_cache_empty(lw_cache *cache)
{
    for (lw_cache_place place = 0; place < LW_CACHE_LEVELS; place++)
        empty_level(&cache->levels[place]);
    if (cache->geometry.prefetches_strides)
        memset(cache->streams, 0, sizeof cache->streams);
}

static inline uint32_t set_of(const lw_cache *cache, const lw_cache_level *level, uint64_t tag)
{
    uint64_t line = tag >> cache->line_shift;
    uint32_t sets = level->sets;
    return (uint32_t)(__builtin_expect(sets & (sets - 1), 0) ? line % sets : line & (sets - 1));
}

/* `ways` if the line is not there. */
static uint32_t way_of(const lw_cache_level *level, uint32_t set, uint64_t tag)
{
    const uint64_t *ways = ways_of(level, set);
    uint32_t way = 0;
    while (way < level->ways && (ways[way] | USED) != (tag | USED))
        way++;
    return way;
}

/* Searches and shifts in one pass. Empty ways are last. */
static inline uint64_t use_lru(uint64_t *ways, uint32_t count, uint64_t tag)
{
    uint64_t carried = tag;
    for (uint32_t way = 0; way < count; way++) {
        uint64_t held = ways[way];
        ways[way] = carried;
        carried = held;
        if ((held | USED) == (tag | USED) || !held)
            break;
    }
    return carried;
}

/* Each node of a tree halves a range of ways, so their number need not be a power of two. Its bit
 * is the one numbered as the first way of its upper half, and is set if the victim is there. */
static uint32_t plru_victim(uint64_t tree, uint32_t count)
{
    uint32_t low = 0;
    for (uint32_t high = count; high - low > 1;) {
        uint32_t middle = (low + high) / 2;
        *(tree >> middle & 1 ? &low : &high) = middle;
    }
    return low;
}

static uint64_t plru_spare(uint64_t tree, uint32_t count, uint32_t way)
{
    for (uint32_t low = 0, high = count; high - low > 1;) {
        uint32_t middle = (low + high) / 2;
        tree = (tree & ~(UINT64_C(1) << middle)) | (uint64_t)(way < middle) << middle;
        *(way < middle ? &high : &low) = middle;
    }
    return tree;
}

static uint64_t use_plru(lw_cache_level *level, uint32_t set, uint64_t tag)
{
    uint32_t way = way_of(level, set, tag);
    if (way == level->ways)
        way = way_of(level, set, 0);
    if (way == level->ways)
        way = plru_victim(level->trees[set], level->ways);
    level->trees[set] = plru_spare(level->trees[set], level->ways, way);
    uint64_t *ways = ways_of(level, set), held = ways[way];
    ways[way] = tag;
    return held;
}

static void evict(const lw_cache *cache, lw_cache_level *level, uint64_t tag)
{
    uint32_t set = set_of(cache, level, tag), way = way_of(level, set, tag);
    if (way == level->ways)
        return;
    uint64_t *ways = ways_of(level, set);
    for (; !level->trees && way + 1 < level->ways; way++)
        ways[way] = ways[way + 1];
    ways[way] = 0;
    if (level->recent && level->recent[set] == tag)
        level->recent[set] = 0;
}

static void evict_inside(lw_cache *cache, uint64_t tag)
{
    for (lw_cache_place place = 0; place < LW_CACHE_LL; place++)
        if (cache->levels[place].sets)
            evict(cache, &cache->levels[place], tag);
}

/* Makes a line the most recently used of its set. Returns what its way held: the line itself on a
 * hit, and otherwise the victim or 0. `is_plain` is a constant, which folds the options away. */
__attribute__((always_inline)) static inline uint64_t use(lw_cache *cache, lw_cache_place place,
                                                          uint64_t tag, bool is_plain)
{
    lw_cache_level *level = &cache->levels[place];
    uint32_t set = set_of(cache, level, tag);
    uint64_t *ways = ways_of(level, set);
    if (!ways[0] && level->filled_count < level->sets)
        level->filled[level->filled_count++] = set;
    if (place <= LW_CACHE_L1D)
        level->recent[set] = tag;
    uint64_t held =
        !is_plain && level->trees ? use_plru(level, set, tag) : use_lru(ways, level->ways, tag);
    if (!is_plain && place == LW_CACHE_LL && cache->geometry.is_inclusive && held && held != tag)
        evict_inside(cache, held);
    return held;
}

static inline lw_cache_place behind(const lw_cache *cache, lw_cache_place place)
{
    if (place >= LW_CACHE_L2)
        return place + 1;
    return cache->levels[LW_CACHE_L2].sets ? LW_CACHE_L2 : LW_CACHE_LL;
}

static inline uint64_t tag_of(const lw_cache *cache, uint64_t address)
{
    return address | (cache->geometry.line_size - 1);
}

bool lw_cache_holds(const lw_cache *cache, uint64_t address)
{
    uint64_t tag = tag_of(cache, address);
    for (lw_cache_place place = LW_CACHE_L1D; place < LW_CACHE_LL; place++) {
        const lw_cache_level *level = &cache->levels[place];
        if (level->sets && way_of(level, set_of(cache, level, tag), tag) < level->ways)
            return true;
    }
    return false;
}

void lw_cache_forget(lw_cache *cache, uint64_t address)
{
    evict_inside(cache, tag_of(cache, address));
}

static void prefetch(lw_cache *cache, uint64_t address)
{
    const lw_cache_level *first = &cache->levels[LW_CACHE_L1D];
    uint64_t tag = tag_of(cache, address);
    if (way_of(first, set_of(cache, first, tag), tag) < first->ways)
        return;
    use(cache, LW_CACHE_L1D, tag ^ USED, false);
    lw_cache_place place = behind(cache, LW_CACHE_L1D);
    while (place < LW_CACHE_MEMORY && use(cache, place, tag, false) != tag)
        place++;
}

static void follow_stride(lw_cache *cache, uint64_t address, uint64_t site)
{
    lw_cache_stream *stream = &cache->streams[lw_bucket(site, LW_CACHE_STREAMS)];
    uint64_t stride = stream->site == site && stream->address ? address - stream->address : 0;
    if (stride && stride == stream->stride)
        prefetch(cache, address + stride);
    *stream = (lw_cache_stream){site, address, stride};
}

__attribute__((noinline)) static lw_cache_place
look_up_any(lw_cache *cache, lw_cache_place first, uint64_t address, uint64_t size, uint64_t site)
{
    uint64_t line_size = cache->geometry.line_size, last = tag_of(cache, address + size - 1);
    bool is_news = false; /* to the prefetchers */
    lw_cache_place place = first;
    for (; place < LW_CACHE_MEMORY; place = behind(cache, place)) {
        bool is_miss = false;
        for (uint64_t tag = tag_of(cache, address); tag != last + line_size; tag += line_size) {
            uint64_t held = use(cache, place, tag, false);
            is_miss |= (held | USED) != tag;
            is_news |= held != tag;
        }
        if (!is_miss)
            break;
    }
    if (is_news && first == LW_CACHE_L1D && cache->geometry.prefetches_next_line)
        prefetch(cache, last + 1);
    if (is_news && first == LW_CACHE_L1D && cache->geometry.prefetches_strides)
        follow_stride(cache, address, site);
    return place;
}

static inline lw_cache_place look_behind(lw_cache *cache, uint64_t tag)
{
    if (cache->levels[LW_CACHE_L2].sets && use(cache, LW_CACHE_L2, tag, true) == tag)
        return LW_CACHE_L2;
    return use(cache, LW_CACHE_LL, tag, true) == tag ? LW_CACHE_LL : LW_CACHE_MEMORY;
}

lw_cache_place lw_cache_look_up(lw_cache *cache, lw_cache_place first, uint64_t address,
                                uint64_t size, uint64_t site)
{
    uint64_t tag = tag_of(cache, address);
    if (!cache->is_plain || size - 1 > tag - address)
        return look_up_any(cache, first, address, size, site);
    return use(cache, first, tag, true) == tag ? first : look_behind(cache, tag);
}

/* Sets `hits[i]` to 0 if request i misses. */
static void sift_level(lw_cache *cache, lw_cache_place place, const lw_cache_request *requests,
                       size_t count, uint8_t *hits)
{
    lw_cache_level *level = &cache->levels[place];
    level->filled_count = level->sets;
    if (lw_sift_level(level, requests, count, hits))
        return;
    for (size_t i = 0; i < count; i++) {
        uint64_t first = tag_of(cache, requests[i].address),
                 last = tag_of(cache, requests[i].address + (uint8_t)requests[i].detail - 1);
        hits[i] = use(cache, place, first, true) == first;
        hits[i] &= last == first || use(cache, place, last, true) == last;
    }
}

/* Copies the requests that miss in a level to `missed`, and returns how many they are. */
static size_t keep_missed(lw_cache *cache, lw_cache_place place, const lw_cache_request *requests,
                          size_t count, lw_cache_request *missed)
{
    uint8_t *hits = cache->batch->hits[place];
    sift_level(cache, place, requests, count, hits);
    lw_cache_request *kept = missed;
    for (size_t i = 0; i < count; i++) {
        *kept = requests[i];
        kept += !hits[i];
    }
    return (size_t)(kept - missed);
}

static void set_place(lw_cache_request *request, lw_cache_place place)
{
    request->detail |= (uint64_t)place << LW_REQUEST_PLACE_SHIFT;
}

/* A level cannot affect the one before it, so the batch goes through one at a time. */
static size_t sift_by_levels(lw_cache *cache, lw_cache_request *requests, size_t count)
{
    const lw_cache_level *first = &cache->levels[LW_CACHE_L1D];
    if (first->sets) {
        count = keep_missed(cache, LW_CACHE_L1D, requests, count, requests);
        memset(first->recent, 0, first->sets * sizeof *first->recent);
    }

    lw_cache_batch *batch = cache->batch;
    const uint8_t *in_second = batch->hits[LW_CACHE_L2], *in_last = batch->hits[LW_CACHE_LL];
    if (cache->levels[LW_CACHE_L2].sets)
        sift_level(cache, LW_CACHE_LL, batch->offcore,
                   keep_missed(cache, LW_CACHE_L2, requests, count, batch->offcore),
                   batch->hits[LW_CACHE_LL]);
    else
        sift_level(cache, LW_CACHE_LL, requests, count, batch->hits[LW_CACHE_LL]);
    for (size_t i = 0; i < count; i++) {
        unsigned is_offcore = !in_second[i];
        set_place(&requests[i], LW_CACHE_L2 + is_offcore + (is_offcore & !*in_last));
        in_last += is_offcore;
    }
    return count;
}

size_t lw_cache_sift(lw_cache *cache, lw_cache_request *requests, size_t count)
{
    if (cache->is_plain && cache->geometry.line_size == LW_SIFTED_LINE_SIZE)
        return sift_by_levels(cache, requests, count);
    lw_cache_request *missed = requests;
    for (const lw_cache_request *next = requests; next < requests + count; next++) {
        lw_cache_place found = lw_cache_look_up(cache, LW_CACHE_L1D, next->address,
                                                (uint8_t)next->detail, next->detail);
        *missed = *next;
        set_place(missed, found);
        missed += found != LW_CACHE_L1D;
    }
    return (size_t)(missed - requests);
}
