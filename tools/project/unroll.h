/* A path whose repeats make few trips, as the ordinary paths that it stands for. */
#ifndef LINEWISE_PROJECT_UNROLL_H
#define LINEWISE_PROJECT_UNROLL_H

#include "distillate/trip.h"

typedef struct lw_unrolled_access {
    lw_access access;
    int64_t offset;
} lw_unrolled_access;

typedef struct lw_unrolling {
    /* Of the latest path. No input may meet its conditions. */
    lw_term_list conditions;
    LW_VECTOR(lw_unrolled_access) accesses;

    const lw_distillate *distillate;
    lw_node_list route;
    const uint64_t *most_trips;
    LW_VECTOR(struct lw_lap_choice) choices;
    size_t repeats_passed, choices_made;
    bool has_started;
    lw_substitution substitution;
} lw_unrolling;

/* `most_trips` is borrowed, and has a limit for each repeat on the path. */
lw_unrolling lw_unrolling_of(const lw_distillate *distillate, uint32_t leaf,
                             const uint64_t *most_trips);
bool lw_unrolling_next(lw_unrolling *unrolling);
void lw_unrolling_free(lw_unrolling *unrolling);

/* How many paths there would be, or some number above `enough`. */
uint64_t lw_count_unrolled(const lw_passage_list *passages, const uint64_t *most_trips,
                           uint64_t enough);

#endif
