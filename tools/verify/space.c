/* Pages stay mapped from one run to the next, since the next path mostly touches the same ones. */
#include "verify/space.h"

#include "support/hash.h"

#define STRAY_DATA "its witness has data where there can be none"

enum {
    MAX_KEPT_PAGES = 2048
};

static uint64_t page_start(uint64_t address)
{
    return address & -(uint64_t)LW_PAGE_SIZE;
}

void lw_space_reset(lw_native_space *space, const uint64_t *regions, uint64_t seed)
{
    space->regions = regions;
    space->seed = seed;
    space->obstacle = space->excuse = NULL;
    space->may_fault = false;
    space->run++;
    if (space->pages.count <= MAX_KEPT_PAGES)
        return;
    while (space->pages.count) {
        lw_native_page *page = LW_POP(space->pages);
        if (page->mapped)
            munmap(lw_pointer(page->address), LW_PAGE_SIZE);
        free(page);
    }
    lw_map_clear(&space->by_address);
}

/* Copies the part of the `size` bytes at `address` that is on the page. */
static void paint(lw_native_page *page, uint64_t address, const void *bytes, uint64_t size)
{
    uint64_t from = LW_MAX(address, page->address);
    uint64_t to = LW_MIN(address + size, page->address + LW_PAGE_SIZE);
    if (from < to)
        memcpy(page->initial + (from - page->address), (const char *)bytes + (from - address),
               to - from);
}

static void paint_global(const lw_native_space *space, lw_native_page *page,
                         const lw_global *global)
{
    uint64_t start = space->regions[global->region];
    paint(page, start + global->offset, global->bytes, global->size);
    for (size_t i = 0; i < global->fixup_count; i++) {
        const lw_fixup *fixup = &global->fixups[i];
        uint64_t field = start + fixup->offset;
        uint64_t target = space->regions[fixup->target] + (uint64_t)fixup->addend;
        uint64_t value = fixup->relative ? target - field : target;
        paint(page, field, &value, fixup->size);
    }
}

static int rights_of(lw_global_kind kind)
{
    switch (kind) {
    case LW_GLOBAL_CODE:
        return PROT_READ | PROT_EXEC;
    case LW_GLOBAL_CONSTANT:
        return PROT_READ;
    default:
        return PROT_READ | PROT_WRITE;
    }
}

/* Paints what a region has from `offset` up to `end`, and adds the rights that this needs. */
static void paint_region(const lw_native_space *space, lw_native_page *page, uint32_t region,
                         uint64_t offset, uint64_t end)
{
    lw_program *program = space->program;
    while (offset < end) {
        const lw_global *global =
            program->methods->global_at(program, lw_location_at(region, offset));
        if (!global) {
            offset++;
            continue;
        }
        page->rights |= rights_of(global->kind);
        page->has_constants |= !(rights_of(global->kind) & PROT_WRITE);
        if (global->bytes)
            paint_global(space, page, global);
        offset = global->size ? global->offset + global->size : end;
    }
}

static void fill_with_noise(lw_native_page *page, uint64_t seed)
{
    seed = lw_hash_mix(seed, page->address);
    for (size_t i = 0; i < LW_PAGE_SIZE; i += sizeof seed) {
        uint64_t noise = lw_random(&seed);
        memcpy(page->initial + i, &noise, sizeof noise);
    }
}

static void make(const lw_native_space *space, lw_native_page *page)
{
    page->made = space->run;
    page->rights = PROT_NONE;
    page->has_constants = page->has_stray_data = false;
    if (space->is_blank)
        memset(page->initial, 0, LW_PAGE_SIZE);
    else
        fill_with_noise(page, space->seed);
    if (page->address < LW_ADDRESS_LOW || page->address >= LW_ADDRESS_END)
        return;

    for (uint32_t region = 0; region < space->program->regions.count; region++) {
        uint64_t start = space->regions[region];
        uint64_t from = LW_MAX(start, page->address);
        uint64_t to = LW_MIN(start + space->program->regions.items[region].size,
                             page->address + LW_PAGE_SIZE);
        if (from < to)
            paint_region(space, page, region, from - start, to - start);
    }
    if (page->rights == PROT_NONE) /* the program has nothing here, so a pointee may */
        page->rights = PROT_READ | PROT_WRITE;
}

