/* What one object may hold. */
#ifndef LINEWISE_PRUNE_CELLS_H
#define LINEWISE_PRUNE_CELLS_H

#include "prune/value.h"

#include <llvm-c/Types.h>

#define PR_ENDLESS UINT32_MAX /* a size that is not known */

/* The type of an access, by which C's aliasing rules tell it from others: the struct that it is in,
 * and then each type inside that, down to `char`. NULL may alias anything. */
typedef struct pr_tag {
    bool has_pointers; /* its struct does */
    unsigned count;
    struct pr_tag_level {
        LLVMValueRef type;
        uint64_t offset;
    } levels[];
} pr_tag;

/* Some bytes of an object: `size` at an offset, plus a stride any number of times. */
typedef struct pr_place {
    int64_t offset;
    uint32_t stride, size;
    const pr_tag *tag;
} pr_place;

/* A cell of over 8 bytes is a *fill*. It has no stride, the bytes of its number are all alike, and
 * its pointers may be anywhere in it. */
typedef struct pr_cell {
    pr_place place;
    pr_value value;
} pr_cell;

typedef LW_VECTOR(pr_cell) pr_cells;

typedef struct pr_contents {
    /* Of one place and at most 8 bytes, in order. In a state they do not overlap, and they hide the
     * vague cells. In the summary every cell is just one more possibility. */
    pr_cells exact;
    pr_cells vague;
    bool has_escaped; /* code outside the inputs can reach it */
    bool is_many;     /* it stands for several objects, so no store is sure to replace anything */
    bool is_overlay;  /* it is in a state, and what the summary has lies behind it */
    unsigned references;
} pr_contents;

/* aliasing.c */
bool pr_may_alias(const pr_tag *a, const pr_tag *b);

/* The rest is in cells.c. */
static inline bool pr_is_exact(pr_place place)
{
    return !place.stride && place.size <= 8;
}

static inline bool pr_is_below(pr_place place, int64_t offset)
{
    return !place.stride && place.size != PR_ENDLESS && place.offset + place.size <= offset;
}

/* The bits for `size` bytes. */
static inline uint64_t pr_byte_mask(uint64_t size)
{
    return lw_mask(8 * LW_MIN(size, 8));
}

/* What a cell adds to a read of at most 8 bytes, whatever their types. */
pr_value pr_part_of(const pr_cell *cell, pr_place read);

/* The first exact cell that may reach `offset`. */
size_t pr_first_cell(const pr_contents *contents, int64_t offset);

/* These read the bits that are `wanted`. The second returns those that no exact cell hides. */
void pr_read_summary(pr_gathering *found, const pr_contents *contents, pr_place read,
                     uint64_t wanted);
uint64_t pr_read_state(pr_gathering *found, const pr_contents *contents, pr_place read);

/* These add a possibility, and return whether it is new. */
bool pr_add_to_summary(pr_sets *sets, pr_contents *contents, pr_cell cell);
bool pr_add_to_state(pr_sets *sets, pr_contents *contents, pr_cell cell);
bool pr_add_behind(pr_sets *sets, pr_contents *contents, pr_cell cell);

/* A store that is sure to happen, of an exact cell in a state. */
void pr_replace(pr_contents *contents, pr_cell cell);

/* Appends the possibilities that a state's contents stand for. */
void pr_list_cells(const pr_contents *contents, pr_cells *cells);

void pr_contents_free(pr_contents *contents);

#endif
