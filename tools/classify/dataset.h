/* Runs whose class is known: what a tree is trained on. */
#ifndef LINEWISE_CLASSIFY_DATASET_H
#define LINEWISE_CLASSIFY_DATASET_H

#include "classify/tree.h"

#include <stdio.h>

typedef struct lw_labelled_run {
    lw_class label;
    size_t program;
    const char *name; /* tells the run from the others */
    double *rates;    /* by event; NAN where one is missing */
} lw_labelled_run;

/* A zeroed set is empty. */
typedef struct lw_dataset {
    const char *source;
    const char *unit; /* the first run's instructions, unless it is set before */
    lw_event_names events, programs;
    LW_VECTOR(lw_labelled_run) runs;
    lw_arena arena;
} lw_dataset;

/* Adds a whole run. Runs may have different events, but all have the unit and the same source. */
bool lw_dataset_add(lw_dataset *dataset, const lw_profile *profile, lw_class label,
                    const char *program, const char *name, lw_error *error);

/* Weka's format, with the rates per 10^9 of the unit: Weka takes values within 10^-5 for equal. */
bool lw_dataset_save_arff(const lw_dataset *dataset, const char *path, lw_error *error);

void lw_dataset_free(lw_dataset *dataset);

#endif
