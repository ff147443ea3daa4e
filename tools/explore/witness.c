/* A second witness for a finished path: its conditions and accesses, in another space. */
#include "explore/explore.h"
#include "explore/space.h"
#include "term/linear.h"

/* Linux puts a process's executable, heap, libraries and stack above this. */
#define OWN_MEMORY UINT64_C(0x550000000000)

typedef struct {
    const lw_distillate *distillate;
    lw_space space;
    lw_trail trail;
    lw_map spans; /* by part and object */
    bool is_possible;
} mover;

static void add_conditions(mover *work, const lw_node_list *route)
{
    const lw_distillate *distillate = work->distillate;
    for (size_t i = 0; i < route->count; i++) {
        const lw_node *node = &distillate->nodes.items[route->items[i]];
        lw_trace rest = node->trace;
        for (lw_event event; lw_event_take(&rest, &event);)
            if (event.kind == LW_EVENT_ASSUME)
                lw_path_add(work->space.path,
                            distillate->preconditions.items[event.index].condition);
        if (node->condition)
            lw_path_add(work->space.path, node->children[1] == route->items[i + 1]
                                              ? node->condition
                                              : lw_not(distillate->terms, node->condition));
    }
}

static void solve(mover *work)
{
    work->is_possible &=
        lw_path_require(work->space.path, lw_const(work->space.terms, 1, 1)) == LW_SATISFIABLE;
}

static lw_span *span_for(mover *work, const lw_access *access)
{
    uint64_t key = (uint64_t)(access->part ? access->part->id + 1 : 0) << 32 | access->object->id;
    lw_span *span = lw_map_get_pointer(&work->spans, key);
    if (!span) {
        span = LW_ARENA_NEW(&work->space.arena, lw_span, 1);
        *span = (lw_span){.area = lw_space_area(&work->space, access->base), .part = access->part};
        lw_map_put_pointer(&work->spans, key, span);
    }
    return span;
}

static void touch(mover *work, const lw_access *access, int64_t offset)
{
    lw_space *space = &work->space;
    if (access->part)
        lw_path_value(space->path, access->part);
    if (access->kind == LW_ACCESS_PREFETCH)
        return;
    lw_span *span = span_for(work, access);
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
        solve(work);
}

static void add_accesses(mover *work, lw_trace rest)
{
    const lw_distillate *distillate = work->distillate;
    for (lw_event event; work->is_possible && lw_event_take(&rest, &event);) {
        if (event.kind == LW_EVENT_ACCESS)
            touch(work, &distillate->accesses.items[event.index], event.offset);
        if (event.kind == LW_EVENT_ALIAS) {
            lw_term *const *bases = distillate->aliases.items[event.index].bases;
            lw_space_alias(&work->space, lw_space_area(&work->space, bases[0]),
                           lw_space_area(&work->space, bases[1]));
        }
    }
}

/* Brings one span down from where a process has its own memory. False if none is left to bring. */
static bool lower_span(mover *work)
{
    lw_space *space = &work->space;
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

bool lw_witness_move(lw_distillate *distillate, lw_program *program, uint32_t leaf,
                     unsigned placement, lw_arena *arena, lw_witness *moved)
{
    lw_library library;
    lw_library_open(&library, program);
    mover work = {.distillate = distillate, .is_possible = true};
    lw_space_open(&work.space, &library, distillate->terms, &work.trail, placement);
    const lw_witness *first = &distillate->nodes.items[leaf].witness;
    for (size_t i = 0; i < first->count; i++)
        *lw_map_at(&work.space.seeds, first->bindings[i].unknown->hash) = first->bindings[i].value;
    for (size_t i = 0; i < first->count; i++)
        lw_path_value(work.space.path, first->bindings[i].unknown);

    lw_node_list route = {0};
    lw_distillate_route(distillate, leaf, &route);
    add_conditions(&work, &route);
    solve(&work);
    LW_EACH (node, route)
        add_accesses(&work, distillate->nodes.items[*node].trace);
    while (work.is_possible && lower_span(&work))
        continue;
    if (work.is_possible)
        *moved = lw_space_witness(&work.space, arena);

    free(route.items);
    lw_map_free(&work.spans);
    free(work.trail.bytes.items);
    lw_space_close(&work.space);
    lw_library_close(&library);
    return work.is_possible;
}
