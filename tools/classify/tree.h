/* A decision tree that tells a run's class from its rates of events. */
#ifndef LINEWISE_CLASSIFY_TREE_H
#define LINEWISE_CLASSIFY_TREE_H

#include "classify/profile.h"
#include "support/error.h"

typedef enum lw_class {
    LW_CLASS_GOOD,
    LW_CLASS_BAD_FS, /* false sharing */
    LW_CLASS_BAD_MA, /* other bad memory accesses */
    LW_CLASSES
} lw_class;

/* "good", "bad-fs" and "bad-ma". */
extern const char *const lw_class_names[LW_CLASSES];

/* LW_CLASSES if there is no such class. */
lw_class lw_class_named(const char *name);

/* Training runs by class. A run that lacks the event of a test goes both ways, in fractions. */
typedef struct lw_class_tally {
    double of[LW_CLASSES];
} lw_class_tally;

double lw_tally_total(const lw_class_tally *tally);
lw_class lw_tally_majority(const lw_class_tally *tally); /* the first of equals */
double lw_tally_errors(const lw_class_tally *tally);     /* the runs outside the majority */

typedef enum lw_side {
    LW_SIDE_AT_MOST,
    LW_SIDE_ABOVE,
    LW_SIDES
} lw_side;

typedef struct lw_tree_node {
    lw_class_tally tally;
    size_t event;
    double threshold;
    struct lw_tree_node *sides[LW_SIDES]; /* NULL in a leaf */
} lw_tree_node;

static inline bool lw_is_leaf(const lw_tree_node *node)
{
    return !node->sides[LW_SIDE_AT_MOST];
}

static inline lw_side lw_side_of(const lw_tree_node *node, double rate)
{
    return rate > node->threshold ? LW_SIDE_ABOVE : LW_SIDE_AT_MOST;
}

size_t lw_leaf_count(const lw_tree_node *node);

typedef struct lw_decision {
    lw_class verdict;
    bool is_complete; /* false if a missing rate could have changed it: it is then the likeliest */
} lw_decision;

/* `rates` is by event. */
lw_decision lw_tree_decide(const lw_tree_node *root, const double *rates);

/* A zeroed tree is empty. */
typedef struct lw_decision_tree {
    const char *source; /* of the events that it was trained on, and may be applied to */
    const char *unit;   /* the event that the others are divided by */
    lw_event_names events;
    lw_tree_node *root;
    lw_arena arena;
} lw_decision_tree;

/* Either way, the tree is to be freed. */
bool lw_tree_load(lw_decision_tree *tree, const char *path, lw_error *error);
bool lw_tree_save(const lw_decision_tree *tree, const char *path, lw_error *error);
void lw_tree_free(lw_decision_tree *tree);

/* The content of its file, for a document that holds a tree. `name` is for errors. */
struct json_t *lw_tree_to_json(const lw_decision_tree *tree);
bool lw_tree_from_json(lw_decision_tree *tree, struct json_t *json, const char *name,
                       lw_error *error);

#endif
