/* Pruning: finds the code that a whole program can reach under one configuration, and drops the
 * rest. It makes no new code, so it suits programs that are too large to evaluate into one.
 * docs/architecture.md explains how. */
#ifndef LINEWISE_PRUNE_PRUNE_H
#define LINEWISE_PRUNE_PRUNE_H

#include "specialize/specialize.h"

/* The request's function is `main`. Only what has external linkage is taken to be used from
 * outside. If the program cannot be pruned the report says why, and it means what it did. */
void lw_prune(const lw_specialize_request *request, lw_specialize_report *report);

#endif
