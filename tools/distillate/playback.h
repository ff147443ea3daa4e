/* What the function does from one concrete state on entry, with repeats run trip by trip:
 *
 *     lw_playback playback = {.distillate = ..., .unknown = ..., .context = ...};
 *     lw_playback_restart(&playback);
 *     for (lw_event event; lw_playback_next(&playback, &event);)
 *         if (event.kind == LW_EVENT_ACCESS)
 *             ... lw_playback_address(&playback, event) ...
 *     ... playback.node is the path that the state takes ... */
#ifndef LINEWISE_DISTILLATE_PLAYBACK_H
#define LINEWISE_DISTILLATE_PLAYBACK_H

#include "distillate/distillate.h"
#include "support/map.h"
#include "term/walk.h"

/* Set the first three in a zeroed lw_playback. */
typedef struct lw_playback {
    const lw_distillate *distillate;
    /* The state, as for an lw_evaluator. It is never asked about the symbols of a loop. */
    uint64_t (*unknown)(void *context, lw_term *term, uint64_t address);
    void *context;

    /* As of the latest event. */
    uint32_t node;
    const lw_repeat *repeat; /* the one that is running, or NULL */
    const lw_lap *lap;
    uint64_t trip; /* from 0 */

    lw_trace rest, rest_of_lap;
    lw_evaluator evaluator;
    lw_map symbols;      /* the values of the loops' symbols, by id */
    lw_term_list moving; /* the terms whose values hold for this trip only */
    lw_map is_moving;    /* the same, by id */
    LW_VECTOR(uint64_t) next;
} lw_playback;

/* Goes to the function's entry and forgets all values, since the state may be another. */
void lw_playback_restart(lw_playback *playback);

/* Goes to the start of a node, whatever the state says. This is for following a chosen path. */
void lw_playback_enter(lw_playback *playback, uint32_t node);

/* False at the end of the node. The event of a repeat itself comes after its last trip, or after
 * LW_MOST_TRIPS of them. Preconditions are only events: the caller may check them. */
bool lw_playback_next_in_node(lw_playback *playback, lw_event *event);

/* The same, but it goes on through forks as the state decides them. */
bool lw_playback_next(lw_playback *playback, lw_event *event);

/* The value of a term as of the latest event. */
uint64_t lw_playback_value(lw_playback *playback, lw_term *term);

/* Where the latest event goes, which is an access. */
static inline uint64_t lw_playback_address(lw_playback *playback, lw_event event)
{
    lw_term *part = playback->distillate->accesses.items[event.index].part;
    return (part ? lw_playback_value(playback, part) : 0) + (uint64_t)event.offset;
}

void lw_playback_free(lw_playback *playback);

#endif
