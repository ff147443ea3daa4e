/* The layout projector: a struct's fields by cache line, and an order that takes fewer lines. */
#ifndef LINEWISE_LAYOUT_LAYOUT_H
#define LINEWISE_LAYOUT_LAYOUT_H

#include "layout/survey.h"
#include "project/report.h"

typedef struct lw_layout_question {
    const char *type;
    const char *keep; /* as for lw_shape_of() */
    uint64_t start;   /* where in a line the struct begins */
} lw_layout_question;

/* A line that some calls touch for one small field and nothing else. */
typedef struct lw_cold_line {
    uint32_t line, field;
    double weight; /* such lines in an average call */
} lw_cold_line;

/* The lines that calls touch under one order. */
typedef struct lw_tally {
    lw_arrangement arrangement;
    uint64_t *path_lines; /* by place in the mix */
    double mean;
    double mean_anywhere; /* over all the starts that the struct's alignment allows */
} lw_tally;

typedef struct lw_layout {
    const lw_mix *mix;
    uint64_t start;
    lw_shape shape;
    lw_survey survey;
    LW_VECTOR(lw_extent) holes;
    LW_VECTOR(double) line_weights;     /* by line: how often an average call touches it */
    LW_VECTOR(lw_cold_line) cold_lines; /* the heaviest first */
    lw_tally before, after;
    char *proposal; /* C source; NULL if no better order was found, and then `after` is unused */
} lw_layout;

/* Adds terms to the distillate's table. The layout is to be freed either way. */
bool lw_layout_of(const lw_mix *mix, const lw_layout_question *question, lw_layout *layout,
                  lw_error *error);
void lw_layout_free(lw_layout *layout);

/* The line that holds a byte of the struct. */
uint64_t lw_layout_line(const lw_layout *layout, uint64_t offset);

/* proposal.c: the struct's definition in that order. The caller frees it. */
char *lw_declare_struct(const lw_shape *shape, const lw_arrangement *arrangement, uint64_t start);

/* layout_map.c: the struct as it is, and as proposed if there is a proposal. */
lw_line_maps lw_layout_maps(const lw_layout *layout);

void lw_layout_write_text(const lw_layout *layout, lw_printout *report);
void lw_layout_write_json(const lw_layout *layout, lw_printout *report);
void lw_layout_write_html(const lw_layout *layout, lw_printout *report);

#endif
