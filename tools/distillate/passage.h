/* The repeats that a path passes through, and how long they make it. */
#ifndef LINEWISE_DISTILLATE_PASSAGE_H
#define LINEWISE_DISTILLATE_PASSAGE_H

#include "distillate/distillate.h"

typedef struct lw_passage {
    const lw_repeat *repeat;
    bool is_exhausted; /* on this path it makes `bound` trips */
} lw_passage;

typedef LW_VECTOR(lw_passage) lw_passage_list;

/* Sets `passages` to those on the path to `leaf`, in order. */
void lw_distillate_passages(const lw_distillate *distillate, uint32_t leaf,
                            lw_passage_list *passages);

static inline lw_term *lw_passage_trips(const lw_passage *passage)
{
    return passage->is_exhausted ? passage->repeat->bound : passage->repeat->counter;
}

typedef struct lw_extremes {
    uint64_t least, most;
} lw_extremes;

static inline void lw_extremes_include(lw_extremes *extremes, uint64_t value)
{
    *extremes = (lw_extremes){LW_MIN(extremes->least, value), LW_MAX(extremes->most, value)};
}

/* Where each trip starts. */
lw_location lw_repeat_head(const lw_distillate *distillate, const lw_repeat *repeat);

/* How many events of a kind there are in one trip. */
lw_extremes lw_trip_length(const lw_repeat *repeat, lw_event_kind kind);

#endif
