/* Real witnesses for a path with repeats. The one in its leaf takes the loops' symbols for free
 * unknowns. An instance has the repeats unrolled to given numbers of trips, and so has none. */
#ifndef LINEWISE_EXPLORE_INSTANCE_H
#define LINEWISE_EXPLORE_INSTANCE_H

#include "distillate/distillate.h"
#include "solver/work.h"

enum {
    LW_MOST_INSTANCE_TRIPS = 1 << 12
};

#define LW_INSTANCE_SECONDS 3.0 /* of work, for a plan and for an instance */

/* What to add to each trip count for one try after another. The first few are for any path, and the
 * rest for one that has no instance so far. */
static const uint64_t lw_trip_steps[] = {0, 1, 1, 1, 14, 64, 512};

/* Chooses trip counts for the path to `leaf`. `trips` has a wish for each repeat on it, in order.
 * Each becomes the least count from there on that the path seems to allow, or else the greatest.
 * False if no counts up to LW_MOST_INSTANCE_TRIPS are found. */
bool lw_plan_trips(const lw_distillate *distillate, uint32_t leaf, uint64_t *trips);

/* What a path's conditions say about its trip counts. */
typedef enum lw_prospect {
    LW_PROSPECT_PLANNED,
    LW_PROSPECT_LONGER, /* they are above those that were looked at, if there are any */
    LW_PROSPECT_UNDECIDED,
    LW_PROSPECT_EXCLUDED, /* no input that meets its later preconditions takes the path */
    LW_PROSPECT_NONE,
} lw_prospect;

/* lw_plan_trips() with counts up to `most`, and a given amount of work. */
lw_prospect lw_plan_trips_within(const lw_distillate *distillate, uint32_t leaf, uint64_t *trips,
                                 uint64_t most, lw_ration ration);

/* Any counts up to LW_EXACT_TRIPS, which is quicker. Only this one tries to refute the path. */
lw_prospect lw_plan_any_trips(const lw_distillate *distillate, uint32_t leaf, uint64_t *trips,
                              lw_ration ration);

typedef struct lw_instance_request {
    uint32_t leaf;
    const uint64_t *trips; /* for each repeat on the path */
    unsigned placement;
    lw_ration ration; /* zeroed for LW_INSTANCE_SECONDS */
} lw_instance_request;

/* Finds a state on entry that takes the path with those trip counts, and that meets the
 * distillate's proviso. The trips take turns at the laps, as far as the path allows. A repeat's
 * `bound` is only a hint, so that it can be checked against the result. The bindings go in `arena`.
 */
bool lw_instantiate(const lw_distillate *distillate, lw_program *program,
                    const lw_instance_request *request, lw_arena *arena, lw_witness *witness);

#endif
