/* A clock that counts work and not time, so that what is limited by it comes out the same on every
 * run, however busy the machine is. Each thread has its own, and only differences mean anything. */
#ifndef LINEWISE_SOLVER_WORK_H
#define LINEWISE_SOLVER_WORK_H

#include <stdint.h>

/* A unit is about one operation on a term. */
#define LW_WORK_PER_SECOND 1.6e8

extern _Thread_local int64_t lw_work;

/* What a search may use. */
typedef struct lw_ration {
    double seconds;  /* of work */
    double deadline; /* by lw_now(); 0 for none */
} lw_ration;

static inline int64_t lw_work_in(double seconds)
{
    const double longest = 1e9;
    return (int64_t)((seconds < longest ? seconds : longest) * LW_WORK_PER_SECOND);
}

static inline double lw_work_seconds(int64_t work)
{
    return (double)work / LW_WORK_PER_SECOND;
}

#endif
