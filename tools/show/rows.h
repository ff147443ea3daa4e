/* What happens between two forks, as the rows that the terminal's tree and the page's both show. */
#ifndef LINEWISE_SHOW_ROWS_H
#define LINEWISE_SHOW_ROWS_H

#include "show/page.h"
#include "show/show.h"

typedef struct lw_row {
    bool is_in_lap;
    const char *joint; /* the lines of the tree before it, if it is not an ordinary row */
    lw_style style;    /* of `lead` */
    const char *lead;
    const char *text, *field;          /* may be NULL */
    const lw_instruction *instruction; /* likewise */
} lw_row;

typedef struct lw_lister {
    lw_names *names;
    const lw_show_options *options;
    size_t most_rows; /* without `all`; of more, only the first and last few are listed */
    void (*take)(void *context, const lw_row *row); /* the row's strings last only this long */
    void *context;
    bool has_shortened;
} lw_lister;

void lw_list_stretch(lw_lister *lister, uint32_t node);

/* Inputs that take a path which no run took, in a distillate that is not exhaustive; or NULL. */
const char *lw_name_example(lw_names *names, uint32_t leaf);

#endif
