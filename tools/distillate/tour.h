/* The events of a path as they are written, with each lap of a repeat once:
 *
 *     lw_tour tour = lw_tour_of_path(distillate, leaf);
 *     for (lw_event event; lw_tour_next(&tour, &event);)
 *         ... if (tour.repeat) the event happens on each trip that takes tour.lap ...
 *     lw_tour_free(&tour); */
#ifndef LINEWISE_DISTILLATE_TOUR_H
#define LINEWISE_DISTILLATE_TOUR_H

#include "distillate/distillate.h"

typedef struct lw_tour {
    /* Of the latest event. Both are NULL outside repeats, and for the event of a repeat itself,
     * which comes before those of its laps. */
    const lw_repeat *repeat;
    const lw_lap *lap;

    const lw_distillate *distillate;
    lw_node_list route;
    size_t nodes_entered;
    const lw_repeat *announced;
    lw_trace rest, rest_of_lap;
} lw_tour;

lw_tour lw_tour_of_path(const lw_distillate *distillate, uint32_t leaf);

/* Of one node's trace. This kind needs no freeing. */
static inline lw_tour lw_tour_of_trace(const lw_distillate *distillate, lw_trace trace)
{
    return (lw_tour){.distillate = distillate, .rest = trace};
}

bool lw_tour_next(lw_tour *tour, lw_event *event);
void lw_tour_free(lw_tour *tour);

#endif
