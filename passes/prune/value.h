/* What a register or a cell of memory may hold: some numbers, and some pointers.
 *
 * The numbers are given by the bits that may be zero and those that may be one. A bit that may be
 * neither has never been written. So a zeroed value is nothing, and joining two is a bitwise or. */
#ifndef LINEWISE_PRUNE_VALUE_H
#define LINEWISE_PRUNE_VALUE_H

#include "support/arena.h"
#include "support/bits.h"
#include "support/map.h"
#include "support/vector.h"

enum {
    PR_LEAST_ADDRESS = 4 /* bytes, in which an address or a distance between two objects is kept */
};

/* An offset into an object, plus a stride any number of times. */
typedef struct pr_target {
    uint32_t object, stride;
    int64_t offset;
} pr_target;

/* Equal sets are one. The targets are in order, and none covers another. */
typedef struct pr_set {
    uint32_t count, id;
    uint64_t gathering; /* the last that took it in */
    pr_target items[];
} pr_set;

typedef struct pr_value {
    uint64_t zeros, ones;
    pr_set *set; /* NULL for no pointer */
} pr_value;

typedef LW_VECTOR(pr_target) pr_targets;

typedef struct pr_sets {
    lw_arena arena;
    lw_map by_hash, unions;
    uint32_t count;
    uint64_t gatherings;
    uint64_t effort; /* targets and cells that have been gone through */
    pr_targets merged, gathered;
} pr_sets;

#define PR_EACH_TARGET(target, pointers)                                                           \
    for (const pr_set *target##_set = (pointers); target##_set; target##_set = NULL)               \
        for (const pr_target *target = target##_set->items;                                        \
             target < target##_set->items + target##_set->count; target++)

static inline pr_value pr_number(uint64_t bits, unsigned width)
{
    return (pr_value){~bits & lw_mask(width), bits & lw_mask(width), NULL};
}

static inline pr_value pr_any_number(unsigned width)
{
    return (pr_value){lw_mask(width), lw_mask(width), NULL};
}

static inline bool pr_has_number(pr_value value)
{
    return value.zeros | value.ones;
}

static inline bool pr_is_nothing(pr_value value)
{
    return !pr_has_number(value) && !value.set;
}

/* Whether it is one number, which is then `ones`. */
static inline bool pr_is_known(pr_value value, unsigned width)
{
    return !value.set && (value.zeros ^ value.ones) == lw_mask(width);
}

static inline bool pr_is_same(pr_value a, pr_value b)
{
    return a.zeros == b.zeros && a.ones == b.ones && a.set == b.set;
}

/* The one place that a pointer can be followed to, or NULL. */
static inline const pr_target *pr_only_target(pr_value value)
{
    return value.set && value.set->count == 1 && !value.set->items->stride ? value.set->items
                                                                           : NULL;
}

/* `offset` modulo a stride that is not 0. */
static inline int64_t pr_residue(int64_t offset, uint64_t stride)
{
    int64_t rest = offset % (int64_t)stride;
    return rest < 0 ? rest + (int64_t)stride : rest;
}

/* By a distance, and by a stride any number of times in either direction. */
pr_target pr_moved_target(pr_target target, int64_t distance, uint64_t stride);

/* Sorts the targets in place. */
pr_set *pr_set_of(pr_sets *sets, pr_target *targets, size_t count);
pr_value pr_pointer(pr_sets *sets, uint32_t object, int64_t offset);

/* The same for each of its pointers; or only upward. */
pr_value pr_moved(pr_sets *sets, pr_value pointer, int64_t distance, uint64_t stride);
pr_value pr_raised(pr_sets *sets, pr_value pointer, int64_t distance, uint64_t stride);

pr_value pr_join(pr_sets *sets, pr_value a, pr_value b);

/* Joins `more` into a value, and returns whether that changed it. */
bool pr_add(pr_sets *sets, pr_value *value, pr_value more);

/* A join of many values that makes no set but the last. Only one may be under way. */
typedef struct pr_gathering {
    pr_sets *sets;
    pr_value value;
    bool has_several;
} pr_gathering;

pr_gathering pr_start_gathering(pr_sets *sets);
void pr_gather(pr_gathering *gathering, pr_value value);
pr_value pr_gathered(pr_gathering *gathering);

void pr_sets_free(pr_sets *sets);

#endif
