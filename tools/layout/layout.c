/* Surveys the paths, measures the present order and the best one found, and lists what is amiss. */
#include "layout/layout.h"

#include "project/lines.h"
#include "support/search.h"

#include <inttypes.h>

enum {
    SMALL_FIELD = LW_LINE_SIZE / 4
};

#define LEAST_GAIN 1e-6 /* lines in an average call; less is rounding */

uint64_t lw_layout_line(const lw_layout *layout, uint64_t offset)
{
    return (layout->start + offset) / LW_LINE_SIZE;
}

static void find_holes(lw_layout *layout)
{
    const lw_arrangement *original = &layout->before.arrangement;
    uint64_t end = 0;
    for (size_t i = 0; i <= layout->shape.units.count; i++) {
        lw_extent next =
            i < layout->shape.units.count ? original->extents[i] : (lw_extent){original->size, 0};
        if (next.offset > end)
            LW_PUSH(layout->holes, {end, next.offset - end});
        end = LW_MAX(end, next.offset + next.size);
    }
}

static void note_cold_line(lw_layout *layout, lw_map *numbers, lw_cold_line cold)
{
    uint64_t *number = lw_map_at(numbers, (uint64_t)cold.line << 32 | cold.field);
    if (*number) {
        layout->cold_lines.items[*number - 1].weight += cold.weight;
    } else {
        LW_PUSH(layout->cold_lines, cold);
        *number = layout->cold_lines.count;
    }
}

static int compare_cold_lines(const void *first, const void *second)
{
    const lw_cold_line *a = first, *b = second;
    if (a->weight != b->weight)
        return LW_COMPARE(b->weight, a->weight);
    return a->line != b->line ? LW_COMPARE(a->line, b->line) : LW_COMPARE(a->field, b->field);
}

static bool is_small(const lw_used_field *field)
{
    return field->extent.size <= SMALL_FIELD && !field->is_open_ended;
}

/* An object's only line is not cold: no order could spare it. */
static void weigh_lines(lw_layout *layout, lw_ruler *ruler)
{
    lw_map numbers = {0};
    LW_EXTEND(layout->line_weights,
              lw_layout_line(layout, LW_MAX(layout->shape.type->size, 1) - 1) + 1);
    LW_EACH (footprint, layout->survey.footprints) {
        size_t count = lw_measure(ruler, &layout->before.arrangement, footprint);
        LW_EACH (line, ruler->lines) {
            uint32_t field = ruler->marks.items[*line].field;
            LW_EXTEND(layout->line_weights, *line + 1);
            layout->line_weights.items[*line] += footprint->weight;
            if (count > 1 && footprint->weight > 0 && field != LW_MANY_FIELDS &&
                is_small(&layout->survey.fields.items[field]))
                note_cold_line(layout, &numbers, (lw_cold_line){*line, field, footprint->weight});
        }
    }
    LW_SORT(layout->cold_lines, compare_cold_lines);
    lw_map_free(&numbers);
}

static double mean_lines(const lw_survey *survey, lw_ruler *ruler,
                         const lw_arrangement *arrangement, uint64_t *by_footprint)
{
    double mean = 0;
    for (size_t i = 0; i < survey->footprints.count; i++) {
        by_footprint[i] = lw_measure(ruler, arrangement, &survey->footprints.items[i]);
        mean += survey->footprints.items[i].weight * (double)by_footprint[i];
    }
    return mean;
}

static lw_tally tally_of(const lw_layout *layout, lw_ruler *ruler, lw_arrangement arrangement)
{
    const lw_survey *survey = &layout->survey;
    lw_tally tally = {arrangement, .path_lines = LW_NEW(uint64_t, layout->mix->paths.count)};
    uint64_t *by_footprint = LW_NEW(uint64_t, survey->footprints.count);
    uint64_t step = LW_MIN(layout->shape.alignment, LW_LINE_SIZE);
    for (ruler->start = 0; ruler->start < LW_LINE_SIZE; ruler->start += step)
        tally.mean_anywhere +=
            mean_lines(survey, ruler, &arrangement, by_footprint) * (double)step / LW_LINE_SIZE;
    ruler->start = layout->start;
    tally.mean = mean_lines(survey, ruler, &arrangement, by_footprint);
    for (size_t path = 0; path < layout->mix->paths.count; path++)
        for (size_t i = survey->path_starts[path]; i < survey->path_starts[path + 1]; i++)
            tally.path_lines[path] += by_footprint[survey->path_footprints.items[i]];
    free(by_footprint);
    return tally;
}

bool lw_layout_of(const lw_mix *mix, const lw_layout_question *question, lw_layout *layout,
                  lw_error *error)
{
    *layout = (lw_layout){.mix = mix, .start = question->start};
    const lw_type *type = lw_find_record(mix->distillate, question->type, error);
    if (!type || !lw_shape_of(type, question->keep, &layout->shape, error))
        return false;
    if (layout->start % layout->shape.alignment)
        return LW_FAIL(error, "--offset %" PRIu64 ": %s is aligned to %" PRIu64 " bytes",
                       layout->start, type->name, layout->shape.alignment);
    layout->survey = lw_survey_of(mix, &layout->shape);

    lw_ruler ruler = {&layout->shape, &layout->survey, .start = layout->start};
    layout->before = tally_of(layout, &ruler, lw_arrangement_new(&layout->shape));
    find_holes(layout);
    weigh_lines(layout, &ruler);
    layout->after = tally_of(layout, &ruler, lw_best_order(&ruler));
    if (layout->after.mean < layout->before.mean - LEAST_GAIN &&
        layout->after.arrangement.size <= type->size)
        layout->proposal =
            lw_declare_struct(&layout->shape, &layout->after.arrangement, layout->start);
    lw_ruler_free(&ruler);
    return true;
}

static void tally_free(lw_tally *tally)
{
    lw_arrangement_free(&tally->arrangement);
    free(tally->path_lines);
}

void lw_layout_free(lw_layout *layout)
{
    free(layout->shape.units.items);
    lw_survey_free(&layout->survey);
    free(layout->holes.items);
    free(layout->line_weights.items);
    free(layout->cold_lines.items);
    tally_free(&layout->before);
    tally_free(&layout->after);
    free(layout->proposal);
}
