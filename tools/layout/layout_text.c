/* The layout projector's answer in words: the fields, the maps, the proposal and the paths. */
#include "layout/layout.h"

#include "project/lines.h"
#include "support/search.h"

#include <inttypes.h>

enum {
    MOST_RANGES = 3, /* of paths, for one field */
    WIDEST = 40,     /* of a field's name */
    MOST_UNUSED = 3, /* members that one row names */
};

/* A row of the table: a field that is used, members that are not, or a hole. */
typedef struct row {
    lw_extent extent;
    const lw_used_field *field;
    const lw_unit *units;
    size_t unit_count; /* 0 for the rest of a member, beside its fields that are used */
} row;

typedef LW_VECTOR(row) row_list;

static void write_subject(const lw_layout *layout, lw_printout *report)
{
    uint64_t wasted = 0;
    LW_EACH (hole, layout->holes)
        wasted += hole->size;
    lw_say_in(report, LW_STYLE_STRONG, "%s: %" PRIu64 " bytes, %" PRIu64 " of them in holes.",
              layout->shape.type->name, layout->shape.type->size, wasted);
    lw_say(report, "%s", lw_subject_text(report, layout->mix));
}

static void write_lines(const lw_layout *layout, lw_printout *report)
{
    uint64_t touched = 0;
    LW_EACH (weight, layout->line_weights)
        touched += *weight > 0;
    if (!layout->survey.fields.count) {
        lw_say(report, "No path touches it, as far as the types of pointers tell.");
        return;
    }
    lw_say(report, "The paths touch %" PRIu64 " of its %s; a call touches %s%s.", touched,
           lw_name_count(report->names, layout->line_weights.count, "line", "lines"),
           lw_mean_text(report, layout->before.mean),
           layout->survey.has_moving_objects ? ", if each loop makes one trip" : "");
}

static void add_unused(const lw_layout *layout, row_list *rows)
{
    bool *is_listed = LW_NEW(bool, layout->shape.units.count);
    LW_EACH (field, layout->survey.fields)
        is_listed[field->unit] = true;
    for (size_t i = 0; i < layout->shape.units.count; i++)
        is_listed[i] |= lw_type_is_marker(layout->shape.type, layout->shape.units.items[i].members);
    for (size_t i = 0; i < layout->shape.units.count; i++) {
        lw_extent extent = layout->before.arrangement.extents[i];
        row *last = i && !is_listed[i - 1] ? &LW_LAST(*rows) : NULL;
        if (is_listed[i])
            continue;
        if (last && last->extent.offset + last->extent.size == extent.offset &&
            lw_layout_line(layout, last->extent.offset) == lw_layout_line(layout, extent.offset)) {
            last->extent.size += extent.size;
            last->unit_count++;
        } else {
            LW_PUSH(*rows, {extent, NULL, &layout->shape.units.items[i], 1});
        }
    }
    free(is_listed);
}

static int compare_rows(const void *first, const void *second)
{
    const row *a = first, *b = second;
    if (a->extent.offset != b->extent.offset)
        return LW_COMPARE(a->extent.offset, b->extent.offset);
    return a->extent.size != b->extent.size ? LW_COMPARE(a->extent.size, b->extent.size)
                                            : LW_COMPARE(a->field, b->field);
}

/* Fills the gaps that the rows, which are sorted, leave in members that are partly used. */
static void add_rests(const lw_layout *layout, row_list *rows)
{
    uint64_t *covered = LW_NEW(uint64_t, layout->shape.units.count); /* up to where, or 0 */
    const lw_extent *extents = layout->before.arrangement.extents;
    for (size_t i = 0, count = rows->count; i < count; i++) {
        const lw_used_field *field = rows->items[i].field;
        if (!field)
            continue;
        uint64_t start = LW_MAX(covered[field->unit], extents[field->unit].offset);
        if (start < field->extent.offset)
            LW_PUSH(*rows, {{start, field->extent.offset - start},
                            .units = &layout->shape.units.items[field->unit]});
        covered[field->unit] = LW_MAX(start, field->extent.offset + field->extent.size);
    }
    for (size_t i = 0; i < layout->shape.units.count; i++) {
        uint64_t end = extents[i].offset + extents[i].size;
        if (covered[i] && covered[i] < end)
            LW_PUSH(*rows,
                    {{covered[i], end - covered[i]}, .units = &layout->shape.units.items[i]});
    }
    free(covered);
}

