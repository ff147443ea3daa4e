/* How the lines that a repeat touches grow with its trips. */
#ifndef LINEWISE_PROJECT_GROWTH_H
#define LINEWISE_PROJECT_GROWTH_H

#include "distillate/repeat.h"
#include "project/lines.h"

/* Upper bounds, which the ends of an array may exceed by a line or so. */
typedef struct lw_growth {
    lw_term *trips;
    uint64_t lines;  /* for each LW_LINE_SIZE trips, after which every stride is back in step */
    uint64_t tables; /* and in all, for indices that cannot leave a small range */
} lw_growth;

static inline double lw_lines_per_trip(const lw_growth *growth)
{
    return (double)growth->lines / LW_LINE_SIZE;
}

/* Adds the touches of one span, which move with the repeat. */
void lw_growth_add(lw_growth *growth, lw_inquiry *inquiry, const lw_repeat *repeat,
                   const lw_touch_span *span);

#endif
