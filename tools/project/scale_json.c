/* The scale projector's answer as JSON, streamed, since it has an entry for every path. */
#include "project/scale.h"

#include "project/table.h"

#include <inttypes.h>

static void write_count(FILE *file, lw_line_count lines)
{
    fprintf(file, "\"min_lines\": %" PRIu64 ", \"max_lines\": %" PRIu64 ", \"exact\": %s",
            lines.least, lines.most, lw_json_truth(lines.exact));
}

static void write_capacity(const lw_scaling *scaling, uint64_t cache_size, FILE *file)
{
    fprintf(file, ",\n \"line_size\": %d, \"cache_size\": %" PRIu64, LW_LINE_SIZE, cache_size);
    if (lw_scaling_has_capacity(scaling)) {
        uint64_t fitting = lw_scaling_values_that_fit(scaling, cache_size);
        fprintf(file, ", \"values_that_fit\": %" PRIu64 ", \"outgrows_at\": %" PRIu64, fitting,
                fitting + 1);
    } else {
        fputs(", \"values_that_fit\": null, \"outgrows_at\": null", file);
    }
    if (scaling->ceiling == UINT64_MAX)
        fputs(", \"ceiling_lines\": null", file);
    else
        fprintf(file, ", \"ceiling_lines\": %" PRIu64, scaling->ceiling);
}

static void write_fields(const lw_scaling *scaling, lw_names *names, FILE *file)
{
    fputs(",\n \"fields\": [", file);
    LW_EACH (touch, scaling->moving) {
        fprintf(file, "%s\n  {\"size\": %" PRIu32, touch == scaling->moving.items ? "" : ",",
                touch->size);
        lw_json_member(file, "address", lw_name_address(names, touch->access, touch->offset));
        lw_json_member(file, "field", lw_name_field(names, touch->access, touch->offset));
        lw_json_member(file, "last_field", lw_name_last_field(names, touch->access, touch->offset));
        fputc('}', file);
        lw_names_tidy(names);
    }
    fputc(']', file);
}

static void write_growths(const lw_scaling *scaling, const lw_path_scaling *path, lw_names *names,
                          FILE *file)
{
    for (size_t i = 0; i < path->growth_count; i++) {
        const lw_growth *growth = &scaling->growths.items[path->first_growth + i];
        fprintf(file, "%s{\"lines_per_trip\": %.15g, \"table_lines\": %" PRIu64,
                i ? ", " : ", \"repeats\": [", lw_lines_per_trip(growth), growth->tables);
        lw_json_member(file, "trips", lw_name_term(names, growth->trips));
        fputs(i + 1 < path->growth_count ? "}" : "}]", file);
    }
}

static void write_steepest(const lw_scaling *scaling, uint64_t cache_size, FILE *file)
{
    const lw_growth *steepest = lw_scaling_steepest(scaling);
    fprintf(file, ", \"grows\": %s", lw_json_truth(scaling->growths.count));
    if (steepest)
        fprintf(file, ", \"lines_per_trip\": %.15g, \"trips_that_fit\": %" PRIu64,
                lw_lines_per_trip(steepest), lw_trips_that_fit(steepest, cache_size));
}

static void write_paths(const lw_scale_answer *answer, const lw_printout *report)
{
    const lw_scaling *scaling = answer->scaling;
    lw_path_table table = lw_path_table_open(report);
    for (size_t i = 0; i < scaling->paths.count; i++) {
        FILE *file = lw_path_table_next(&table);
        lw_path_table_open_path(&table, report->names, &answer->mix->paths.items[i]);
        fputs(", ", file);
        write_count(file, scaling->paths.items[i].lines);
        write_growths(scaling, &scaling->paths.items[i], report->names, file);
        fputc('}', file);
        lw_names_tidy(report->names);
    }
    lw_path_table_close(&table);
}

void lw_scale_write_json(const lw_scale_answer *answer, lw_printout *report)
{
    const lw_scaling *scaling = answer->scaling;
    const lw_distillate *distillate = scaling->distillate;
    FILE *file = report->page.file;
    fputs("{\"function\": ", file);
    lw_write_quoted(file, distillate->function);
    lw_json_member(file, "level", lw_name_level(distillate->level));
    lw_json_member(file, "symbol", scaling->symbol);
    fprintf(file, ", \"complete\": %s, \"exhaustive\": %s,\n ",
            lw_json_truth(lw_distillate_is_complete(distillate)),
            lw_json_truth(distillate->coverage == LW_COVERAGE_EXHAUSTIVE));
    write_count(file, scaling->lines);
    fprintf(file, ", \"decides_path\": %s", lw_json_truth(scaling->decides_path));
    write_capacity(scaling, answer->cache_size, file);
    write_steepest(scaling, answer->cache_size, file);
    write_fields(scaling, report->names, file);
    write_paths(answer, report);
    lw_json_definitions(file, report->names);
    fputs("}\n", file);
}
