/* Old contents of memory, so that going back to a fork can put them back. */
#ifndef LINEWISE_EXPLORE_TRAIL_H
#define LINEWISE_EXPLORE_TRAIL_H

#include "support/vector.h"

#include <stdint.h>

/* A zeroed lw_trail is empty. */
typedef struct lw_trail {
    LW_VECTOR(uint8_t) bytes; /* entries: the old contents, then where they came from */
    uint64_t epoch;           /* changes at each mark and undo */
} lw_trail;

typedef struct lw_trail_entry {
    void *place;
    size_t size;
} lw_trail_entry;

/* Call this before changing `object`. */
#define LW_SAVE(trail, object) lw_trail_save(trail, (void *)&(object), sizeof(object))

static inline void lw_trail_save(lw_trail *trail, void *place, size_t size)
{
    size_t start = trail->bytes.count;
    LW_RESERVE(trail->bytes, start + size + sizeof(lw_trail_entry));
    memcpy(trail->bytes.items + start, place, size);
    memcpy(trail->bytes.items + start + size, &(lw_trail_entry){place, size},
           sizeof(lw_trail_entry));
    trail->bytes.count = start + size + sizeof(lw_trail_entry);
}

static inline size_t lw_trail_mark(lw_trail *trail)
{
    trail->epoch++;
    return trail->bytes.count;
}

static inline void lw_trail_undo(lw_trail *trail, size_t mark)
{
    trail->epoch++;
    while (trail->bytes.count > mark) {
        lw_trail_entry entry;
        memcpy(&entry, trail->bytes.items + trail->bytes.count - sizeof entry, sizeof entry);
        trail->bytes.count -= sizeof entry + entry.size;
        memcpy(entry.place, trail->bytes.items + trail->bytes.count, entry.size);
    }
}

#endif
