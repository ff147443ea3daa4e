/* The struct as line maps: as it is, with its telling paths, and as proposed. */
#include "layout/layout.h"

#include "support/search.h"

#include <inttypes.h>

enum {
    MAPPED_PATHS = 3
};

static bool has_path(const lw_node_list *paths, uint32_t number)
{
    size_t place;
    LW_PARTITION(place, paths->count, paths->items[place] < number);
    return place < paths->count && paths->items[place] == number;
}

static int64_t offset_of(const lw_layout *layout, const lw_arrangement *arrangement,
                         const lw_used_field *field)
{
    return (int64_t)(field->extent.offset - layout->before.arrangement.extents[field->unit].offset +
                     arrangement->extents[field->unit].offset);
}

/* For path 0, which stands for all, there is a mark for each field, in their order. */
static void add_lane(lw_line_map *map, const lw_layout *layout, const lw_arrangement *arrangement,
                     uint32_t path)
{
    lw_map_lane lane = {.name = path ? lw_arena_format(&map->arena, "path %" PRIu32, path)
                                     : "any path"};
    LW_EACH (field, layout->survey.fields) {
        bool writes = path ? has_path(&field->writers, path) : field->writers.count;
        if (!path || writes || has_path(&field->readers, path))
            LW_PUSH(lane.marks, {offset_of(layout, arrangement, field), field->extent.size,
                                 writes ? LW_MARK_WRITE : LW_MARK_READ});
    }
    LW_PUSH(map->lanes, lane);
}

static lw_line_map map_of(const lw_layout *layout, const lw_arrangement *arrangement,
                          const char *title)
{
    lw_line_map map = {title, -(int64_t)layout->start, .is_numbered = true};
    LW_PUSH(map.cells, {.size = arrangement->size}); /* what nothing covers is a hole */
    for (size_t i = 0; i < layout->shape.units.count; i++) {
        lw_extent extent = arrangement->extents[i];
        const char *name = lw_unit_name(&layout->shape.units.items[i], &map.arena);
        if (extent.size)
            LW_PUSH(map.cells, {(int64_t)extent.offset, extent.size, name});
    }
    LW_EACH (field, layout->survey.fields)
        LW_PUSH(map.cells,
                {offset_of(layout, arrangement, field), field->extent.size, field->name});
    add_lane(&map, layout, arrangement, 0);
    return map;
}

/* What a path adds to the lines of an average call. */
static double burden_of(const lw_layout *layout, size_t place)
{
    return layout->mix->paths.items[place].weight * (double)layout->before.path_lines[place];
}

static void add_heaviest_paths(lw_line_map *map, const lw_layout *layout)
{
    size_t count = layout->mix->paths.count;
    bool *is_mapped = LW_NEW(bool, count);
    for (size_t round = 0; count > 1 && round < LW_MIN(count, MAPPED_PATHS); round++) {
        size_t best = SIZE_MAX;
        for (size_t i = 0; i < count; i++)
            if (!is_mapped[i] &&
                (best == SIZE_MAX || burden_of(layout, i) > burden_of(layout, best)))
                best = i;
        is_mapped[best] = true;
    }
    for (size_t i = 0; i < count; i++)
        if (is_mapped[i] && burden_of(layout, i) > 0)
            add_lane(map, layout, &layout->before.arrangement, layout->mix->paths.items[i].number);
    free(is_mapped);
}

lw_line_maps lw_layout_maps(const lw_layout *layout)
{
    lw_line_maps maps = {0};
    LW_PUSH(maps, map_of(layout, &layout->before.arrangement, "As it is"));
    add_heaviest_paths(maps.items, layout);
    if (layout->proposal)
        LW_PUSH(maps, map_of(layout, &layout->after.arrangement, "As proposed"));
    return maps;
}
