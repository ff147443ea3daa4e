/* Runs a program until some thread of it, or of a process that it starts, makes a given call. */
#ifndef LINEWISE_SNAPSHOT_TRACER_H
#define LINEWISE_SNAPSHOT_TRACER_H

#include "snapshot/finder.h"

typedef struct lw_tracer lw_tracer;

typedef struct lw_wanted_call {
    char *const *command; /* it ends with NULL */
    const char *function;
    uint64_t number; /* from 1, over all threads and processes */
    double seconds;  /* to wait for it */
} lw_wanted_call;

/* A thread at the function's first instruction. No other thread runs any more either. */
typedef struct lw_stop {
    pid_t thread;
    lw_whereabouts site;
} lw_stop;

/* NULL if the call does not come. The caller must have no other children until the tracer is freed,
 * and only one thread. */
lw_tracer *lw_trace_to_call(const lw_wanted_call *call, lw_stop *stop, lw_error *error);

/* Kills all that the program has started, and waits until it is gone. Accepts NULL. */
void lw_tracer_free(lw_tracer *tracer);

#endif
