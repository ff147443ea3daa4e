/* The symbols that summaries bring in, and the memory that they make unknown. */
#include "explore/loops/summary.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    SYMBOL_BITS = 12 /* of an index: the rest is the summary's number */
};

static uint32_t own_taint(lw_term *term)
{
    if (term->op != LW_OP_SYMBOL)
        return 0;
    if (term->symbol->kind == LW_SYMBOL_LOCAL)
        return LW_LOST;
    return term->symbol->kind == LW_SYMBOL_LOOP ? term->symbol->index >> SYMBOL_BITS : 0;
}

uint32_t lw_taint(lw_run *run, lw_term *term)
{
    while (run->taints.count <= term->id) {
        lw_term *next = lw_terms_at(run->terms, run->taints.count);
        uint32_t taint = own_taint(next);
        for (unsigned i = 0; i < LW_MAX_OPERANDS && next->operands[i]; i++)
            taint = LW_MAX(taint, run->taints.items[next->operands[i]->id]);
        LW_PUSH(run->taints, taint);
    }
    return run->taints.items[term->id];
}

/* Each is a new symbol, so that no two cancel. Its `extent` says whose fault it is. */
lw_term *lw_lost_value(lw_run *run, const lw_loop *loop, unsigned width)
{
    char name[32];
    snprintf(name, sizeof name, "lost%" PRIx64, loop->first);
    lw_symbol lost = {LW_SYMBOL_LOCAL, run->at.lost_count++, name, NULL, loop->first};
    return lw_symbol_term(run->terms, &lost, width);
}

/* Index 0 is the counter. */
lw_term *lw_loop_symbol(lw_run *run, const lw_summary *summary, size_t index, unsigned width)
{
    lw_range trips = lw_range_between(0, LW_MOST_TRIPS, 64);
    char name[32];
    snprintf(name, sizeof name, "v%" PRIx64, summary->loop->head);
    lw_symbol symbol = {.kind = LW_SYMBOL_LOOP,
                        .index = summary->number << SYMBOL_BITS | (uint32_t)index,
                        .name = index ? name : "k",
                        .range = index ? NULL : &trips};
    return lw_symbol_term(run->terms, &symbol, width);
}

lw_term *lw_earlier_trip(lw_run *run, const lw_summary *summary)
{
    lw_symbol symbol = *summary->repeat.counter->symbol;
    symbol.name = "j";
    return lw_symbol_term(run->terms, &symbol, 64);
}

lw_interval lw_reach(lw_run *run, const lw_lane *lane, lw_interval bytes)
{
    if (!lane->index)
        return bytes;
    if (lane->span.area->kind != LW_AREA_POINTEE)
        return lane->extent;
    lw_range range = lw_facts_range(&run->facts, lane->index);
    lw_interval reach;
    if (__builtin_add_overflow(lw_range_smin(range, 64), bytes.low, &reach.low) ||
        __builtin_add_overflow(lw_range_smax(range, 64), bytes.high, &reach.high))
        return (lw_interval){INT64_MIN, INT64_MAX};
    return reach;
}

void lw_apply_smear(lw_run *run, const lw_loop *loop, lw_smear smear)
{
    LW_SAVE(&run->trail, smear.area->smear);
    smear.area->smear.bytes = lw_interval_hull(smear.area->smear.bytes, smear.bytes);
    smear.area->smear.last_write = (uint32_t)lw_store_seal(&run->store);
    smear.area->smear.loop = loop;
}

lw_term *lw_smeared(lw_run *run, lw_lane *lane, int64_t offset, unsigned size)
{
    const lw_area *area = lane->span.area, *culprit = NULL;
    if (area->smear.loop &&
        lw_intervals_overlap(area->smear.bytes, lw_reach(run, lane, lw_bytes_at(offset, size))) &&
        lw_store_oldest(&run->store, lane, offset, size) <= area->smear.last_write)
        culprit = area;
    for (const struct lw_area_link *link = area->aliases; link; link = link->next)
        if (link->area->smear.loop)
            culprit = link->area;
    return culprit ? lw_lost_value(run, culprit->smear.loop, 8 * size) : NULL;
}
