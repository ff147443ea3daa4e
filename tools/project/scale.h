/* The scale projector: how many cache lines change with a quantity, on each path and overall. */
#ifndef LINEWISE_PROJECT_SCALE_H
#define LINEWISE_PROJECT_SCALE_H

#include "project/growth.h"
#include "project/quantity.h"
#include "project/report.h"

typedef struct lw_path_scaling {
    uint32_t leaf;
    lw_line_count lines; /* as far as the path goes, if it is incomplete */
    /* What the trips of its long repeats add to those: a stretch of the scaling's `growths`. */
    size_t first_growth, growth_count;
} lw_path_scaling;

typedef struct lw_scaling {
    const lw_distillate *distillate;
    const char *symbol;
    LW_VECTOR(lw_path_scaling) paths; /* in the order in which they are numbered */
    lw_line_count lines;
    LW_VECTOR(lw_growth) growths;
    LW_VECTOR(lw_touch) moving; /* those that change on some path, sorted */
    uint64_t ceiling;  /* the lines of the globals that hold all of those; else UINT64_MAX */
    bool decides_path; /* some branch depends on the quantity */
    bool is_length;    /* the trips of a long repeat are computed from it */
    lw_arena arena;
} lw_scaling;

/* Adds terms to the distillate's table. */
lw_scaling lw_scale(const lw_distillate *distillate, const lw_quantity *quantity,
                    lw_time_limits limits);
void lw_scaling_free(lw_scaling *scaling);

/* Whether the counts hold for every input that meets the distillate's preconditions. */
bool lw_scaling_is_proved(const lw_scaling *scaling);

/* The growth with the most lines for each trip. NULL if none has any. */
const lw_growth *lw_scaling_steepest(const lw_scaling *scaling);

/* How many of its trips fill the cache. */
uint64_t lw_trips_that_fit(const lw_growth *growth, uint64_t cache_size);

/* Whether values have lines of their own to count. A length's lines are its loop's. */
static inline bool lw_scaling_has_capacity(const lw_scaling *scaling)
{
    return scaling->lines.most && !scaling->is_length;
}

/* For such a scaling: how many values fit in `cache_size` bytes if each has the most lines, and no
 * two share one. */
uint64_t lw_scaling_values_that_fit(const lw_scaling *scaling, uint64_t cache_size);

/* scale_map.c */
lw_line_maps lw_scaling_maps(const lw_scaling *scaling, lw_names *names);

/* What the writers need. */
typedef struct lw_scale_answer {
    const lw_scaling *scaling;
    const lw_mix *mix; /* of all paths */
    uint64_t cache_size;
} lw_scale_answer;

void lw_scale_write_text(const lw_scale_answer *answer, lw_printout *report);
void lw_scale_write_json(const lw_scale_answer *answer, lw_printout *report);
void lw_scale_write_html(const lw_scale_answer *answer, lw_printout *report);

#endif
