/* Quinlan's C4.5, release 8, for numeric attributes and with its usual settings: at least two runs
 * on each side of a test, and pruning at a confidence of 25%. */
#ifndef LINEWISE_CLASSIFY_C45_H
#define LINEWISE_CLASSIFY_C45_H

#include "classify/dataset.h"

/* Sums of fractions of runs that differ by less than this are equal. */
#define LW_C45_TOLERANCE 1e-6

/* A run, or the fraction of it that has come this way. */
typedef struct lw_case {
    const lw_labelled_run *run;
    double weight;
} lw_case;

typedef LW_VECTOR(lw_case) lw_cases;
typedef LW_VECTOR(size_t) lw_event_list;

lw_class_tally lw_cases_tally(const lw_cases *cases);

/* Those that go to one side of the node's test. The caller frees the items. */
lw_cases lw_cases_on_side(const lw_cases *cases, const lw_tree_node *node, lw_side side);

/* split.c: gives the node the best test on one of `events`, if any gains something. The threshold
 * is midway between two of the cases. */
bool lw_choose_test(lw_tree_node *node, const lw_cases *cases, const lw_event_list *events);

/* prune.c */
void lw_prune(lw_tree_node *node, const lw_cases *cases);

/* The errors to expect of a leaf that got `errors` of `total` training runs wrong: the upper limit
 * of the binomial distribution's confidence interval. */
double lw_pessimistic_errors(double total, double errors);

/* grow.c: the pruned tree. Of two events that do equally well, the earlier is tested. */
lw_tree_node *lw_c45(const lw_cases *cases, const lw_event_list *events, lw_arena *arena);

/* C4.5 puts a threshold on a training run, so a new run just above the last good one is bad. This
 * moves each to the middle of its gap, by ratio, and to few digits. No training run changes sides.
 */
void lw_centre_thresholds(lw_tree_node *node, const lw_cases *cases);

#endif
