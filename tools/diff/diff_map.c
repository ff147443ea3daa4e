/* The fields that each build touches in a struct, as a line map for each. */
#include "diff/diff.h"

static lw_line_map map_of(const lw_diff *diff, uint32_t owner, lw_diff_side side)
{
    lw_line_map map = {.is_numbered = true};
    map.title = lw_arena_format(&map.arena, "%s in the %s build", diff->owners.items[owner].name,
                                side == LW_SIDE_OLD ? "old" : "new");
    lw_map_lane lane = {.name = "any path"};
    LW_EACH (field, diff->fields) {
        if (field->owner != owner || !field->member || !field->is_touched[side])
            continue;
        LW_PUSH(map.cells, {(int64_t)field->offsets[side], field->sizes[side], field->member});
        LW_PUSH(lane.marks, {(int64_t)field->offsets[side], field->sizes[side], LW_MARK_TOUCH});
    }
    LW_PUSH(map.lanes, lane);
    return map;
}

void lw_diff_add_maps(const lw_diff *diff, uint32_t owner, lw_line_maps *maps)
{
    for (lw_diff_side side = 0;
         side < LW_DIFF_SIDES && lw_account_differs(&diff->owners.items[owner]); side++) {
        lw_line_map map = map_of(diff, owner, side);
        if (map.cells.count)
            LW_PUSH(*maps, map);
        else
            lw_line_map_free(&map);
    }
}
