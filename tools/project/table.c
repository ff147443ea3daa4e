/* Streams the rows, or for a page gathers the distinct ones. */
#include "project/table.h"

#include "show/json.h"

#include <inttypes.h>

lw_path_table lw_path_table_open(const lw_printout *report)
{
    lw_path_table table = {report->page.file, report->page.file, .count = 0};
    fprintf(table.output, ",\n \"paths\": %c", report->html ? '{' : '[');
    if (report->html) {
        table.pool = lw_pool_new();
        table.file = lw_pool_stream(table.pool);
    }
    return table;
}

static void end_row(lw_path_table *table)
{
    if (table->pool && table->count)
        LW_PUSH(table->order, lw_pool_take(table->pool));
    table->side = 0;
}

FILE *lw_path_table_next(lw_path_table *table)
{
    end_row(table);
    if (!table->pool)
        fputs(lw_json_joint(table->count), table->file);
    table->count++;
    return table->file;
}

void lw_path_table_open_path(lw_path_table *table, lw_names *names, const lw_share *share)
{
    FILE *file = table->file;
    if (table->pool) {
        lw_node_list *numbers = &table->numbers[table->side++];
        LW_PUSH(*numbers, share->number);
        fprintf(file, "{\"weight\": %.6g", share->weight);
        return;
    }
    fprintf(file, "{\"number\": %" PRIu32 ", \"weight\": %.6g", share->number, share->weight);
    lw_json_member(file, "end", lw_name_ending(names, share->leaf).kind);
    lw_json_member(file, "condition", lw_name_route(names, share->leaf));
    lw_names_tidy(names);
}

void lw_path_table_close(lw_path_table *table)
{
    FILE *file = table->output;
    if (!table->pool) {
        fputc(']', file);
        return;
    }
    end_row(table);
    lw_pool_finish(table->pool, "rows", file);
    fputs(",\n\"order\": ", file);
    lw_pack_all(file, table->order.items, table->order.count);
    free(table->order.items);
    for (size_t side = 0; side < LW_MOST_ROW_PATHS; side++) {
        fputs(side ? ", " : ",\n\"numbers\": [", file);
        lw_pack_all(file, table->numbers[side].items, table->numbers[side].count);
        free(table->numbers[side].items);
    }
    fputs("]}", file);
}
