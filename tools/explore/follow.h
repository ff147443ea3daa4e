/* Following real executions in place of exploring every path. A lead says what each unknown really
 * was. That is a witness, so the run takes its path without the solver, and every term stays
 * symbolic. The sides that no lead takes end as LW_END_NOT_TAKEN. */
#ifndef LINEWISE_EXPLORE_FOLLOW_H
#define LINEWISE_EXPLORE_FOLLOW_H

#include "explore/explore.h"
#include "lift/uop.h"
#include "solver/path.h"

struct lw_run;

typedef struct lw_lead lw_lead;
struct lw_lead {
    /* A run begins. To expand, a lead is followed twice, and must say the same each time. */
    void (*start)(lw_lead *lead, struct lw_run *run);

    /* The real value of a symbol or a read, if it knows. `path` can give the read's address. A
     * region or a stack whose address it gives stays there. */
    bool (*reveal)(lw_lead *lead, lw_path *path, lw_term *unknown, uint64_t *value);

    /* Runs an LW_UOP_PROBE, if the program has any. False if it forked or ended the path. */
    bool (*probe)(lw_lead *lead, const lw_uop *uop, lw_value a, lw_value b, lw_value *result);

    uint64_t count; /* of the calls that it stands for; 0 if they were not counted */
};

/* There is at least one lead, and the options have no assumptions. If a budget runs out first, the
 * distillate's `loss` says so. It borrows from the program. */
lw_distillate *lw_follow(lw_program *program, const lw_explore_options *options,
                         lw_lead *const *leads, size_t count);

#endif
