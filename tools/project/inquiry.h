/* Questions about the inputs that take a path, one path at a time. */
#ifndef LINEWISE_PROJECT_INQUIRY_H
#define LINEWISE_PROJECT_INQUIRY_H

#include "distillate/distillate.h"
#include "project/slicer.h"
#include "solver/facts.h"
#include "solver/query.h"
#include "support/map.h"

typedef struct lw_time_limits {
    double all, each; /* seconds for questions */
} lw_time_limits;

typedef struct lw_inquiry {
    lw_terms *terms;
    lw_slicer *slicer;
    lw_query *query;
    lw_witness witness;      /* of the path; may be empty */
    lw_binding_list room;    /* for that */
    lw_term_list conditions; /* of the question at hand */

    double seconds_left;
    lw_facts facts;
    lw_evaluator evaluator;
    lw_walk walk;
    lw_map bytes;
} lw_inquiry;

lw_inquiry lw_inquiry_new(lw_terms *terms, lw_time_limits limits);
void lw_inquiry_free(lw_inquiry *inquiry);

/* Starts on a path. The conditions are borrowed. */
void lw_inquiry_select(lw_inquiry *inquiry, const lw_node *leaf, const lw_term_list *conditions);

/* Starts a question: `conditions` become those that bear on `term`, and the values the witness's.
 */
void lw_inquiry_about(lw_inquiry *inquiry, lw_term *term);

/* Holds every value that the `conditions` leave a term. It takes no solving. */
lw_range lw_inquiry_range(lw_inquiry *inquiry, lw_term *term);

/* Whether `goal` can hold with the `conditions`, where reads of the same bytes agree. */
lw_verdict lw_inquiry_ask(lw_inquiry *inquiry, lw_term *goal);

/* The value of a term in the latest solution. */
uint64_t lw_inquiry_value(lw_inquiry *inquiry, lw_term *term);

#endif
