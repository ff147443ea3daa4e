/* Runs numbered tasks in child processes, so that a task that crashes or hangs costs only itself.
 */
#ifndef LINEWISE_VERIFY_WORKERS_H
#define LINEWISE_VERIFY_WORKERS_H

#include "support/error.h"

#include <stddef.h>

typedef struct lw_tasks {
    size_t count;
    void *results; /* one for each task */
    size_t result_size;
    unsigned patience; /* CPU milliseconds that a task may go without lw_worker_progress() */

    /* Runs in a child, and leaves its answer in `result`. A child runs many tasks. */
    void (*run)(void *context, void *result);
    /* Runs in the caller's process, for a task whose child died. */
    void (*lose)(void *context, void *result, bool hung);
    void *context;
} lw_tasks;

/* Fails only if the system has no process or memory to spare. The caller has no other children. */
bool lw_workers_run(const lw_tasks *tasks, unsigned jobs, lw_error *error);

/* For a long task to say, now and then, that it is not hung. */
void lw_worker_progress(void);

#endif
