/* The lines of a span depend only on the place in a line that its part points at. So there are 64
 * counts to work out, and the solver is asked only whether the path allows the best and the worst
 * places. Spans that are independent add up; the rest are for joint.c. */
#include "project/lines.h"

#include "support/bits.h"
#include "support/hash.h"
#include "support/search.h"

/* What is known of the places that a part can have in a slice, a bit for each. */
typedef struct places {
    uint64_t seen, possible;
} places;

lw_touch_run lw_span_take_run(const lw_touch_span *span, size_t *next)
{
    lw_touch_run run = {(uint64_t)span->touches[*next]->offset, 0};
    for (; *next < span->touch_count; ++*next) {
        uint64_t distance = (uint64_t)span->touches[*next]->offset - run.offset;
        if (distance >= run.length + LW_LINE_SIZE)
            break;
        run.length = LW_MAX(run.length, distance + span->touches[*next]->size);
    }
    return run;
}

/* As the part moves through a line, a run gains a line at one place and loses one at another. */
static void tabulate(lw_touch_span *span)
{
    int64_t steps[LW_LINE_SIZE + 1] = {0};
    for (size_t next = 0; next < span->touch_count;) {
        lw_touch_run run = lw_span_take_run(span, &next);
        uint64_t first = run.offset % LW_LINE_SIZE, last = first + run.length - 1;
        steps[0] += (int64_t)(last / LW_LINE_SIZE) + 1;
        steps[LW_LINE_SIZE - last % LW_LINE_SIZE]++;
        steps[LW_LINE_SIZE - first]--;
    }
    int64_t lines = 0;
    for (unsigned place = 0; place < LW_LINE_SIZE; place++)
        span->lines[place] = (uint32_t)(lines += steps[place]);
}

static places *places_of(lw_line_counter *counter, lw_term *part)
{
    uint64_t key = lw_hash_mix(lw_slicer_hash(counter->inquiry->slicer, part), part->id);
    places *known = lw_map_get_pointer(&counter->places, key);
    if (known)
        return known;
    known = LW_ARENA_NEW(&counter->arena, places, 1);
    lw_inquiry_about(counter->inquiry, part);
    lw_range range =
        lw_inquiry_range(counter->inquiry, lw_place_in_line(counter->inquiry->terms, part));
    for (unsigned place = 0; place < LW_LINE_SIZE; place++)
        known->possible |= (uint64_t)lw_range_contains(range, place, 64) << place;
    lw_map_put_pointer(&counter->places, key, known);
    return known;
}

/* Finds out whether the part can be at any of the `wanted` places. */
static lw_verdict learn(lw_inquiry *inquiry, lw_term *part, uint64_t wanted, places *known)
{
    lw_terms *terms = inquiry->terms;
    lw_term *place = lw_place_in_line(terms, part), *goal = lw_const(terms, 0, 1);
    while (wanted) {
        unsigned low = lw_trailing_zeros(wanted), length = lw_trailing_zeros(~(wanted >> low));
        uint64_t run = lw_mask(length) << low;
        goal = lw_or(terms, goal, lw_within(terms, place, low, low + length - 1));
        wanted &= ~run;
    }
    lw_inquiry_about(inquiry, part);
    lw_verdict verdict = lw_inquiry_ask(inquiry, goal);
    if (verdict == LW_SATISFIABLE)
        known->seen |= UINT64_C(1) << lw_inquiry_value(inquiry, place);
    return verdict;
}

/* Those of `among` where the count, times `sign`, is greatest. */
static uint64_t best_places(const lw_touch_span *span, uint64_t among, int64_t sign)
{
    uint64_t best = 0;
    int64_t record = INT64_MIN;
    for (; among; among &= among - 1) {
        int64_t score = sign * span->lines[lw_trailing_zeros(among)];
        if (score >= record)
            best = (score > record ? 0 : best) | (among & -among);
        record = LW_MAX(record, score);
    }
    return best;
}

static uint64_t extreme(lw_inquiry *inquiry, lw_touch_span *span, places *known, int64_t sign)
{
    while (true) {
        uint64_t best = best_places(span, known->possible, sign);
        lw_verdict verdict = best == known->possible || best & known->seen
                                 ? LW_SATISFIABLE
                                 : learn(inquiry, span->part, best, known);
        span->count.exact &= verdict != LW_UNDECIDED;
        if (verdict != LW_UNSATISFIABLE)
            return span->lines[lw_trailing_zeros(best) % LW_LINE_SIZE];
        known->possible &= ~best;
    }
}

static void count_span(lw_line_counter *counter, lw_touch_span *span)
{
    places *known = places_of(counter, span->part);
    tabulate(span);
    span->count.exact = true;
    span->count.least = extreme(counter->inquiry, span, known, -1);
    span->count.most = extreme(counter->inquiry, span, known, 1);
}

void lw_find_spans(lw_line_counter *counter, const lw_touch_list *touches)
{
    counter->spans.count = 0;
    LW_EACH (touch, *touches) {
        if (!counter->spans.count || LW_LAST(counter->spans).part != (*touch)->part ||
            LW_LAST(counter->spans).object != (*touch)->object)
            LW_PUSH(counter->spans, (lw_touch_span){.object = (*touch)->object,
                                                    .part = (*touch)->part,
                                                    .touches = touch});
        LW_LAST(counter->spans).touch_count++;
    }
}

static int compare_spans(const void *first, const void *second)
{
    const lw_touch_span *a = first, *b = second;
    return a->group != b->group ? LW_COMPARE(a->group, b->group)
                                : LW_COMPARE(a->touches, b->touches);
}

static void group_spans(lw_slicer *slicer, lw_touch_span *spans, size_t count)
{
    for (size_t i = 0; i < count; i++)
        lw_slicer_tie(slicer, spans[i].part,
                      spans[i - (i && spans[i - 1].object == spans[i].object)].part);
    for (size_t i = 0; i < count; i++)
        spans[i].group = lw_slicer_group(slicer, spans[i].part);
    if (count > 1)
        qsort(spans, count, sizeof *spans, compare_spans);
}

lw_line_count lw_count_lines(lw_line_counter *counter, const lw_touch_list *touches)
{
    lw_find_spans(counter, touches);
    LW_EACH (span, counter->spans)
        count_span(counter, span);
    lw_touch_span *spans = counter->spans.items;
    group_spans(counter->inquiry->slicer, spans, counter->spans.count);

    lw_line_count total = {.exact = true};
    for (size_t start = 0, end = 0; start < counter->spans.count; start = end) {
        while (end < counter->spans.count && spans[end].group == spans[start].group)
            end++;
        lw_line_count count = end - start == 1
                                  ? spans[start].count
                                  : lw_count_jointly(counter, spans + start, end - start);
        total = (lw_line_count){total.least + count.least, total.most + count.most,
                                total.exact && count.exact};
    }
    return total;
}

void lw_line_counter_free(lw_line_counter *counter)
{
    lw_map_free(&counter->places);
    lw_map_free(&counter->joint_counts);
    lw_map_free(&counter->catalogues);
    free(counter->spans.items);
    lw_arena_free(&counter->arena);
}
