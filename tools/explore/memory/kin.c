/* A pointer that walks is a base of its own, and distinct bases are assumed not to overlap. But on
 * some trip it is the list's head, or `head->next`, which unrolling would have known by that name.
 * Such bases are kin. A summary under which a read may see what was written through kin would
 * assume those inputs away, so it is given up. */
#include "explore/loops/summary.h"
#include "explore/memory/log.h"

enum {
    MOST_DEPTH = 12,
    MOST_PAIRS = 2000, /* of bases; each step back multiplies them by the laps */
};

static const lw_interval never = {0}, exactly = {0, 1}, anything = {INT32_MIN, INT32_MAX};

/* Works out the values of `a - b` on the trips where the two are reached through one base. */
typedef struct comparison {
    lw_run *run;
    const lw_summary *latest;
    lw_map gaps;      /* by pair of bases; `never` while a pair is under way */
    lw_term *premise; /* optional: what is known of the trip that a write was made on */
    lw_arena arena;
} comparison;

static lw_interval join(lw_interval a, lw_interval b)
{
    return lw_interval_is_empty(b) ? a : lw_interval_hull(a, b);
}

static lw_interval clamped(lw_interval interval)
{
    return lw_interval_holds(anything, interval) ? interval : anything;
}

static lw_interval plus(lw_interval a, lw_interval b)
{
    if (lw_interval_is_empty(a) || lw_interval_is_empty(b))
        return never;
    a = clamped(a);
    b = clamped(b);
    return (lw_interval){a.low + b.low, a.high + b.high - 1};
}

static lw_interval gap_of_bases(comparison *work, lw_term *a, lw_term *b, unsigned depth);

static bool is_null(lw_term *pointer)
{
    return lw_is_const(pointer) && pointer->value < LW_ADDRESS_LOW;
}

static lw_interval gap_of(comparison *work, lw_term *a, lw_term *b, unsigned depth)
{
    lw_run *run = work->run;
    if (is_null(a) || is_null(b))
        return never;
    lw_term *bases[] = {lw_guess_base(run, a), lw_guess_base(run, b)};
    lw_interval gap = gap_of_bases(work, bases[0], bases[1], depth);
    if (lw_interval_is_empty(gap))
        return never;
    lw_term *rest = lw_sub(run->terms, lw_sub(run->terms, lw_unfold(run, a), bases[0]),
                           lw_sub(run->terms, lw_unfold(run, b), bases[1]));
    lw_range range = lw_facts_range(&run->facts, rest);
    return plus(gap, (lw_interval){lw_range_smin(range, 64),
                                   lw_bytes_at((uint64_t)lw_range_smax(range, 64), 1).high});
}

/* Both go back together, which is what tells `p` from `p->next`. */
static lw_interval gap_of_origins(comparison *work, uint32_t number, lw_term *a, lw_term *b,
                                  unsigned depth)
{
    const lw_summary *summary = work->latest;
    while (summary->number != number)
        summary = summary->earlier;
    const lw_repeat *repeat = &summary->repeat;
    lw_interval gap = never;
    for (size_t i = 0; i <= repeat->lap_count; i++) {
        const lw_lap *lap = i ? &repeat->laps[i - 1] : NULL;
        gap = join(gap, gap_of(work, lw_traced_back(work->run->terms, repeat, lap, a),
                               lw_traced_back(work->run->terms, repeat, lap, b), depth));
    }
    return gap;
}

/* Whether two pointers may be loaded from one place. Only the solver sees that the rest of an array
 * starts where an unrolled loop over it stopped, and it must not move a witness that steers. */
static bool may_be_one_load(comparison *work, lw_term *a, lw_term *b, unsigned depth)
{
    lw_run *run = work->run;
    lw_interval gap = gap_of(work, a, b, depth);
    if (!lw_intervals_overlap(gap, exactly))
        return false;
    if (lw_interval_holds(exactly, gap) || depth > 1 || run->state || lw_is_steered(run) ||
        lw_guess_base(run, a) != lw_guess_base(run, b) || lw_is_loop_symbol(lw_guess_base(run, a)))
        return true;
    lw_term *same = lw_eq(run->terms, a, b);
    return lw_consider(run, work->premise ? lw_and(run->terms, same, work->premise) : same) !=
           LW_UNSATISFIABLE;
}

