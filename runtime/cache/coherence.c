/* MESI, by a directory: a word for each line says which cores may have it. A core that takes a line
 * only clears the others' bits and filters, and each finds out when it next asks. */
#include "core.h"

#include "watch/shadow.h"

enum {
    CORE_BITS = 63 /* seats that are this far apart share one */
};

#define MODIFIED (UINT64_C(1) << CORE_BITS)

static lw_shadow shadow;
static const lw_shadow_shape directory = {&shadow, LW_LINE_BITS, sizeof(uint64_t)};

static void give_to_first(uint64_t address)
{
    uint64_t *state = address ? lw_shadow_make(directory, address) : NULL;
    if (state)
        __atomic_fetch_or(state, 1, __ATOMIC_RELAXED);
}

void lw_start_coherence(lw_core *first)
{
    if (!first)
        return;
    first->view.granted = 0;
    for (size_t i = 0; i < LW_FILTER_SIZE; i++)
        first->view.filters[true][i] = 0;
    for (size_t i = 0; i < LW_MOST_SLOTS; i++)
        give_to_first(first->view.lines[i] * LW_LINE_SIZE);
    for (lw_cache_place place = LW_CACHE_L1D; place < LW_CACHE_LL; place++) {
        const lw_cache_level *level = &first->cache->levels[place];
        for (size_t i = 0; i < (size_t)level->sets * level->ways; i++)
            give_to_first(level->tags[i]);
    }
}

/* Returns whether one of the cores really has the line, since they drop lines without saying. */
static bool snoop(uint64_t cores, uint64_t address, bool writes)
{
    bool is_held = false;
    for (; cores && (writes || !is_held); cores &= cores - 1) {
        for (uint32_t seat = (uint32_t)__builtin_ctzll(cores); seat < lw_seat_count();
             seat += CORE_BITS) {
            lw_core *core = lw_thread_in(seat)->view;
            if (!core)
                continue;
            for (int kind = !writes; kind < 2; kind++)
                __atomic_store_n(&core->view.filters[kind][address / LW_LINE_SIZE % LW_FILTER_SIZE],
                                 0, __ATOMIC_RELAXED);
            is_held = is_held || lw_front_holds(&core->view, address) ||
                      lw_cache_holds(core->cache, address);
        }
    }
    return is_held;
}

static void count_snoop(lw_core *core, const lw_cache_step *step, uint64_t before)
{
    uint64_t *events = step->counters->events.of;
    if (before & MODIFIED) {
        events[LW_SNOOP_HITS_MODIFIED]++;
        lw_counts_of(step->counters, step->site)->transfers++;
        core->transfers++;
    } else {
        events[before & (before - 1) ? LW_SNOOP_HITS_SHARED : LW_SNOOP_HITS_EXCLUSIVE]++;
    }
}

__attribute__((noinline)) static void change_state(lw_core *core, lw_cache_request *request,
                                                   uint64_t address, uint64_t *state, uint64_t own)
{
    bool writes = request->detail & LW_REQUEST_WRITES;
    uint64_t before = __atomic_load_n(state, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(state, &before,
                                        writes ? own | MODIFIED : (before | own) & ~MODIFIED, true,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        ;
    uint64_t others = before & ~own & ~MODIFIED;
    if (!others)
        return;
    lw_cache_step step = lw_step_of(request);
    uint64_t *events = step.counters->events.of;
    if (before & own) {
        events[LW_OWNERSHIP_REQUESTS]++;
        events[LW_UPGRADES]++;
    } else if (request->detail & LW_REQUEST_HITS || lw_cache_holds(core->cache, address)) {
        request->detail &= ~(uint64_t)LW_REQUEST_HITS;
        lw_cache_forget(core->cache, address);
        events[LW_INVALID_HITS]++;
    }
    if (snoop(others, address, writes))
        count_snoop(core, &step, before);
}

static inline void claim(lw_core *core, lw_cache_request *request, uint64_t address, uint64_t own)
{
    uint64_t *state = lw_shadow_make(directory, address);
    uint64_t present = state ? __atomic_load_n(state, __ATOMIC_RELAXED) : own | MODIFIED;
    uint64_t mattering = request->detail & LW_REQUEST_WRITES ? UINT64_MAX : own;
    if ((present ^ (own | MODIFIED)) & mattering)
        change_state(core, request, address, state, own);
}

void lw_claim_lines(const lw_thread *thread, lw_cache_request *requests, size_t count)
{
    uint64_t own = UINT64_C(1) << thread->seat % CORE_BITS;
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(lw_shadow_find(directory, requests[i].address));
    for (lw_cache_request *next = requests; next < requests + count; next++) {
        uint64_t last = next->address + (uint8_t)next->detail - 1;
        claim(thread->view, next, next->address, own);
        if ((last ^ next->address) >= LW_LINE_SIZE)
            claim(thread->view, next, last, own);
    }
}
