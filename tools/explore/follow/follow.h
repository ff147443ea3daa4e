/* Following real executions in place of exploring every path. A lead says what each unknown really
 * was. That is a witness, so the run takes its path without the solver, and every term stays
 * symbolic. The sides that no lead takes end as LW_END_NOT_TAKEN. */
#ifndef LINEWISE_EXPLORE_FOLLOW_H
#define LINEWISE_EXPLORE_FOLLOW_H

#include "explore/follow/state.h"
#include "lift/uop.h"
#include "solver/path.h"

struct lw_lane;
struct lw_run;

typedef struct lw_lead lw_lead;
struct lw_lead {
    /* Optional: a run begins. To expand, a lead is followed twice, and must say the same each time.
     */
    void (*start)(lw_lead *lead, struct lw_run *run);

    /* The real value of a symbol or a read, if it knows. `path` can give the read's address. A
     * region or a stack whose address it gives stays there. */
    bool (*reveal)(lw_lead *lead, lw_path *path, lw_term *unknown, uint64_t *value);

    /* Runs an LW_UOP_PROBE, if the program has any. False if it forked or ended the path. */
    bool (*probe)(lw_lead *lead, const lw_uop *uop, lw_value a, lw_value b, lw_value *result);

    /* Optional: reads in place of the store, while it is followed, if it returns true. */
    bool (*read)(lw_lead *lead, struct lw_lane *lane, int64_t offset, unsigned size,
                 lw_value *value);

    /* Optional: all that it knows, if that is everything. Only then are loops summarised. */
    const lw_state *state;

    /* Optional, with a state: see lw_heed(). */
    bool (*heed)(lw_lead *lead, struct lw_run *run, lw_term *condition, bool is_fork);

    uint64_t count; /* of the calls that it stands for; 0 if they were not counted */
};

/* There is at least one lead, and the options' assumptions hold in each. If a budget runs out
 * first, the distillate's `loss` says so. It borrows from the program. */
lw_distillate *lw_follow(lw_program *program, const lw_explore_options *options,
                         lw_lead *const *leads, size_t count);

/* Leads that are found as they are needed. */
typedef struct lw_leads {
    lw_lead *(*at)(void *context, size_t index); /* NULL after the last; the same every time */
    void *context;
    const char *loss; /* why some were not found, if so */
} lw_leads;

lw_distillate *lw_follow_all(lw_program *program, const lw_explore_options *options,
                             const lw_leads *leads);

/* The `loss` of a distillate whose leads were given up for this reason. */
const char *lw_name_loss(lw_end stop);

#endif