/* `2,4-7`, or how much of the mix the paths are if that would be long. */
static const char *paths_text(lw_printout *report, const lw_node_list *paths, double weight)
{
    const char *text = "";
    for (size_t first = 0, last, ranges = 0; first < paths->count; first = last + 1) {
        if (++ranges > MOST_RANGES)
            return lw_weight_text(report, weight);
        for (last = first;
             last + 1 < paths->count && paths->items[last + 1] == paths->items[last] + 1;)
            last++;
        text = LW_TEXT(report, "%s%s%" PRIu32, text, first ? "," : "", paths->items[first]);
        if (last > first)
            text = LW_TEXT(report, "%s-%" PRIu32, text, paths->items[last]);
    }
    return text;
}

static const char *row_name(lw_printout *report, const row *row)
{
    if (row->field) {
        const char *name = row->field->name;
        size_t length = strlen(name);
        return length > WIDEST ? LW_TEXT(report, "...%s", name + length - WIDEST + strlen("..."))
                               : name;
    }
    if (!row->units)
        return "(hole)";
    const char *text = lw_unit_name(row->units, &report->arena);
    if (!row->unit_count)
        return LW_TEXT(report, "(more of %s)", text);
    for (size_t i = 1; i < LW_MIN(row->unit_count, MOST_UNUSED); i++)
        text = LW_TEXT(report, "%s, %s", text, lw_unit_name(row->units + i, &report->arena));
    return row->unit_count > MOST_UNUSED
               ? LW_TEXT(report, "%s and %zu more", text, row->unit_count - MOST_UNUSED)
               : text;
}

static const char *position_text(lw_printout *report, const lw_used_field *field)
{
    return field->first_use ? lw_name_position(report->names, field->first_use) : "";
}

static void write_row(lw_printout *report, const row *row, const char *line, int width)
{
    const lw_used_field *field = row->field;
    const char *start = LW_TEXT(
        report, "%12s  %6" PRIu64 " %5" PRIu64 "%c %-*s", line, row->extent.offset,
        row->extent.size, field && field->is_open_ended ? '+' : ' ', width, row_name(report, row));
    if (field)
        lw_say(report, "%s  %-9s  %-10s  %s", start,
               paths_text(report, &field->readers, field->read_weight),
               paths_text(report, &field->writers, field->write_weight),
               position_text(report, field));
    else
        lw_say_in(report, LW_STYLE_FAINT, "%s", start);
}

static void write_table(const lw_layout *layout, lw_printout *report)
{
    row_list rows = {0};
    size_t width = strlen("field");
    add_unused(layout, &rows);
    LW_EACH (hole, layout->holes)
        LW_PUSH(rows, {.extent = *hole});
    LW_EACH (field, layout->survey.fields) {
        LW_PUSH(rows, {field->extent, .field = field});
        width = LW_MAX(width, LW_MIN(strlen(field->name), WIDEST));
    }
    LW_SORT(rows, compare_rows);
    add_rests(layout, &rows);
    LW_SORT(rows, compare_rows);

    lw_say_heading(report, "  line   use  offset  size  %-*s  read by    written by  first at",
                   (int)width, "field");
    uint64_t shown = UINT64_MAX;
    LW_EACH (row, rows) {
        uint64_t line = lw_layout_line(layout, row->extent.offset);
        double weight = line < layout->line_weights.count ? layout->line_weights.items[line] : 0;
        const char *label =
            LW_TEXT(report, "%4" PRIu64 " %5s", line, lw_weight_text(report, weight));
        write_row(report, row, line == shown ? "" : label, (int)width);
        shown = line;
    }
    free(rows.items);
}

/* A call can touch the same line of several objects. */
static const char *frequency_text(lw_printout *report, double weight)
{
    static const double least_above_one = 1.005; /* once it is rounded */
    return weight >= least_above_one
               ? LW_TEXT(report, "in %.2f objects a call", weight)
               : LW_TEXT(report, "in %s of calls", lw_weight_text(report, weight));
}

