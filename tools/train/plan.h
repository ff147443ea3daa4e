/* Builds the mini-programs, and lists the runs of them to train on. */
#ifndef LINEWISE_TRAIN_PLAN_H
#define LINEWISE_TRAIN_PLAN_H

#include "classify/tree.h"

#include <stdio.h>

typedef enum lw_build_kind {
    LW_BUILD_PLAIN,
    LW_BUILD_SIMULATED,
} lw_build_kind;

typedef struct lw_planned_run {
    lw_class label;
    const char *program;
    const char *name;       /* such as pdot-packed-4096-3-O2 */
    const char *command[7]; /* ends with NULL */
} lw_planned_run;

/* A zeroed plan is empty. */
typedef struct lw_plan {
    LW_VECTOR(lw_planned_run) runs;
    lw_arena arena;
} lw_plan;

/* Builds in `folder`, and keeps one run in `every`. Either way, the plan is to be freed. */
bool lw_plan_make(lw_plan *plan, const char *folder, lw_build_kind kind, size_t every,
                  lw_error *error);
void lw_plan_free(lw_plan *plan);

/* Runs a command, with no signal blocked, and fails unless it succeeds. `output` may be NULL. */
bool lw_run_command(const char *const *command, FILE *output, lw_error *error);

#endif
