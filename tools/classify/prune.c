/* Error-based pruning. From the leaves up, a subtree gives way to a leaf, or to its own larger
 * side, if that is expected to make no more errors on new runs. */
#include "classify/c45.h"

#include <math.h>

#define CONFIDENCE 0.25
#define DEVIATIONS 0.6744897501960817 /* the normal distribution has CONFIDENCE beyond this */
#define SIMPLICITY_BONUS 0.1          /* the further errors that a smaller tree may make */

double lw_pessimistic_errors(double total, double errors)
{
    if (total < LW_C45_TOLERANCE)
        return 0;
    /* The normal approximation fails near zero, where the limit has a closed form. */
    if (errors < 1) {
        double for_none = total * (1 - pow(CONFIDENCE, 1 / total));
        return errors > 0 ? for_none + errors * (lw_pessimistic_errors(total, 1) - for_none)
                          : for_none;
    }
    double corrected = errors + 0.5, square = DEVIATIONS * DEVIATIONS;
    if (corrected >= total)
        return fmax(total, errors);
    double spread = DEVIATIONS * sqrt(corrected * (1 - corrected / total) + square / 4);
    return total * (corrected + square / 2 + spread) / (total + square);
}

static double errors_as_leaf(lw_class_tally tally)
{
    return lw_pessimistic_errors(lw_tally_total(&tally), lw_tally_errors(&tally));
}

/* The errors to expect of a subtree if it had been trained on `cases`. */
static double errors_with(const lw_tree_node *node, const lw_cases *cases)
{
    if (lw_is_leaf(node))
        return errors_as_leaf(lw_cases_tally(cases));
    double errors = 0;
    for (lw_side side = 0; side < LW_SIDES; side++) {
        lw_cases part = lw_cases_on_side(cases, node, side);
        errors += errors_with(node->sides[side], &part);
        free(part.items);
    }
    return errors;
}

static bool is_no_worse(double errors, double others)
{
    return errors < others + SIMPLICITY_BONUS + LW_C45_TOLERANCE;
}

static lw_tree_node *larger_side(const lw_tree_node *node)
{
    lw_tree_node *const *sides = node->sides;
    return sides[lw_tally_total(&sides[1]->tally) >
                 lw_tally_total(&sides[0]->tally) - LW_C45_TOLERANCE];
}

/* A side that is raised meets more cases than it was grown on, so each visit tallies afresh. */
void lw_prune(lw_tree_node *node, const lw_cases *cases)
{
    node->tally = lw_cases_tally(cases);
    if (lw_is_leaf(node))
        return;
    for (lw_side side = 0; side < LW_SIDES; side++) {
        lw_cases part = lw_cases_on_side(cases, node, side);
        lw_prune(node->sides[side], &part);
        free(part.items);
    }
    double as_is = errors_with(node, cases), as_leaf = errors_as_leaf(node->tally);
    double raised = errors_with(larger_side(node), cases);
    if (is_no_worse(as_leaf, as_is) && is_no_worse(as_leaf, raised)) {
        *node = (lw_tree_node){.tally = node->tally};
    } else if (is_no_worse(raised, as_is)) {
        *node = *larger_side(node);
        lw_prune(node, cases);
    }
}
