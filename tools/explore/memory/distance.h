/* The values that the difference of two addresses can have, well enough to tell that most pairs of
 * accesses never overlap: `table[i].a` and `table[j].b`, say. */
#ifndef LINEWISE_EXPLORE_DISTANCE_H
#define LINEWISE_EXPLORE_DISTANCE_H

#include "solver/facts.h"
#include "term/linear.h"

typedef struct lw_distance {
    lw_range range;
    unsigned count;
    struct lw_residues {
        uint64_t modulus;
        int64_t low;
        uint64_t span;
    } residues[2 * LW_LINEAR_MAX]; /* (value - low) mod modulus <= span, for each */
} lw_distance;

lw_distance lw_distance_of(lw_facts *facts, lw_term *difference);

/* 0 if the distance may be `value`; otherwise how many values from there up it cannot be. */
uint64_t lw_distance_skip(const lw_distance *distance, int64_t value);

#endif
