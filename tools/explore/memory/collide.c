/* Finds where a witness puts spans on top of each other, or where no memory can be. */
#include "explore/memory/collide.h"

#include "term/linear.h"

/* The upper half of the address space, less the page that Linux keeps for error codes. */
#define KERNEL_LOW UINT64_C(0xffff800000000000)
#define KERNEL_END UINT64_C(0xfffffffffffff000)

enum {
    PAGE = 4096
};

/* Bytes at a term plus a constant. */
typedef struct {
    lw_term *part;
    uint64_t offset, size;
    uint64_t address; /* in the witness */
} stretch;

static stretch stretch_of(lw_space *space, lw_term *part, lw_interval bytes)
{
    uint64_t low = (uint64_t)bytes.low;
    return (stretch){part, low, (uint64_t)bytes.high - low,
                     (part ? lw_path_value(space->path, part) : 0) + low};
}

static lw_term *start_of(lw_space *space, stretch bytes)
{
    return lw_join_constant(space->terms, bytes.part, bytes.offset, 64);
}

static bool overlap(stretch a, stretch b)
{
    return a.size && b.size && (a.address - b.address < b.size || b.address - a.address < a.size);
}

static lw_term *apart(lw_space *space, stretch a, stretch b)
{
    lw_term *gap = lw_sub(space->terms, start_of(space, a), start_of(space, b));
    return lw_within(space->terms, gap, b.size, -a.size);
}

static stretch usable_by(const lw_area *area)
{
    uint64_t low = area->in_kernel ? KERNEL_LOW : LW_ADDRESS_LOW;
    return (stretch){.size = (area->in_kernel ? KERNEL_END : LW_ADDRESS_END) - low, .address = low};
}

static bool is_inside(stretch inner, stretch outer)
{
    return inner.size <= outer.size && inner.address - outer.address <= outer.size - inner.size;
}

lw_term *lw_space_validity(lw_space *space, const lw_area *area, lw_term *address, uint64_t size)
{
    stretch usable = usable_by(area);
    if (size > usable.size)
        return lw_const(space->terms, 0, 1);
    return lw_within(space->terms, address, usable.address, usable.address + usable.size - size);
}

static bool strays(lw_space *space, const lw_span *span)
{
    const lw_area *area = span->area;
    if (area->kind == LW_AREA_REGION || lw_interval_is_empty(span->touched))
        return false;
    return !area->home || !is_inside(stretch_of(space, span->part, span->touched),
                                     (stretch){.size = LW_HOME_SIZE, .address = area->home});
}

static bool are_aliases(const lw_area *a, const lw_area *b)
{
    for (const struct lw_area_link *link = a->aliases; link; link = link->next)
        if (link->area == b)
            return true;
    return a == b;
}

static lw_trouble find_overlap(lw_space *space, const lw_span *span, const lw_span *other)
{
    const lw_span *pair[] = {span, other};
    lw_work += 3;
    for (unsigned i = 0; i < 2 && !space->allows_overlap; i++) {
        if (lw_interval_is_empty(pair[i]->written) || lw_interval_is_empty(pair[!i]->touched))
            continue;
        stretch written = stretch_of(space, pair[i]->part, pair[i]->written);
        stretch touched = stretch_of(space, pair[!i]->part, pair[!i]->touched);
        if (overlap(written, touched) && !are_aliases(span->area, other->area))
            return (lw_trouble){LW_TROUBLE_OVERLAP, apart(space, written, touched),
                                .other = other->area};
    }
    return (lw_trouble){0};
}

/* Code and constants have known contents and protected pages, so a pointee keeps off those. */
static lw_trouble find_constant(lw_space *space, stretch bytes, uint32_t region)
{
    const lw_program *program = space->library->program;
    int64_t room = (int64_t)lw_region_room(&program->regions.items[region]);
    if (!overlap(bytes, (stretch){.size = (uint64_t)(room + INT64_C(3) * PAGE),
                                  .address = space->layout[region] - PAGE}))
        return (lw_trouble){0};

    lw_term *base = lw_region_address(space->terms, program, region, 0);
    int64_t first = (int64_t)(bytes.address - lw_path_value(space->path, base));
    const int64_t ends[] = {first, first + (int64_t)bytes.size - 1};
    for (size_t i = 0; i < LW_COUNT(ends); i++) {
        const lw_global *global =
            lw_library_global(space->library, region, LW_MAX(LW_MIN(ends[i], room - 1), 0));
        if (!global || global->kind == LW_GLOBAL_VARIABLE || global->kind == LW_GLOBAL_EXTERNAL)
            continue;
        lw_interval pages = {(int64_t)global->offset - PAGE,
                             lw_library_end_of(space->library, global) + PAGE};
        stretch guarded = stretch_of(space, lw_is_const(base) ? NULL : base, pages);
        if (overlap(bytes, guarded))
            return (lw_trouble){LW_TROUBLE_CONSTANT, apart(space, bytes, guarded),
                                .region = region};
    }
    return (lw_trouble){0};
}

