/* A function to explore, with the code and data around it, whichever level it comes from.
 *
 * Memory is made of regions, each loaded at one unknown address: a section of an object file, a
 * whole linked module, a global of an IR module, or a symbol that no input defines. */
#ifndef LINEWISE_PROGRAM_PROGRAM_H
#define LINEWISE_PROGRAM_PROGRAM_H

#include "program/event.h"
#include "program/type.h"
#include "support/vector.h"
#include "term/term.h"

typedef struct lw_program lw_program;
struct lw_block_builder;

/* A place in a region. In IR, the offsets of a function are numbers of its lifter's choosing. */
typedef uint64_t lw_location;

enum {
    LW_OFFSET_BITS = 40
};

static inline lw_location lw_location_at(uint32_t region, uint64_t offset)
{
    return (uint64_t)region << LW_OFFSET_BITS | offset;
}

static inline uint32_t lw_location_region(lw_location location)
{
    return (uint32_t)(location >> LW_OFFSET_BITS);
}

static inline uint64_t lw_location_offset(lw_location location)
{
    return location & ((UINT64_C(1) << LW_OFFSET_BITS) - 1);
}

typedef struct lw_region {
    const char *name; /* unique in the program */
    uint64_t size;    /* 0 if not known */
    uint64_t alignment;
    bool fixed; /* linked to load at 0, so its offsets are addresses; at most one region is */
} lw_region;

/* A field that holds `target`'s address plus `addend`, less the field's own address if relative. */
typedef struct lw_fixup {
    uint64_t offset; /* of the field, in its region */
    uint8_t size;
    bool relative;
    uint32_t target; /* a region */
    int64_t addend;
    uint64_t object; /* 1 + where in `target` the variable starts that it names, or 0 */
} lw_fixup;

/* The objects in a function's stack frame. Offsets are from the frame's top, so negative. */
typedef struct lw_frame {
    uint64_t saved; /* bytes just below the top that hold the return address and saved registers */
    const struct lw_frame_variable {
        int64_t offset;
        uint64_t size;
    } *variables;
    size_t variable_count;
    uint64_t result_size; /* of what the function returns; 0 if that is not known */
} lw_frame;

typedef enum lw_global_kind {
    LW_GLOBAL_VARIABLE, /* its contents are unknown on entry */
    LW_GLOBAL_CONSTANT,
    LW_GLOBAL_CODE,
    LW_GLOBAL_EXTERNAL, /* no input defines it: unknown data, or missing code */
} lw_global_kind;

/* A variable, a function, or the unnamed bytes between two, which are called `.rodata+0x40`. */
typedef struct lw_global {
    const char *name;
    lw_global_kind kind;
    uint32_t region;
    uint64_t offset, size; /* the size is 0 if not known: then it is all the rest of the region */
    const lw_type *type;

    /* Constants and machine code only, and not kept in distillates. */
    const uint8_t *bytes;
    const lw_fixup *fixups; /* those that overlap it, by offset */
    size_t fixup_count;
    const lw_frame *frame; /* of a function */

    uint64_t alignment; /* 0 unless the source asks for one; not kept either */
} lw_global;

/* A symbol with a value on entry. A struct passed by value is an input for each part. */
typedef struct lw_input {
    lw_term *symbol;
    const lw_type *type;
    bool is_parameter; /* or else a register that no parameter accounts for */
} lw_input;

typedef struct lw_instruction {
    lw_location location;
    const char *function;
    uint64_t offset;  /* in the function: bytes of machine code, or a count of IR instructions */
    uint32_t size;    /* 0 in IR */
    const char *file; /* NULL without debug info */
    uint32_t line;
} lw_instruction;

/* A file that the program was read from. */
typedef struct lw_origin {
    const char *path; /* absolute */
    uint64_t hash;    /* of the contents, or of `object` */
    /* What a source file compiled to; NULL for other files, which can be read again. */
    const uint8_t *object;
    size_t object_size;
} lw_origin;

typedef struct lw_jump {
    lw_location from, to; /* `to` is LW_NOWHERE if it leaves the function */
    bool falls_through;   /* it may not be taken */
} lw_jump;

#define LW_NOWHERE UINT64_MAX

typedef LW_VECTOR(lw_jump) lw_jump_list;

