/* A path as one state takes it: each repeat is unrolled to the trips that the state makes, so no
 * term has a loop's symbol in it. */
#ifndef LINEWISE_EXPLORE_UNROLL_H
#define LINEWISE_EXPLORE_UNROLL_H

#include "distillate/trip.h"

/* Set the members up to `context` in a zeroed lw_unroller. */
typedef struct lw_unroller {
    const lw_distillate *distillate;
    lw_evaluator *state; /* which chooses the laps */
    uint64_t most_trips; /* counts down */
    /* Either may be NULL. The events are the accesses and the aliases. */
    void (*on_condition)(struct lw_unroller *unroller, lw_term *condition);
    void (*on_event)(struct lw_unroller *unroller, lw_event event);
    void *context;

    const lw_repeat *repeat; /* the one that is making trip number `trip`, or NULL */
    uint64_t trip;
    lw_substitution substitution;
} lw_unroller;

/* Goes down the path to `leaf`. False if the state makes too many trips. */
bool lw_unroll(lw_unroller *unroller, uint32_t leaf);

/* An access with values for the symbols of loops. What is constant then goes to `*offset`. */
lw_access lw_access_on_trip(lw_substitution *substitution, lw_access access, int64_t *offset);

#endif
