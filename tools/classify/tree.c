/* Takes a run down a tree. */
#include "classify/tree.h"

#include <math.h>

const char *const lw_class_names[LW_CLASSES] = {"good", "bad-fs", "bad-ma"};

lw_class lw_class_named(const char *name)
{
    lw_class label = 0;
    while (label < LW_CLASSES && strcmp(name, lw_class_names[label]) != 0)
        label++;
    return label;
}

double lw_tally_total(const lw_class_tally *tally)
{
    double total = 0;
    for (lw_class label = 0; label < LW_CLASSES; label++)
        total += tally->of[label];
    return total;
}

lw_class lw_tally_majority(const lw_class_tally *tally)
{
    lw_class most = 0;
    for (lw_class label = 1; label < LW_CLASSES; label++)
        if (tally->of[label] > tally->of[most])
            most = label;
    return most;
}

double lw_tally_errors(const lw_class_tally *tally)
{
    return lw_tally_total(tally) - tally->of[lw_tally_majority(tally)];
}

size_t lw_leaf_count(const lw_tree_node *node)
{
    return lw_is_leaf(node) ? 1 : lw_leaf_count(node->sides[0]) + lw_leaf_count(node->sides[1]);
}

typedef struct {
    lw_class_tally votes;
    unsigned verdicts; /* a bit for that of each leaf reached */
} ballot;

/* Without the rate for a test, the run goes both ways as the training runs did. */
static void vote(const lw_tree_node *node, const double *rates, double weight, ballot *cast)
{
    double total = lw_tally_total(&node->tally);
    if (lw_is_leaf(node)) {
        for (lw_class label = 0; label < LW_CLASSES; label++)
            cast->votes.of[label] += weight * node->tally.of[label] / total;
        cast->verdicts |= 1U << lw_tally_majority(&node->tally);
    } else if (isnan(rates[node->event])) {
        for (lw_side side = 0; side < LW_SIDES; side++)
            vote(node->sides[side], rates,
                 weight * lw_tally_total(&node->sides[side]->tally) / total, cast);
    } else {
        vote(node->sides[lw_side_of(node, rates[node->event])], rates, weight, cast);
    }
}

lw_decision lw_tree_decide(const lw_tree_node *root, const double *rates)
{
    ballot cast = {0};
    vote(root, rates, 1, &cast);
    lw_class verdict = lw_tally_majority(&cast.votes);
    return (lw_decision){verdict, cast.verdicts == 1U << verdict};
}

void lw_tree_free(lw_decision_tree *tree)
{
    free((void *)tree->events.items);
    lw_arena_free(&tree->arena);
    *tree = (lw_decision_tree){0};
}
