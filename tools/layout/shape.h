/* A struct as the pieces that can be moved, and where the x86-64 ABI puts them in any order. */
#ifndef LINEWISE_LAYOUT_SHAPE_H
#define LINEWISE_LAYOUT_SHAPE_H

#include "distillate/distillate.h"

/* A member, or a run of bit-fields, which stay together. */
typedef struct lw_unit {
    const lw_member *members;
    size_t member_count;
    uint64_t alignment;
} lw_unit;

typedef struct lw_extent {
    uint64_t offset, size;
} lw_extent;

typedef struct lw_shape {
    const lw_type *type;
    uint64_t alignment;
    bool is_packed;
    LW_VECTOR(lw_unit) units;
    size_t undeclared;             /* the first units: base classes and a virtual table's pointer */
    size_t first_free, after_free; /* the units between these may move */
} lw_shape;

/* The units in some order. */
typedef struct lw_arrangement {
    uint32_t *order;
    lw_extent *extents; /* by unit, not by place in the order */
    uint64_t size;
    bool is_original;
} lw_arrangement;

/* Finds a struct or a union among the types of a distillate. The error lists those there are. */
const lw_type *lw_find_record(const lw_distillate *distillate, const char *name, lw_error *error);

/* `keep` names the last of the members that must stay at the start, or is NULL. The caller frees
 * `units` either way. */
bool lw_shape_of(const lw_type *type, const char *keep, lw_shape *shape, lw_error *error);

/* `count`, `{ready, ..., busy}` or `union {in4, in6}`. */
const char *lw_unit_name(const lw_unit *unit, lw_arena *arena);

/* As the compiler had it. */
lw_arrangement lw_arrangement_new(const lw_shape *shape);
void lw_arrangement_free(lw_arrangement *arrangement);

/* Works out the extents and the size from the order. */
void lw_arrange(const lw_shape *shape, lw_arrangement *arrangement);

#endif
