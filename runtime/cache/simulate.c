/* Takes an access through the model, counts its misses, and keeps the filters true: a line is in
 * one only while it is the most recently used of its set, and for writes, while no other core has
 * it. */
#include "core.h"

#include "watch/shadow.h"
#include "watch/sites.h"

enum {
    BYTES_A_MOVE = 32 /* of a copy */
};

static inline uint64_t *filter_for(lw_core *core, bool writes, uint64_t line)
{
    return &core->view.filters[writes][line % LW_FILTER_SIZE];
}

/* Before the line becomes the most recently used. */
static inline void displace(lw_core *core, uint64_t line)
{
    const lw_cache_level *first = &core->cache->levels[LW_CACHE_L1D];
    uint64_t old = first->recent[line & (first->sets - 1)] / LW_LINE_SIZE;
    *filter_for(core, false, old) = *filter_for(core, true, old) = 0;
}

static inline void count_miss(lw_thread *thread, const lw_cache_step *step, lw_cache_place found)
{
    lw_core *core = thread->view;
    uint64_t *events = step->counters->events.of, page = step->address / LW_PAGE_SIZE;
    lw_site_counts *counts = lw_counts_of(step->counters, step->site);
    events[LW_L1_FILLS]++;
    uint32_t line = (uint32_t)((step->address + step->size - 1) >> core->cache->line_shift);
    events[LW_DEMAND_FILLS] += !lw_continues_stream(&core->recent, line) &&
                               step->address / LW_LINE_SIZE != core->recent.contested;
    events[LW_L1_TLB_MISSES] += lw_misses_l1_tlb(&core->recent, page);
    events[LW_OFFCORE_REQUESTS] += found >= LW_CACHE_LL;
    events[LW_OWNERSHIP_REQUESTS] += found >= LW_CACHE_LL && step->site->kind != LW_WATCH_READ;
    events[LW_LL_MISSES] += found == LW_CACHE_MEMORY;
    events[LW_TLB_MISSES] += core->tlb[page % LW_TLB_ENTRIES] != page;
    core->tlb[page % LW_TLB_ENTRIES] = page;
    counts->ll_misses += found == LW_CACHE_MEMORY;
    if (!counts->l1_misses++ || !core->miss_delay--)
        lw_sample_miss(thread, step, found);
}

__attribute__((always_inline)) static inline void simulate(lw_thread *thread,
                                                           const lw_cache_step *step)
{
    lw_core *core = thread->view;
    uint64_t line = step->address / LW_LINE_SIZE,
             last = (step->address + step->size - 1) / LW_LINE_SIZE;
    bool is_alone = lw_seat_count() == 1;
    if (!is_alone) {
        lw_claim_line(thread, step, step->address);
        if (last != line)
            lw_claim_line(thread, step, last * LW_LINE_SIZE);
    }
    displace(core, line);
    if (__builtin_expect(last != line, 0))
        displace(core, last);
    lw_cache_place found = lw_cache_look_up(core->cache, LW_CACHE_L1D, step->address, step->size,
                                            (uintptr_t)step->site);
    if (found != LW_CACHE_L1D)
        count_miss(thread, step, found);
    if (__builtin_expect(core->burst, 0)) {
        lw_sample_access(thread, step);
    } else if (core->can_filter) {
        *filter_for(core, false, last) = last;
        *filter_for(core, true, last) = is_alone || step->site->kind != LW_WATCH_READ ? last : 0;
    }
}

LW_EXPORT void lw_cache_simulate(uint64_t address, const lw_watch_site *site, int64_t *left)
{
    lw_log_cache_counters *counters = lw_counters_around(left);
    lw_thread *thread = counters->block_count ? lw_enter_runtime() : NULL;
    if (thread) {
        simulate(thread, &(lw_cache_step){address, site->size, site, counters});
        lw_leave_runtime(thread);
    }
}

void lw_simulate_range(lw_thread *thread, uint64_t address, uint64_t size,
                       const lw_watch_site *site)
{
    lw_core *core = thread->view;
    int64_t *left = core->view.counters[lw_state_of(lw_function_of(site))->number];
    if (!left)
        return;
    lw_cache_step step = {.site = site, .counters = lw_counters_around(left)};
    lw_counts_of(step.counters, site)->further_accesses += (size - 1) / BYTES_A_MOVE;
    for (uint64_t end = address + size, next; address < end; address = next) {
        uint64_t line = address / LW_LINE_SIZE;
        next = (line + 1) * LW_LINE_SIZE;
        if (*filter_for(core, site->kind != LW_WATCH_READ, line) == line)
            continue;
        step.address = address;
        step.size = (next < end ? next : end) - address;
        simulate(thread, &step);
    }
}
