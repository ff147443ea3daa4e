/* Source-level types, from DWARF or from LLVM's debug metadata. Typedefs and qualifiers are seen
 * through. NULL stands for void and for a type that is not known. */
#ifndef LINEWISE_PROGRAM_TYPE_H
#define LINEWISE_PROGRAM_TYPE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The numbers are stored in distillates. */
typedef enum lw_type_kind {
    LW_TYPE_SIGNED,
    LW_TYPE_UNSIGNED,
    LW_TYPE_BOOL,
    LW_TYPE_FLOAT,
    LW_TYPE_POINTER, /* references too */
    LW_TYPE_ARRAY,   /* vectors too */
    LW_TYPE_STRUCT,  /* classes too */
    LW_TYPE_UNION,
    LW_TYPE_FUNCTION,
} lw_type_kind;

typedef struct lw_member {
    const char *name; /* NULL for an anonymous member or a base class */
    const struct lw_type *type;
    uint64_t bit_offset;
    uint32_t bit_size;    /* 0 unless it is a bit-field */
    uint32_t alignment;   /* 0 unless the source asks for one */
    const char *spelling; /* of its type, as in spelling.h; NULL for a base class */
} lw_member;

typedef struct lw_type {
    lw_type_kind kind;
    const char *name;             /* as C writes it, such as "struct tcp_pcb"; may be NULL */
    uint64_t size;                /* 0 if incomplete, or an array without a bound */
    const struct lw_type *target; /* what a pointer points at; an array's element */
    const lw_member *members;
    size_t member_count;
    uint32_t alignment; /* 0 unless it is a vector, or the source asks for one */
} lw_type;

/* The innermost member or element at `offset` in an array of `type`; NULL if none is known. */
const lw_type *lw_type_scalar_at(const lw_type *type, uint64_t offset);

/* Whether a member only marks a place before others, as Linux's `u8 begin[0]` does. */
bool lw_type_is_marker(const lw_type *record, const lw_member *member);

/* Whether code may go past its end: it ends in a flexible array, or in one of a single element. */
bool lw_type_is_open_ended(const lw_type *type);

/* Whether a struct has a member, or an end, where only packing could have put it. */
bool lw_type_is_packed(const lw_type *type);

/* What the x86-64 ABI gives it: a power of two. */
uint64_t lw_type_alignment(const lw_type *type);

#endif
