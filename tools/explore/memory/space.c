/* Homes, and the values that regions and the stack may have. */
#include "explore/memory/space.h"

#include "explore/follow/follow.h"
#include "explore/memory/collide.h"
#include "support/bits.h"

/* Homes are numbered from here, and all are below where Linux puts a process's own memory. */
#define FIRST_HOME UINT64_C(0x200000000000)
#define STACK_HOME UINT64_C(0x400000000000)

enum {
    PAGE = 4096,
    HOMES_PER_PLACEMENT = 1 << 15,
    PLACEMENTS = 3,
    STACK_LEEWAY = 1 << 20,
};

static uint64_t stack_home(const lw_space *space)
{
    return STACK_HOME + (uint64_t)space->placement * LW_HOME_SIZE;
}

/* The addresses that a region or the stack may take: every offset in a page, without collisions. */
static lw_range window_of(const lw_space *space, lw_term *symbol)
{
    uint64_t real = space->lead ? lw_map_get(&space->seeds, symbol->hash) : 0;
    if (real)
        return lw_range_exactly(real, 64);
    if (symbol->symbol->kind == LW_SYMBOL_REGION) {
        uint64_t start = space->layout[symbol->symbol->index];
        return lw_range_between(start, start + PAGE - 1, 64);
    }
    uint64_t start = stack_home(space) + LW_HOME_SIZE / 2 + UINT64_C(0x150) * space->placement;
    return lw_range_between(start, start + STACK_LEEWAY, 64);
}

/* Gives an unknown its first value: what `lead` reveals, if there is one, or else its seed. */
static void plant(lw_space *space, lw_term *unknown, lw_lead *lead)
{
    if (unknown->op == LW_OP_SYMBOL && unknown->symbol->kind == LW_SYMBOL_LOCAL && !space->lost)
        space->lost = unknown;
    uint64_t *met = lw_map_at(&space->met, unknown->id);
    if (*met)
        return;
    *met = true;
    uint64_t value = lw_map_get(&space->seeds, unknown->hash);
    if (lead && lead->reveal(lead, space->path, unknown, &value))
        *lw_map_at(&space->seeds, unknown->hash) = value;
    if (lw_is_load_address(unknown)) {
        lw_range window = window_of(space, unknown);
        if (!lw_range_contains(window, value, 64))
            value = window.low;
        LW_PUSH(space->loaded, unknown);
    }
    lw_query_set(space->query, unknown, lw_range_fit(unknown->range, value, unknown->width));
}

static void meet(void *context, lw_term *unknown)
{
    lw_space *space = context;
    plant(space, unknown, space->lead);
}

static void check(void *context)
{
    lw_space *space = context;
    for (size_t i = 0; i < space->loaded.count; i++) {
        lw_term *symbol = space->loaded.items[i];
        lw_range window = window_of(space, symbol);
        if (!lw_range_contains(window, lw_query_get(space->query, symbol), 64))
            lw_path_restrict(space->path,
                             lw_within(space->terms, symbol, window.low, window.low + window.span));
    }
    lw_collide_all(space);
    if (space->patience.query)
        lw_patience_spend(&space->patience);
}

void lw_space_open(lw_space *space, lw_library *library, lw_terms *terms, lw_trail *trail,
                   unsigned placement)
{
    const double solver_seconds = 10;
    *space = (lw_space){.library = library,
                        .terms = terms,
                        .trail = trail,
                        .query = lw_query_new(terms, solver_seconds),
                        .placement = placement,
                        .layout = lw_program_layout(library->program, placement)};
    space->path = lw_path_new(terms, space->query, (lw_path_hooks){meet, check, space});
}

void lw_space_close(lw_space *space)
{
    lw_path_free(space->path);
    lw_query_free(space->query);
    free(space->layout);
    lw_map_free(&space->seeds);
    lw_arena_free(&space->arena);
    lw_map_free(&space->areas);
    lw_map_free(&space->tenants);
    lw_map_free(&space->met);
    free((void *)space->loaded.items);
    free((void *)space->spans.items);
    free((void *)space->strays.items);
    free((void *)space->reached.items);
    free(space->bound.items);
}

bool lw_space_reseed(lw_space *space)
{
    lw_map_clear(&space->met);
    space->loaded.count = 0;
    LW_EACH (term, *lw_path_terms(space->path))
        if (lw_is_unknown(*term))
            plant(space, *term, NULL);
    return lw_path_require(space->path, lw_const(space->terms, 1, 1)) == LW_SATISFIABLE;
}

