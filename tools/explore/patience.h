/* A limit on the CPU time of a whole search, which may ask the solver hundreds of questions. */
#ifndef LINEWISE_EXPLORE_PATIENCE_H
#define LINEWISE_EXPLORE_PATIENCE_H

#include "host/host.h"
#include "solver/query.h"

typedef struct lw_patience {
    lw_query *query;
    double deadline;
} lw_patience;

/* Call this between questions. Z3 goes by the wall clock, so it gets more on a busy machine's
 * account. */
static inline void lw_patience_spend(const lw_patience *patience)
{
    const double slack = 2;
    lw_query_allow(patience->query, slack * (patience->deadline - lw_thread_seconds()));
}

static inline lw_patience lw_patience_of(lw_query *query, double seconds)
{
    lw_patience patience = {query, lw_thread_seconds() + seconds};
    lw_patience_spend(&patience);
    return patience;
}

#endif
