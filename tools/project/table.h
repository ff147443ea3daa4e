/* The member "paths" of a projector's JSON, which has a row for each path or pair of paths.
 *
 * In a page it is packed, as {"rows": each distinct row, "order": an index of those for each,
 * "numbers": the paths' numbers, for each side}. Ends and conditions are in the page's tree. */
#ifndef LINEWISE_PROJECT_TABLE_H
#define LINEWISE_PROJECT_TABLE_H

#include "html/pack.h"
#include "project/report.h"

enum {
    LW_MOST_ROW_PATHS = 2
};

typedef struct lw_path_table {
    FILE *file; /* for the current row */
    FILE *output;
    size_t count;
    lw_pool *pool; /* NULL unless it is for a page */
    lw_node_list order, numbers[LW_MOST_ROW_PATHS];
    unsigned side; /* the paths in the current row so far */
} lw_path_table;

lw_path_table lw_path_table_open(const lw_printout *report);

/* Call it before each row. */
FILE *lw_path_table_next(lw_path_table *table);

/* Opens an object in the row, or as the row, and leaves it for more members. */
void lw_path_table_open_path(lw_path_table *table, lw_names *names, const lw_share *share);

void lw_path_table_close(lw_path_table *table);

#endif
