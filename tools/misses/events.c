/* The simulated events, as the classifier takes them. */
#include "misses/misses.h"

static const char *const names[LW_CACHE_EVENTS] = {
    [LW_INSTRUCTIONS] = "instructions",
    [LW_LOADS] = "loads",
    [LW_STORES] = "stores",
    [LW_LOCKED_UPDATES] = "locked-updates",
    [LW_ATOMIC_ACCESSES] = "atomic-accesses",
    [LW_L1_FILLS] = "l1-fills",
    [LW_DEMAND_FILLS] = "demand-fills",
    [LW_L1_TLB_MISSES] = "l1-tlb-misses",
    [LW_OFFCORE_REQUESTS] = "offcore-requests",
    [LW_LL_MISSES] = "ll-misses",
    [LW_TLB_MISSES] = "tlb-misses",
    [LW_OWNERSHIP_REQUESTS] = "ownership-requests",
    [LW_UPGRADES] = "upgrades",
    [LW_INVALID_HITS] = "invalid-hits",
    [LW_SNOOP_HITS_SHARED] = "snoop-hits-shared",
    [LW_SNOOP_HITS_EXCLUSIVE] = "snoop-hits-exclusive",
    [LW_SNOOP_HITS_MODIFIED] = "snoop-hits-modified",
    [LW_ORDERING_CLEARS] = "ordering-clears",
};

static lw_counted_span span_of(lw_profile *profile, const lw_event_counts *events)
{
    lw_counted_span span = lw_profile_span(profile, 0);
    for (int event = 0; event < LW_CACHE_EVENTS; event++)
        span.counts[event] = (double)events->of[event];
    return span;
}

void lw_misses_list_events(const lw_miss_profile *misses, lw_profile *profile)
{
    profile->source = LW_SIMULATOR;
    for (int event = 0; event < LW_CACHE_EVENTS; event++)
        LW_PUSH(profile->events, names[event]);
    profile->whole = span_of(profile, &misses->events);
    LW_EACH (slice, misses->slices) {
        LW_PUSH(profile->slices, span_of(profile, &slice->events));
        LW_LAST(profile->slices).start = slice->start;
        LW_LAST(profile->slices).end = slice->end;
    }
    LW_EACH (row, misses->rows[LW_BY_FUNCTION]) {
        LW_PUSH(profile->functions, span_of(profile, &(*row)->events));
        LW_LAST(profile->functions).function = lw_arena_string(&profile->arena, (*row)->name);
    }
}
