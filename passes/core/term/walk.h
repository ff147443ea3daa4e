/* Whole-term traversals. Terms can be millions deep, so none of these recurses. */
#ifndef LINEWISE_TERM_WALK_H
#define LINEWISE_TERM_WALK_H

#include "support/vector.h"
#include "term/term.h"

typedef LW_VECTOR(lw_term *) lw_term_list;

/* Visits each term of one table at most once. A zeroed lw_walk is ready for use. */
typedef struct lw_walk {
    lw_term_list order; /* what the latest lw_walk_from() found, operands first */
    bool stop_at_reads; /* take reads as leaves, without their addresses */
    lw_term_list stack;
    LW_VECTOR(uint32_t) marks;
    uint32_t pass;
} lw_walk;

/* Sets `order` to the terms of `root` that this walk has not visited yet. */
void lw_walk_from(lw_walk *walk, lw_term *root);
bool lw_walk_visited(const lw_walk *walk, lw_term *term);
void lw_walk_forget(lw_walk *walk, lw_term *visited);
void lw_walk_restart(lw_walk *walk);
void lw_walk_free(lw_walk *walk);

/* Computes terms of one table from values for their unknowns, remembering the results. Set
 * `unknown` and `context` in a zeroed lw_evaluator. */
typedef struct lw_evaluator {
    /* The value of a symbol, or of a read, whose address is given. */
    uint64_t (*unknown)(void *context, lw_term *term, uint64_t address);
    void *context;
    lw_walk walk;
    LW_VECTOR(uint64_t) values;
} lw_evaluator;

uint64_t lw_evaluate(lw_evaluator *evaluator, lw_term *term);
void lw_evaluator_restart(lw_evaluator *evaluator);
void lw_evaluator_free(lw_evaluator *evaluator);

/* The value of anything but an unknown, given those of its operands. */
uint64_t lw_term_compute(lw_term *term, const uint64_t operands[LW_MAX_OPERANDS]);

/* Copies terms of one table into `to`, remembering the copies. Set `to` in a zeroed lw_copier. */
typedef struct lw_copier {
    lw_terms *to;
    /* Optional: what stands for a symbol or read, or NULL to copy it. */
    lw_term *(*replace)(void *context, lw_term *unknown);
    void *context;
    lw_walk walk;
    lw_term_list copies;
} lw_copier;

lw_term *lw_copy(lw_copier *copier, lw_term *term);
void lw_copier_free(lw_copier *copier);

#endif
