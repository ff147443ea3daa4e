/* A distillate's paths in figures, which the tree and the JSON start with too. */
#ifndef LINEWISE_SHOW_SUMMARY_H
#define LINEWISE_SHOW_SUMMARY_H

#include "distillate/passage.h"
#include "show/page.h"

/* The incomplete paths that stop for one reason at one place. */
typedef struct lw_obstacle {
    uint32_t leaf; /* the first of them */
    size_t paths;
    bool is_left_out; /* they were not pursued: they are at many places, and come last */
} lw_obstacle;

typedef struct lw_path_summary {
    const lw_distillate *distillate;
    lw_names *names;
    size_t paths, incomplete;
    size_t looping;                     /* paths with a repeat */
    uint64_t calls;                     /* recorded */
    lw_extremes instructions, accesses; /* on one path without a repeat */
    LW_VECTOR(lw_obstacle) obstacles;   /* the commonest first */
} lw_path_summary;

lw_path_summary lw_summary_new(const lw_distillate *distillate);
void lw_summary_free(lw_path_summary *summary);

void lw_summary_write_heading(const lw_path_summary *summary, const lw_page *page);
void lw_summary_write_obstacles(const lw_path_summary *summary, const lw_page *page);

/* json.c: opens an object with those figures, and leaves it for more members. */
void lw_summary_open_json(const lw_path_summary *summary, FILE *file);

/* What holds on every path besides its own preconditions, in words. NULL past the last. */
const char *lw_general_precondition(const lw_distillate *distillate, size_t index);

#endif
