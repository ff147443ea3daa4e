/* The globals and stack variables that accesses are in. An offset is from the base of an area. */
#ifndef LINEWISE_EXPLORE_OBJECT_H
#define LINEWISE_EXPLORE_OBJECT_H

#include "explore/run.h"

enum {
    LW_ARGUMENT_BYTES = 1 << 20 /* above the stack pointer on entry */
};

/* Its bytes are empty if there is none. */
lw_bounds lw_object_at(lw_run *run, const lw_area *area, int64_t offset);

/* The bytes that an access may touch, as far as the facts tell. */
lw_interval lw_reach_of(lw_run *run, lw_term *offset, uint64_t size);

/* `part` is that of the address, and may be NULL. */
lw_bounds lw_guess_object(lw_run *run, const lw_area *area, lw_term *part, lw_term *offset,
                          uint64_t size);

#endif
