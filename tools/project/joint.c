/* Spans that are not independent: a[i] and b[i] may not cross a line for the same i, and a[i] and
 * a[j] may share one. Their count is written as a term, and the solver bisects between the bounds
 * that the spans give one by one. */
#include "project/lines.h"

#include "support/hash.h"

enum {
    WIDTH = 32,      /* of counts */
    MAX_PROBES = 192 /* in one object, since each is compared with every other */
};

/* The spans of one object. */
typedef struct spans {
    const lw_touch_span *items;
    size_t count;
} spans;

static spans take_object(spans *rest)
{
    spans taken = {rest->items, 0};
    while (taken.count < rest->count && taken.items[taken.count].object == taken.items->object)
        taken.count++;
    *rest = (spans){rest->items + taken.count, rest->count - taken.count};
    return taken;
}

/* The part, from the start of its object's first line: most of the object's address drops out. */
static lw_term *relative_part(lw_terms *terms, const lw_touch_span *span)
{
    return lw_add(terms, lw_sub(terms, span->part, span->object),
                  lw_place_in_line(terms, span->object));
}

/* How many lines there are between the lowest byte that the spans can reach and the highest. */
static uint64_t lines_in_reach(lw_terms *terms, spans object)
{
    __int128 low = INT64_MAX, high = INT64_MIN;
    LW_EACH (span, object) {
        lw_range range = relative_part(terms, span)->range;
        for (size_t i = 0; i < span->touch_count; i++) {
            __int128 offset = span->touches[i]->offset;
            low = LW_MIN(low, lw_range_smin(range, 64) + offset);
            high = LW_MAX(high, lw_range_smax(range, 64) + offset + span->touches[i]->size - 1);
        }
    }
    return (uint64_t)((high >> LW_LINE_BITS) - (low >> LW_LINE_BITS) + 1);
}

/* Exact if each span is alone in its object, and at most one of their counts varies. */
static lw_line_count bounds_of(lw_terms *terms, spans rest)
{
    lw_line_count total = {.exact = true};
    while (rest.count) {
        spans object = take_object(&rest);
        uint64_t least = 0, most = 0;
        LW_EACH (span, object) {
            least = LW_MAX(least, span->count.least);
            most += span->count.most;
        }
        if (object.count > 1)
            most = LW_MIN(most, lines_in_reach(terms, object));
        total.exact &= least == most || (object.count == 1 && object.items->count.exact &&
                                         total.least == total.most);
        total.least += least;
        total.most += most;
    }
    return total;
}

/* Of all that decides the count, less its lower bound. */
static uint64_t hash_of(lw_slicer *slicer, spans rest)
{
    uint64_t hash = lw_slicer_hash(slicer, rest.items->part);
    while (rest.count) {
        spans object = take_object(&rest);
        LW_EACH (span, object) {
            uint32_t excess[LW_LINE_SIZE];
            for (unsigned place = 0; place < LW_LINE_SIZE; place++)
                excess[place] = span->lines[place] - (uint32_t)span->count.least;
            hash = lw_hash_mix(hash + span->part->id, lw_hash_bytes(excess, sizeof excess));
            for (size_t i = 0; object.count > 1 && i < span->touch_count; i++)
                hash = lw_hash_mix(hash, span->touches[i]->index);
        }
    }
    return hash;
}

static lw_term *count_of_span(lw_terms *terms, const lw_touch_span *span)
{
    lw_term *place = lw_place_in_line(terms, span->part);
    lw_term *count = lw_const(terms, span->lines[0], WIDTH);
    for (unsigned next = 1; next < LW_LINE_SIZE; next++)
        if (span->lines[next] != span->lines[next - 1])
            count = lw_ite(terms, lw_binary_const(terms, LW_OP_ULT, place, next), count,
                           lw_const(terms, span->lines[next], WIDTH));
    return count;
}

/* The lines of bytes that are at most a line apart, from the first of each run to its last. */
static void add_probes(lw_terms *terms, const lw_touch_span *span, lw_term_list *probes)
{
    lw_term *part = relative_part(terms, span);
    for (size_t next = 0; next < span->touch_count && probes->count <= MAX_PROBES;) {
        lw_touch_run run = lw_span_take_run(span, &next);
        for (uint64_t at = 0; at < run.length - 1 && probes->count <= MAX_PROBES;
             at += LW_LINE_SIZE)
            LW_PUSH(*probes, lw_line_of(terms, part, run.offset + at));
        LW_PUSH(*probes, lw_line_of(terms, part, run.offset + run.length - 1));
    }
}

