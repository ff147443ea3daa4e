/* The scale projector's answer as JSON, streamed, since it has an entry for every path. */
#include "project/scale.h"

#include "show/escape.h"

#include <inttypes.h>

static void write_string(FILE *file, const char *before, const char *text)
{
    fputs(before, file);
    if (text)
        lw_write_quoted(file, text);
    else
        fputs("null", file);
}

static const char *truth(bool value)
{
    return value ? "true" : "false";
}

static void write_count(FILE *file, lw_line_count lines)
{
    fprintf(file, "\"min_lines\": %" PRIu64 ", \"max_lines\": %" PRIu64 ", \"exact\": %s",
            lines.least, lines.most, truth(lines.exact));
}

static void write_capacity(const lw_scaling *scaling, uint64_t cache_size, FILE *file)
{
    fprintf(file, ",\n \"line_size\": %d, \"cache_size\": %" PRIu64, LW_LINE_SIZE, cache_size);
    if (scaling->lines.most) {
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
        fputs(touch == scaling->moving.items ? "\n" : ",\n", file);
        write_string(file, "  {\"field\": ", lw_name_field(names, touch->access, touch->offset));
        write_string(file, ", \"address\": ", lw_name_address(names, touch->access, touch->offset));
        fprintf(file, ", \"size\": %" PRIu32 "}", touch->size);
        lw_names_tidy(names);
    }
    fputc(']', file);
}

static void write_paths(const lw_scaling *scaling, lw_names *names, FILE *file)
{
    fputs(",\n \"paths\": [", file);
    for (size_t i = 0; i < scaling->paths.count; i++) {
        const lw_path_scaling *path = &scaling->paths.items[i];
        fprintf(file, "%s\n  {\"number\": %zu, ", i ? "," : "", i + 1);
        write_count(file, path->lines);
        write_string(file, ", \"end\": ", lw_name_ending(names, path->leaf).kind);
        write_string(file, ", \"condition\": ", lw_name_route(names, path->leaf));
        fputc('}', file);
        lw_names_tidy(names);
    }
    fputc(']', file);
}

static void write_definitions(const lw_names *names, FILE *file)
{
    fputs(",\n \"definitions\": {", file);
    const lw_definition *definition;
    for (size_t i = 0; (definition = lw_names_definition(names, i)); i++) {
        write_string(file, i ? ",\n  " : "\n  ", definition->name);
        write_string(file, ": ", definition->text);
    }
    fputc('}', file);
}

void lw_scaling_write_json(const lw_scaling *scaling, lw_names *names, uint64_t cache_size,
                           FILE *file)
{
    const lw_distillate *distillate = scaling->distillate;
    write_string(file, "{\"function\": ", distillate->function);
    write_string(file, ", \"level\": ", lw_name_level(distillate->level));
    write_string(file, ", \"symbol\": ", scaling->symbol);
    fprintf(file, ", \"complete\": %s,\n ", truth(lw_distillate_is_complete(distillate)));
    write_count(file, scaling->lines);
    fprintf(file, ", \"decides_path\": %s", truth(scaling->decides_path));
    write_capacity(scaling, cache_size, file);
    write_fields(scaling, names, file);
    write_paths(scaling, names, file);
    write_definitions(names, file);
    fputs("}\n", file);
}
