/* Latency: a histogram for each site that is reached, which all threads share. */
#include "site.h"

#include <linewise/with/latency.h>

#include <time.h>

static uint64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static lw_log_latency *histogram_of(unsigned site)
{
    lw_log_latency **link = &lw_site_at(LW_SITE_LATENCY, site)->latency;
    lw_log_latency *present = __atomic_load_n(link, __ATOMIC_ACQUIRE);
    lw_log_latency *made = present ? NULL : lw_log_reserve(sizeof *made);
    if (!made)
        return present;
    made->site = site;
    made->shortest = UINT64_MAX;
    lw_log_finish(made, LW_LOG_LATENCY);
    return __atomic_compare_exchange_n(link, &present, made, false, __ATOMIC_ACQ_REL,
                                       __ATOMIC_ACQUIRE)
               ? made
               : present;
}

lw_latency_timer lw_latency_begin(lw_site *site)
{
    unsigned id = lw_site_id(site);
    return (lw_latency_timer){now(), id};
}

void lw_latency_end(const lw_latency_timer *timer)
{
    uint64_t time = now() - timer->start;
    lw_log_latency *histogram = timer->site ? histogram_of(timer->site) : NULL;
    if (!histogram)
        return;
    uint64_t shortest = __atomic_load_n(&histogram->shortest, __ATOMIC_RELAXED);
    while (time < shortest &&
           !__atomic_compare_exchange_n(&histogram->shortest, &shortest, time, true,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        ;
    lw_raise(&histogram->longest, time);
    __atomic_fetch_add(&histogram->total, time, __ATOMIC_RELAXED);
    __atomic_fetch_add(&histogram->buckets[lw_latency_bucket(time)], 1, __ATOMIC_RELAXED);
}

void lw_latency_after_fork(void)
{
    for (unsigned site = 1; site <= lw_site_count(LW_SITE_LATENCY); site++)
        lw_site_at(LW_SITE_LATENCY, site)->latency = NULL;
    for (lw_log_latency *record = NULL; (record = lw_log_next(record, LW_LOG_LATENCY));) {
        *record = (lw_log_latency){.site = record->site, .shortest = UINT64_MAX};
        lw_site_at(LW_SITE_LATENCY, (unsigned)record->site)->latency = record;
    }
}
