/* The wrapper of --with=latency. */
#if !defined(LINEWISE_WITH_LATENCY) && !defined(__ASSEMBLER__)
#define LINEWISE_WITH_LATENCY 1

#pragma GCC system_header

#include "site.h"

LW_BEGIN_C

typedef struct lw_latency_timer {
    __UINT64_TYPE__ start;
    unsigned site;
} lw_latency_timer;

LW_API lw_latency_timer lw_latency_begin(lw_site *site);
LW_API void lw_latency_end(const lw_latency_timer *timer);

LW_END_C

#ifndef LW_BUILDING_RUNTIME

LW_WRAPPER(lw_latency, __always_inline__)
{
    LW_SITE(LW_SITE_LATENCY);
    lw_latency_timer lw_timer __attribute__((__cleanup__(lw_latency_end))) =
        lw_latency_begin(&lw_here);
    return LW_CALL;
}

#endif
#endif
