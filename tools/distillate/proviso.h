/* Checks a concrete run against the rule of distillate.h that no byte is written through one base
 * and then read through another. */
#ifndef LINEWISE_DISTILLATE_PROVISO_H
#define LINEWISE_DISTILLATE_PROVISO_H

#include "distillate/distillate.h"
#include "support/map.h"

/* A zeroed lw_proviso is ready for a run. */
typedef struct lw_proviso {
    lw_map writers; /* by address: the base that the byte was last written through */
    lw_map aliases; /* by the ids of two bases */
    lw_walk walk;
} lw_proviso;

/* These take the run's events in order. False if the access breaks the rule. `repeat` is the one
 * that is making its trip number `trip`, or NULL. */
bool lw_proviso_access(lw_proviso *proviso, const lw_access *access, uint64_t address,
                       const lw_repeat *repeat, uint64_t trip);
void lw_proviso_alias(lw_proviso *proviso, const lw_alias *alias);

/* Leaves it ready for another run. */
void lw_proviso_free(lw_proviso *proviso);

#endif
