/* What the search for an instance shares with its planning. */
#ifndef LINEWISE_EXPLORE_PLAN_H
#define LINEWISE_EXPLORE_PLAN_H

#include "distillate/trip.h"
#include "explore/instance.h"

typedef LW_VECTOR(uint32_t) lw_lap_list;

/* Appends the lap of each trip, repeat after repeat, in some state that meets the path's
 * conditions. It leaves the choice to the solver, which takes longer than making it does. */
bool lw_plan_laps(const lw_distillate *distillate, const lw_instance_request *request,
                  lw_lap_list *laps);

#endif
