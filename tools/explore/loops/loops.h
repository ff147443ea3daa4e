/* The loops of a function, judged by its layout: a jump backwards closes one, if its target leads
 * to it again. That finds a few that are not loops, which only costs an attempt to summarise them.
 */
#ifndef LINEWISE_EXPLORE_LOOPS_H
#define LINEWISE_EXPLORE_LOOPS_H

#include "program/program.h"
#include "support/arena.h"

typedef struct lw_loop {
    lw_location head;        /* a place where it is entered, or goes round */
    lw_location first, last; /* of its instructions */
    const lw_global *function;
    const struct lw_loop *outer; /* the loop around it, or NULL */
} lw_loop;

typedef struct lw_loops {
    const lw_loop *items; /* by head */
    size_t count;
} lw_loops;

lw_loops lw_find_loops(lw_program *program, const lw_global *function, lw_arena *arena);

/* The first loop whose head is at or after `location`, or NULL. */
const lw_loop *lw_next_loop(lw_loops loops, lw_location location);

/* Whether an instruction is in the loop's function but not in the loop. */
bool lw_loop_excludes(const lw_loop *loop, lw_location location);

#endif
