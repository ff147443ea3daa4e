/* A finished block: what the builder turns a lifter's calls into, and the explorer runs. */
#ifndef LINEWISE_LIFT_UOP_H
#define LINEWISE_LIFT_UOP_H

#include "program/program.h"
#include "support/arena.h"

/* Codes below these are lw_ops: result = operation(a, b, c), or a lookup of a in `table`. The rest
 * mirror lift/block.h. */
typedef enum lw_uop_code {
    LW_UOP_INSTRUCTION = LW_OP_COUNT, /* `location` */
    LW_UOP_MOVE,                      /* result = a */
    LW_UOP_ADD_CONST,                 /* result = a + `value` */
    LW_UOP_REGION,                    /* result = the address of region number `value` */
    LW_UOP_ACCESS,                    /* `size` bytes at a + `value`, if b; kind `immediate` */
    LW_UOP_LOAD,                      /* result = `width` bits at offset `value` */
    LW_UOP_STORE,                     /* `width` bits of a, at offset `value` */
    LW_UOP_COPY,                      /* c bytes from b to a */
    LW_UOP_FILL,                      /* c times the byte b to a */
    LW_UOP_REQUIRE,                   /* a, for the lw_assumption `immediate` */
    LW_UOP_STOP_IF,                   /* a, with the lw_end `immediate` and the detail `text` */
    LW_UOP_FRESH,                     /* result = a new unknown called `text` */
    LW_UOP_EFFECT,                    /* `immediate` */
    LW_UOP_FRAME,                     /* `frame`, with its top at a */
    LW_UOP_PROBE,                     /* result = what a run says of a and b; see probe.h */
    LW_UOP_STUB,                      /* what the guide's stub number `value` does */
    LW_UOP_JUMP,                      /* to `location` */
    LW_UOP_BRANCH,                    /* to `location` if a; otherwise on, to a jump */
    LW_UOP_JUMP_TO,                   /* a */
    LW_UOP_CALL,                      /* a, with the window `size`, to resume at `location` */
    LW_UOP_RETURN,
    LW_UOP_LOOP, /* the explorer's own, at the head of a loop */
} lw_uop_code;

/* An operand is a slot, a temporary or one of the block's constants, and an index among those. */
typedef uint32_t lw_operand;

typedef enum lw_bank {
    LW_BANK_SLOT,
    LW_BANK_TEMPORARY,
    LW_BANK_CONSTANT,
} lw_bank;

static inline lw_operand lw_operand_at(lw_bank bank, uint32_t index)
{
    return index << 2 | bank;
}

static inline lw_bank lw_operand_bank(lw_operand operand)
{
    return (lw_bank)(operand & 3);
}

static inline uint32_t lw_operand_index(lw_operand operand)
{
    return operand >> 2;
}

typedef struct lw_uop {
    lw_operation operation; /* `op` is an lw_op or an lw_uop_code */
    lw_operand result, a, b, c;
    uint32_t size;
    union {
        uint64_t value;
        lw_location location;
        const char *text;
        const lw_frame *frame;
        const lw_table *table;
    };
} lw_uop;

/* `part` plus `constant`, so that neither numbers nor pointers that move need new terms. */
typedef struct lw_value {
    lw_term *part; /* NULL for a number; otherwise a term without a constant summand */
    uint64_t constant;
} lw_value;

typedef struct lw_block {
    lw_uop *uops; /* the last is a jump, a call, a return, or a stop whose condition is 1 */
    size_t uop_count;
    const lw_value *constants;
    uint32_t slot_count, temporary_count; /* one more than the highest used */
} lw_block;

/* Has the program's lifter lower the block at `location`, up to `limit` at the most. The result is
 * in `arena`. */
lw_block *lw_block_lift(lw_program *program, lw_location location, lw_location limit,
                        lw_arena *arena);

/* A block that runs stub number `index`, and returns as a function does. */
lw_block *lw_block_stub(const lw_program *program, size_t index, lw_arena *arena);

#endif
