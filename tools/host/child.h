/* Runs other programs: a helper to its end, or the user's own for a limited time. */
#ifndef LINEWISE_HOST_CHILD_H
#define LINEWISE_HOST_CHILD_H

#include "support/error.h"

/* Runs `command`, which is looked up in PATH and ends with NULL, with no signal blocked. `streams`
 * are our descriptors for its standard input, output and error; `folder` may be NULL. Returns an
 * errno, or else 0 with `*status` as waitpid() has it. */
int lw_run_to_end(const char *const *command, const int streams[3], const char *folder,
                  int *status);

typedef enum lw_trial_ending {
    LW_TRIAL_EXIT,
    LW_TRIAL_SIGNAL,
    LW_TRIAL_TIMEOUT,
    LW_TRIAL_INTERRUPTED, /* we were */
} lw_trial_ending;

typedef struct lw_child_trial {
    lw_trial_ending ending;
    int code; /* the exit status, or the signal */
    double seconds;
} lw_child_trial;

typedef struct lw_child {
    const char *program;
    char *const *arguments, *const *environment;
    const char *input, *errors; /* files for its standard input and its standard error */
    const char *folder;         /* NULL for ours */
    double timeout;
} lw_child;

/* Discards the program's output, and ends whatever it leaves running in its process group. The
 * signals that would end us stay blocked afterwards, so that one that comes between two runs ends
 * the second. */
bool lw_run_child(const lw_child *child, lw_child_trial *trial, lw_error *error);

/* Unblocks them. */
void lw_end_children(void);

#endif
