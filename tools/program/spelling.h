/* Writes a member's type as its declaration has it, with the typedefs, qualifiers and parameters
 * that an lw_type sees through. DWARF and LLVM's metadata share their tags, and so this code. */
#ifndef LINEWISE_PROGRAM_SPELLING_H
#define LINEWISE_PROGRAM_SPELLING_H

#include "support/arena.h"
#include "support/vector.h"

#include <stdbool.h>
#include <stdint.h>

/* A type, or a part of one: a member, a dimension, a parameter or an enumerator. */
typedef struct lw_debug_node {
    unsigned tag;       /* DW_TAG_... */
    const char *name;   /* may be NULL */
    void *base;         /* the node of its type, or of what it is made from; NULL for void */
    int64_t number;     /* a bit-field's width, a dimension's length or an enumerator's value */
    uint64_t alignment; /* 0 unless the source asks for one */
    uint64_t vector_size;
    LW_VECTOR(void *) parts; /* may be left out if it has a name; the caller frees it */
} lw_debug_node;

/* Any nodes that it has to make go in `scratch`. */
typedef lw_debug_node lw_describe_node(void *node, lw_arena *scratch);

/* `volatile u32 @[4]` or `int (*@)(void *)`, in `arena`. NULL if C cannot say it. */
const char *lw_spell_type(void *type, lw_describe_node *describe, lw_arena *arena);

/* A member's declaration without its semicolon, from such a spelling. `name` may be NULL. */
const char *lw_spell_member(const char *spelling, const char *name, uint64_t bit_size,
                            uint64_t alignment, lw_arena *arena);

#endif
