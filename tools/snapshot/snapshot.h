/* A real process, stopped at a call: the program that it runs, and the state that it is in. Its
 * memory is read as the explorer asks for it, so a snapshot costs the same for a heap of any size.
 */
#ifndef LINEWISE_SNAPSHOT_SNAPSHOT_H
#define LINEWISE_SNAPSHOT_SNAPSHOT_H

#include "explore/follow/state.h"
#include "snapshot/tracer.h"

typedef struct lw_snapshot lw_snapshot;

/* As lw_trace_to_call(). The caller frees `*program`, which may outlive the snapshot. */
lw_snapshot *lw_snapshot_take(const lw_wanted_call *call, lw_program **program, lw_error *error);

const lw_real *lw_snapshot_state(const lw_snapshot *snapshot);

/* Whether the process has all the bytes of a datum of the program, and there are some. */
bool lw_snapshot_holds(const lw_snapshot *snapshot, const lw_datum *datum);

/* Kills the process. Accepts NULL. */
void lw_snapshot_free(lw_snapshot *snapshot);

#endif
