/* Grows a tree until its leaves are pure or no test gains anything, and places its thresholds. */
#include "classify/c45.h"

#include <math.h>

#define ERROR_MARGIN 0.001 /* a subtree must save more training errors than this */

typedef struct {
    const lw_cases *all;
    const lw_event_list *events;
    lw_arena *arena;
} grower;

/* The rates nearest to a node's threshold, on each side. */
typedef struct {
    double low, high;
} gap;

static gap gap_around(const lw_tree_node *node, const lw_cases *cases)
{
    gap around = {-INFINITY, INFINITY};
    LW_EACH (one, *cases) {
        double rate = one->run->rates[node->event]; /* fmin() and fmax() pass over a NAN */
        if (lw_side_of(node, rate) == LW_SIDE_ABOVE)
            around.high = fmin(around.high, rate);
        else
            around.low = fmax(around.low, rate);
    }
    return around;
}

static double training_errors(const lw_tree_node *node)
{
    return lw_is_leaf(node) ? lw_tally_errors(&node->tally)
                            : training_errors(node->sides[0]) + training_errors(node->sides[1]);
}

static lw_tree_node *grow(const grower *work, const lw_cases *cases)
{
    lw_tree_node *node = LW_ARENA_NEW(work->arena, lw_tree_node, 1);
    node->tally = lw_cases_tally(cases);
    if (lw_tally_errors(&node->tally) < LW_C45_TOLERANCE ||
        !lw_choose_test(node, cases, work->events))
        return node;
    node->threshold = gap_around(node, work->all).low;
    for (lw_side side = 0; side < LW_SIDES; side++) {
        lw_cases part = lw_cases_on_side(cases, node, side);
        node->sides[side] = grow(work, &part);
        free(part.items);
    }
    if (training_errors(node) >= lw_tally_errors(&node->tally) - ERROR_MARGIN)
        *node = (lw_tree_node){.tally = node->tally};
    return node;
}

lw_tree_node *lw_c45(const lw_cases *cases, const lw_event_list *events, lw_arena *arena)
{
    lw_tree_node *root = grow(&(grower){cases, events, arena}, cases);
    lw_prune(root, cases);
    return root;
}

/* Zero is infinitely far below by ratio, so a gap counts as one order of magnitude at most. */
static double middle_of(gap around)
{
    double middle = sqrt(fmax(around.low, around.high / 10) * around.high);
    for (int digits = 2; digits <= 15; digits++) {
        char text[32];
        snprintf(text, sizeof text, "%.*g", digits, middle);
        double rounded = strtod(text, NULL);
        if (rounded >= around.low && rounded < around.high)
            return rounded;
    }
    return around.low;
}

void lw_centre_thresholds(lw_tree_node *node, const lw_cases *cases)
{
    if (lw_is_leaf(node))
        return;
    node->threshold = middle_of(gap_around(node, cases));
    for (lw_side side = 0; side < LW_SIDES; side++) {
        lw_cases part = lw_cases_on_side(cases, node, side);
        lw_centre_thresholds(node->sides[side], &part);
        free(part.items);
    }
}
