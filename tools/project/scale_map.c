/* The touches that move together, as line maps. Where in a line they start is not known. */
#include "project/scale.h"

#include "term/linear.h"

enum {
    MOST_MAPS = 4
};

static lw_line_map map_of(const lw_touch *touches, size_t count, lw_names *names)
{
    uint64_t start; /* of a global in its region */
    lw_split_constant(touches->object, &start);
    if (touches->object == touches->access->base)
        start = 0;
    lw_line_map map = {.is_numbered = true};
    map.title = lw_arena_format(&map.arena, "At %s, if that starts a line",
                                lw_name_address(names, touches->access, (int64_t)start));
    lw_map_lane lane = {.name = "any path"};
    for (const lw_touch *touch = touches; touch < touches + count; touch++) {
        int64_t offset = (int64_t)((uint64_t)touch->offset - start);
        const char *field = lw_name_field(names, touch->access, touch->offset);
        if (field)
            LW_PUSH(map.cells, {offset, touch->size, lw_arena_string(&map.arena, field)});
        LW_PUSH(lane.marks, {offset, touch->size, LW_MARK_TOUCH});
    }
    LW_PUSH(map.lanes, lane);
    return map;
}

lw_line_maps lw_scaling_maps(const lw_scaling *scaling, lw_names *names)
{
    lw_line_maps maps = {0};
    const lw_touch *touches = scaling->moving.items;
    for (size_t first = 0, end = 0; first < scaling->moving.count && maps.count < MOST_MAPS;
         first = end) {
        while (end < scaling->moving.count && touches[end].object == touches[first].object &&
               touches[end].part == touches[first].part)
            end++;
        if (end - first > 1)
            LW_PUSH(maps, map_of(touches + first, end - first, names));
    }
    return maps;
}
