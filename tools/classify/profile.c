/* Counts by event, and the rates that follow from them. */
#include "classify/profile.h"

#include <fnmatch.h>
#include <math.h>

/* In a shorter span, the misses of a cold start would pass for a high rate. */
#define LEAST_INSTRUCTIONS 100000.0

size_t lw_event_index(const lw_event_names *events, const char *name)
{
    size_t index = 0;
    while (index < events->count && strcmp(events->items[index], name) != 0)
        index++;
    return index;
}

size_t lw_event_add(lw_event_names *events, const char *name, lw_arena *arena)
{
    size_t index = lw_event_index(events, name);
    if (index == events->count)
        LW_PUSH(*events, lw_arena_string(arena, name));
    return index;
}

bool lw_profile_can_hold(size_t events, size_t spans, const char *name, lw_error *error)
{
    if (events > LW_MOST_EVENTS)
        return LW_FAIL(error, "%s has more than %d events", name, LW_MOST_EVENTS);
    return events * spans <= LW_MOST_COUNTS ||
           LW_FAIL(error, "%s has more than %d counts; use longer intervals", name, LW_MOST_COUNTS);
}

lw_counted_span lw_profile_span(lw_profile *profile, double count)
{
    lw_counted_span span = {.counts = LW_ARENA_NEW(&profile->arena, double, profile->events.count)};
    for (size_t event = 0; event < profile->events.count; event++)
        span.counts[event] = count;
    return span;
}

static double total_of(const lw_span_list *slices, size_t event)
{
    double total = 0, time = 0, counted_time = 0;
    LW_EACH (slice, *slices) {
        time += slice->end - slice->start;
        if (!isnan(slice->counts[event])) {
            total += slice->counts[event];
            counted_time += slice->end - slice->start;
        }
    }
    return counted_time > 0 ? total * (time / counted_time) : NAN;
}

void lw_profile_sum_slices(lw_profile *profile)
{
    profile->whole = lw_profile_span(profile, 0);
    for (size_t event = 0; event < profile->events.count; event++)
        profile->whole.counts[event] = total_of(&profile->slices, event);
}

static bool is_instructions(const char *event)
{
    static const char *const patterns[] = {"instructions", "instructions:*", "*/instructions[/:]*",
                                           "inst_retired.any*", "ex_ret_instr*"};
    for (size_t i = 0; i < LW_COUNT(patterns); i++)
        if (fnmatch(patterns[i], event, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

const char *lw_profile_instructions(const lw_profile *profile)
{
    LW_EACH (event, profile->events)
        if (is_instructions(*event))
            return *event;
    return NULL;
}

double lw_span_count(const lw_profile *profile, const lw_counted_span *span, const char *event)
{
    size_t index = lw_event_index(&profile->events, event);
    return index < profile->events.count ? span->counts[index] : NAN;
}

double lw_span_rate(const lw_profile *profile, const lw_counted_span *span, const char *event,
                    const char *unit)
{
    double units = lw_span_count(profile, span, unit);
    if (units < LEAST_INSTRUCTIONS && is_instructions(unit))
        units = LEAST_INSTRUCTIONS;
    return units > 0 ? LW_RATE_BASE * lw_span_count(profile, span, event) / units : NAN;
}

void lw_profile_free(lw_profile *profile)
{
    free((void *)profile->events.items);
    free(profile->slices.items);
    free(profile->functions.items);
    lw_arena_free(&profile->arena);
    *profile = (lw_profile){0};
}
