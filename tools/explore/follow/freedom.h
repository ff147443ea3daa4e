/* A state with holes in it: terms of a run, with all but the freed values replaced by numbers. */
#ifndef LINEWISE_EXPLORE_FREEDOM_H
#define LINEWISE_EXPLORE_FREEDOM_H

#include "explore/follow/state.h"
#include "support/map.h"
#include "term/walk.h"

/* An input, or a scalar in memory. */
typedef struct lw_free_value {
    lw_change real;
    lw_term *symbol; /* the solver's; its index is its place among the free values */
    lw_term *term;   /* the value: for a pointer, the symbol only says whether it is kept */
} lw_free_value;

typedef struct lw_free_range {
    uint64_t start, size;
    const lw_type *type;
} lw_free_range;

typedef struct lw_freedom {
    lw_state real;
    lw_terms *terms;
    LW_VECTOR(lw_free_range) ranges;
    LW_VECTOR(lw_free_value) values; /* those in memory are added as they are met */
    lw_map inputs, scalars;          /* to 1 + a place in `values` */

    /* Of the run at hand. */
    const lw_state *state;
    lw_evaluator evaluator;
    lw_walk walk;
    lw_term_list copies; /* by the id of the run's term */
} lw_freedom;

/* It does not move. The data's terms are all of one table. */
void lw_freedom_open(lw_freedom *freedom, const lw_real *real, const lw_data *freed);
void lw_freedom_close(lw_freedom *freedom);

/* Goes on to the terms of another run, which follows `state`. */
void lw_freedom_start(lw_freedom *freedom, const lw_state *state);

/* `term` in the free values alone. Where it reads at an address that depends on them, the result
 * may hold only for the state's own address: that condition is then appended to `provisos`. */
lw_term *lw_freedom_reduce(lw_freedom *freedom, lw_term *term, lw_term_list *provisos);

/* The value in the run's state of a term in the free values. */
static inline uint64_t lw_freedom_value(lw_freedom *freedom, lw_term *term)
{
    return lw_evaluate(&freedom->evaluator, term);
}

/* What the value is where its symbol is `chosen`. */
static inline uint64_t lw_free_value_for(const lw_free_value *value, uint64_t chosen)
{
    return value->term == value->symbol ? chosen : chosen * value->real.value;
}

#endif
