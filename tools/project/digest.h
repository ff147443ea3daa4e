/* A distillate without order or repetition: for each path, the set of places that it touches and
 * the set of conditions that hold on it. The traces are read once, however many paths share them.
 */
#ifndef LINEWISE_PROJECT_DIGEST_H
#define LINEWISE_PROJECT_DIGEST_H

#include "distillate/distillate.h"
#include "support/map.h"
#include "term/walk.h"

/* The `size` bytes at `part + offset`, whether they are read or written. */
typedef struct lw_touch {
    lw_term *object, *part; /* neither is NULL */
    int64_t offset;
    uint32_t size;
    const lw_access *access; /* the first that makes it */
    uint32_t index;          /* in the digest's `touches` */
} lw_touch;

typedef LW_VECTOR(const lw_touch *) lw_touch_list;

typedef struct lw_digest {
    const lw_distillate *distillate;
    lw_touch_list touches; /* of all paths */

    /* Of the latest lw_digest_select(). The touches are in the order of lw_touches_sort(). */
    lw_touch_list path_touches;
    lw_term_list path_conditions;

    lw_arena arena;
    struct lw_node_digest *nodes;
    lw_map by_place;
    LW_VECTOR(uint64_t) marks; /* by touch */
    uint64_t pass;
} lw_digest;

/* `wanted` says, for each of the distillate's accesses, whether to keep it. */
lw_digest lw_digest_of(const lw_distillate *distillate, const bool *wanted);

/* Selects what a path has outside its repeats. */
void lw_digest_select(lw_digest *digest, uint32_t leaf);

/* These change the selection, and leave it unsorted. */
void lw_digest_clear(lw_digest *digest);
void lw_digest_add(lw_digest *digest, const lw_access *access, int64_t offset);

void lw_digest_free(lw_digest *digest);

/* By object, then part, then offset. */
void lw_touches_sort(lw_touch_list *touches);

#endif
