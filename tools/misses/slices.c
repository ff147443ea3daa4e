/* Cuts a run into slices of equal time, from the totals that each seat logged as it went. */
#include "misses/misses.h"

static const lw_log_cache_slice *slice_in(const lw_log_record *record, size_t seats)
{
    const lw_log_cache_slice *slice = record->payload;
    return record->type == LW_LOG_CACHE_SLICE && record->size >= sizeof *slice &&
                   slice->seat < seats
               ? slice
               : NULL;
}

typedef struct progress {
    lw_event_counts events;
    size_t slice;
} progress;

static void advance(progress *seat, const lw_event_counts *reached, lw_time_slice *slices)
{
    for (int event = 0; event < LW_CACHE_EVENTS; event++) {
        if (reached->of[event] > seat->events.of[event]) {
            slices[seat->slice].events.of[event] += reached->of[event] - seat->events.of[event];
            seat->events.of[event] = reached->of[event];
        }
    }
}

void lw_cut_slices(lw_miss_profile *misses, const lw_run_log *log, const lw_event_counts *seats,
                   size_t count)
{
    uint64_t length = 0;
    LW_EACH (record, log->records)
        if (slice_in(record, count))
            length = LW_MAX(length, slice_in(record, count)->nanoseconds / LW_TIME_SLICES);
    length++;

    lw_time_slice slices[LW_TIME_SLICES] = {0};
    progress *reached = LW_NEW(progress, count + 1);
    LW_EACH (record, log->records) {
        const lw_log_cache_slice *logged = slice_in(record, count);
        if (logged) {
            reached[logged->seat].slice = logged->nanoseconds / length;
            advance(&reached[logged->seat], &logged->events, slices);
        }
    }
    for (size_t seat = 0; seat < count; seat++)
        advance(&reached[seat], &seats[seat], slices);
    free(reached);

    for (int i = 0; i < LW_TIME_SLICES; i++) {
        slices[i].start = 1e-9 * i * (double)length;
        slices[i].end = 1e-9 * (i + 1) * (double)length;
        if (slices[i].events.of[LW_INSTRUCTIONS])
            LW_PUSH(misses->slices, slices[i]);
    }
}
