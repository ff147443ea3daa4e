/* The log of writes, and the reads that one write answers. */
#include "explore/memory/log.h"

enum {
    PAGE_BITS = 8,
    PAGE_BYTES = 1 << PAGE_BITS,
};

/* The latest write to a byte. Having its size here spares a miss in the cache. */
typedef struct __attribute__((packed)) writer {
    uint32_t write;
    uint8_t size;
} writer;

typedef struct lw_store_page {
    int64_t number;
    struct lw_store_page *next; /* another with the same key */
    writer bytes[PAGE_BYTES];
} lw_store_page;

static uint64_t page_key(const lw_lane *lane, int64_t number)
{
    return (uint64_t)(lane->span.part ? lane->span.part->id + 1 : 0) << 32 | (uint32_t)number;
}

static lw_store_page *find_page(lw_store *store, lw_lane *lane, int64_t number)
{
    if (lane->page && lane->page->number == number)
        return lane->page;
    lw_store_page *page = lw_map_get_pointer(&store->pages, page_key(lane, number));
    while (page && page->number != number)
        page = page->next;
    if (page)
        lane->page = page;
    return page;
}

/* Returns the write that the byte had. */
static uint32_t set_writer(lw_store *store, lw_lane *lane, int64_t offset, uint32_t write)
{
    int64_t number = offset >> PAGE_BITS;
    lw_store_page *page = find_page(store, lane, number);
    if (!page) {
        page = LW_ARENA_NEW(&store->arena, lw_store_page, 1);
        page->number = number;
        page->next = lw_map_get_pointer(&store->pages, page_key(lane, number));
        lw_map_put_pointer(&store->pages, page_key(lane, number), page);
    }
    writer *byte = &page->bytes[offset & (PAGE_BYTES - 1)];
    uint32_t before = byte->write;
    *byte = (writer){write, write ? lw_log_at(store, write)->size : 0};
    return before;
}

void lw_log_find(lw_store *store, lw_lane *lane, int64_t offset, unsigned size, uint32_t *writes)
{
    const lw_store_page *page = NULL;
    for (unsigned i = 0; i < size; i++) {
        unsigned place = (offset + i) & (PAGE_BYTES - 1);
        if (i == 0 || place == 0)
            page = find_page(store, lane, (offset + i) >> PAGE_BITS);
        writes[i] = page ? page->bytes[place].write : 0;
    }
}

/* The write of exactly these bytes, if nothing that is later can overlap it; or 0. */
static uint32_t sole_write(lw_store *store, lw_lane *lane, int64_t offset, unsigned size)
{
    const lw_area *area = lane->span.area;
    if (!area->last_write || area->aliases)
        return 0;
    const lw_store_page *page = find_page(store, lane, offset >> PAGE_BITS);
    const lw_write *latest = lw_log_at(store, area->last_write);
    writer first = page ? page->bytes[offset & (PAGE_BYTES - 1)] : (writer){0};
    if (first.size != size || latest->lane->span.part != lane->span.part ||
        first.write < latest->streak)
        return 0;
    for (int64_t at = offset + 1; at < offset + size; at++) {
        if (at % PAGE_BYTES == 0)
            page = find_page(store, lane, at >> PAGE_BITS);
        if (!page || page->bytes[at & (PAGE_BYTES - 1)].write != first.write)
            return 0;
    }
    return first.write;
}

lw_value lw_store_read(lw_store *store, lw_lane *lane, int64_t offset, unsigned size)
{
    uint32_t number = sole_write(store, lane, offset, size);
    return number ? lw_log_at(store, number)->value : lw_log_merge(store, lane, offset, size);
}

void lw_store_write(lw_store *store, lw_lane *lane, int64_t offset, unsigned size, lw_value value)
{
    uint32_t number = sole_write(store, lane, offset, size);
    if (number > store->sealed) {
        lw_log_at(store, number)->value = value;
        return;
    }

    lw_area *area = lane->span.area;
    number = (uint32_t)store->log.count + 1;
    lw_write write = {.lane = lane,
                      .offset = offset,
                      .value = value,
                      .hull = lw_bytes_at(offset, size),
                      .size = size,
                      .previous = lane->last_write,
                      .ordinal = 1,
                      .previous_in_area = area->last_write,
                      .streak = number};
    if (lane->last_write) {
        write.ordinal += lw_log_at(store, lane->last_write)->ordinal;
        write.hull = lw_interval_hull(write.hull, lw_log_at(store, lane->last_write)->hull);
    }
    if (area->last_write && lw_log_at(store, area->last_write)->lane->span.part == lane->span.part)
        write.streak = lw_log_at(store, area->last_write)->streak;
    LW_PUSH(store->log, write);
    for (unsigned i = 0; i < size; i++)
        LW_PUSH(store->covered, set_writer(store, lane, offset + i, number));
    if (!lane->last_write) {
        lane->next_written = area->written;
        area->written = lane;
    }
    lane->last_write = area->last_write = number;
}

uint32_t lw_store_oldest(lw_store *store, lw_lane *lane, int64_t offset, unsigned size)
{
    uint32_t writes[8], oldest = UINT32_MAX;
    lw_log_find(store, lane, offset, size, writes);
    for (unsigned i = 0; i < size; i++)
        oldest = LW_MIN(oldest, writes[i]);
    return oldest;
}

unsigned lw_store_piece(lw_store *store, lw_lane *lane, int64_t offset)
{
    uint32_t writes[8];
    unsigned size = 1;
    lw_log_find(store, lane, offset, 8, writes);
    while (size < 8 && writes[size] == writes[0] && (writes[0] || (offset + size) % 8))
        size++;
    return size;
}

size_t lw_store_seal(lw_store *store)
{
    return store->sealed = store->log.count;
}

void lw_store_undo(lw_store *store, size_t mark)
{
    while (store->log.count > mark) {
        const lw_write *write = &LW_POP(store->log);
        lw_lane *lane = write->lane;
        for (unsigned i = write->size; i-- > 0;)
            set_writer(store, lane, write->offset + i, LW_POP(store->covered));
        lane->last_write = write->previous;
        lane->span.area->last_write = write->previous_in_area;
        if (!lane->last_write)
            lane->span.area->written = lane->next_written;
    }
    store->sealed = mark;
}

size_t lw_store_bytes(const lw_store *store)
{
    return store->arena.size + store->log.capacity * sizeof(lw_write) +
           store->covered.capacity * sizeof(uint32_t);
}

void lw_store_free(lw_store *store)
{
    lw_arena_free(&store->arena);
    lw_map_free(&store->pages);
    free(store->log.items);
    free(store->covered.items);
    free(store->sources.items);
    free(store->table.items);
}
