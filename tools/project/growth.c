/* A span that moves by a stride comes back to the same place in a line every 64 trips, so its rate
 * is the count of lines in one such period. Any other span may be on new lines each time. */
#include "project/growth.h"

#include "distillate/trip.h"

enum {
    LARGEST_TABLE = 1 << 20, /* bytes */
};

/* A period is `stride` lines long. Touches that are periods apart meet in the long run. */
static uint64_t lines_in_period(const lw_touch_span *span, uint64_t stride, unsigned place)
{
    lw_map lines = {0};
    __int128_t period = (__int128_t)stride * LW_LINE_SIZE;
    for (size_t next = 0; next < span->touch_count;) {
        lw_touch_run run = lw_span_take_run(span, &next);
        __int128_t start = (int64_t)run.offset % period + period + place;
        for (unsigned trip = 0; trip < LW_LINE_SIZE; trip++, start += stride)
            for (__int128_t line = start / LW_LINE_SIZE;
                 line <= (start + run.length - 1) / LW_LINE_SIZE; line++)
                *lw_map_at(&lines, (uint64_t)(line % stride)) = true;
    }
    uint64_t count = lines.count;
    lw_map_free(&lines);
    return count;
}

static uint64_t lines_in_trip(const lw_touch_span *span, unsigned place)
{
    uint64_t lines = 0;
    for (size_t next = 0; next < span->touch_count;) {
        lw_touch_run run = lw_span_take_run(span, &next);
        lines += ((run.offset + place) % LW_LINE_SIZE + run.length - 1) / LW_LINE_SIZE + 1;
    }
    return lines;
}

/* `stride` is 0 if there is none. */
static uint64_t most_lines(const lw_touch_span *span, uint64_t stride, lw_range places)
{
    uint64_t most = 0;
    for (unsigned place = 0; place < LW_LINE_SIZE; place++) {
        if (!lw_range_contains(places, place, 64))
            continue;
        uint64_t lines = stride ? lines_in_period(span, stride, place)
                                : lines_in_trip(span, place) * LW_LINE_SIZE;
        most = LW_MAX(most, lines);
    }
    return most;
}

static uint64_t stride_of(lw_terms *terms, const lw_repeat *repeat, lw_term *part)
{
    lw_term *stride = lw_repeat_stride(terms, repeat, part);
    if (!stride || !lw_is_const(stride))
        return 0;
    return (int64_t)stride->value < 0 ? -stride->value : stride->value;
}

void lw_growth_add(lw_growth *growth, lw_inquiry *inquiry, const lw_repeat *repeat,
                   const lw_touch_span *span)
{
    lw_terms *terms = inquiry->terms;
    lw_walk walk = {0};
    bool stays_in_object = !lw_repeat_moves(repeat, &walk, span->object);
    lw_walk_free(&walk);
    lw_inquiry_about(inquiry, span->part);
    uint64_t stride = stride_of(terms, repeat, span->part);
    uint64_t reach = lw_inquiry_range(inquiry, lw_sub(terms, span->part, span->object)).span;
    if (stride || !stays_in_object || reach > LARGEST_TABLE) {
        growth->lines += most_lines(span, stride,
                                    lw_inquiry_range(inquiry, lw_place_in_line(terms, span->part)));
        return;
    }
    for (size_t next = 0; next < span->touch_count;) {
        uint64_t bytes = reach + lw_span_take_run(span, &next).length;
        growth->tables += (bytes + LW_LINE_SIZE - 2) / LW_LINE_SIZE + 1;
    }
}
