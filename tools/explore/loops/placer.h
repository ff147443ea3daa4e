/* Builds a witness for a path that is already explored, from its conditions and accesses. */
#ifndef LINEWISE_EXPLORE_PLACER_H
#define LINEWISE_EXPLORE_PLACER_H

#include "explore/memory/space.h"

/* It does not move. Conditions go straight to `space.path`. */
typedef struct lw_placer {
    lw_space space;
    lw_trail trail;
    lw_map spans; /* by part and object */
    bool is_possible;
} lw_placer;

/* Unknowns start from their values in `first`. */
void lw_placer_open(lw_placer *placer, lw_library *library, lw_terms *terms, unsigned placement,
                    const lw_stored_witness *first);
void lw_placer_close(lw_placer *placer);

/* Finds values for the conditions so far. */
void lw_placer_solve(lw_placer *placer);

void lw_placer_touch(lw_placer *placer, const lw_access *access, int64_t offset);
void lw_placer_alias(lw_placer *placer, const lw_alias *alias);

/* Keeps the memory clear of where a process has its own. Finishing does this too. */
void lw_placer_lower(lw_placer *placer);

/* False if there is no witness. The bindings go in `arena`. */
bool lw_placer_finish(lw_placer *placer, lw_arena *arena, lw_witness *witness);

#endif
