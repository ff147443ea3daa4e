/* The counters that each core has for each function, and their totals over time. */
#include "core.h"

#include "support/pages.h"
#include "watch/sites.h"

#include <string.h>
#include <time.h>

enum {
    /* A loop's ticks grow further apart, so that a short one is sampled too. */
    FIRST_PERIOD = 16,
    PERIOD_GROWTH = 4,
    LONGEST_PERIOD = 1 << 15,
    BURST = 48,

    SHORTEST_SLICE = 1000000, /* nanoseconds */
    SLICES_SO_FAR = 64,       /* a slice is this part of the time that has passed */
    SLICE_OVER_COST = 100,

    IDLE_WORDS = 1 << 21,
};

static uint32_t function_count;
static uint64_t start_time;

/* What code counts in while its thread has no core. Its header says that there are no blocks. */
static int64_t idle_counters[IDLE_WORDS];

bool lw_has_idled;

bool lw_is_idle_counter(const void *counter)
{
    return (uintptr_t)counter - (uintptr_t)idle_counters < sizeof idle_counters;
}

static uint64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec - start_time;
}

void lw_start_slices(void)
{
    start_time += now();
}

/* 0 if there are too many functions. */
static uint32_t number_of(const lw_watch_function *function)
{
    lw_watch_state *state = lw_state_of(function);
    uint32_t present = __atomic_load_n(&state->number, __ATOMIC_RELAXED);
    if (present || function_count >= LW_MAX_FUNCTIONS - LW_SEATS)
        return present;
    uint32_t number = __atomic_add_fetch(&function_count, 1, __ATOMIC_RELAXED);
    __atomic_compare_exchange_n(&state->number, &present, number, false, __ATOMIC_RELAXED,
                                __ATOMIC_RELAXED);
    return present ? present : number;
}

/* The function's own constant is gone if its library has been unloaded. */
static const lw_watch_function *logged_function(const lw_log_cache_counters *counters)
{
    const char *log = (const char *)counters - lw_log_offset(counters);
    return (const lw_watch_function *)(log + (size_t)counters->function * LW_SITE_ID_UNIT);
}

static void reset_counters(lw_log_cache_counters *counters, const lw_watch_function *function)
{
    memset(&counters->events, 0,
           lw_counters_size(function) - offsetof(lw_log_cache_counters, events));
    for (uint32_t i = 0; i < function->site_count; i++)
        lw_counts_of(counters, &function->sites[i])->site = &function->sites[i];
}

/* With a full log, the function's accesses must still reach the cache. */
static int64_t *add_counters(const lw_thread *thread, const lw_watch_function *function)
{
    uint32_t number = number_of(function), id = lw_function_id(function);
    size_t size = lw_counters_size(function);
    lw_log_cache_counters *logged = number && id != LW_NO_ROOM ? lw_log_reserve(size) : NULL;
    lw_log_cache_counters *counters = logged || !number ? logged : lw_reserve_pages(size);
    if (!logged)
        lw_count_loss();
    if (!counters)
        return NULL;
    *counters = (lw_log_cache_counters){logged ? id : 0, thread->seat, function->block_count,
                                        .site_count = function->site_count};
    reset_counters(counters, logged ? logged_function(logged) : function);
    if (logged)
        lw_log_finish(logged, LW_LOG_CACHE_COUNTERS);
    return ((lw_core *)thread->view)->view.counters[number] = counters->left;
}

LW_EXPORT int64_t *lw_cache_enter(const lw_watch_function *function)
{
    int64_t *left = NULL;
    lw_thread *thread = lw_enter_core();
    if (thread) {
        left = ((lw_core *)thread->view)->view.counters[lw_state_of(function)->number];
        left = left ? left : add_counters(thread, function);
        lw_leave_runtime(thread);
    }
    if (left)
        return left;
    lw_has_idled = true;
    lw_idle_view.fetch = lw_fetch_nothing; /* an initialiser would put the whole view in the file */
    lw_idle_view.range = lw_fetch_range;
    return ((lw_log_cache_counters *)idle_counters)->left;
}

void lw_log_slice(const lw_thread *thread)
{
    const lw_core *core = thread->view;
    lw_log_cache_slice *slice = lw_log_reserve(sizeof *slice);
    if (!slice)
        return;
    *slice = (lw_log_cache_slice){core->last_tick, .seat = thread->seat};
    for (uint32_t number = 1; number <= function_count; number++) {
        int64_t *left = core->view.counters[number];
        if (left && lw_counters_around(left)->function)
            lw_add_events(&slice->events, logged_function(lw_counters_around(left)),
                          lw_counters_around(left));
    }
    lw_log_finish(slice, LW_LOG_CACHE_SLICE);
}

/* A thread may have slept since its last tick, so what it has done belongs to that time. */
static void watch_time(const lw_thread *thread, lw_core *core)
{
    uint64_t time = now();
    if (time >= core->next_slice) {
        if (core->next_slice)
            lw_log_slice(thread);
        uint64_t taken = now() - time;
        core->next_slice = time + SHORTEST_SLICE + time / SLICES_SO_FAR +
                           SLICE_OVER_COST * (taken < SHORTEST_SLICE ? taken : SHORTEST_SLICE);
    }
    core->last_tick = time;
}

/* With empty filters, the next accesses all come to the runtime, to be sampled. */
LW_EXPORT void lw_cache_tick(int64_t *left, uint64_t block)
{
    lw_log_cache_counters *counters = lw_counters_around(left);
    lw_thread *thread = block < counters->block_count ? lw_enter_core() : NULL;
    if (!thread)
        return;
    uint64_t wanted = FIRST_PERIOD + PERIOD_GROWTH * lw_block_runs(counters, (uint32_t)block);
    int64_t period = lw_jitter(thread, wanted < LONGEST_PERIOD ? (uint32_t)wanted : LONGEST_PERIOD);
    left[counters->block_count + block] += period;
    left[block] += period;

    lw_core *core = thread->view;
    lw_drain_queue(thread);
    core->view.limit = 0;
    memset(core->view.filters, 0, sizeof core->view.filters);
    core->burst = BURST;
    core->recent.bursts++;
    watch_time(thread, core);
    lw_leave_runtime(thread);
}

void lw_counters_of_cache_after_fork(void)
{
    for (lw_log_cache_counters *next = NULL; (next = lw_log_next(next, LW_LOG_CACHE_COUNTERS));)
        reset_counters(next, logged_function(next));
    for (lw_log_cache_sample *next = NULL; (next = lw_log_next(next, LW_LOG_CACHE_SAMPLE));)
        next->accesses = next->l1_misses = next->last_level_misses = 0;
    for (lw_log_cache_slice *next = NULL; (next = lw_log_next(next, LW_LOG_CACHE_SLICE));)
        next->events = (lw_event_counts){0};
}
