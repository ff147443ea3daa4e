/* The lines of a footprint under some order of the units. */
#include "layout/survey.h"

#include "project/lines.h"
#include "support/bits.h"

/* Where bit-fields move, the compiler may load their neighbours with them. */
static lw_extent extent_of(const lw_ruler *ruler, const lw_arrangement *arrangement,
                           const lw_spot *spot)
{
    lw_extent unit = arrangement->extents[spot->unit];
    if (!arrangement->is_original && ruler->shape->units.items[spot->unit].members->bit_size)
        return unit;
    return (lw_extent){unit.offset + spot->extent.offset, spot->extent.size};
}

static uint64_t line_of(const lw_ruler *ruler, uint64_t offset)
{
    return (ruler->start + offset) / LW_LINE_SIZE;
}

uint64_t lw_line_bits(const lw_ruler *ruler, const lw_arrangement *arrangement, const lw_spot *spot)
{
    lw_extent extent = extent_of(ruler, arrangement, spot);
    uint64_t first = line_of(ruler, extent.offset),
             last = line_of(ruler, extent.offset + extent.size - 1);
    return spot->choice || last >= 64 ? 0 : lw_mask((unsigned)last + 1) & ~lw_mask((unsigned)first);
}

/* Marks the lines of a spot, or if it has a choice, the first of them that is new. */
static void mark(lw_ruler *ruler, lw_extent extent, const lw_spot *spot)
{
    uint64_t first = line_of(ruler, extent.offset),
             last = line_of(ruler, extent.offset + extent.size - 1);
    LW_EXTEND(ruler->marks, last + 1);
    for (uint64_t line = first; line <= last; line++) {
        lw_line_mark *mark = &ruler->marks.items[line];
        if (mark->pass != ruler->pass) {
            *mark = (lw_line_mark){ruler->pass, spot->field};
            LW_PUSH(ruler->lines, (uint32_t)line);
            if (spot->choice)
                return;
        } else if (mark->field != spot->field) {
            mark->field = LW_MANY_FIELDS;
        }
    }
}

size_t lw_measure(lw_ruler *ruler, const lw_arrangement *arrangement, const lw_footprint *footprint)
{
    ruler->pass++;
    ruler->lines.count = 0;
    uint64_t chosen = 0;
    for (size_t i = 0; i < footprint->count; i++) {
        const lw_spot *spot = &ruler->survey->spots.items[footprint->spots[i]];
        if (!spot->choice || spot->choice != chosen)
            mark(ruler, extent_of(ruler, arrangement, spot), spot);
        chosen = spot->choice;
    }
    return ruler->lines.count;
}

void lw_ruler_free(lw_ruler *ruler)
{
    free(ruler->lines.items);
    free(ruler->marks.items);
}