/* Only one thread at a time calls these. What they return lives as long as the program. */
typedef struct lw_program_methods {
    /* Lowers the code from `location` to the end of its block. See lift/block.h. */
    void (*lift)(lw_program *program, lw_location location, struct lw_block_builder *block);
    /* NULL if nothing is mapped there. No two globals overlap. */
    const lw_global *(*global_at)(lw_program *program, lw_location location);
    const lw_global *(*global_named)(lw_program *program, const char *name);
    /* Optional: the value of an enumerator. */
    bool (*enumerator)(lw_program *program, const char *name, int64_t *value);
    lw_instruction (*describe)(lw_program *program, lw_location location);
    void (*free)(lw_program *program);
    /* Appends a function's direct jumps, branches and returns, in order. */
    void (*find_jumps)(lw_program *program, const lw_global *function, lw_jump_list *jumps);
    /* Optional: `struct sock`, `enum state` or a typedef's name. NULL if there is none. */
    const lw_type *(*type_named)(lw_program *program, const char *name);
    /* Optional: turns on a kernel's static key, or the CPU feature with this decimal number, and
     * adds it to `enabled`. False if no code depends on it. Earlier globals of code go stale. */
    bool (*enable)(lw_program *program, const char *name);
    /* Optional: whether any code comes from this line of a file with this base name. */
    bool (*has_line)(lw_program *program, const char *file, uint32_t line);

    /* Optional: the bytes of the function's table of jumps that starts at a place in a constant, or
     * 0 if none does. */
    uint64_t (*table_size)(lw_program *program, const lw_global *function, lw_location table,
                           unsigned entry_size);
} lw_program_methods;

typedef struct lw_start_store {
    lw_term *address, *value; /* the address is the stack's or a region's, plus a constant */
} lw_start_store;

enum {
    LW_CALL_ARGUMENTS = 6,
};

/* The words of a result. A struct can have an integer and a float, so those two differ. */
enum {
    LW_RESULT_INTEGER,
    LW_RESULT_SECOND, /* after either */
    LW_RESULT_FLOAT,
    LW_RESULT_THIRD, /* of a vector */
    LW_RESULT_FOURTH,
    LW_RESULT_WORDS
};

/* Whether the word holds a result that is one number. */
static inline bool lw_is_first_word(unsigned word)
{
    return word == LW_RESULT_INTEGER || word == LW_RESULT_FLOAT;
}

/* A slot in which a caller may look for the low `width` bits of one word of a result. */
typedef struct lw_result_slot {
    uint32_t slot;
    unsigned word, width;
} lw_result_slot;

/* The slots through which a callee gets its arguments, which have 64 bits, and gives its result. */
typedef struct lw_convention {
    uint32_t arguments[LW_CALL_ARGUMENTS];
    struct {
        const lw_result_slot *items;
        size_t count;
    } results;       /* for every type of result, since a stub's is not known */
    uint32_t stack;  /* in machine code, it points at the return address */
    bool is_counted; /* in IR, the slot `count` says how many words are passed either way */
    uint32_t count;
} lw_convention;

struct lw_program {
    const lw_program_methods *methods;
    const lw_convention *convention;
    lw_level level;
    const char *function;
    const char *build_id;
    LW_VECTOR(lw_origin) origins;
    LW_VECTOR(lw_region) regions;
    LW_VECTOR(const char *) notes; /* preconditions in words, such as which memcpy is followed */
    LW_VECTOR(const char *) enabled;
    bool is_watched; /* for leaks, so that its lifter adds probes; see lift/probe.h */
    bool loads_low;  /* it holds 32-bit absolute addresses */

    /* The state on entry. */
    lw_terms *terms;
    lw_location entry;
    LW_VECTOR(lw_input) inputs; /* parameters first, in order; a symbol's `index` is its place */
    lw_term *stack_pointer;     /* the LW_SYMBOL_STACK */
    LW_VECTOR(lw_term *) slots; /* NULL where a slot has no value yet */
    LW_VECTOR(lw_start_store) stores;
    lw_term *return_address; /* jumping to it ends a path; NULL in IR */
};

/* Calls the `free` method, after releasing the vectors and the terms. Accepts NULL. */
void lw_program_free(lw_program *program);

/* The address of `offset` in a region, as a 64-bit term. */
lw_term *lw_region_address(lw_terms *terms, const lw_program *program, uint32_t region,
                           int64_t offset);

/* The index of a global's first fixup that ends after `offset` in its region, or their count. */
size_t lw_first_fixup_from(const lw_global *global, uint64_t offset);

/* What a fixup in `region` puts in its field. */
lw_term *lw_fixup_value(lw_terms *terms, const lw_program *program, uint32_t region,
                        const lw_fixup *fixup);

/* A region's size, or if that is not known the bytes that a layout leaves for it. */
static inline uint64_t lw_region_room(const lw_region *region)
{
    return region->size ? region->size : 1 << 16;
}

/* Where a witness loads each region unless it says otherwise: on pages of its own, all within
 * 2 GB. Each `placement` gives other addresses. The caller frees the array. */
uint64_t *lw_program_layout(const lw_program *program, unsigned placement);

#endif
