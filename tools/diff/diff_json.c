/* The diff projector's answer as JSON. */
#include "diff/diff.h"

#include "project/lines.h"
#include "project/table.h"

#include <inttypes.h>

static const char *const side_names[LW_DIFF_SIDES] = {"old", "new"};

static void write_side(const lw_diff *diff, lw_diff_side side, FILE *file)
{
    const lw_mix *mix = diff->question->mixes[side];
    fprintf(file, ",\n \"%s\": ", side_names[side]);
    lw_json_open_mix(file, mix, lw_mix_is_complete(mix));
    for (lw_call_measure measure = 0; measure < LW_MEASURES; measure++)
        fprintf(file, ", \"%s\": %.9g", lw_measure_names[measure], diff->means[side][measure]);
    lw_json_definitions(file, diff->question->names[side]);
    fputc('}', file);
}

static void open_account(const lw_account *account, size_t index, const char *key, FILE *file)
{
    fprintf(file, "%s{\"name\": ", lw_json_joint(index));
    lw_write_quoted(file, account->name);
    fprintf(file, ", \"old_%s\": %.9g, \"new_%s\": %.9g", key, account->counts[LW_SIDE_OLD], key,
            account->counts[LW_SIDE_NEW]);
}

static void write_accounts(const char *list, const lw_account *accounts, size_t count,
                           const char *key, FILE *file)
{
    fprintf(file, ",\n \"%s\": [", list);
    for (size_t i = 0; i < count; i++) {
        open_account(&accounts[i], i, key, file);
        fputc('}', file);
    }
    fputc(']', file);
}

static void write_field_side(const lw_diff *diff, const lw_field_account *field, lw_diff_side side,
                             FILE *file)
{
    fprintf(file, ", \"%s\": ", side_names[side]);
    if (!field->is_touched[side]) {
        fputs("null", file);
        return;
    }
    fprintf(file, "{\"offset\": %" PRIu64 ", \"line\": %" PRIu64, field->offsets[side],
            field->offsets[side] / LW_LINE_SIZE);
    lw_json_place(file, diff->question->names[side], field->first_uses[side]);
    fputc('}', file);
}

static void write_fields(const lw_diff *diff, FILE *file)
{
    fputs(",\n \"fields\": [", file);
    for (size_t i = 0; i < diff->fields.count; i++) {
        const lw_field_account *field = &diff->fields.items[i];
        open_account(&field->accesses, i, "accesses", file);
        lw_json_member(file, "object", diff->owners.items[field->owner].name);
        for (lw_diff_side side = 0; side < LW_DIFF_SIDES; side++)
            write_field_side(diff, field, side, file);
        fputc('}', file);
    }
    fputc(']', file);
}

static void write_path(const lw_diff *diff, const lw_path_pair *pair, lw_diff_side side,
                       lw_path_table *table)
{
    FILE *file = table->file;
    fprintf(file, ", \"%s\": ", side_names[side]);
    lw_path_table_open_path(table, diff->question->names[side], pair->paths[side]);
    for (lw_call_measure measure = 0; measure < LW_MEASURES; measure++)
        fprintf(file, ", \"%s\": %" PRIu64, lw_measure_names[measure], pair->counts[side][measure]);
    fprintf(file, "}, \"%s\": [", side == LW_SIDE_OLD ? "lost" : "gained");
    for (size_t i = 0; i < pair->own_field_counts[side]; i++) {
        fputs(i ? ", " : "", file);
        lw_write_quoted(file, diff->fields.items[pair->own_fields[side][i]].accesses.name);
    }
    fputc(']', file);
}

static void write_pair(const lw_diff *diff, const lw_path_pair *pair, lw_path_table *table)
{
    FILE *file = lw_path_table_next(table);
    fprintf(file, "{\"weight\": %.6g, \"same_input\": %s, \"over_budget\": [", pair->weight,
            lw_json_truth(!pair->is_nearest));
    for (lw_call_measure measure = 0; measure < LW_MEASURES; measure++)
        if (pair->excess >> measure & 1)
            fprintf(file, "%s\"%s\"", pair->excess & ((1U << measure) - 1) ? ", " : "",
                    lw_measure_names[measure]);
    fputc(']', file);
    for (lw_diff_side side = 0; side < LW_DIFF_SIDES; side++)
        write_path(diff, pair, side, table);
    fputc('}', file);
}

void lw_diff_write_json(const lw_diff *diff, lw_printout *reports[LW_DIFF_SIDES])
{
    FILE *file = reports[LW_SIDE_NEW]->page.file;
    fprintf(file, "{\"complete\": %s, \"over_budget\": %zu, \"unsolved_paths\": %zu",
            lw_json_truth(lw_diff_is_complete(diff)), diff->over_budget, diff->unsolved);
    write_accounts("objects", diff->owners.items, diff->owners.count, "lines", file);
    write_accounts("functions", diff->functions.items, diff->functions.count, "instructions", file);
    write_fields(diff, file);
    lw_path_table table = lw_path_table_open(reports[LW_SIDE_NEW]);
    LW_EACH (pair, diff->pairs)
        write_pair(diff, pair, &table);
    lw_path_table_close(&table);
    for (lw_diff_side side = 0; side < LW_DIFF_SIDES; side++)
        write_side(diff, side, file);
    fputs("}\n", file);
}