static lw_native_page *page_at(lw_native_space *space, uint64_t address)
{
    uint64_t *place = lw_map_at(&space->by_address, page_start(address));
    if (!*place) {
        LW_PUSH(space->pages, LW_NEW(lw_native_page, 1));
        LW_LAST(space->pages)->address = page_start(address);
        *place = space->pages.count;
    }
    lw_native_page *page = space->pages.items[*place - 1];
    if (page->made != space->run)
        make(space, page);
    return page;
}

uint64_t lw_space_initial(lw_native_space *space, uint64_t address, unsigned size)
{
    uint64_t value = 0;
    for (uint64_t at = address + size; at-- != address;)
        value = value << 8 | page_at(space, at)->initial[at % LW_PAGE_SIZE];
    return value;
}

bool lw_space_is_constant(lw_native_space *space, uint64_t address, uint64_t size)
{
    lw_location location;
    for (uint64_t at = address; at != address + size; at++) {
        if (!page_at(space, at)->has_constants || !lw_space_locate(space, at, &location))
            continue;
        const lw_global *global = space->program->methods->global_at(space->program, location);
        if (global && !(rights_of(global->kind) & PROT_WRITE))
            return true;
    }
    return false;
}

void lw_space_set(lw_native_space *space, uint64_t address, unsigned size, uint64_t value)
{
    for (uint64_t at = address; at != address + size; at++, value >>= 8) {
        lw_native_page *page = page_at(space, at);
        uint8_t *byte = &page->initial[at % LW_PAGE_SIZE];
        /* An assumption may read through a pointer that the path never follows. */
        if (page->rights == PROT_NONE)
            page->has_stray_data = true;
        else if (*byte != (uint8_t)value &&
                 (!(page->rights & PROT_WRITE) || lw_space_is_constant(space, at, 1)))
            space->obstacle = STRAY_DATA;
        *byte = (uint8_t)value;
    }
}

/* MAP_FIXED_NOREPLACE is what keeps the code under test out of this process's own memory. */
static bool map(lw_native_page *page)
{
    page->protection = PROT_READ | PROT_WRITE;
    page->mapped =
        mmap(lw_pointer(page->address), LW_PAGE_SIZE, page->protection,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == lw_pointer(page->address);
    return page->mapped;
}

static bool protect(lw_native_page *page, int protection)
{
    if (page->protection != protection &&
        mprotect(lw_pointer(page->address), LW_PAGE_SIZE, protection) != 0)
        return false;
    page->protection = protection;
    return true;
}

static bool show(lw_native_page *page)
{
    if (page->address < LW_ADDRESS_LOW || page->address >= LW_ADDRESS_END)
        return true;
    if ((!page->mapped && !map(page)) || !protect(page, PROT_READ | PROT_WRITE))
        return false;
    memcpy(lw_pointer(page->address), page->initial, LW_PAGE_SIZE);
    return protect(page, page->rights & ~PROT_EXEC);
}

int lw_space_touch(lw_native_space *space, uint64_t address, uint64_t size)
{
    int rights = PROT_READ | PROT_WRITE | PROT_EXEC;
    for (uint64_t at = page_start(address);; at += LW_PAGE_SIZE) {
        lw_native_page *page = page_at(space, at);
        if (page->shown != space->run && !show(page)) {
            space->obstacle = "its witness needs an address that cannot be mapped here";
            return PROT_NONE;
        }
        if (page->has_stray_data)
            *(space->may_fault ? &space->excuse : &space->obstacle) = STRAY_DATA;
        page->shown = space->run;
        rights &= page->rights;
        if (at == page_start(address + size - 1))
            return rights;
    }
}

bool lw_space_locate(const lw_native_space *space, uint64_t address, lw_location *location)
{
    for (uint32_t region = 0; region < space->program->regions.count; region++) {
        uint64_t offset = address - space->regions[region];
        if (offset < LW_MAX(space->program->regions.items[region].size, 1)) {
            *location = lw_location_at(region, offset);
            return true;
        }
    }
    return false;
}
