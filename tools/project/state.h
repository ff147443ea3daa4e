/* A concrete state on entry, for an lw_playback to ask. What it was not told is 0. */
#ifndef LINEWISE_PROJECT_STATE_H
#define LINEWISE_PROJECT_STATE_H

#include "distillate/playback.h"

/* What a term is used for, somewhere in a distillate. A bit mask. */
typedef enum lw_role {
    LW_ROLE_MOVES = 1,   /* it has a loop's symbol in it */
    LW_ROLE_ADDRESS = 2, /* an address is computed from it */
    LW_ROLE_BASE = 4,    /* a pointer that is followed is */
    LW_ROLE_TIED = 8,    /* a loop tests it, or a condition does together with another unknown */
} lw_role;

typedef struct lw_term_use {
    uint8_t roles;
    uint8_t low_bits; /* how many of them are looked at apart from the rest, as an alignment is */
    lw_term *unknown; /* its only one, with reads as leaves; NULL if it has none or several */
} lw_term_use;

/* uses.c: for each term that there is now, by id. The caller frees the array. */
lw_term_use *lw_term_uses(const lw_distillate *distillate);

/* A number, other than a pointer, that moves addresses. */
static inline bool lw_is_index(const lw_term_use *uses, lw_term *unknown)
{
    unsigned roles = uses[unknown->id].roles;
    return roles & LW_ROLE_ADDRESS && !(roles & LW_ROLE_BASE && unknown->width == 64);
}

typedef struct lw_entry_state {
    const lw_distillate *distillate;
    lw_term_use *uses;
    size_t term_count;            /* of `uses` */
    lw_map pins;                  /* by id: a place in `pinned`, from 1 */
    LW_VECTOR(lw_binding) pinned; /* these hold whatever is loaded */
    /* Unless the mask is 0, the indices that loops read and do not test are random under it. */
    uint64_t noise, noise_mask;

    struct lw_known_value *values; /* by id */
    uint64_t pass;
    lw_map bytes; /* by address, for the reads that loops move */
    uint64_t *layout;
    lw_term **regions; /* their symbols, where terms use them */
    lw_evaluator evaluator;
} lw_entry_state;

lw_entry_state *lw_entry_state_new(const lw_distillate *distillate);
void lw_entry_state_free(lw_entry_state *state);

void lw_entry_state_pin(lw_entry_state *state, lw_term *unknown, uint64_t value);

/* Forgets all but the pins, and takes the witness's values. */
void lw_entry_state_load(lw_entry_state *state, lw_witness witness);
void lw_entry_state_set(lw_entry_state *state, lw_term *unknown, uint64_t value);

/* The `unknown` of a playback or an evaluator whose context is an lw_entry_state. */
uint64_t lw_entry_state_value(void *context, lw_term *unknown, uint64_t address);

/* Where a region is loaded. */
uint64_t lw_entry_state_region(lw_entry_state *state, uint32_t region);

/* Whether `address` is in a region, and which. */
bool lw_entry_state_locate(lw_entry_state *state, uint64_t address, uint32_t *region);

#endif
