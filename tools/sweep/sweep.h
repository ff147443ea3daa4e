/* A fault sweep: runs a program to see which fault sites it reaches, and then once for each of
 * them, with that site failing. */
#ifndef LINEWISE_SWEEP_SWEEP_H
#define LINEWISE_SWEEP_SWEEP_H

#include "sweep/trial.h"

typedef enum lw_sweep_outcome {
    LW_OUTCOME_CRASH,
    LW_OUTCOME_HANG,
    LW_OUTCOME_SURVIVED,
    LW_OUTCOME_MISSED, /* the call that was to fail was not made this time */
    LW_OUTCOMES,
} lw_sweep_outcome;

typedef struct lw_sweep_result {
    const lw_report_site *site;
    lw_sweep_outcome outcome;
    lw_child_trial trial;
    const char *command; /* repeats it, in a shell */
} lw_sweep_result;

typedef struct lw_sweep {
    char **command;
    const char *input; /* or NULL */
    const char *rule;  /* settings that choose the sites, and say how they fail; or NULL */
    double timeout;    /* or 0, for ten times what the first run takes */
    void (*progress)(size_t done, size_t total);

    lw_report report; /* of the first run */
    size_t reached;
    LW_VECTOR(lw_sweep_result) results; /* fewer than `reached` if it was interrupted */
} lw_sweep;

bool lw_sweep_run(lw_sweep *sweep, lw_error *error);
void lw_sweep_free(lw_sweep *sweep);

size_t lw_sweep_count(const lw_sweep *sweep, lw_sweep_outcome outcome);

/* Whether each site that was reached has been failed. */
bool lw_sweep_is_complete(const lw_sweep *sweep);

void lw_sweep_write_text(FILE *file, const lw_sweep *sweep);
void lw_sweep_write_json(FILE *file, const lw_sweep *sweep);

#endif
