/* A loop carries every register that it changes, and most of them are only data. */
#include "explore/loops/plan.h"
#include "explore/tree.h"

static void visit(lw_walk *needed, lw_term *term)
{
    if (term)
        lw_walk_from(needed, term);
}

static void visit_results(lw_walk *needed, const lw_distillate *distillate)
{
    LW_EACH (node, distillate->nodes)
        visit(needed, node->condition);
    LW_EACH (access, distillate->accesses)
        visit(needed, access->part);
    LW_EACH (precondition, distillate->preconditions) {
        visit(needed, precondition->condition);
        visit(needed, precondition->call.results[LW_RESULT_INTEGER]);
    }
    LW_EACH (repeat, distillate->repeats) {
        visit(needed, repeat->bound);
        for (const lw_lap *lap = repeat->laps; lap < repeat->laps + repeat->lap_count; lap++)
            for (size_t i = 0; i < lap->condition_count; i++)
                visit(needed, lap->conditions[i]);
    }
}

/* Returns whether that needed anything new. */
static bool visit_definitions(lw_walk *needed, const lw_repeat *repeat)
{
    bool has_grown = false;
    for (size_t i = 0; i < repeat->variable_count; i++) {
        if (!lw_walk_visited(needed, repeat->variables[i].symbol))
            continue;
        for (size_t lap = 0; lap <= repeat->lap_count; lap++) {
            visit(needed, lap ? repeat->laps[lap - 1].next[i] : repeat->variables[i].initial);
            has_grown |= needed->order.count > 0;
        }
    }
    return has_grown;
}

void lw_keep_needed_variables(lw_repeat *repeats, size_t count, lw_walk *needed)
{
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (size_t i = count; i-- > 0;)
            has_grown |= visit_definitions(needed, &repeats[i]);
    }
    for (lw_repeat *repeat = repeats; repeat < repeats + count; repeat++) {
        size_t kept = 0;
        for (size_t i = 0; i < repeat->variable_count; i++) {
            if (!lw_walk_visited(needed, repeat->variables[i].symbol))
                continue;
            for (size_t lap = 0; lap < repeat->lap_count; lap++)
                repeat->laps[lap].next[kept] = repeat->laps[lap].next[i];
            repeat->variables[kept++] = repeat->variables[i];
        }
        repeat->variable_count = kept;
    }
}

/* Counters are kept, since they tell how often each loop went round. */
static void drop_bindings(lw_distillate *distillate, lw_walk *needed)
{
    LW_EACH (repeat, distillate->repeats)
        visit(needed, repeat->counter);
    lw_binding_list room = {0}, kept = {0};
    LW_EACH (node, distillate->nodes) {
        lw_witness witness = lw_witness_expand(node->witness, &room);
        kept.count = 0;
        for (size_t i = 0; i < witness.count; i++)
            if (!lw_is_loop_symbol(witness.bindings[i].unknown) ||
                lw_walk_visited(needed, witness.bindings[i].unknown))
                LW_PUSH(kept, witness.bindings[i]);
        if (kept.count < witness.count)
            node->witness = lw_witness_store(&distillate->arena, kept.items, kept.count);
    }
    free(room.items);
    free(kept.items);
}

void lw_drop_dead_variables(lw_distillate *distillate)
{
    if (!distillate->repeats.count)
        return;
    lw_walk needed = {0};
    visit_results(&needed, distillate);
    lw_keep_needed_variables(distillate->repeats.items, distillate->repeats.count, &needed);
    drop_bindings(distillate, &needed);
    lw_walk_free(&needed);
}
