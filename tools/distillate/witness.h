/* Inputs that take a path, and how a distillate keeps them: the witnesses of two paths mostly agree
 * up to where the paths part, so one refers to the other for that much. */
#ifndef LINEWISE_DISTILLATE_WITNESS_H
#define LINEWISE_DISTILLATE_WITNESS_H

#include "support/arena.h"
#include "support/map.h"
#include "support/vector.h"
#include "term/term.h"

typedef struct lw_binding {
    lw_term *unknown;
    uint64_t value;
} lw_binding;

typedef LW_VECTOR(lw_binding) lw_binding_list;

/* A read is listed after the unknowns in its address. What is not listed has no bearing on the
 * path, and a region that is not is where lw_program_layout() puts it. */
typedef struct lw_witness {
    const lw_binding *bindings;
    size_t count;
    unsigned placement; /* 0 in a distillate */
} lw_witness;

/* The first `shared` bindings of `base`, and then its own. */
typedef struct lw_stored_witness {
    const struct lw_stored_witness *base; /* NULL if it shares none */
    uint32_t shared, count;
    lw_binding bindings[];
} lw_stored_witness;

/* Its own bindings are zeroed, for the caller to fill in. */
lw_stored_witness *lw_witness_new(lw_arena *arena, const lw_stored_witness *base, size_t shared,
                                  size_t count);

/* One that shares nothing. */
const lw_stored_witness *lw_witness_store(lw_arena *arena, const lw_binding *bindings,
                                          size_t count);

/* All the bindings, which may go in `room`. NULL gives none. */
lw_witness lw_witness_expand(const lw_stored_witness *stored, lw_binding_list *room);

typedef LW_VECTOR(const lw_stored_witness *) lw_stored_witnesses;

/* Pushes the witness and then its bases, up to one whose address is a key of `done`. */
void lw_witness_push_lineage(const lw_stored_witness *stored, const lw_map *done,
                             lw_stored_witnesses *stack);

#endif
