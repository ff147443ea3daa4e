/* What questions share with the making of pairs from their answers. Private. */
#ifndef LINEWISE_LEAKS_SOLVER_H
#define LINEWISE_LEAKS_SOLVER_H

#include "leaks/prover.h"

/* The second run's secret bytes are this far from the first's, where no real address is. */
#define LEAK_SHADOW (UINT64_C(1) << 62)

typedef struct leak_solver {
    leak_prover *prover;
    lw_query *query;
    lw_path *path;
    lw_path_mark start;
    uint64_t *layout;
    lw_map homes;   /* by the id of a pointer */
    leak_fill fill; /* for the unknowns that join the path */
    uint64_t seed;
    unsigned time_outs;
    int64_t limit; /* of lw_work, for the question at hand */

    lw_walk twinned;
    lw_term_list twins; /* by term id */
    lw_walk cone;
} leak_solver;

/* A term as the second run has it. */
lw_term *leak_twin(leak_solver *solver, lw_term *term);

/* Where a pointer should point unless the path says otherwise; 0 for what is no pointer. */
uint64_t leak_home_of(leak_solver *solver, lw_term *unknown);
uint64_t leak_filling(leak_solver *solver, leak_fill fill);

#endif
