/* Hands out the threads' counters, which are records of the log, and keeps the sites' peaks. A
 * thread that ends leaves its record to the next, which counts on in it. */
#include "counters.h"

#include <pthread.h>

enum {
    CACHE_LINE = 64
};

_Thread_local lw_alloc_thread lw_alloc_self;
static lw_log_alloc_counters *records;
static pthread_key_t ending;

static lw_log_alloc_counters *first_record(void)
{
    return __atomic_load_n(&records, __ATOMIC_ACQUIRE);
}

static int64_t sum_of_highs(unsigned site)
{
    int64_t sum = 0;
    for (const lw_log_alloc_counters *record = first_record(); record; record = record->next)
        if (site < record->count)
            sum += __atomic_load_n(&record->sites[site].high, __ATOMIC_RELAXED);
    return sum;
}

/* A sum during which another thread settled mixes two moments, so it is made again. */
static void raise_peak(unsigned site)
{
    lw_site_state *state = lw_site_at(LW_SITE_ALLOC, site);
    uint64_t before = __atomic_load_n(&state->settlements, __ATOMIC_ACQUIRE);
    int64_t sum;
    do
        sum = sum_of_highs(site);
    while (!__atomic_compare_exchange_n(&state->settlements, &before, before + 1, false,
                                        __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE));
    if (sum > 0)
        lw_raise(&state->record->peak, (uint64_t)sum);
}

void lw_counter_settle(lw_alloc_counter *counter, unsigned site)
{
    if (site)
        raise_peak(site);
    counter->high -= counter->slack;
    counter->slack = 0;
}

static void use(lw_alloc_counter *sites, unsigned count)
{
    lw_alloc_thread *self = &lw_alloc_self;
    self->count = self->direct_count = 0;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    self->sites = sites;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    self->count = count;
    self->direct_count = self->charged ? 0 : count;
}

static void give_up(void *taken)
{
    lw_log_alloc_counters *record = taken;
    use(record->sites, 0);
    for (unsigned site = 0; site < record->count; site++)
        if (record->sites[site].slack)
            lw_counter_settle(&record->sites[site], site);
    __atomic_store_n(&record->is_taken, false, __ATOMIC_RELEASE);
}

static lw_log_alloc_counters *take_record(unsigned count)
{
    lw_log_alloc_counters *record;
    for (record = first_record(); record; record = record->next)
        if (record->count >= count && !__atomic_exchange_n(&record->is_taken, 1, __ATOMIC_ACQUIRE))
            return record;

    /* There is room for modules to come, and a gap before the next thread's counters. */
    count += count / 2;
    record = lw_log_reserve(sizeof *record + count * sizeof *record->sites + CACHE_LINE);
    if (!record)
        return NULL;
    *record = (lw_log_alloc_counters){.count = count, .is_taken = true, .next = first_record()};
    while (!__atomic_compare_exchange_n(&records, &record->next, record, true, __ATOMIC_RELEASE,
                                        __ATOMIC_ACQUIRE))
        ;
    lw_log_finish(record, LW_LOG_ALLOC_COUNTERS);
    return record;
}

lw_alloc_counter *lw_counter_of(unsigned site)
{
    static _Thread_local lw_alloc_counter unread;
    if (LW_LIKELY(site < lw_alloc_self.count))
        return &lw_alloc_self.sites[site];
    lw_log_alloc_counters *record = site ? take_record(lw_site_count(LW_SITE_ALLOC) + 1) : NULL;
    if (!record)
        return &unread;
    if (lw_alloc_self.count)
        give_up(pthread_getspecific(ending));
    pthread_setspecific(ending, record);
    use(record->sites, record->count);
    return &record->sites[site];
}

void lw_count_release(unsigned site, size_t size, int blocks)
{
    lw_alloc_counter *counter = lw_counter_of(site);
    if (lw_count_free(counter, size))
        lw_counter_settle(counter, site);
    counter->frees += (uint64_t)(blocks - 1);
}

void lw_count_return(unsigned site, size_t size)
{
    lw_alloc_counter *counter = lw_counter_of(site);
    counter->frees--;
    lw_counter_grow(counter, size);
}

void lw_counters_start(void)
{
    pthread_key_create(&ending, give_up);
}

/* The child has inherited the live blocks, but has made no calls. The list is made anew because
 * another thread may have added to it after the log was copied. */
void lw_counters_after_fork(void)
{
    records = NULL;
    lw_log_alloc_counters *record = NULL;
    while ((record = lw_log_next(record, LW_LOG_ALLOC_COUNTERS))) {
        for (lw_alloc_counter *site = record->sites; site < record->sites + record->count; site++)
            *site = (lw_alloc_counter){.frees = site->frees - site->calls,
                                       .high = site->high - site->slack};
        record->is_taken = lw_alloc_self.count && record->sites == lw_alloc_self.sites;
        record->next = records;
        records = record;
    }
}
