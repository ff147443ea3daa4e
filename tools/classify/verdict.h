/* What a tree says of a run: as a whole, by slice of time and by function, with its reasons. */
#ifndef LINEWISE_CLASSIFY_VERDICT_H
#define LINEWISE_CLASSIFY_VERDICT_H

#include "classify/tree.h"
#include "show/page.h"

typedef struct lw_judgement {
    const lw_counted_span *span;
    const double *rates; /* by the tree's events */
    lw_decision decision;
} lw_judgement;

typedef LW_VECTOR(lw_judgement) lw_judgements;

/* A zeroed verdict is empty. Its owner fills in the tree and the profile. */
typedef struct lw_classification {
    lw_decision_tree tree;
    lw_profile profile;

    lw_judgement whole;
    lw_judgements slices;    /* those in which the program ran */
    lw_judgements functions; /* those that are bad or have 1% of the run; the longest first */
} lw_classification;

/* Fails unless the tree was trained on the profile's source, and the profile has its events.
 * `name` is what errors call the profile. */
bool lw_verdict_reach(lw_classification *verdict, const char *name, lw_error *error);

/* Fails, saying what to do, unless the tree was trained on `source`. */
bool lw_tree_suits(const lw_decision_tree *tree, const char *source, const char *name,
                   lw_error *error);

void lw_verdict_free(lw_classification *verdict);

/* The part of the run's instructions that a span has. */
double lw_verdict_share(const lw_classification *verdict, const lw_counted_span *span);

/* The test after `node` on a judgement's way down, or the first if `node` is NULL. NULL at a leaf,
 * and after a test whose rate is missing. */
const lw_tree_node *lw_next_test(const lw_classification *verdict, const lw_judgement *judgement,
                                 const lw_tree_node *node);

void lw_verdict_write_text(const lw_page *page, const lw_classification *verdict);

/* The members of a JSON object, with no comma before the first. */
void lw_verdict_write_json(FILE *file, const lw_classification *verdict);

#endif
