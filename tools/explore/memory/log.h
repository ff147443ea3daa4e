/* What the two halves of the store share: the log of writes, and its index by byte. */
#ifndef LINEWISE_EXPLORE_LOG_H
#define LINEWISE_EXPLORE_LOG_H

#include "explore/memory/store.h"

typedef struct lw_write {
    lw_lane *lane;
    int64_t offset;
    lw_value value;
    lw_interval hull; /* of its lane's writes so far */
    uint32_t size : 4;
    uint32_t ordinal : 28; /* in its lane, from 1 */
    uint32_t previous;     /* in its lane */
    uint32_t previous_in_area;
    uint32_t streak; /* since this one, the area was written through this part alone */
} lw_write;

_Static_assert(sizeof(lw_write) == 64, "a long path is mostly these: keep one to a cache line");

/* A write that a read may see. */
typedef struct lw_seen_write {
    uint32_t write;
    lw_term *gap; /* the reader's part less the writer's; NULL if they are the same */
} lw_seen_write;

static inline lw_write *lw_log_at(const lw_store *store, uint32_t number)
{
    return &store->log.items[number - 1];
}

/* Sets `writes` to the latest write through the lane's part to each byte, or 0. */
void lw_log_find(lw_store *store, lw_lane *lane, int64_t offset, unsigned size, uint32_t *writes);

/* What these bytes held on entry. */
lw_value lw_log_initial(lw_store *store, const lw_lane *lane, int64_t offset, unsigned size);

/* The value that the read gets from all the writes that may overlap it. */
lw_value lw_log_merge(lw_store *store, lw_lane *lane, int64_t offset, unsigned size);

#endif
