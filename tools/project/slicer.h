/* Finds the conditions of a path that bear on a term. Most of a path's branches have nothing to do
 * with a given address, so many paths have the same slice, and an answer for one serves them all.
 */
#ifndef LINEWISE_PROJECT_SLICER_H
#define LINEWISE_PROJECT_SLICER_H

#include "term/walk.h"

typedef struct lw_slicer lw_slicer;

lw_slicer *lw_slicer_new(lw_terms *terms);
void lw_slicer_free(lw_slicer *slicer);

/* Starts on a path. The list is borrowed. */
void lw_slicer_select(lw_slicer *slicer, const lw_term_list *conditions);

/* The same number for the same slice, on any path. */
uint64_t lw_slicer_hash(lw_slicer *slicer, lw_term *term);

/* Appends the slice of `term` to `slice`. */
void lw_slicer_collect(lw_slicer *slicer, lw_term *term, lw_term_list *slice);

/* For the rest of this path, whatever bears on one of the two terms bears on the other. */
void lw_slicer_tie(lw_slicer *slicer, lw_term *a, lw_term *b);

/* Tied terms in different groups can take their values independently. */
uint32_t lw_slicer_group(lw_slicer *slicer, lw_term *term);

#endif
