/* The terms of a repeat, rewritten for one trip: what is known of it without running it. */
#ifndef LINEWISE_DISTILLATE_TRIP_H
#define LINEWISE_DISTILLATE_TRIP_H

#include "distillate/passage.h"
#include "support/map.h"
#include "term/walk.h"

/* Terms that stand for the symbols of loops. Set `terms` in a zeroed lw_substitution. */
typedef struct lw_substitution {
    lw_terms *terms;
    lw_map values;  /* by the symbol's id */
    lw_map results; /* by id; a map, since a substitution is often short and the table large */
    lw_term_list pending;
} lw_substitution;

lw_term *lw_substitute(lw_substitution *substitution, lw_term *term);
void lw_substitution_set(lw_substitution *substitution, lw_term *symbol, lw_term *value);

/* Sets a repeat's symbols for the trip after a lap, or with no lap for the first. */
void lw_substitution_advance(lw_substitution *substitution, const lw_repeat *repeat,
                             const lw_lap *lap);
void lw_substitution_free(lw_substitution *substitution);

/* A term in the symbols of the trip before, which took `lap`; with no lap, on the first trip. */
lw_term *lw_traced_back(lw_terms *terms, const lw_repeat *repeat, const lw_lap *lap, lw_term *term);

/* That all the conditions of a lap hold, and that those of some lap do. */
lw_term *lw_lap_taken(lw_terms *terms, const lw_lap *lap);
lw_term *lw_repeat_goes_on(lw_terms *terms, const lw_repeat *repeat);

/* That some lap is taken and meets its preconditions, other than that its pointers are valid. */
lw_term *lw_repeat_makes_trip(const lw_distillate *distillate, const lw_repeat *repeat);

/* One lap that does to the variables whatever the lap that is taken does. */
lw_lap lw_any_lap(lw_terms *terms, const lw_repeat *repeat, lw_arena *arena);

enum {
    LW_EXACT_TRIPS = 2
};

/* Appends conditions that hold once a repeat is over. If it made at most `first_trips`, which is
 * LW_EXACT_TRIPS or more, they say all there is; otherwise they leave out the trips between those
 * and the last. */
void lw_repeat_conclusions(const lw_distillate *distillate, const lw_repeat *repeat,
                           uint64_t first_trips, lw_term_list *conditions);

/* Whether `term` has one of the repeat's symbols in it. `walk` is for scratch. */
bool lw_repeat_moves(const lw_repeat *repeat, lw_walk *walk, lw_term *term);

/* What `term` gains from one trip to the next, if that is always the same: 0 for a term that the
 * repeat does not move, and NULL for one that moves in another way, as `p->next` and `a[b[k]]` do.
 */
lw_term *lw_repeat_stride(lw_terms *terms, const lw_repeat *repeat, lw_term *term);

/* Whether a loop's symbol is part of `term`. `walk` is for scratch. */
bool lw_has_loop_symbol(lw_walk *walk, lw_term *term);

#endif
