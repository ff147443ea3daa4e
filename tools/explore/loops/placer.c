/* Gives each pointee a home as it is first touched, and solves again whenever two collide. */
#include "explore/loops/placer.h"

#include "term/linear.h"

/* Linux puts a process's executable, heap, libraries and stack above this. */
#define OWN_MEMORY UINT64_C(0x550000000000)

void lw_placer_open(lw_placer *placer, lw_library *library, lw_terms *terms, unsigned placement,
                    const lw_stored_witness *first)
{
    *placer = (lw_placer){.is_possible = true};
    lw_work += lw_terms_count(terms); /* for the arrays that are indexed by term */
    lw_space_open(&placer->space, library, terms, &placer->trail, placement);
    lw_binding_list room = {0};
    lw_witness hint = lw_witness_expand(first, &room);
    for (size_t i = 0; i < hint.count; i++)
        *lw_map_at(&placer->space.seeds, hint.bindings[i].unknown->hash) = hint.bindings[i].value;
    free(room.items);
}

void lw_placer_close(lw_placer *placer)
{
    lw_map_free(&placer->spans);
    free(placer->trail.bytes.items);
    lw_space_close(&placer->space);
}

void lw_placer_solve(lw_placer *placer)
{
    placer->is_possible &=
        lw_path_require(placer->space.path, lw_const(placer->space.terms, 1, 1)) == LW_SATISFIABLE;
}

static lw_span *span_for(lw_placer *placer, const lw_access *access)
{
    uint64_t key = (uint64_t)(access->part ? access->part->id + 1 : 0) << 32 | access->object->id;
    lw_span *span = lw_map_get_pointer(&placer->spans, key);
    if (!span) {
        span = LW_ARENA_NEW(&placer->space.arena, lw_span, 1);
        *span =
            (lw_span){.area = lw_space_area(&placer->space, access->base), .part = access->part};
        lw_map_put_pointer(&placer->spans, key, span);
    }
    return span;
}

void lw_placer_touch(lw_placer *placer, const lw_access *access, int64_t offset)
{
    lw_space *space = &placer->space;
    if (access->part)
        lw_path_value(space->path, access->part);
    if (access->kind == LW_ACCESS_PREFETCH)
        return;
    lw_span *span = span_for(placer, access);
    lw_interval bytes = lw_bytes_at((uint64_t)offset, access->size);
    bool writes = access->kind != LW_ACCESS_READ;
    if (lw_interval_holds(writes ? span->written : span->touched, bytes))
        return;
    if (span->area->kind == LW_AREA_POINTEE && !span->area->live) {
        span->area->live = true;
        lw_space_move_home(space, span->area,
                           lw_join_constant(space->terms, access->part, (uint64_t)offset, 64));
    }
    if (lw_space_cover(space, span, bytes, writes).kind)
        lw_placer_solve(placer);
}

void lw_placer_alias(lw_placer *placer, const lw_alias *alias)
{
    lw_space *space = &placer->space;
    lw_space_alias(space, lw_space_area(space, alias->bases[0]),
                   lw_space_area(space, alias->bases[1]));
}

/* Brings one span down from where a process has its own memory. False if none is left to bring. */
static bool lower_span(lw_placer *placer)
{
    lw_space *space = &placer->space;
    LW_EACH (stray, space->spans) {
        const lw_span *span = *stray;
        lw_term *end = lw_join_constant(space->terms, span->part, (uint64_t)span->touched.high, 64);
        if (lw_path_value(space->path, end) > OWN_MEMORY &&
            lw_path_require(space->path, lw_within(space->terms, end, 0, OWN_MEMORY)) ==
                LW_SATISFIABLE)
            return true;
    }
    return false;
}

void lw_placer_lower(lw_placer *placer)
{
    while (placer->is_possible && lower_span(placer))
        continue;
}

bool lw_placer_finish(lw_placer *placer, lw_arena *arena, lw_witness *witness)
{
    lw_placer_lower(placer);
    if (!placer->is_possible)
        return false;
    const lw_stored_witness *only = lw_space_witness(&placer->space, arena);
    *witness = (lw_witness){only->bindings, only->count, placer->space.placement};
    return true;
}
