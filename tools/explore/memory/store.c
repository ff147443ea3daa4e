/* The log of writes, and the reads that one write answers. */
#include "explore/memory/log.h"

enum {
    PAGE_BITS = 6,
    PAGE_BYTES = 1 << PAGE_BITS,
};

typedef struct lw_page {
    int64_t number;
    struct lw_page *next; /* another with the same key */
    uint32_t writes[PAGE_BYTES];
} lw_page;

static uint64_t page_key(const lw_lane *lane, int64_t number)
{
    return (uint64_t)(lane->span.part ? lane->span.part->id + 1 : 0) << 32 | (uint32_t)number;
}

static lw_page *find_page(lw_store *store, lw_lane *lane, int64_t number)
{
    if (lane->page && lane->page->number == number)
        return lane->page;
    lw_page *page = lw_map_get_pointer(&store->pages, page_key(lane, number));
    while (page && page->number != number)
        page = page->next;
    if (page)
        lane->page = page;
    return page;
}

static uint32_t *writer_of(lw_store *store, lw_lane *lane, int64_t offset)
{
    int64_t number = offset >> PAGE_BITS;
    lw_page *page = find_page(store, lane, number);
    if (!page) {
        page = LW_ARENA_NEW(&store->arena, lw_page, 1);
        page->number = number;
        page->next = lw_map_get_pointer(&store->pages, page_key(lane, number));
        lw_map_put_pointer(&store->pages, page_key(lane, number), page);
    }
    return &page->writes[offset & (PAGE_BYTES - 1)];
}

void lw_log_find(lw_store *store, lw_lane *lane, int64_t offset, unsigned size, uint32_t *writes)
{
    const lw_page *page = NULL;
    for (unsigned i = 0; i < size; i++) {
        unsigned place = (offset + i) & (PAGE_BYTES - 1);
        if (i == 0 || place == 0)
            page = find_page(store, lane, (offset + i) >> PAGE_BITS);
        writes[i] = page ? page->writes[place] : 0;
    }
}

/* The write of exactly these bytes, if nothing that is later can overlap it; or 0. */
static uint32_t sole_write(lw_store *store, lw_lane *lane, int64_t offset, unsigned size)
{
    const lw_area *area = lane->span.area;
    uint32_t writes[8];
    if (!area->last_write || area->aliases)
        return 0;
    lw_log_find(store, lane, offset, size, writes);
    for (unsigned i = 1; i < size; i++)
        if (writes[i] != writes[0])
            return 0;
    const lw_write *latest = lw_log_at(store, area->last_write);
    if (latest->lane->span.part != lane->span.part || writes[0] < latest->streak)
        return 0;
    return lw_log_at(store, writes[0])->size == size ? writes[0] : 0;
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
    for (unsigned i = 0; i < size; i++) {
        uint32_t *writer = writer_of(store, lane, offset + i);
        write.covered[i] = *writer;
        *writer = number;
    }
    LW_PUSH(store->log, write);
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
        for (unsigned i = 0; i < write->size; i++)
            *writer_of(store, lane, write->offset + i) = write->covered[i];
        lane->last_write = write->previous;
        lane->span.area->last_write = write->previous_in_area;
        if (!lane->last_write)
            lane->span.area->written = lane->next_written;
    }
    store->sealed = mark;
}

size_t lw_store_bytes(const lw_store *store)
{
    return store->arena.size + store->log.capacity * sizeof(lw_write);
}

void lw_store_free(lw_store *store)
{
    lw_arena_free(&store->arena);
    lw_map_free(&store->pages);
    free(store->log.items);
    free(store->sources.items);
    free(store->table.items);
}
