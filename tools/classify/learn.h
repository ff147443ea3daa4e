/* From labelled runs to a tree, and to an estimate of how often it is right. */
#ifndef LINEWISE_CLASSIFY_LEARN_H
#define LINEWISE_CLASSIFY_LEARN_H

#include "classify/c45.h"

enum {
    LW_FOLDS = 10
};

typedef enum lw_selection {
    LW_SELECT_SEPARATING, /* the events that tell the classes apart */
    LW_SELECT_ALL,
} lw_selection;

/* How well an event tells a class from good runs. */
typedef struct lw_separation {
    size_t event;
    lw_class label; /* the class that it does best on */
    double score;   /* from 0 to 1 */
    bool is_selected;
} lw_separation;

typedef LW_VECTOR(lw_separation) lw_ranking;

/* select.c: every event, the best first. The caller frees the items. */
lw_ranking lw_rank_events(const lw_dataset *dataset, const lw_cases *cases);

/* The outcome of testing each run on a tree that was trained without it. */
typedef struct lw_validation {
    size_t confusion[LW_CLASSES][LW_CLASSES]; /* by true class, then by verdict */
    lw_class *verdicts;                       /* by run */
} lw_validation;

size_t lw_validation_right(const lw_validation *validation);
size_t lw_validation_false_alarms(const lw_validation *validation); /* wrongly called bad-fs */

/* Events are selected again for each tree of a validation, so nothing is learned from its tests. */
typedef struct lw_training {
    lw_decision_tree tree;
    lw_ranking ranking;
    lw_validation folds;    /* stratified cross-validation */
    lw_validation left_out; /* each program in turn; no verdicts if there is only one */
} lw_training;

/* Either way, the training is to be freed. */
bool lw_train(lw_training *training, const lw_dataset *dataset, lw_selection selection,
              lw_error *error);
void lw_training_free(lw_training *training);

/* The fold of each run: each has its share of every class. The same on every call. */
size_t *lw_stratify(const lw_dataset *dataset);

#endif
