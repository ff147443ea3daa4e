/* A stack of conditions, divided into groups that share no unknown and so can be solved apart. */
#ifndef LINEWISE_SOLVER_GROUPS_H
#define LINEWISE_SOLVER_GROUPS_H

#include "term/walk.h"

struct lw_grouped {
    lw_term *condition;
    size_t terms, unions; /* how many there were before it */
    uint32_t earlier;     /* the `place` that its condition had before */
};

struct lw_set {
    uint32_t parent, size;
    uint32_t next;  /* in a ring of all the terms that it is united with */
    uint32_t place; /* 1 + the last in the stack that has it as its condition, or 0 */
};

/* A zeroed lw_groups is empty. */
typedef struct lw_groups {
    LW_VECTOR(struct lw_grouped) stack;
    lw_walk walk;
    lw_term_list terms;
    LW_VECTOR(struct lw_set) sets; /* by term id */
    LW_VECTOR(uint32_t) unions;    /* the roots that got a parent */
    LW_VECTOR(uint32_t) places;    /* for scratch */
} lw_groups;

/* Makes `conditions` the stack. Returns how many at the bottom were there already, of which
 * the caller knows `standing`. */
size_t lw_groups_update(lw_groups *groups, lw_term *const *conditions, size_t count,
                        size_t standing);

/* Whether `term` is a condition, or part of one. */
bool lw_groups_mention(const lw_groups *groups, lw_term *term);

/* Sets `group` to the conditions that are connected to `condition`, itself included. */
void lw_groups_select(lw_groups *groups, lw_term *condition, lw_term_list *group);

void lw_groups_free(lw_groups *groups);

#endif
