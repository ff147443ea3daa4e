/* What a loop carries from trip to trip, and the search for a form of it that holds on all. */
#include "explore/loops/summary.h"
#include "support/search.h"

enum {
    MOST_TRIALS = 10
};

lw_term *lw_carried_now(lw_run *run, const lw_carried *carried)
{
    lw_value value = {0};
    if (carried->lane)
        value = lw_read_lane(run, carried->lane, carried->offset, carried->width / 8);
    else if ((size_t)carried->offset < run->slots.count)
        value = run->slots.items[carried->offset];
    if (value.part && value.part->width != carried->width)
        return lw_lost_value(run, run->at.code->loop, carried->width);
    return lw_value_term(run->terms, value, carried->width);
}

/* A 32-bit counter in a 64-bit register: its first step clears the upper half. */
static lw_term *strided_value(lw_terms *terms, const lw_carried *carried, lw_term *trip)
{
    unsigned width = carried->stride->width, rest = carried->width - width;
    lw_term *low =
        lw_add(terms, lw_extract(terms, carried->initial, 0, width),
               lw_binary(terms, LW_OP_MUL, carried->stride, lw_zext(terms, trip, width)));
    if (!rest)
        return low;
    lw_term *high =
        lw_ite(terms, lw_binary_const(terms, LW_OP_EQ, trip, 0),
               lw_extract(terms, carried->initial, width, rest), lw_const(terms, 0, rest));
    return lw_concat(terms, high, low);
}

static lw_term *value_on_trip(lw_run *run, const lw_summary *summary, const lw_carried *carried,
                              lw_term *trip)
{
    switch (carried->kind) {
    case LW_CARRIED_FREE:
        return carried->symbol;
    case LW_CARRIED_CURSOR:
        return lw_add(run->terms, carried->initial, carried->symbol);
    case LW_CARRIED_STRIDED:
        return strided_value(run->terms, carried, trip);
    default:
        return lw_lost_value(run, summary->loop, carried->width);
    }
}

static void widen_lane(lw_run *run, const lw_carried *carried)
{
    LW_SAVE(&run->trail, carried->lane->extent);
    carried->lane->extent = lw_interval_hull(carried->lane->extent, carried->extent);
}

void lw_generalise(lw_run *run, lw_summary *summary, lw_term *trip)
{
    LW_EACH (smear, summary->smears)
        lw_apply_smear(run, summary->loop, *smear);
    LW_EACH (carried, summary->carried) {
        carried->start = value_on_trip(run, summary, carried, trip);
        carried->is_written = carried->is_base = false;
        if (carried->lane) {
            widen_lane(run, carried);
            lw_store_write(&run->store, carried->lane, carried->offset, carried->width / 8,
                           lw_value_of(carried->start));
        } else {
            LW_EXTEND(run->slots, (size_t)carried->offset + 1);
            run->slots.items[carried->offset] = lw_value_of(carried->start);
        }
    }
}

static int by_place(const void *a, const void *b)
{
    const lw_carried *pair[] = {a, b};
    uint64_t keys[2][3];
    for (unsigned i = 0; i < 2; i++) {
        lw_term *part = pair[i]->lane ? pair[i]->lane->span.part : NULL;
        keys[i][0] = pair[i]->lane ? (part ? part->hash : 0) | 1 : 0;
        keys[i][1] = (uint64_t)pair[i]->offset;
        keys[i][2] = pair[i]->width;
    }
    return memcmp(keys[0], keys[1], sizeof keys[0]);
}

/* Drops the bytes that were only the first trip's share of an array, and gives the rest symbols.
 * The order does not depend on which lap was found first. */
static bool update_places(lw_run *run, lw_summary *summary)
{
    size_t kept = 0, count = summary->carried.count;
    LW_EACH (carried, summary->carried)
        if (carried->is_written || !carried->lane)
            summary->carried.items[kept++] = *carried;
    summary->carried.count = kept;
    if (kept == count && !summary->has_grown)
        return false;

    LW_SORT(summary->carried, by_place);
    LW_EACH (carried, summary->carried) {
        size_t index = (size_t)(carried - summary->carried.items) + 1;
        carried->symbol = lw_loop_symbol(run, summary, index, carried->width);
        if (carried->initial)
            continue;
        if (carried->lane)
            widen_lane(run, carried);
        carried->initial = lw_carried_now(run, carried);
    }
    return true;
}

static bool update_smears(lw_summary *summary)
{
    size_t count = summary->smears.count;
    LW_EACH (found, summary->found_smears)
        lw_note_bytes(&summary->smears, *found);
    return summary->smears.count > count;
}

/* What every lap adds to the low `width` bits, clearing any others; or NULL. */
static lw_term *common_stride(lw_run *run, const lw_summary *summary, const lw_carried *carried,
                              unsigned width)
{
    lw_terms *terms = run->terms;
    lw_term *stride = NULL;
    for (size_t i = 0; i < summary->lap_count; i++) {
        lw_term *next = carried->next[i];
        lw_term *step = lw_sub(terms, lw_extract(terms, next, 0, width),
                               lw_extract(terms, carried->start, 0, width));
        if (lw_taint(run, step) >= summary->number || (stride && step != stride) ||
            lw_range_umax(next->range, next->width) > lw_mask(width))
            return NULL;
        stride = step;
    }
    return stride;
}

