/* Counts by site are exact. Samples say which objects a site's accesses and misses go to, and how
 * often lines would move between threads if those really ran side by side. */
#include "core.h"

#include "sharing/lines.h"
#include "watch/objects.h"
#include "watch/order.h"
#include "watch/records.h"
#include "watch/shadow.h"

enum {
    MISSES_A_SAMPLE = 512,
    SPREAD = 8,         /* a sample stands for this part of the accesses that none has stood for */
    PAGES_APART = 4096, /* records, before those of globals are by the megabyte */
    MEGABYTE_BITS = 20,
};

static uint32_t site_id(const lw_cache_step *step)
{
    uint32_t function = step->counters->function;
    return function ? function + step->site->place / LW_SITE_ID_UNIT : 0;
}

static lw_log_cache_sample *record_of(const lw_cache_step *step)
{
    static uint32_t records;
    lw_log_cache_sample initial = {step->address, site_id(step),
                                   .object = lw_object_at(step->address).site};
    uint64_t place = step->address >> (records < PAGES_APART ? LW_PAGE_BITS : MEGABYTE_BITS);
    uint64_t key =
        lw_mix_key(lw_mix_key(1, initial.site), initial.object ? initial.object : ~place);
    return lw_record_for(key, LW_LOG_CACHE_SAMPLE, &initial, sizeof initial, &records);
}

void lw_sample_miss(lw_thread *thread, const lw_cache_step *step, lw_cache_place found)
{
    lw_core *core = thread->view;
    if (core->miss_delay < LW_QUEUE_SIZE)
        core->miss_delay += lw_jitter(thread, MISSES_A_SAMPLE);
    lw_log_cache_sample *sample = record_of(step);
    if (sample) {
        __atomic_fetch_add(&sample->l1_misses, 1, __ATOMIC_RELAXED);
        __atomic_fetch_add(&sample->last_level_misses, found == LW_CACHE_MEMORY, __ATOMIC_RELAXED);
    }
}

/* A pair moves the line there and back. Those that the directory has seen are not counted again. */
static void expect_transfers(lw_thread *thread, const lw_cache_step *step, uint32_t weight)
{
    lw_core *core = thread->view;
    lw_batch batch = {.address = step->address,
                      .bytes = lw_bytes_at(step->address, step->size),
                      .count = weight,
                      .visits = weight,
                      .site = site_id(step),
                      .lock = thread->lock,
                      .began = __atomic_load_n(&lw_memory_clock, __ATOMIC_RELAXED),
                      .sample_size = (uint8_t)step->size,
                      .writes = step->site->kind != LW_WATCH_READ};
    uint64_t expected = 2 * lw_merge_batch(thread, &batch);
    uint64_t *events = step->counters->events.of;
    if (lw_is_in_use(&core->recent, step->address / LW_LINE_SIZE) && !lw_is_atomic(step->site))
        events[LW_ORDERING_CLEARS] += expected;
    uint64_t seen = expected < core->transfers ? expected : core->transfers;
    core->transfers -= seen;
    expected -= seen;
    events[LW_SNOOP_HITS_MODIFIED] += expected;
    events[LW_INVALID_HITS] += expected;
    events[LW_OWNERSHIP_REQUESTS] += expected;
    lw_counts_of(step->counters, step->site)->transfers += expected;
}

void lw_sample_access(lw_thread *thread, const lw_cache_step *step)
{
    ((lw_core *)thread->view)->burst--;
    lw_log_site_counts *counts = lw_counts_of(step->counters, step->site);
    uint64_t owed = lw_site_accesses(step->counters, step->site) - counts->sampled;
    uint64_t weight = (owed + SPREAD - 1) / SPREAD;
    weight = weight < INT32_MAX ? weight : INT32_MAX;
    counts->sampled += weight;
    thread->accesses += weight;
    lw_log_cache_sample *sample = record_of(step);
    if (sample)
        __atomic_fetch_add(&sample->accesses, weight, __ATOMIC_RELAXED);
    if (weight && !lw_is_alone())
        expect_transfers(thread, step, (uint32_t)weight);
}