static lw_interval gap_of_others(comparison *work, lw_term *a, lw_term *b, unsigned depth)
{
    if (a->op == LW_OP_ITE)
        return join(gap_of(work, a->operands[1], b, depth), gap_of(work, a->operands[2], b, depth));
    if (b->op == LW_OP_ITE)
        return join(gap_of(work, a, b->operands[1], depth), gap_of(work, a, b->operands[2], depth));
    if (a->op == LW_OP_READ && b->op == LW_OP_READ)
        return may_be_one_load(work, a->operands[0], b->operands[0], depth) ? exactly : never;
    uint32_t walker = LW_MAX(lw_is_loop_symbol(a) ? lw_taint(work->run, a) : 0,
                             lw_is_loop_symbol(b) ? lw_taint(work->run, b) : 0);
    return walker ? gap_of_origins(work, walker, a, b, depth) : never;
}

static lw_interval gap_of_bases(comparison *work, lw_term *a, lw_term *b, unsigned depth)
{
    if (a == b)
        return exactly;
    if (depth == MOST_DEPTH || (!lw_taint(work->run, a) && !lw_taint(work->run, b)))
        return never;
    if (work->gaps.count > MOST_PAIRS)
        return anything;
    lw_work += 20;
    uint64_t key = (uint64_t)a->id << 32 | b->id;
    lw_interval *gap = lw_map_get_pointer(&work->gaps, key);
    if (!gap) {
        gap = LW_ARENA_NEW(&work->arena, lw_interval, 1);
        lw_map_put_pointer(&work->gaps, key, gap);
        *gap = gap_of_others(work, a, b, depth + 1);
    }
    return *gap;
}

/* The same where `writer` is as it was a trip or two before. */
static lw_interval gap_to_past(comparison *work, const lw_repeat *repeat, lw_term *reader,
                               lw_term *writer)
{
    lw_interval gap = never;
    for (const lw_lap *lap = repeat->laps; lap < repeat->laps + repeat->lap_count; lap++) {
        lw_term *once = lw_traced_back(work->run->terms, repeat, lap, reader);
        gap = join(gap, gap_of(work, once, writer, 0));
        gap =
            join(gap, gap_of(work, lw_traced_back(work->run->terms, repeat, lap, once), writer, 0));
    }
    return gap;
}

/* Bytes that are read from a base. */
typedef struct reading {
    lw_term *base;
    lw_interval bytes;
    uint32_t oldest; /* no write up to this one shows through those to its own lane */
} reading;

static bool meets(const reading *read, lw_interval gap, lw_interval written)
{
    return !lw_interval_is_empty(gap) &&
           lw_intervals_overlap(plus(read->bytes, gap), clamped(written));
}

static lw_interval gap_to_area(comparison *work, const reading *read, const lw_area *area)
{
    if (area->base == read->base)
        return never;
    for (const struct lw_area_link *link = area->aliases; link; link = link->next)
        if (link->area->base != read->base &&
            !lw_interval_is_empty(gap_of_bases(work, read->base, link->area->base, 0)))
            return anything;
    return gap_of_bases(work, read->base, area->base, 0);
}

static bool meets_stored(comparison *work, const reading *read, const lw_area *area)
{
    lw_run *run = work->run;
    lw_interval gap = area->last_write > read->oldest ? gap_to_area(work, read, area) : never;
    for (uint32_t number = area->last_write; !lw_interval_is_empty(gap) && number > read->oldest;) {
        const lw_write *write = lw_log_at(&run->store, number);
        if (meets(read, gap, lw_reach(run, write->lane, lw_bytes_at(write->offset, write->size))))
            return true;
        number = write->previous_in_area;
    }
    return false;
}

/* The gap to a base that only the counter of a finished repeat moved, as it does `a[k]`. */
static lw_interval gap_to_element(comparison *work, const lw_summary *summary, lw_term *reader,
                                  lw_term *writer)
{
    lw_run *run = work->run;
    lw_term *trip = lw_earlier_trip(run, summary);
    work->premise = lw_ult(run->terms, trip, summary->repeat.counter);
    lw_interval gap = gap_of_bases(work, reader, lw_on_trip(run, summary, writer, trip), 0);
    work->premise = NULL;
    return gap;
}

