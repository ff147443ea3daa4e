/* A second witness for a finished path: its conditions and accesses, in another space. */
#include "explore/explore.h"
#include "explore/loops/placer.h"

static void add_conditions(lw_placer *placer, const lw_distillate *distillate, uint32_t leaf)
{
    lw_term_list conditions = {0};
    lw_distillate_conditions(distillate, leaf, &conditions);
    LW_EACH (condition, conditions)
        lw_path_add(placer->space.path, *condition);
    free((void *)conditions.items);
    lw_placer_solve(placer);
}

static void add_accesses(lw_placer *placer, const lw_distillate *distillate, lw_trace rest)
{
    for (lw_event event; placer->is_possible && lw_event_take(&rest, &event);) {
        if (event.kind == LW_EVENT_ACCESS)
            lw_placer_touch(placer, &distillate->accesses.items[event.index], event.offset);
        if (event.kind == LW_EVENT_ALIAS)
            lw_placer_alias(placer, &distillate->aliases.items[event.index]);
    }
}

bool lw_witness_move(lw_distillate *distillate, lw_program *program, uint32_t leaf,
                     unsigned placement, lw_arena *arena, lw_witness *moved)
{
    lw_witness first = distillate->nodes.items[leaf].witness;
    lw_placer placer;
    lw_library library;
    lw_library_open(&library, program);
    lw_placer_open(&placer, &library, distillate->terms, placement, first);
    for (size_t i = 0; i < first.count; i++)
        lw_path_value(placer.space.path, first.bindings[i].unknown);
    add_conditions(&placer, distillate, leaf);

    lw_node_list route = {0};
    lw_distillate_route(distillate, leaf, &route);
    LW_EACH (node, route)
        add_accesses(&placer, distillate, distillate->nodes.items[*node].trace);
    free(route.items);
    bool found = lw_placer_finish(&placer, arena, moved);
    lw_placer_close(&placer);
    lw_library_close(&library);
    return found;
}
