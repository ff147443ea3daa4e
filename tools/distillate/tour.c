/* Reads a route's traces, and those of the laps that they refer to. */
#include "distillate/tour.h"

lw_tour lw_tour_of_path(const lw_distillate *distillate, uint32_t leaf)
{
    lw_tour tour = {.distillate = distillate};
    lw_distillate_route(distillate, leaf, &tour.route);
    return tour;
}

static bool next_in_repeat(lw_tour *tour, lw_event *event)
{
    const lw_repeat *repeat = tour->repeat = tour->announced;
    while (!lw_event_take(&tour->rest_of_lap, event)) {
        tour->lap = tour->lap ? tour->lap + 1 : repeat->laps;
        if (tour->lap == repeat->laps + repeat->lap_count) {
            tour->repeat = tour->announced = NULL;
            tour->lap = NULL;
            return false;
        }
        tour->rest_of_lap = tour->lap->trace;
    }
    return true;
}

bool lw_tour_next(lw_tour *tour, lw_event *event)
{
    if (tour->announced && next_in_repeat(tour, event))
        return true;
    while (!lw_event_take(&tour->rest, event)) {
        if (tour->nodes_entered == tour->route.count)
            return false;
        tour->rest = tour->distillate->nodes.items[tour->route.items[tour->nodes_entered++]].trace;
    }
    if (event->kind == LW_EVENT_REPEAT)
        tour->announced = &tour->distillate->repeats.items[event->index];
    return true;
}

void lw_tour_free(lw_tour *tour)
{
    free(tour->route.items);
}
