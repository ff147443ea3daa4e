/* The explorer: runs a program's function on unknown inputs, down every path. */
#ifndef LINEWISE_EXPLORE_EXPLORE_H
#define LINEWISE_EXPLORE_EXPLORE_H

#include "distillate/distillate.h"
#include "program/guidance.h"

#include <stdatomic.h>

typedef struct lw_budgets {
    double seconds;        /* for the whole exploration */
    double solver_seconds; /* of work, for one branch */
    uint64_t paths;
    uint64_t trips;  /* times that one branch may fork on one path */
    uint64_t steps;  /* instructions on one path */
    uint64_t memory; /* bytes, roughly */
} lw_budgets;

extern const lw_budgets lw_default_budgets;

/* When to give up on what budgets have not stopped: see explore.c. */
typedef enum lw_persistence {
    LW_PERSIST_ALWAYS,
    LW_PERSIST_UNTIL_DEAD_END,
    LW_PERSIST_WHILE_PROMISING, /* or until a dead end */
} lw_persistence;

typedef struct lw_explore_options {
    lw_budgets budgets;
    lw_persistence persistence;
    unsigned jobs;
    bool summarises;             /* loops, where it can; otherwise all are unrolled */
    bool summarises_short;       /* even those that unrolling would soon be done with */
    bool expands;                /* with leads: also find the paths that leave theirs at one fork */
    const lw_guidance *guidance; /* optional */
    const atomic_bool *interrupted; /* optional: stop, and keep the paths found so far */
    void (*progress)(void *context, uint64_t paths); /* optional */
    void *context;
} lw_explore_options;

/* The distillate borrows from the program, so free it first. NULL if the assumptions cannot all
 * hold: `*contradiction` is then the first that those before it rule out. */
lw_distillate *lw_explore(lw_program *program, const lw_explore_options *options,
                          size_t *contradiction);

/* Whether the witness of a path with repeats has values for all their trips, as that of a real
 * state does, and how many trips there are. */
bool lw_witness_is_whole(const lw_distillate *distillate, uint32_t leaf, uint64_t *trips);

/* Finds another witness for the path that ends at `leaf`, with the regions, the stack and every
 * pointee moved as far as the path allows. `placement` is not 0. If the path has repeats, its
 * own witness is whole. The bindings go in `arena`. */
bool lw_witness_move(lw_distillate *distillate, lw_program *program, uint32_t leaf,
                     unsigned placement, lw_arena *arena, lw_witness *moved);

#endif