lw_map lw_space_remember(lw_space *space)
{
    lw_map values = {0};
    LW_EACH (term, *lw_path_terms(space->path))
        if (lw_is_unknown(*term))
            *lw_map_at(&values, (*term)->hash) = lw_query_get(space->query, *term);
    return values;
}

void lw_space_recall(lw_space *space, lw_map *values)
{
    lw_map seeds = space->seeds;
    space->seeds = *values;
    lw_space_reseed(space);
    lw_map_free(&space->seeds);
    space->seeds = seeds;
}

lw_area *lw_space_area(lw_space *space, lw_term *base)
{
    lw_area *area = lw_map_get_pointer(&space->areas, base->id);
    if (area)
        return area;
    area = LW_ARENA_NEW(&space->arena, lw_area, 1);
    *area = (lw_area){.kind = LW_AREA_POINTEE, .base = base};
    if (lw_library_region_at(space->library, lw_is_value(base, 0) ? NULL : base, &area->region)) {
        area->kind = LW_AREA_REGION;
    } else if (lw_is_load_address(base)) {
        area->kind = LW_AREA_STACK;
        area->home = stack_home(space);
    }
    lw_map_put_pointer(&space->areas, base->id, area);
    return area;
}

static uint64_t first_home(const lw_space *space)
{
    return FIRST_HOME +
           (uint64_t)(space->placement % PLACEMENTS) * HOMES_PER_PLACEMENT * LW_HOME_SIZE;
}

static bool claim(lw_space *space, lw_area *area, uint64_t number)
{
    if (number >= HOMES_PER_PLACEMENT || lw_map_get(&space->tenants, number))
        return false;
    *lw_map_at(&space->tenants, number) = true;
    area->home = first_home(space) + number * LW_HOME_SIZE;
    return true;
}

bool lw_space_settle(lw_space *space, lw_area *area, lw_term *address)
{
    uint64_t now = lw_path_value(space->path, address);
    return area->home || claim(space, area, (now - first_home(space)) / LW_HOME_SIZE);
}

void lw_space_move_home(lw_space *space, lw_area *area, lw_term *address)
{
    while (!lw_space_settle(space, area, address) && space->next_home < HOMES_PER_PLACEMENT)
        claim(space, area, space->next_home++);
    uint64_t now = lw_path_value(space->path, address);
    if (!area->home || now - area->home < LW_HOME_SIZE || lw_is_const(area->base))
        return;

    /* First a round address, then one as aligned as the present one. */
    uint64_t base = lw_path_value(space->path, area->base), step = LW_HOME_SIZE / 16;
    uint64_t target = area->home + LW_HOME_SIZE / 2 - ((now - base + step / 2) & -step);
    const uint64_t offsets[] = {UINT64_C(0x110) * space->placement, base % PAGE};
    for (size_t i = 0; i < LW_COUNT(offsets); i++)
        if (lw_path_prefer(space->path, lw_binary_const(space->terms, LW_OP_EQ, area->base,
                                                        target + offsets[i])))
            return;
}

static bool is_implied(const lw_space *space, lw_term *unknown)
{
    return unknown->op == LW_OP_SYMBOL && unknown->symbol->kind == LW_SYMBOL_REGION &&
           lw_query_get(space->query, unknown) == space->layout[unknown->symbol->index];
}

const lw_stored_witness *lw_space_witness(lw_space *space, lw_arena *arena)
{
    const lw_term_list *terms = lw_path_terms(space->path);
    size_t unchanged = lw_path_take_unchanged(space->path);
    while (space->bound.count && LW_LAST(space->bound) >= unchanged)
        space->bound.count--;
    size_t shared = space->bound.count;
    for (size_t place = unchanged; place < terms->count; place++)
        if (lw_is_unknown(terms->items[place]) && !is_implied(space, terms->items[place]))
            LW_PUSH(space->bound, (uint32_t)place);

    lw_stored_witness *witness =
        lw_witness_new(arena, space->latest, shared, space->bound.count - shared);
    for (size_t i = 0; i < witness->count; i++) {
        lw_term *unknown = terms->items[space->bound.items[shared + i]];
        witness->bindings[i] = (lw_binding){unknown, lw_query_get(space->query, unknown)};
    }
    return space->latest = witness;
}
