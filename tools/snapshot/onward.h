/* Lets the stopped thread run on, to learn what its system calls return. Its memory has to stay as
 * it was at the call, so the process is first made to fork, and the copy never runs. */
#ifndef LINEWISE_SNAPSHOT_ONWARD_H
#define LINEWISE_SNAPSHOT_ONWARD_H

#include "snapshot/memory.h"

/* Set the first three in a zeroed lw_onward. */
typedef struct lw_onward {
    pid_t thread;
    lw_process_memory *memory; /* it goes on to read the copy */
    double seconds;            /* to wait for one system call */

    pid_t copy;
    bool has_failed;
    LW_VECTOR(uint64_t) results;
} lw_onward;

/* The result of the thread's system call number `index`, from 0. False if it does not come. */
bool lw_onward_result(lw_onward *onward, size_t index, uint64_t *result);

/* Kills the copy. */
void lw_onward_free(lw_onward *onward);

#endif
