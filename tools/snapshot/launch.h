/* Starts a program under ptrace, in a way that lets its code be followed. */
#ifndef LINEWISE_SNAPSHOT_LAUNCH_H
#define LINEWISE_SNAPSHOT_LAUNCH_H

#include "support/error.h"

#include <sys/types.h>

/* Starts `command`, which is looked up in PATH, with its standard output on our standard error.
 * Its first report is that of the exec. Every thread and process that it starts is traced too, and
 * all are killed when the calling thread ends. On failure, no process is left. */
bool lw_launch(char *const *command, pid_t *child, lw_error *error);

/* Whether glibc in the program is told that this processor has no AVX-512 and no TSX. */
bool lw_launch_hides_features(void);

#endif
