/* One run of a program under fault rules. */
#ifndef LINEWISE_SWEEP_TRIAL_H
#define LINEWISE_SWEEP_TRIAL_H

#include "host/child.h"
#include "report/report.h"

typedef struct lw_trial_setup {
    char **command;
    const char *input; /* a file for its standard input */
    const char *rules;
    double timeout;
} lw_trial_setup;

/* Runs the command with its output discarded, ends whatever it leaves running in its process
 * group, and adds the logs of all its processes to `report`. */
bool lw_trial_run(const lw_trial_setup *setup, lw_child_trial *trial, lw_report *report,
                  lw_error *error);

#endif
