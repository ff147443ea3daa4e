/* A limit on the work of a whole search, which may ask the solver hundreds of questions. */
#ifndef LINEWISE_EXPLORE_PATIENCE_H
#define LINEWISE_EXPLORE_PATIENCE_H

#include "host/host.h"
#include "solver/query.h"
#include "solver/work.h"

typedef struct lw_patience {
    lw_query *query;
    int64_t limit; /* of lw_work */
    double deadline;
} lw_patience;

/* Call this between questions. */
static inline void lw_patience_spend(const lw_patience *patience)
{
    lw_query_allow(patience->query, lw_work_seconds(patience->limit - lw_work));
    if (patience->deadline)
        lw_query_cut_off(patience->query, patience->deadline - lw_now());
}

static inline lw_patience lw_patience_of(lw_query *query, lw_ration ration)
{
    lw_patience patience = {query, lw_work + lw_work_in(ration.seconds), ration.deadline};
    lw_patience_spend(&patience);
    return patience;
}

#endif
