/* The layout projector's answer as JSON. */
#include "layout/layout.h"

#include "project/lines.h"
#include "project/table.h"

#include <inttypes.h>

static void open_extent(const lw_layout *layout, size_t index, lw_extent extent, FILE *file)
{
    fprintf(file, "%s{\"offset\": %" PRIu64 ", \"size\": %" PRIu64 ", \"line\": %" PRIu64,
            lw_json_joint(index), extent.offset, extent.size,
            lw_layout_line(layout, extent.offset));
}

static void write_members(const lw_layout *layout, const lw_arrangement *arrangement, FILE *file)
{
    lw_arena arena = {0};
    fputs(",\n \"members\": [", file);
    for (size_t i = 0; i < layout->shape.units.count; i++) {
        uint32_t unit = arrangement->order[i];
        open_extent(layout, i, arrangement->extents[unit], file);
        lw_json_member(file, "name", lw_unit_name(&layout->shape.units.items[unit], &arena));
        fputc('}', file);
    }
    fputc(']', file);
    lw_arena_free(&arena);
}

static void write_tally(const lw_layout *layout, const lw_tally *tally, FILE *file)
{
    fprintf(file, "\"size\": %" PRIu64 ", \"mean_lines\": %.6g, \"mean_lines_anywhere\": %.6g",
            tally->arrangement.size, tally->mean, tally->mean_anywhere);
    write_members(layout, &tally->arrangement, file);
}

static void write_numbers(const char *key, const lw_node_list *numbers, const lw_printout *report)
{
    FILE *file = report->page.file;
    fprintf(file, ", \"%s\": ", key);
    if (report->html) {
        lw_pack_all(file, numbers->items, numbers->count);
        return;
    }
    fputc('[', file);
    for (size_t i = 0; i < numbers->count; i++)
        fprintf(file, "%s%" PRIu32, i ? ", " : "", numbers->items[i]);
    fputc(']', file);
}

static void write_fields(const lw_layout *layout, const lw_printout *report)
{
    FILE *file = report->page.file;
    fputs(",\n \"fields\": [", file);
    for (size_t i = 0; i < layout->survey.fields.count; i++) {
        const lw_used_field *field = &layout->survey.fields.items[i];
        open_extent(layout, i, field->extent, file);
        fprintf(file, ", \"open_ended\": %s", field->is_open_ended ? "true" : "false");
        lw_json_member(file, "name", field->name);
        lw_json_place(file, report->names, field->first_use);
        fprintf(file, ", \"read_weight\": %.6g, \"write_weight\": %.6g", field->read_weight,
                field->write_weight);
        write_numbers("read_by", &field->readers, report);
        write_numbers("written_by", &field->writers, report);
        fputc('}', file);
    }
    fputc(']', file);
}

static void write_lines(const lw_layout *layout, FILE *file)
{
    fputs(",\n \"holes\": [", file);
    for (size_t i = 0; i < layout->holes.count; i++) {
        open_extent(layout, i, layout->holes.items[i], file);
        fputc('}', file);
    }
    fputs("],\n \"lines\": [", file);
    for (size_t line = 0, count = 0; line < layout->line_weights.count; line++)
        if (layout->line_weights.items[line] > 0)
            fprintf(file, "%s{\"line\": %zu, \"weight\": %.6g}", lw_json_joint(count++), line,
                    layout->line_weights.items[line]);
    fputs("],\n \"cold_lines\": [", file);
    for (size_t i = 0; i < layout->cold_lines.count; i++) {
        const lw_cold_line *cold = &layout->cold_lines.items[i];
        fprintf(file, "%s{\"line\": %" PRIu32 ", \"weight\": %.6g", lw_json_joint(i), cold->line,
                cold->weight);
        lw_json_member(file, "field", layout->survey.fields.items[cold->field].name);
        fputc('}', file);
    }
    fputc(']', file);
}

static void write_proposal(const lw_layout *layout, FILE *file)
{
    fputs(",\n \"proposal\": ", file);
    if (!layout->proposal) {
        fputs("null", file);
        return;
    }
    fputc('{', file);
    write_tally(layout, &layout->after, file);
    lw_json_member(file, "c", layout->proposal);
    fputc('}', file);
}

static void write_paths(const lw_layout *layout, const lw_printout *report)
{
    lw_path_table table = lw_path_table_open(report);
    for (size_t i = 0; i < layout->mix->paths.count; i++) {
        FILE *file = lw_path_table_next(&table);
        lw_path_table_open_path(&table, report->names, &layout->mix->paths.items[i]);
        fprintf(file, ", \"lines\": %" PRIu64, layout->before.path_lines[i]);
        if (layout->proposal)
            fprintf(file, ", \"proposed_lines\": %" PRIu64, layout->after.path_lines[i]);
        fputc('}', file);
    }
    lw_path_table_close(&table);
}

void lw_layout_write_json(const lw_layout *layout, lw_printout *report)
{
    FILE *file = report->page.file;
    const lw_mix *mix = layout->mix;
    lw_json_open_mix(file, mix, lw_mix_is_complete(mix));
    lw_json_member(file, "type", layout->shape.type->name);
    fprintf(file, ",\n \"line_size\": %d, \"offset\": %" PRIu64 ", \"alignment\": %" PRIu64 ", ",
            LW_LINE_SIZE, layout->start, layout->shape.alignment);
    write_tally(layout, &layout->before, file);
    write_fields(layout, report);
    write_lines(layout, file);
    write_proposal(layout, file);
    write_paths(layout, report);
    lw_json_definitions(file, report->names);
    fputs("}\n", file);
}
