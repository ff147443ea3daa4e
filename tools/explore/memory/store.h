/* The contents of memory on the current path: a log of writes over unknown initial bytes.
 *
 * Addresses that differ by a constant are compared by that constant, through a table of pages. Any
 * other write that may overlap a read becomes a choice in its value. */
#ifndef LINEWISE_EXPLORE_STORE_H
#define LINEWISE_EXPLORE_STORE_H

#include "explore/memory/space.h"
#include "solver/facts.h"

/* The accesses to one object at constant offsets from one term. */
typedef struct lw_lane {
    lw_span span;
    uint32_t number;
    struct lw_lane *sibling; /* the next that has the same part */
    lw_term *object;         /* where the object starts */
    const lw_global *global; /* NULL outside regions */
    lw_term *index;          /* the part less the area's base; NULL if that is nothing */
    int64_t limit;           /* no access of this lane starts at or after this offset */

    /* On the current path. */
    lw_interval extent; /* with an index: the offsets from the base that it can touch */
    uint32_t last_write;
    struct lw_lane *next_written; /* in its area */
    struct lw_store_page *page;   /* the one used last */
} lw_lane;

/* Set `terms` and `facts` in a zeroed lw_store. Writes are numbered from 1. */
typedef struct lw_store {
    lw_terms *terms;
    lw_facts *facts;
    lw_arena arena;
    lw_map pages;
    LW_VECTOR(struct lw_write) log;
    LW_VECTOR(uint32_t) covered; /* for each byte of each write, the write that it replaced */
    size_t sealed;               /* the writes up to this one never change */
    uint64_t effort;             /* the lanes and writes that reads have had to choose among */
    LW_VECTOR(struct lw_seen_write) sources;
    LW_VECTOR(uint8_t) table;
} lw_store;

/* 1 to 8 bytes. */
lw_value lw_store_read(lw_store *store, lw_lane *lane, int64_t offset, unsigned size);
void lw_store_write(lw_store *store, lw_lane *lane, int64_t offset, unsigned size, lw_value value);

/* The oldest write that these bytes hold through the lane's part; 0 if one holds none. */
uint32_t lw_store_oldest(lw_store *store, lw_lane *lane, int64_t offset, unsigned size);

/* The size of a piece at `offset` that splits no write: what a copy should take at once. */
unsigned lw_store_piece(lw_store *store, lw_lane *lane, int64_t offset);

/* Returns a mark for lw_store_undo(). */
size_t lw_store_seal(lw_store *store);
void lw_store_undo(lw_store *store, size_t mark);

size_t lw_store_bytes(const lw_store *store);
void lw_store_free(lw_store *store);

#endif