static bool is_cursor(lw_run *run, const lw_summary *summary, const lw_carried *carried)
{
    for (size_t i = 0; i < summary->lap_count && carried->is_base; i++)
        if (!lw_has_summand(lw_unfold(run, carried->next[i]), carried->symbol))
            return false;
    return carried->is_base;
}

static void classify(lw_run *run, const lw_summary *summary, lw_carried *carried)
{
    if (carried->kind != LW_CARRIED_FREE || carried->width == 1)
        return;
    carried->stride = common_stride(run, summary, carried, carried->width);
    if (!carried->stride && carried->width == 64)
        carried->stride = common_stride(run, summary, carried, 32);
    if (carried->stride)
        carried->kind = LW_CARRIED_STRIDED;
    else if (is_cursor(run, summary, carried))
        carried->kind = LW_CARRIED_CURSOR;
}

/* Whether the trial bore out the form that it started from. */
static bool holds(lw_run *run, const lw_summary *summary, const lw_carried *carried)
{
    if (carried->kind == LW_CARRIED_LOST)
        return true;
    if (carried->kind == LW_CARRIED_STRIDED)
        return common_stride(run, summary, carried, carried->stride->width) == carried->stride;
    for (size_t i = 0; i < summary->lap_count; i++)
        if (lw_taint(run, carried->next[i]) == LW_LOST)
            return false;
    return lw_taint(run, carried->initial) != LW_LOST;
}

static bool update_forms(lw_run *run, lw_summary *summary)
{
    bool changed = false;
    LW_EACH (carried, summary->carried) {
        if (holds(run, summary, carried))
            continue;
        carried->kind = carried->kind == LW_CARRIED_STRIDED ? LW_CARRIED_FREE : LW_CARRIED_LOST;
        changed = true;
    }
    return changed;
}

/* Two laps part at a fork: the one where its test holds comes first. */
static int by_side(const void *a, const void *b)
{
    lw_term *const *first = ((const lw_lap *)a)->conditions;
    for (lw_term *const *second = ((const lw_lap *)b)->conditions; *first == *second; second++)
        first++;
    return lw_negated(*first) ? 1 : -1;
}

static void add_variable(lw_terms *terms, lw_summary *summary, const lw_carried *carried)
{
    lw_repeat *repeat = &summary->repeat;
    lw_term *origin =
        carried->kind == LW_CARRIED_CURSOR ? carried->initial : lw_const(terms, 0, carried->width);
    for (size_t i = 0; i < summary->lap_count; i++)
        summary->laps[i].next[repeat->variable_count] = lw_sub(terms, carried->next[i], origin);
    repeat->variables[repeat->variable_count++] =
        (lw_loop_variable){carried->symbol, lw_sub(terms, carried->initial, origin)};
}

/* The summary in a distillate's terms. This puts its laps in their final order. */
static void describe(lw_run *run, lw_summary *summary)
{
    lw_arena *arena = &run->outcome->arena;
    lw_repeat *repeat = &summary->repeat;
    repeat->variables = LW_ARENA_NEW(arena, lw_loop_variable, summary->carried.count);
    for (size_t i = 0; i < summary->lap_count; i++)
        summary->laps[i].next = LW_ARENA_NEW(arena, lw_term *, summary->carried.count);
    LW_EACH (carried, summary->carried)
        if (carried->kind == LW_CARRIED_FREE || carried->kind == LW_CARRIED_CURSOR)
            add_variable(run->terms, summary, carried);
    qsort(summary->laps, summary->lap_count, sizeof(lw_lap), by_side);
    repeat->laps = lw_arena_copy(arena, summary->laps, summary->lap_count * sizeof(lw_lap));
    repeat->lap_count = summary->lap_count;
    summary->goes_on = lw_repeat_goes_on(run->terms, repeat);
}

bool lw_find_induction(lw_run *run, lw_summary *summary)
{
    bool is_classified = false;
    for (unsigned trials = 0; trials < MOST_TRIALS; trials++) {
        lw_try_trip(run, summary);
        if (summary->branches && !summary->asks) { /* it runs on numbers alone */
            summary->refusal = LW_REFUSAL_DECIDED;
            return false;
        }
        if (summary->refusal)
            return false;
        if (trials == 0)
            summary->first_trip_forks = summary->lap_count + summary->exit_count > 1;
        if (update_places(run, summary))
            continue;
        if (!is_classified) {
            LW_EACH (carried, summary->carried)
                classify(run, summary, carried);
            is_classified = true;
        } else if (!update_smears(summary) && !update_forms(run, summary)) {
            describe(run, summary);
            return true;
        }
    }
    return lw_refuse(summary, LW_REFUSAL_TANGLED);
}
