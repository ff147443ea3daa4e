/* What the search for an instance shares with its planning, and with the explorer. */
#ifndef LINEWISE_EXPLORE_PLAN_H
#define LINEWISE_EXPLORE_PLAN_H

#include "distillate/trip.h"
#include "explore/library.h"
#include "explore/loops/instance.h"

typedef LW_VECTOR(uint32_t) lw_lap_list;

/* Appends the lap of each trip, repeat after repeat, in some state that meets the path's
 * conditions. It leaves the choice to the solver, which takes longer than making it does, and
 * too long for counts above LW_MOST_INSTANCE_TRIPS. */
bool lw_plan_laps(const lw_distillate *distillate, const lw_instance_request *request,
                  lw_lap_list *laps);

/* Whether some state meets the path's conditions with a few dozen trips of each repeat spelled
 * out. It is all that can be shown of a path that is too long to unroll. */
bool lw_gets_under_way(const lw_distillate *distillate, uint32_t leaf, lw_ration ration);

static inline lw_ration lw_ration_for(const lw_instance_request *request)
{
    return request->ration.seconds > 0 ? request->ration
                                       : (lw_ration){.seconds = LW_INSTANCE_SECONDS};
}

/* lw_instantiate(), where other threads are using the program. */
bool lw_instantiate_from(const lw_distillate *distillate, lw_library *library,
                         const lw_instance_request *request, lw_arena *arena, lw_witness *witness);

/* liveness.c: leaves the repeats only the variables that the terms in `needed` depend on. */
void lw_keep_needed_variables(lw_repeat *repeats, size_t count, lw_walk *needed);

#endif
