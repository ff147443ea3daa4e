/* Following the paths of a run log. The program is one that was opened for recordings. */
#ifndef LINEWISE_EXPLORE_RECORDED_H
#define LINEWISE_EXPLORE_RECORDED_H

#include "explore/explore.h"
#include "support/map.h"

/* Where a process had the program's regions. */
typedef struct lw_recorded_layout {
    lw_map addresses; /* by region */
    lw_map regions;   /* an address → 1 + the region that starts there, or whose twin does */
} lw_recorded_layout;

typedef struct lw_recorded_path {
    lw_trace stream;
    uint64_t count;
    bool is_left; /* the call never returned, and the stream stops short */
    const lw_recorded_layout *layout;
} lw_recorded_path;

/* As lw_follow(). A term that does not give the address that was recorded ends its path as
 * LW_END_DIVERGED. */
lw_distillate *lw_follow_recorded(lw_program *program, const lw_explore_options *options,
                                  const lw_recorded_path *paths, size_t count);

#endif