static void write_cold_lines(const lw_layout *layout, lw_printout *report)
{
    if (layout->cold_lines.count)
        lw_say_heading(report, "Lines that are touched for one small field:");
    for (size_t i = 0; i < LW_MIN(layout->cold_lines.count, LW_PRINTED_ROWS); i++) {
        const lw_cold_line *cold = &layout->cold_lines.items[i];
        const lw_used_field *field = &layout->survey.fields.items[cold->field];
        lw_say(report, "  line %" PRIu32 " for %s (%s, %s), %s", cold->line, field->name,
               lw_name_count(report->names, field->extent.size, "byte", "bytes"),
               position_text(report, field), frequency_text(report, cold->weight));
    }
    lw_say_more(report, layout->cold_lines.count);
}

/* `order` is what to call the proposal, and `end` ends the sentence about it. */
static void write_gain(const lw_layout *layout, lw_printout *report, const char *order, char end)
{
    const char *after = lw_mean_text(report, layout->after.mean);
    if (layout->proposal)
        lw_say_heading(report, "In %s a call touches %s line%s instead of %s%c", order, after,
                       strcmp(after, "1") == 0 ? "" : "s",
                       lw_mean_text(report, layout->before.mean), end);
    else
        lw_say_heading(report, "No order was found that touches fewer lines.");
}

static void write_proposal(const lw_layout *layout, lw_printout *report)
{
    write_gain(layout, report, "this order", ':');
    if (layout->proposal)
        fprintf(report->page.file, "\n%s", layout->proposal);
}

static void write_paths(const lw_layout *layout, lw_printout *report)
{
    size_t places[LW_PRINTED_ROWS], count = lw_heaviest_paths(layout->mix, places);
    lw_say_heading(report, "  path  weight  lines%s  condition",
                   layout->proposal ? "  proposed" : "");
    for (size_t i = 0; i < count; i++) {
        const lw_share *share = &layout->mix->paths.items[places[i]];
        lw_say(report, "%6" PRIu32 "  %6s  %5" PRIu64 "%s  %s", share->number,
               lw_weight_text(report, share->weight), layout->before.path_lines[places[i]],
               layout->proposal
                   ? LW_TEXT(report, "  %8" PRIu64, layout->after.path_lines[places[i]])
                   : "",
               lw_condition_text(report, share->leaf));
    }
    lw_say_more(report, layout->mix->paths.count);
}

static void write_start(const lw_layout *layout, lw_printout *report)
{
    if (layout->shape.alignment >= LW_LINE_SIZE)
        return;
    const char *after = layout->proposal
                            ? LW_TEXT(report, ", or %s as proposed",
                                      lw_mean_text(report, layout->after.mean_anywhere))
                            : "";
    fputc('\n', report->page.file);
    lw_say(report,
           "These counts are for a struct at byte %" PRIu64 " of a line; --offset moves it.",
           layout->start);
    lw_say(report,
           "Over all the places that its alignment of %" PRIu64 " allows, a call touches %s%s.",
           layout->shape.alignment, lw_mean_text(report, layout->before.mean_anywhere), after);
}

void lw_layout_write_text(const lw_layout *layout, lw_printout *report)
{
    write_subject(layout, report);
    write_lines(layout, report);
    write_table(layout, report);
    if (layout->survey.fields.count) {
        lw_line_maps_write_text(lw_layout_maps(layout), &report->page);
        write_cold_lines(layout, report);
        write_proposal(layout, report);
        write_paths(layout, report);
        lw_say_definitions(report);
        write_start(layout, report);
    }
    lw_say_doubts(report, layout->mix);
}

void lw_layout_write_html(const lw_layout *layout, lw_printout *report)
{
    lw_html_begin_words(report->html, "answer");
    if (layout->survey.fields.count)
        write_gain(layout, report, "the proposed order", '.');
    write_lines(layout, report);
    lw_html_begin_words(report->html, "question");
    write_subject(layout, report);
    write_start(layout, report);
    lw_html_begin_words(report->html, "doubts");
    lw_say_doubts(report, layout->mix);
    lw_html_add_maps(report->html, lw_layout_maps(layout));
    lw_html_begin_json(report->html, "result");
    lw_layout_write_json(layout, report);
}