static lw_trouble examine_stray(lw_space *space, const lw_span *span)
{
    stretch bytes = stretch_of(space, span->part, span->touched);
    if (!is_inside(bytes, usable_by(span->area)))
        return (lw_trouble){
            LW_TROUBLE_INVALID,
            .remedy = lw_space_validity(space, span->area, start_of(space, bytes), bytes.size)};

    lw_trouble trouble = {0};
    /* A real pointer may point at a constant, and its lead knows what is there. */
    size_t regions = space->lead ? 0 : space->library->program->regions.count;
    for (uint32_t i = 0; i < regions && !trouble.kind; i++)
        trouble = find_constant(space, bytes, i);
    for (size_t i = 0; i < space->spans.count && !trouble.kind; i++)
        trouble = find_overlap(space, span, space->spans.items[i]);
    return trouble;
}

static void list_stray(lw_space *space, lw_span *span)
{
    if (!span->is_listed)
        LW_PUSH(space->strays, span);
    span->is_listed = true;
}

void lw_collide_all(lw_space *space)
{
    while (space->strays.count)
        LW_POP(space->strays)->is_listed = false;
    LW_EACH (span, space->spans) {
        if (!strays(space, *span))
            continue;
        list_stray(space, *span);
        lw_trouble trouble = examine_stray(space, *span);
        if (trouble.kind)
            lw_path_restrict(space->path, trouble.remedy);
    }
}

/* Whether no other area has come near, which spares a long recorded path a search of its spans. */
static bool stands_alone(lw_space *space, const lw_span *span)
{
    lw_area *area = span->area;
    stretch bytes = stretch_of(space, span->part, span->touched);
    lw_interval addresses = lw_bytes_at(bytes.address, bytes.size);
    if (lw_interval_is_empty(area->reached))
        LW_PUSH(space->reached, area);
    area->reached = lw_interval_hull(area->reached, addresses);
    LW_EACH (other, space->reached)
        if (lw_intervals_overlap((*other)->reached, addresses) && !are_aliases(area, *other))
            return false;
    return is_inside(bytes, usable_by(area));
}

lw_trouble lw_space_cover(lw_space *space, lw_span *span, lw_interval bytes, bool writes)
{
    if (span->epoch != space->trail->epoch + 1) {
        span->epoch = space->trail->epoch + 1;
        LW_SAVE(space->trail, span->touched);
        LW_SAVE(space->trail, span->written);
    }
    if (lw_interval_is_empty(span->touched)) {
        LW_SAVE(space->trail, space->spans.count);
        LW_PUSH(space->spans, span);
        if (span->part)
            lw_path_value(space->path, span->part);
    }
    span->touched = lw_interval_hull(span->touched, bytes);
    if (writes)
        span->written = lw_interval_hull(span->written, bytes);

    bool is_stray = strays(space, span);
    if (is_stray)
        list_stray(space, span);
    if (space->is_fixed && stands_alone(space, span))
        return (lw_trouble){0};
    if (is_stray)
        return examine_stray(space, span);
    lw_trouble trouble = {0};
    for (size_t i = 0; i < space->strays.count && !trouble.kind; i++)
        trouble = find_overlap(space, span, space->strays.items[i]);
    return trouble;
}

static void keep_apart(lw_space *space, const lw_area *writer, const lw_area *other)
{
    LW_EACH (first, space->spans) {
        if ((*first)->area != writer || lw_interval_is_empty((*first)->written))
            continue;
        stretch written = stretch_of(space, (*first)->part, (*first)->written);
        LW_EACH (second, space->spans)
            if ((*second)->area == other && !lw_interval_is_empty((*second)->touched))
                lw_path_restrict(
                    space->path,
                    apart(space, written, stretch_of(space, (*second)->part, (*second)->touched)));
    }
}

void lw_space_alias(lw_space *space, lw_area *a, lw_area *b)
{
    lw_area *pair[] = {a, b};
    for (unsigned i = 0; i < 2; i++) {
        keep_apart(space, pair[i], pair[!i]);
        struct lw_area_link link = {pair[!i], pair[i]->aliases};
        LW_SAVE(space->trail, pair[i]->aliases);
        pair[i]->aliases = lw_arena_copy(&space->arena, &link, sizeof link);
    }
}
