/* Reads that take their value from the writes that they see in the witness. An exact read is a
 * choice among all the writes that it may see, which on a long path costs the square of its length.
 */
#ifndef LINEWISE_EXPLORE_FORWARD_H
#define LINEWISE_EXPLORE_FORWARD_H

#include "explore/memory/store.h"

/* For one path, whose witness stays the same. A zeroed one is ready. */
typedef struct lw_forwarder {
    lw_map writers; /* the address of a byte → its latest write */
    uint32_t known; /* the writes that are in there */
} lw_forwarder;

/* As lw_store_read(). */
lw_value lw_forward_read(lw_forwarder *forwarder, lw_store *store, lw_path *path, lw_lane *lane,
                         int64_t offset, unsigned size);

void lw_forwarder_free(lw_forwarder *forwarder);

#endif
