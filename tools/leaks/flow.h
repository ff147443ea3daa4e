/* The control flow of one function, in a weak topological order: every edge goes forwards, but for
 * those to the head of a loop, and a loop's nodes are next to each other. It only says when paths
 * should wait for each other, so a mistake here costs time or precision and never soundness. */
#ifndef LINEWISE_LEAKS_FLOW_H
#define LINEWISE_LEAKS_FLOW_H

#include "program/program.h"
#include "support/arena.h"

typedef struct leak_loop {
    const struct leak_loop *parent;
    lw_location head;
    uint32_t first, last; /* ranks */
} leak_loop;

/* The code from `start` up to the next node. */
typedef struct leak_node {
    lw_location start, end;
    uint32_t rank;
    const leak_loop *loop; /* the innermost */
} leak_node;

typedef struct leak_flow {
    leak_node *nodes; /* by start */
    size_t count;
} leak_flow;

/* `seen` has jumps of any function that the code does not spell out. */
leak_flow leak_find_flow(lw_program *program, const lw_global *function, const lw_jump_list *seen,
                         lw_arena *arena);
const leak_node *leak_node_at(const leak_flow *flow, lw_location location);

#endif
