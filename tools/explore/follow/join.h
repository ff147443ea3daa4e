/* Joins paths that were found one by one into a tree.
 *
 * Two such paths may part where the code does not fork: two pointers were equal in one run only, or
 * a gap changed memory. They then part at a fork on a `variant`, an unknown that stands for what
 * differed. */
#ifndef LINEWISE_EXPLORE_JOIN_H
#define LINEWISE_EXPLORE_JOIN_H

#include "explore/tree.h"

typedef struct lw_joiner {
    lw_tree *tree;
    /* After lw_join(): the path's forks from this depth on are new to the tree, which has them
     * under their own twigs, and the other side of each can be explored from this path alone. */
    uint32_t first_new_fork;

    LW_VECTOR(uint32_t) route;
    lw_term_list variants;
    lw_map values; /* the id of an unknown → 1 + its place in the path's witness */
    lw_witness witness;
    lw_binding_list room; /* for that */
    bool lacks_value, tests_equality;
    lw_evaluator evaluator;
} lw_joiner;

/* `term` may be NULL. */
bool lw_is_variant(lw_term *term);

/* The tree has no twigs yet. Until the joiner finishes, its root hangs from twig 0. */
void lw_joiner_start(lw_joiner *joiner, lw_tree *tree);

/* Adds the path from `root` to `leaf`, which are the ends of a chain of twigs that was grafted with
 * no parent. The chain is used up. A path that is there already gains the count. */
void lw_join(lw_joiner *joiner, uint32_t root, uint32_t leaf);

/* Makes the distillate's nodes, and frees the joiner. */
void lw_joiner_finish(lw_joiner *joiner);

#endif
