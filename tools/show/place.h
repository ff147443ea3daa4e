/* Finds what the source calls the memory at an address: the object, then members and elements. */
#ifndef LINEWISE_SHOW_PLACE_H
#define LINEWISE_SHOW_PLACE_H

#include "distillate/distillate.h"
#include "support/map.h"
#include "term/linear.h"

enum {
    LW_PLACE_DEPTH = 16
};

/* `.member`, or `[index]` if `member` is NULL. */
typedef struct lw_place_step {
    const lw_member *member;
    lw_linear index;
} lw_place_step;

/* The innermost variable, member or element in which an access starts. */
typedef struct lw_place {
    const lw_global *global; /* the steps start from this, */
    lw_term *pointer;        /* or else with an index of this */
    lw_place_step steps[LW_PLACE_DEPTH];
    unsigned depth;

    const lw_type *type;   /* NULL for a global without debug info */
    uint64_t size;         /* of the place */
    uint64_t skipped;      /* its bytes before the access */
    const lw_type *record; /* that a bit-field is in */
    bool is_bit_field;     /* then the place is the bytes that hold it */
} lw_place;

/* Set `distillate` in a zeroed lw_places. */
typedef struct lw_places {
    const lw_distillate *distillate;
    LW_VECTOR(const lw_type *) types; /* by term id */
    lw_map variable_types;            /* the same, for the variables of repeats */
} lw_places;

void lw_places_free(lw_places *places);

/* Gives each variable of a repeat the type of its initial value, or else of a next one. */
void lw_places_type_variables(lw_places *places);

/* The type of an input, of such a variable, or of a read of exactly one scalar; otherwise NULL. */
const lw_type *lw_type_of(lw_places *places, lw_term *term);

/* The place of `size` bytes at `address`, in the object that starts at `object`. */
bool lw_place_find(lw_places *places, lw_linear address, lw_term *object, uint64_t size,
                   lw_place *place);

/* The same at `offset` in a global. */
bool lw_place_find_in(lw_places *places, const lw_global *global, const lw_linear *offset,
                      uint64_t size, lw_place *place);

/* Moves from a bit-field to the last of its neighbours that starts at or before bit number `bit` of
 * the access. Returns how many of that one's bits come before `bit`. */
uint64_t lw_place_seek_bit(lw_place *place, uint64_t bit);

/* Whether an access of `size` bytes is the whole of a place, and nothing else. */
static inline bool lw_place_is_exact(const lw_place *place, uint64_t size)
{
    return !place->is_bit_field && !place->skipped && place->size == size;
}

/* Where an access event goes. */
lw_linear lw_access_address(const lw_access *access, int64_t offset);

/* The global that `*address` is counted from, if any, which is then subtracted from it. That is the
 * one at `object`, or if that is NULL, the one that the address's constant leads into. */
const lw_global *lw_take_global(const lw_distillate *distillate, lw_linear *address,
                                lw_term *object);

#endif
