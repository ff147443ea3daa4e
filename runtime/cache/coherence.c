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

void lw_start_coherence(const lw_core *first)
{
    for (lw_cache_place place = LW_CACHE_L1D; first && place < LW_CACHE_LL; place++) {
        const lw_cache_level *level = &first->cache->levels[place];
        for (size_t i = 0; i < (size_t)level->sets * level->ways; i++) {
            uint64_t tag = level->tags[i], *state = tag ? lw_shadow_make(directory, tag) : NULL;
            if (state)
                __atomic_fetch_or(state, 1, __ATOMIC_RELAXED);
        }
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
            is_held = is_held || lw_cache_holds(core->cache, address);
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
        core->recent.contested = step->address / LW_LINE_SIZE;
    } else {
        events[before & (before - 1) ? LW_SNOOP_HITS_SHARED : LW_SNOOP_HITS_EXCLUSIVE]++;
    }
}

__attribute__((noinline)) static void change_state(lw_core *core, const lw_cache_step *step,
                                                   uint64_t address, uint64_t *state, uint64_t own)
{
    bool writes = step->site->kind != LW_WATCH_READ;
    uint64_t before = __atomic_load_n(state, __ATOMIC_RELAXED), *events = step->counters->events.of;
    while (!__atomic_compare_exchange_n(state, &before,
                                        writes ? own | MODIFIED : (before | own) & ~MODIFIED, true,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        ;
    uint64_t others = before & ~own & ~MODIFIED;
    if (!others)
        return;
    if (before & own) {
        events[LW_OWNERSHIP_REQUESTS]++;
        events[LW_UPGRADES]++;
    } else if (lw_cache_holds(core->cache, address)) {
        lw_cache_forget(core->cache, address);
        events[LW_INVALID_HITS]++;
        core->recent.contested = address / LW_LINE_SIZE;
    }
    if (snoop(others, address, writes))
        count_snoop(core, step, before);
}

void lw_claim_line(const lw_thread *thread, const lw_cache_step *step, uint64_t address)
{
    uint64_t *state = lw_shadow_make(directory, address), own = UINT64_C(1)
                                                                << thread->seat % CORE_BITS;
    uint64_t present = state ? __atomic_load_n(state, __ATOMIC_RELAXED) : own | MODIFIED;
    if (step->site->kind == LW_WATCH_READ ? !(present & own) : present != (own | MODIFIED))
        change_state(thread->view, step, address, state, own);
}
