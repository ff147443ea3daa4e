/* Takes a thread's queue through the model, and counts its misses. */
#include "core.h"

#include "watch/shadow.h"
#include "watch/sites.h"

enum {
    QUEUE_LIMIT = LW_MOST_SIFTED, /* the rest is for a signal handler */

    /* After the first windows of misses, one in so many is studied, and counts for them all. */
    WINDOW = 1 << 11, /* short, so that each slice of time has some */
    FIRST_WINDOWS = 128,
    WINDOWS_A_STUDY = 16,
};

static lw_cache_place place_of(const lw_cache_request *request)
{
    return (request->detail & UINT16_MAX) >> LW_REQUEST_PLACE_SHIFT;
}

lw_cache_step lw_step_of(const lw_cache_request *request)
{
    const lw_watch_site *site = lw_counts_for(request)->site;
    size_t offset = lw_counts_offset(lw_function_of(site)->block_count, lw_site_index(site));
    return (lw_cache_step){
        request->address, (uint8_t)request->detail, site,
        lw_counters_around((int64_t *)((char *)lw_counts_for(request) - offset))};
}

static void study_miss(lw_core *core, const lw_cache_request *request, uint64_t weight)
{
    lw_cache_step step = lw_step_of(request);
    uint64_t *events = step.counters->events.of, page = step.address / LW_PAGE_SIZE;
    uint32_t line = (uint32_t)((step.address + step.size - 1) >> core->cache->line_shift);
    events[LW_DEMAND_FILLS] += weight * !lw_continues_stream(&core->recent, line);
    events[LW_L1_TLB_MISSES] += weight * lw_misses_l1_tlb(&core->recent, page);
    events[LW_TLB_MISSES] += weight * (core->tlb[page % LW_TLB_ENTRIES] != page);
    core->tlb[page % LW_TLB_ENTRIES] = page;
}

static void count_misses(lw_thread *thread, const lw_cache_request *missed, size_t count)
{
    lw_core *core = thread->view;
    uint64_t window = core->misses / WINDOW;
    core->misses += count;
    for (size_t i = 0; i < count && (window < FIRST_WINDOWS || window % WINDOWS_A_STUDY == 0); i++)
        study_miss(core, &missed[i], window < FIRST_WINDOWS ? 1 : WINDOWS_A_STUDY);
    for (size_t i = 0; i < count; i++) {
        lw_cache_place found = place_of(&missed[i]);
        if (!lw_counts_for(&missed[i])->found[found - LW_CACHE_L2]++ || i == core->miss_delay) {
            lw_cache_step step = lw_step_of(&missed[i]);
            lw_sample_miss(thread, &step, found);
        }
    }
    core->miss_delay -= core->miss_delay < count ? core->miss_delay : count;
}

/* So that the next access to the line is queued too. */
static void empty_filters(lw_core *core, const lw_cache_request *request)
{
    uint64_t first = request->address / LW_LINE_SIZE;
    for (uint64_t line = first; line <= first + 1; line++)
        core->view.filters[0][line % LW_FILTER_SIZE] =
            core->view.filters[1][line % LW_FILTER_SIZE] = 0;
}

/* Code that has no counters of its own counts in ones without sites. */
static size_t drop_strays(lw_cache_request *queue, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!lw_is_idle_counter(lw_counts_for(&queue[i])))
            queue[kept++] = queue[i];
    return kept;
}

/* They are copied apart, since loads from the queue would wait for stores that move within it. */
static size_t sift_misses(lw_core *core, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        lw_cache_request request = core->view.queue[i];
        core->missed[kept] = request;
        kept += !(request.detail & LW_REQUEST_HITS);
    }
    return lw_cache_sift(core->cache, core->missed, kept);
}

void lw_drain_queue(lw_thread *thread)
{
    lw_core *core = thread->view;
    lw_cache_request *queue = core->view.queue;
    size_t count = core->view.count < QUEUE_LIMIT ? core->view.count : QUEUE_LIMIT;
    core->view.count = QUEUE_LIMIT;
    if (lw_has_idled)
        count = drop_strays(queue, count);
    for (size_t i = 0; i < count && core->burst; i++) {
        empty_filters(core, &queue[i]);
        lw_cache_step step = lw_step_of(&queue[i]);
        lw_sample_access(thread, &step);
    }
    if (lw_seat_count() > 1)
        lw_claim_lines(thread, queue, count);
    count_misses(thread, core->missed, sift_misses(core, count));
    core->view.limit = core->burst ? 0 : QUEUE_LIMIT;
    core->view.count = 0;
}

/* What a signal handler queues while its thread is in the runtime is lost. */
void lw_cache_drain(void)
{
    lw_cache_view *view = lw_cache_self;
    lw_thread *thread = lw_current_thread ? lw_enter_core() : NULL;
    if (thread) {
        lw_drain_queue(thread);
        lw_leave_runtime(thread);
    } else if (view->count > QUEUE_LIMIT) {
        view->count = QUEUE_LIMIT;
    }
}
