/* What a recording has shown of the real state: the bytes that memory first held, and where the
 * local variables really were. The IR level lays frames out in its own way, so a pointer to a local
 * has one value in a term and another in the stream. */
#ifndef LINEWISE_EXPLORE_SIGHT_H
#define LINEWISE_EXPLORE_SIGHT_H

#include "support/arena.h"
#include "support/map.h"
#include "support/vector.h"

#include <stdbool.h>

typedef struct lw_local {
    uint64_t address, real, size;
} lw_local;

/* A zeroed lw_sight has seen nothing. */
typedef struct lw_sight {
    lw_arena arena;
    lw_map lines;
    LW_VECTOR(lw_local) locals; /* the highest first */
    uint64_t lowest, highest;   /* of their real addresses */
} lw_sight;

/* Of 1 to 8 bytes, keeps those that have not been seen before. */
void lw_sight_offer(lw_sight *sight, uint64_t address, unsigned size, uint64_t value);

/* What has not been seen is zero. */
uint64_t lw_sight_read(const lw_sight *sight, uint64_t address, unsigned size);

/* Also forgets the locals that it takes the place of. */
void lw_sight_add_local(lw_sight *sight, lw_local local);

/* What a term would be for a `real` word. */
uint64_t lw_sight_translate(const lw_sight *sight, uint64_t real);

/* Whether it could be `value`: the end of one local may be the start of another. */
bool lw_sight_agrees(const lw_sight *sight, uint64_t value, uint64_t real);

void lw_sight_free(lw_sight *sight);

#endif
