/* The hitmiss projector's answer as JSON, streamed, since it has an entry for every path. */
#include "hitmiss/hitmiss.h"

#include "project/table.h"

#include <inttypes.h>

static void write_spread(lw_spread spread, FILE *file)
{
    lw_json_number(file, "", spread.mean);
    lw_json_number(file, ", \"spread\": [", spread.least);
    lw_json_number(file, ", ", spread.most);
    fputc(']', file);
}

static void write_outcome(const lw_hitmiss *result, const char *key, const lw_measurement *outcome,
                          FILE *file)
{
    fprintf(file, ", \"%s\": {", key);
    for (const lw_gauge *gauge = lw_gauges; gauge < lw_gauges + LW_GAUGES; gauge++) {
        if (!lw_hitmiss_has_gauge(result, gauge))
            continue;
        fprintf(file, "%s\"%s\": ", gauge == lw_gauges ? "" : ", ", gauge->name);
        lw_json_number(file, "{\"hits\": ", lw_hits(&outcome->mean, gauge));
        fputs(", \"misses\": ", file);
        write_spread(outcome->misses[gauge - lw_gauges], file);
        fputc('}', file);
    }
    fputc('}', file);
}

static void write_outcomes(const lw_hitmiss *result, const lw_measurement outcomes[LW_TEMPERATURES],
                           FILE *file)
{
    write_outcome(result, "cold", &outcomes[LW_COLD], file);
    write_outcome(result, "warm", &outcomes[LW_WARM], file);
}

static void write_site_misses(const lw_hitmiss *result, const char *key,
                              const lw_site_counts *sites, size_t site, FILE *file)
{
    if (site >= sites->count)
        return;
    fprintf(file, ", \"%s\": {", key);
    for (size_t i = 0; i < LW_DATA_GAUGES; i++)
        if (lw_hitmiss_has_gauge(result, &lw_gauges[i]))
            fprintf(file, "%s\"%s\": %.9g", i ? ", " : "", lw_gauges[i].name,
                    lw_misses(&sites->items[site], &lw_gauges[i]));
    fputc('}', file);
}

static void write_sites(const lw_hitmiss *result, lw_names *names, FILE *file)
{
    lw_arena arena = {0};
    fputs(",\n \"sites\": [", file);
    for (size_t i = 0; i < result->sites.count; i++) {
        const lw_script_site *site = &result->sites.items[i];
        fprintf(file, "%s{\"field\": ", lw_json_joint(i));
        lw_write_quoted(file, lw_field_text(&result->fields.all.items[site->field], &arena));
        lw_json_place(file, names, site->instruction);
        write_site_misses(result, "cold", &result->site_counts[LW_COLD], i, file);
        write_site_misses(result, "warm", &result->site_counts[LW_WARM], i, file);
        write_site_misses(result, "workload", &result->curve.sites, i, file);
        fputc('}', file);
    }
    fputc(']', file);
    lw_arena_free(&arena);
}

static void write_turns(const lw_hitmiss *result, FILE *file)
{
    fputs(",\n \"turning_points\": {", file);
    for (size_t i = 0; i < LW_DATA_GAUGES; i++) {
        const lw_turn *turn = &result->curve.turns[i];
        if (!lw_hitmiss_has_gauge(result, &lw_gauges[i]))
            continue;
        fprintf(file, "%s\"%s\": %s", i ? ", " : "", lw_gauges[i].name,
                turn->placements ? "{\"values\": " : "null");
        if (turn->placements) {
            write_spread(turn->values, file);
            fprintf(file, ", \"placements\": %u}", turn->placements);
        }
    }
    fputc('}', file);
}

static void write_workload(const lw_hitmiss *result, FILE *file)
{
    const lw_workload *workload = &result->question->workload;
    const lw_curve *curve = &result->curve;
    fprintf(file, ",\n \"workload\": {\"has_all_values\": %s",
            lw_json_truth(curve->has_all_values));
    lw_json_member(file, "symbol", workload->symbol);
    lw_json_member(file, "popularity", lw_popularity_names[workload->popularity]);
    if (workload->popularity == LW_POPULARITY_ZIPF)
        lw_json_number(file, ", \"exponent\": ", workload->exponent);
    lw_json_number(file, ", \"lines_per_value\": ", curve->lines_per_value.mean);
    write_turns(result, file);
    fputs(",\n \"curve\": [", file);
    for (size_t i = 0; i < curve->points.count; i++) {
        fprintf(file, "%s{\"values\": %" PRIu64, lw_json_joint(i), curve->points.items[i].values);
        write_outcome(result, "call", &curve->points.items[i].outcome, file);
        fputc('}', file);
    }
    fputs("]}", file);
}

static void write_paths(const lw_hitmiss *result, const lw_printout *report)
{
    lw_path_table table = lw_path_table_open(report);
    for (size_t i = 0; i < result->paths.count; i++) {
        FILE *file = lw_path_table_next(&table);
        lw_path_table_open_path(&table, report->names, &result->mix.paths.items[i]);
        fprintf(file, ", \"trips\": %" PRIu64, result->paths.items[i].trips);
        write_outcomes(result, result->paths.items[i].outcomes, file);
        fputc('}', file);
    }
    lw_path_table_close(&table);
}

void lw_hitmiss_write_json(const lw_hitmiss *result, lw_printout *report)
{
    FILE *file = report->page.file;
    lw_names *names = report->names;
    const lw_hitmiss_question *question = result->question;
    lw_json_open_mix(file, &result->mix, lw_hitmiss_is_complete(result));
    lw_json_member(file, "cache", lw_cache_geometry_text(&question->geometry).text);
    fprintf(file,
            ",\n \"seed\": %" PRIu64
            ", \"placements\": %u, \"excluded_paths\": %zu, \"unsolved_paths\": %zu",
            question->seed, question->placements, result->excluded, result->unsolved);
    write_outcomes(result, result->outcomes, file);
    if (question->workload.symbol)
        write_workload(result, file);
    write_sites(result, names, file);
    write_paths(result, report);
    lw_json_definitions(file, names);
    fputs("}\n", file);
}
