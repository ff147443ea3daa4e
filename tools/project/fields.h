/* Cuts an access into the fields that it covers, and names fields by their type rather than by the
 * pointer that leads to them, so that the names hold across paths and builds. */
#ifndef LINEWISE_PROJECT_FIELDS_H
#define LINEWISE_PROJECT_FIELDS_H

#include "show/names.h"
#include "show/place.h"

/* The bytes of an access that are in one scalar, or in neighbouring bit-fields. */
typedef struct lw_piece {
    uint32_t start, size;
    lw_place place;      /* of its first byte */
    unsigned bit_fields; /* how many, from the place's own on; or 0 */
} lw_piece;

/* Moves a zeroed piece to the first of `size` bytes at `address`, and any other to the next. False
 * if none is left. Padding, and memory without a type, are in no piece. */
bool lw_next_piece(lw_places *places, const lw_linear *address, lw_term *object, uint32_t size,
                   lw_piece *piece);

/* The type that the first `depth` steps to a place lead to. */
const lw_type *lw_place_type_at(lw_places *places, const lw_place *place, unsigned depth);

/* The steps from number `depth` on, without their indices: `rx.ring[].length`. */
const char *lw_place_steps_text(const lw_place *place, unsigned depth, lw_arena *arena);

typedef struct lw_field {
    const char *owner; /* the outermost struct; or else a global, a pointer or "stack" */
    const char *name;  /* within a struct; otherwise NULL */
    uint64_t offset;   /* in the struct, with every index at 0 */
    uint64_t size;
} lw_field;

typedef struct lw_field_list {
    const uint32_t *numbers;
    size_t count; /* at least 1 */
} lw_field_list;

/* Numbers the fields as they are met. */
typedef struct lw_fields {
    LW_VECTOR(lw_field) all;
    lw_places places;
    lw_names *names;
    lw_map by_name, by_event;
    lw_arena arena;
} lw_fields;

lw_fields lw_fields_new(const lw_distillate *distillate, lw_names *names);
void lw_fields_free(lw_fields *fields);

/* Those that an access event covers. */
lw_field_list lw_fields_of(lw_fields *fields, lw_event event);

/* `struct conn.rx.bytes`, or `stack`. */
const char *lw_field_text(const lw_field *field, lw_arena *arena);

#endif
