/* Finds the repeats on a path, and measures their laps. */
#include "distillate/passage.h"

/* `next` follows `node` on the path, unless that is its leaf. */
static bool is_exhausted(const lw_repeat *repeat, const lw_node *node, const uint32_t *next)
{
    return lw_repeat_is_counted(repeat) ||
           (node->condition && node->condition == repeat->exhausted && *next == node->children[1]);
}

void lw_distillate_passages(const lw_distillate *distillate, uint32_t leaf,
                            lw_passage_list *passages)
{
    passages->count = 0;
    if (!distillate->repeats.count)
        return;
    lw_node_list route = {0};
    lw_distillate_route(distillate, leaf, &route);
    LW_EACH (index, route) {
        const lw_node *node = &distillate->nodes.items[*index];
        lw_trace rest = node->trace;
        for (lw_event event; lw_event_take(&rest, &event);) {
            if (event.kind != LW_EVENT_REPEAT)
                continue;
            const lw_repeat *repeat = &distillate->repeats.items[event.index];
            LW_PUSH(*passages, {repeat, is_exhausted(repeat, node, index + 1)});
        }
    }
    free(route.items);
}

lw_location lw_repeat_head(const lw_distillate *distillate, const lw_repeat *repeat)
{
    lw_trace rest = repeat->laps->trace;
    lw_event event = {0};
    while (lw_event_take(&rest, &event) && event.kind != LW_EVENT_INSTRUCTION)
        continue;
    return distillate->instructions.items[event.index].location;
}

lw_extremes lw_trip_length(const lw_repeat *repeat, lw_event_kind kind)
{
    lw_extremes length = {.least = UINT64_MAX};
    for (size_t i = 0; i < repeat->lap_count; i++)
        lw_extremes_include(&length, lw_trace_count(repeat->laps[i].trace, kind));
    return length;
}
