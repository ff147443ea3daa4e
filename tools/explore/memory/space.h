/* Where a path's memory lies in its witness.
 *
 * The explorer treats what it reaches through different bases as different memory, so the witness
 * must keep them apart. Each base gets a home far from the others and is moved there if the path
 * allows. Only what strays from its home can collide, so most accesses need one comparison. */
#ifndef LINEWISE_EXPLORE_SPACE_H
#define LINEWISE_EXPLORE_SPACE_H

#include "distillate/distillate.h"
#include "explore/library.h"
#include "explore/patience.h"
#include "explore/trail.h"
#include "solver/path.h"

/* From `low` up to, but without, `high`. */
typedef struct lw_interval {
    int64_t low, high;
} lw_interval;

static inline bool lw_interval_is_empty(lw_interval interval)
{
    return interval.low >= interval.high;
}

static inline bool lw_interval_holds(lw_interval outer, lw_interval inner)
{
    return outer.low <= inner.low && inner.high <= outer.high;
}

static inline bool lw_intervals_overlap(lw_interval a, lw_interval b)
{
    return a.low < b.high && b.low < a.high;
}

static inline lw_interval lw_interval_hull(lw_interval a, lw_interval b)
{
    return lw_interval_is_empty(a) ? b
                                   : (lw_interval){LW_MIN(a.low, b.low), LW_MAX(a.high, b.high)};
}

/* `size` bytes at `offset`, which is kept from wrapping around: no such address is valid anyway. */
static inline lw_interval lw_bytes_at(uint64_t offset, uint64_t size)
{
    int64_t low = LW_MIN((int64_t)offset, INT64_MAX - (int64_t)size);
    return (lw_interval){low, low + (int64_t)size};
}

typedef enum lw_area_kind {
    LW_AREA_REGION,
    LW_AREA_STACK,
    LW_AREA_POINTEE,
} lw_area_kind;

/* All that is reached through one base. */
typedef struct lw_area {
    lw_area_kind kind;
    lw_term *base;
    uint32_t region;
    uint64_t home;       /* 0 if it has none */
    lw_interval reached; /* the hull of its addresses, for as long as the witness is fixed */

    /* On the current path. */
    bool live;
    bool in_kernel; /* it cannot be at a user's address */
    struct lw_area_link {
        struct lw_area *area;
        struct lw_area_link *next;
    } *aliases;
    struct lw_lane *written; /* these two are the store's */
    uint32_t last_write;
    struct {
        const lw_loop *loop; /* NULL unless a summarised one has written here */
        lw_interval bytes;
        uint32_t last_write; /* in the store, before it */
    } smear;
} lw_area;

/* The accesses at constant offsets from one term. */
typedef struct lw_span {
    lw_area *area;
    lw_term *part; /* NULL for absolute addresses */
    lw_interval touched, written;
    uint64_t epoch; /* of the trail, when the intervals were last saved */
    bool is_listed; /* among the strays */
} lw_span;

typedef struct lw_space {
    lw_library *library;
    lw_terms *terms;
    lw_trail *trail;
    lw_query *query;
    lw_path *path;
    unsigned placement;
    uint64_t *layout;
    lw_map seeds;         /* the hash of an unknown → its first value */
    struct lw_lead *lead; /* optional: where first values come from, and regions really are */

    lw_patience patience; /* optional */
    bool allows_overlap;  /* whoever makes the witness keeps the bases apart where it matters */
    lw_term *lost;        /* a lost value that has joined the path: see summary.h */

    lw_arena arena;
    lw_map areas;               /* by the id of the base */
    lw_map tenants;             /* the homes that are taken */
    uint64_t next_home;         /* a number below which all are */
    lw_map met;                 /* the ids of the unknowns that have had a first value */
    lw_term_list loaded;        /* the regions and the stack among those */
    LW_VECTOR(lw_span *) spans; /* on the current path */
    LW_VECTOR(lw_span *) strays;
    bool is_fixed; /* the witness is a recording's, and does not move */
    LW_VECTOR(lw_area *) reached;

    const lw_stored_witness *latest; /* that was stored */
    LW_VECTOR(uint32_t) bound;       /* the places of its unknowns among the path's terms */
} lw_space;

/* Why the witness does not suit a span. */
typedef struct lw_trouble {
    enum {
        LW_TROUBLE_NONE,
        LW_TROUBLE_INVALID,  /* it is outside the address space */
        LW_TROUBLE_CONSTANT, /* it is on or near the code or constants of `region` */
        LW_TROUBLE_OVERLAP,  /* with `other`, and one of the two is written */
    } kind;
    lw_term *remedy; /* the condition that rules it out */
    uint32_t region;
    lw_area *other;
} lw_trouble;

/* The space makes its own query and path, and must stay where it is. */
void lw_space_open(lw_space *space, lw_library *library, lw_terms *terms, lw_trail *trail,
                   unsigned placement);
void lw_space_close(lw_space *space);

/* Gives every unknown its seed again. False if the path then has no witness. */
bool lw_space_reseed(lw_space *space);

/* The witness's values, and the way back to them on the same path, which frees them. */
lw_map lw_space_remember(lw_space *space);
void lw_space_recall(lw_space *space, lw_map *values);

lw_area *lw_space_area(lw_space *space, lw_term *base);

/* Whether the `size` bytes at `address` are in the area's half of the address space. */
lw_term *lw_space_validity(lw_space *space, const lw_area *area, lw_term *address, uint64_t size);

/* Gives a pointee a home where it is, if nothing else has that one. False if it has none then. */
bool lw_space_settle(lw_space *space, lw_area *area, lw_term *address);

/* Moves a pointee so that `address` is in its home, if the path allows. */
void lw_space_move_home(lw_space *space, lw_area *area, lw_term *address);

/* Adds bytes to a span. If that is trouble, the caller mends it or takes the bytes back. */
lw_trouble lw_space_cover(lw_space *space, lw_span *span, lw_interval bytes, bool writes);

/* Lets two areas overlap from now on. What they have touched so far stays apart. */
void lw_space_alias(lw_space *space, lw_area *a, lw_area *b);

/* The values of the path's unknowns. It shares what it can with the one before, so `arena` is the
 * same each time. */
const lw_stored_witness *lw_space_witness(lw_space *space, lw_arena *arena);

#endif
