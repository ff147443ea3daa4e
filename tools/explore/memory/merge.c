/* A read that several writes may reach. They are laid over the initial bytes, oldest first, each
 * under the condition that it overlaps. */
#include "explore/memory/distance.h"
#include "explore/memory/log.h"
#include "explore/memory/value.h"
#include "support/search.h"

enum {
    SMALLEST_TABLE = 8,      /* writes of numbers that are better looked up than chosen among */
    LARGEST_TABLE = 1 << 20, /* bytes */
};

typedef struct {
    lw_store *store;
    lw_lane *lane;
    int64_t offset;
    unsigned size;
    uint32_t oldest; /* no write up to this one shows through those of the lane's own part */
} reading;

static lw_term *address_part(lw_terms *terms, const lw_lane *lane)
{
    lw_term *base = lane->span.area->base;
    return lane->index ? lw_add(terms, base, lane->index) : base;
}

/* The offsets from the base that these bytes of a lane can be at. */
static lw_interval extent_of(const lw_lane *lane, lw_interval bytes)
{
    return lane->index ? lane->extent : bytes;
}

static bool may_reach(const reading *read, const lw_lane *other, lw_interval written)
{
    return other->span.area != read->lane->span.area ||
           lw_intervals_overlap(extent_of(other, written),
                                extent_of(read->lane, lw_bytes_at(read->offset, read->size)));
}

static bool is_visible(lw_store *store, uint32_t number)
{
    const lw_write *write = lw_log_at(store, number);
    uint32_t writes[8];
    lw_log_find(store, write->lane, write->offset, write->size, writes);
    for (unsigned i = 0; i < write->size; i++)
        if (writes[i] == number)
            return true;
    return false;
}

static void gather_by_write(const reading *read, const lw_lane *other, lw_term *gap)
{
    for (uint32_t number = other->last_write; number > read->oldest;) {
        const lw_write *write = lw_log_at(read->store, number);
        if (may_reach(read, other, lw_bytes_at(write->offset, write->size)) &&
            is_visible(read->store, number))
            LW_PUSH(read->store->sources, {number, gap});
        number = write->previous;
    }
}

/* For a lane that is densely written: goes through the places that the read can be at. */
static void gather_by_place(const reading *read, lw_lane *other, lw_term *gap)
{
    lw_store *store = read->store;
    lw_distance distance = lw_distance_of(store->facts, gap);
    lw_interval written = lw_log_at(store, other->last_write)->hull;
    uint64_t places = (uint64_t)(written.high - written.low) + read->size - 1;
    for (uint64_t i = 0; i < places; i++) {
        int64_t place = written.high - 1 - (int64_t)(places - 1 - i);
        uint64_t skipped = lw_distance_skip(&distance, (int64_t)((uint64_t)place - read->offset));
        if (skipped) {
            i += LW_MIN(skipped, places) - 1;
            continue;
        }
        uint32_t writes[8];
        if (!may_reach(read, other, lw_bytes_at(place, read->size)))
            continue;
        lw_log_find(store, other, place, read->size, writes);
        for (unsigned j = 0; j < read->size; j++)
            if (writes[j] > read->oldest &&
                (!store->sources.count || LW_LAST(store->sources).write != writes[j]))
                LW_PUSH(store->sources, {writes[j], gap});
    }
}

static void gather_lane(const reading *read, lw_lane *other)
{
    lw_store *store = read->store;
    lw_interval written = lw_log_at(store, other->last_write)->hull;
    if (other->span.part == read->lane->span.part || other->last_write <= read->oldest ||
        !may_reach(read, other, written))
        return;
    store->effort++;
    lw_term *gap = lw_sub(store->terms, address_part(store->terms, read->lane),
                          address_part(store->terms, other));
    uint64_t count = lw_log_at(store, other->last_write)->ordinal;
    if (count >= SMALLEST_TABLE && (uint64_t)written.high - (uint64_t)written.low <= 8 * count)
        gather_by_place(read, other, gap);
    else
        gather_by_write(read, other, gap);
}

static void gather_area(const reading *read, const lw_area *area)
{
    for (lw_lane *other = area->written; other; other = other->next_written, lw_work += 2)
        gather_lane(read, other);
}

static int by_age(const void *a, const void *b)
{
    return LW_COMPARE(((const lw_seen_write *)a)->write, ((const lw_seen_write *)b)->write);
}

static void sort_sources(lw_store *store)
{
    lw_seen_write *sources = store->sources.items;
    size_t kept = 1;
    while (kept < store->sources.count && sources[kept - 1].write < sources[kept].write)
        kept++;
    if (kept >= store->sources.count)
        return;
    LW_SORT(store->sources, by_age);
    kept = 0;
    LW_EACH (source, store->sources)
        if (!kept || sources[kept - 1].write != source->write)
            sources[kept++] = *source;
    store->sources.count = kept;
}

static void gather(reading *read)
{
    lw_store *store = read->store;
    uint32_t own[8];
    lw_log_find(store, read->lane, read->offset, read->size, own);
    store->sources.count = 0;
    read->oldest = own[0];
    for (unsigned i = 0; i < read->size; i++) {
        read->oldest = LW_MIN(read->oldest, own[i]);
        if (own[i] && (i == 0 || own[i] != own[i - 1]))
            LW_PUSH(store->sources, {own[i], NULL});
    }
    const lw_area *area = read->lane->span.area;
    gather_area(read, area);
    for (const struct lw_area_link *link = area->aliases; link; link = link->next)
        gather_area(read, link->area);
    sort_sources(store);
}

