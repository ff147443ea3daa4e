/* The tree that the tasks' outcomes are grafted onto, and the distillate that it becomes. */
#ifndef LINEWISE_EXPLORE_TREE_H
#define LINEWISE_EXPLORE_TREE_H

#include "explore/task.h"

typedef struct lw_tree {
    lw_library *library;
    lw_distillate *distillate;
    LW_VECTOR(lw_twig) twigs; /* a child of 0 has not been explored */
    uint64_t paths;
    bool is_followed;                                      /* so equal repeats are kept once */
    lw_map instructions, accesses, preconditions, aliases; /* to 1 + an index in the distillate */
} lw_tree;

lw_tree lw_tree_new(lw_library *library);

/* Also points the outcome's open forks at the tree's twigs. */
void lw_tree_graft(lw_tree *tree, lw_outcome *outcome);

typedef LW_VECTOR(uint32_t) lw_renumbering;

/* The same for an outcome whose twigs and trace are filled again and again, while all that they
 * refer to stays: each of those things is moved once. */
typedef struct lw_graft {
    lw_tree *tree;
    lw_outcome *outcome;
    lw_copier copier;
    lw_renumbering numbers[LW_EVENT_KIND_COUNT]; /* by kind of event: 1 + the tree's index, or 0 */
    lw_map witnesses;                            /* the tree's, by the address of the outcome's */
    lw_stored_witnesses pending;
    lw_bytes spare; /* for rewriting a trace */
} lw_graft;

lw_graft lw_graft_new(lw_tree *tree, lw_outcome *outcome);
void lw_graft_twigs(lw_graft *work);
void lw_graft_free(lw_graft *work);

/* How hard to try to confirm paths. */
typedef struct lw_diligence {
    lw_ration ration;     /* for each path */
    int64_t limit;        /* of lw_work, after which the rest are given up */
    lw_end end;           /* of those */
    bool may_start_again; /* otherwise a path that cannot be confirmed is given up too */
} lw_diligence;

/* Checks the paths with repeats among the twigs from `first` on, and cuts off those that no input
 * takes. Returns a loop whose summary is too coarse to tell, or NULL. */
const lw_loop *lw_tree_confirm(lw_tree *tree, uint32_t first, const lw_campaign *campaign,
                               lw_diligence diligence);

size_t lw_tree_bytes(const lw_tree *tree);

/* The index of a precondition in the distillate, which gains it if need be. */
uint32_t lw_tree_precondition(lw_tree *tree, lw_precondition precondition);

/* Makes the distillate's nodes. What was not explored ends for the reason `unexplored`. */
void lw_tree_prune(lw_tree *tree, lw_end unexplored);

/* Takes the variables out of repeats that no address or condition depends on. */
void lw_drop_dead_variables(lw_distillate *distillate);

/* Adds what the distillate has to say about the program, and frees the rest of the tree. */
lw_distillate *lw_tree_finish(lw_tree *tree);

#endif