/* Counts the probes that are unlike all before them. NULL if there are too many. */
static lw_term *count_of_object(lw_terms *terms, spans object)
{
    if (object.count == 1)
        return count_of_span(terms, object.items);
    lw_term_list probes = {0};
    LW_EACH (span, object)
        add_probes(terms, span, &probes);
    lw_term *count = probes.count > MAX_PROBES ? NULL : lw_const(terms, 0, WIDTH);
    for (size_t i = 0; count && i < probes.count; i++) {
        lw_term *is_new = lw_const(terms, 1, 1);
        for (size_t j = 0; j < i; j++)
            is_new = lw_and(terms, is_new, lw_ne(terms, probes.items[i], probes.items[j]));
        count = lw_add(terms, count, lw_zext(terms, is_new, WIDTH));
    }
    free((void *)probes.items);
    return count;
}

static lw_term *count_of(lw_terms *terms, spans rest)
{
    lw_term *total = lw_const(terms, 0, WIDTH);
    while (rest.count) {
        lw_term *count = count_of_object(terms, take_object(&rest));
        if (!count)
            return NULL;
        total = lw_add(terms, total, count);
    }
    return total;
}

/* Moves `*bound` towards `reached`, which some input reaches or betters, until one reaches it. The
 * bound itself is the first guess, as it is usually right. False if the solver gives up. */
static bool tighten(lw_inquiry *inquiry, lw_term *count, int64_t reached, uint64_t *bound)
{
    int64_t limit = (int64_t)*bound, inward = reached < limit ? -1 : 1;
    for (int64_t guess = limit; limit != reached; guess = limit + (reached - limit) / 2) {
        lw_term *goal =
            lw_within(inquiry->terms, count, LW_MIN(guess, limit), LW_MAX(guess, limit));
        lw_verdict verdict = lw_inquiry_ask(inquiry, goal);
        if (verdict == LW_UNDECIDED)
            break;
        if (verdict == LW_SATISFIABLE)
            reached = (int64_t)lw_inquiry_value(inquiry, count);
        else
            limit = guess + inward;
    }
    *bound = (uint64_t)limit;
    return limit == reached;
}

static lw_line_count search(lw_inquiry *inquiry, spans all, lw_line_count bounds)
{
    lw_term *count = inquiry->seconds_left > 0 ? count_of(inquiry->terms, all) : NULL;
    if (!count)
        return bounds;
    lw_inquiry_about(inquiry, all.items->part);
    bool has_least = tighten(inquiry, count, (int64_t)bounds.most, &bounds.least);
    bounds.exact = tighten(inquiry, count, (int64_t)bounds.least, &bounds.most) && has_least;
    return bounds;
}

static bool has_one_span_an_object(spans rest)
{
    while (rest.count)
        if (take_object(&rest).count > 1)
            return false;
    return true;
}

lw_line_count lw_count_jointly(lw_line_counter *counter, const lw_touch_span *items, size_t count)
{
    lw_inquiry *inquiry = counter->inquiry;
    spans all = {items, count};
    lw_line_count bounds = bounds_of(inquiry->terms, all);
    if (bounds.exact)
        return bounds;
    uint64_t key = hash_of(inquiry->slicer, all);
    lw_line_count *excess = lw_map_get_pointer(&counter->joint_counts, key);
    if (!excess) {
        if (has_one_span_an_object(all) && lw_count_from_catalogue(counter, items, count, &bounds))
            return bounds;
        lw_line_count found = search(inquiry, all, bounds);
        found = (lw_line_count){found.least - bounds.least, found.most - bounds.least, found.exact};
        excess = lw_arena_copy(&counter->arena, &found, sizeof found);
        lw_map_put_pointer(&counter->joint_counts, key, excess);
    }
    return (lw_line_count){bounds.least + excess->least, bounds.least + excess->most,
                           excess->exact};
}