/* The bytes of the writer's lane that the read can touch; empty if they are too many. */
static lw_interval reach_of(const reading *read, const lw_seen_write *source)
{
    const lw_lane *writer = lw_log_at(read->store, source->write)->lane;
    lw_range gaps = lw_facts_range(read->store->facts, source->gap);
    if (gaps.span <= LARGEST_TABLE)
        return lw_bytes_at(gaps.low + (uint64_t)read->offset, gaps.span + read->size);
    lw_interval extent = read->lane->extent;
    bool bounded = read->lane->index && !writer->index &&
                   writer->span.area == read->lane->span.area &&
                   (uint64_t)extent.high - (uint64_t)extent.low <= LARGEST_TABLE;
    return bounded ? extent : (lw_interval){0};
}

/* Paints `count` sources into the store's table. False if they leave a byte of `reach` out. */
static bool paint(lw_store *store, size_t count, lw_interval reach)
{
    size_t size = (size_t)(reach.high - reach.low), missing = size;
    store->table.count = 0;
    LW_EXTEND(store->table, 2 * size);
    uint8_t *bytes = store->table.items, *painted = bytes + size;
    for (size_t i = 0; i < count; i++) {
        const lw_write *write = lw_log_at(store, store->sources.items[i].write);
        for (unsigned j = 0; j < write->size; j++) {
            uint64_t place = (uint64_t)write->offset + j - (uint64_t)reach.low;
            if (place >= size)
                continue;
            bytes[place] = (uint8_t)(write->value.constant >> 8 * j);
            missing -= !painted[place];
            painted[place] = true;
        }
    }
    return !missing;
}

/* If the oldest sources are numbers that fill all that the read can touch, a lookup in them.
 * Returns how many sources that stands for. */
static size_t look_up(const reading *read, lw_value *value)
{
    lw_store *store = read->store;
    const lw_seen_write *sources = store->sources.items;
    size_t count = 0;
    while (count < store->sources.count && sources[count].gap &&
           sources[count].gap == sources[0].gap &&
           !lw_log_at(store, sources[count].write)->value.part)
        count++;
    if (count < SMALLEST_TABLE)
        return 0;
    lw_interval reach = reach_of(read, sources);
    uint64_t size = (uint64_t)(reach.high - reach.low);
    if (!size || size > 8 * count || !paint(store, count, reach))
        return 0;
    lw_term *place = lw_binary_const(store->terms, LW_OP_ADD, sources->gap,
                                     (uint64_t)read->offset - (uint64_t)reach.low);
    *value = lw_value_of(lw_lookup(
        store->terms, lw_table_new(store->terms, store->table.items, size), place, 8 * read->size));
    return count;
}

static lw_value overlay_maybe(const reading *read, lw_value under, const lw_seen_write *source,
                              const lw_distance *distance)
{
    lw_terms *terms = read->store->terms;
    const lw_write *write = lw_log_at(read->store, source->write);
    unsigned width = 8 * read->size;
    lw_value result = under;
    for (int shift = 1 - (int)write->size; shift < (int)read->size; shift++) {
        uint64_t gap = (uint64_t)write->offset - (uint64_t)read->offset - (uint64_t)shift;
        if (lw_distance_skip(distance, (int64_t)gap))
            continue;
        lw_term *there = lw_binary_const(terms, LW_OP_EQ, source->gap, gap);
        lw_range truth = distance->range.span ? *lw_facts_about(read->store->facts, there)
                                              : lw_range_exactly(1, 1);
        if (truth.zeros)
            continue;
        lw_value spliced =
            lw_value_splice(terms, under, read->size, write->value, write->size, shift);
        if (truth.ones)
            return spliced;
        result = lw_value_of(lw_ite(terms, there, lw_value_term(terms, spliced, width),
                                    lw_value_term(terms, result, width)));
    }
    return result;
}

lw_value lw_log_initial(lw_store *store, const lw_lane *lane, int64_t offset, unsigned size)
{
    lw_term *address = lw_join_constant(store->terms, lane->span.part, (uint64_t)offset, 64);
    return (lw_value){lw_read(store->terms, address, lane->object, 8 * size), 0};
}

lw_value lw_log_merge(lw_store *store, lw_lane *lane, int64_t offset, unsigned size)
{
    reading read = {store, lane, offset, size, 0};
    gather(&read);
    LW_EACH (source, store->sources)
        store->effort += source->gap != NULL;
    lw_value value = {0};
    size_t next = look_up(&read, &value);
    if (!next && !read.oldest)
        value = lw_log_initial(store, lane, offset, size);

    lw_distance distance;
    lw_term *measured = NULL;
    for (; next < store->sources.count; next++) {
        const lw_seen_write *source = &store->sources.items[next];
        const lw_write *write = lw_log_at(store, source->write);
        if (!source->gap) {
            value = lw_value_splice(store->terms, value, size, write->value, write->size,
                                    (int)(write->offset - offset));
            continue;
        }
        if (source->gap != measured)
            distance = lw_distance_of(store->facts, measured = source->gap);
        value = overlay_maybe(&read, value, source, &distance);
    }
    return value;
}