static bool is_element(comparison *work, const lw_summary *summary, lw_term *base)
{
    lw_run *run = work->run;
    bool is_finished = run->at.summaries && summary->number <= run->at.summaries->number;
    return is_finished && base->op == LW_OP_READ && lw_taint(run, base) == summary->number &&
           lw_repeat_stride(run->terms, &summary->repeat, base->operands[0]);
}

static bool meets_repeated(comparison *work, const reading *read, const lw_summary *summary)
{
    lw_run *run = work->run;
    LW_EACH (write, summary->writes) {
        lw_term *writer = write->area->base;
        if (is_element(work, summary, writer)) {
            if (meets(read, gap_to_element(work, summary, read->base, writer), write->bytes))
                return true;
            continue;
        }
        if (meets(read, gap_to_area(work, read, write->area), write->bytes))
            return true;
        if (LW_MIN(lw_taint(run, writer), lw_taint(run, read->base)) >= summary->number &&
            meets(read, gap_to_past(work, &summary->repeat, read->base, writer), write->bytes))
            return true;
    }
    return false;
}

/* The number of the summary that is at fault, or 0. */
static uint32_t find_kin(comparison *work, const reading *read)
{
    lw_run *run = work->run;
    uint32_t reader = lw_taint(run, read->base);
    lw_work += run->space.spans.count;
    for (const lw_summary *summary = work->latest; summary; summary = summary->earlier)
        if (read->oldest <= summary->last_write && meets_repeated(work, read, summary))
            return LW_MAX(reader, summary->number);
    LW_EACH (span, run->space.spans)
        if (!lw_interval_is_empty((*span)->written) && meets_stored(work, read, (*span)->area))
            return LW_MAX(reader, lw_taint(run, (*span)->area->base));
    return 0;
}

static void finish(comparison *work)
{
    lw_map_free(&work->gaps);
    lw_arena_free(&work->arena);
}

void lw_check_kin(lw_run *run, lw_lane *lane, int64_t offset, unsigned size)
{
    reading read = {lane->span.area->base, lw_reach(run, lane, lw_bytes_at(offset, size)),
                    lw_store_oldest(&run->store, lane, offset, size)};
    if (run->trial && read.oldest <= run->trial->writes_start)
        lw_note_bytes(&run->trial->summary->reads, (lw_smear){lane->span.area, read.bytes});
    if (run->trial || run->space.lost || run->replaying) /* a replay has passed before */
        return;
    comparison work = {.run = run, .latest = run->at.summaries};
    uint32_t number = find_kin(&work, &read);
    finish(&work);
    for (const lw_summary *summary = work.latest; number && summary; summary = summary->earlier) {
        if (summary->number == number) {
            run->space.lost = lw_lost_value(run, summary->loop, 1);
            run->outcome->setback = (lw_setback){LW_REFUSAL_KIN, summary->loop->first};
        }
    }
}

/* A walker does not see the contents of a constant, just as if that had been written. */
static void note_constant(lw_run *run, lw_summary *summary, lw_term *pointer)
{
    if (pointer->width != 64 || is_null(pointer))
        return;
    if (pointer->op == LW_OP_ITE) {
        note_constant(run, summary, pointer->operands[1]);
        note_constant(run, summary, pointer->operands[2]);
        return;
    }
    lw_term *base = lw_guess_base(run, pointer);
    uint32_t region;
    if (!lw_library_region_at(run->library, lw_is_value(base, 0) ? NULL : base, &region))
        return;
    const lw_global *global =
        lw_library_global(run->library, region, (int64_t)lw_value_of(pointer).constant);
    if (lw_is_read_only(global))
        LW_PUSH(summary->writes,
                {lw_space_area(&run->space, base),
                 {(int64_t)global->offset, lw_library_end_of(run->library, global)}});
}

bool lw_laps_meet_kin(lw_run *run, lw_summary *summary)
{
    const lw_repeat *repeat = &summary->repeat;
    for (size_t i = 0; i < repeat->variable_count; i++)
        for (size_t lap = 0; lap <= repeat->lap_count; lap++)
            note_constant(run, summary,
                          lw_variable_value(repeat, lap ? &repeat->laps[lap - 1] : NULL, i));

    comparison work = {.run = run, .latest = summary};
    bool found = false;
    LW_EACH (read, summary->reads)
        found = found || find_kin(&work, &(reading){read->area->base, read->bytes, 0});
    finish(&work);
    return found;
}
