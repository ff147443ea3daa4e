/* What the user has said about a program, for the explorer. The terms are the program's, and speak
 * of the state on entry. A zeroed lw_guidance says nothing. */
#ifndef LINEWISE_PROGRAM_GUIDANCE_H
#define LINEWISE_PROGRAM_GUIDANCE_H

#include "program/program.h"

/* A stub's terms may use LW_SYMBOL_LOCALs: the index of an argument, or this one. */
enum {
    LW_STUB_RESULT = LW_CALL_ARGUMENTS
};

/* What a call does in place of running its function. It writes no memory. */
typedef struct lw_stand_in {
    const char *name;
    lw_location function;
    lw_term *pointer; /* if not NULL, the stub is for whatever this unknown points at */
    enum lw_stub_kind {
        LW_STUB_ANY,
        LW_STUB_VALUE,
        LW_STUB_NOTHING, /* it keeps every register */
        LW_STUB_NO_RETURN,
    } kind;
    lw_term *term; /* the 64-bit value, or a condition on "any"; otherwise NULL */
} lw_stand_in;

/* An unknown pointer, and what the assumptions say that it is. */
typedef struct lw_synonym {
    lw_term *unknown, *meaning;
} lw_synonym;

typedef struct lw_overlap {
    lw_term *pointers[2];
} lw_overlap;

/* How often a branch may fork on one path. */
typedef struct lw_loop_bound {
    const char *place; /* a function, or with a line a file without its folder */
    uint32_t line;
    uint64_t trips;
} lw_loop_bound;

/* Some of the state on entry: a parameter or a register, or else `size` bytes at `address`. */
typedef struct lw_datum {
    const char *text;
    const lw_type *type; /* of the value, or of a range's elements; may be NULL */
    lw_term *input, *address, *size;
} lw_datum;

typedef LW_VECTOR(lw_datum) lw_data;

typedef struct lw_guidance {
    LW_VECTOR(lw_term *) assumptions;
    LW_VECTOR(lw_synonym) synonyms;
    LW_VECTOR(lw_overlap) overlaps;
    LW_VECTOR(lw_stand_in) stubs;
    LW_VECTOR(lw_loop_bound) bounds;
    LW_VECTOR(const char *) notes; /* the stubs and bounds, in words */
} lw_guidance;

#endif
