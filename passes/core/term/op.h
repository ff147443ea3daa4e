/* The operations that terms are made of, and their meaning on concrete values.
 *
 * Values are 1 to 64 bits wide; anything wider is split into limbs or lanes by its user. Every
 * operation is total. Operands have the result's width unless a comment says otherwise. */
#ifndef LINEWISE_TERM_OP_H
#define LINEWISE_TERM_OP_H

#include <stdbool.h>
#include <stdint.h>

/* The numbers are stored in distillates: add new operations at the end. */
typedef enum lw_op {
    LW_OP_CONST,
    LW_OP_SYMBOL, /* an unknown */
    LW_OP_READ,   /* little-endian initial memory at address a, in the object that starts at b */
    LW_OP_LOOKUP, /* little-endian bytes of a table at the 64-bit offset a; zero beyond its end */

    LW_OP_ADD,
    LW_OP_MUL,
    LW_OP_UMUL_HIGH, /* the upper half of the double-width product */
    LW_OP_SMUL_HIGH,
    LW_OP_UDIV, /* x / 0 is 0 and x % 0 is x, for all the divisions */
    LW_OP_UREM,
    LW_OP_SDIV, /* MIN / -1 is MIN */
    LW_OP_SREM,
    LW_OP_UDIV_WIDE, /* the low half of (a:b) / c */
    LW_OP_UREM_WIDE, /* (a:b) % c, or b when c is 0 */

    LW_OP_AND,
    LW_OP_OR,
    LW_OP_XOR,
    LW_OP_SHL, /* a count of the width or more shifts every bit out */
    LW_OP_LSHR,
    LW_OP_ASHR,
    LW_OP_ROTL, /* by b modulo the width */
    LW_OP_POPCOUNT,
    LW_OP_CLZ, /* the width, for zero */
    LW_OP_CTZ,
    LW_OP_BSWAP,

    LW_OP_EQ, /* comparisons are 1 bit wide */
    LW_OP_ULT,
    LW_OP_SLT,
    LW_OP_ITE, /* a, 1 bit wide, ? b : c */

    LW_OP_ZEXT,
    LW_OP_SEXT,
    LW_OP_EXTRACT, /* the bits of a from bit `immediate` up */
    LW_OP_NARROW,  /* the low bits of an address that the linker guarantees to fit, signed */
    LW_OP_CONCAT,  /* a above b */

    /* IEEE binary32 and binary64 as SSE computes them by default: rounding to nearest, the first
     * NaN operand quieted, and a negative quiet NaN from an invalid operation. */
    LW_OP_FADD,
    LW_OP_FSUB,
    LW_OP_FMUL,
    LW_OP_FDIV,
    LW_OP_FSQRT,
    LW_OP_FMA,    /* a * b + c */
    LW_OP_FROUND, /* to an integer, by the lw_rounding in `immediate` */
    LW_OP_FEQ,    /* false if either is NaN */
    LW_OP_FLT,
    LW_OP_FCONVERT,    /* between the two formats */
    LW_OP_FROM_SIGNED, /* from an integer of any width */
    LW_OP_TO_SIGNED,   /* truncating; MIN for NaN and out of range */

    LW_OP_COUNT
} lw_op;

typedef enum lw_rounding {
    LW_ROUND_NEAREST_EVEN,
    LW_ROUND_DOWN,
    LW_ROUND_UP,
    LW_ROUND_TO_ZERO,
} lw_rounding;

enum {
    LW_MAX_OPERANDS = 3
};

/* An operation with everything but the values of its operands. */
typedef struct lw_operation {
    uint8_t op;            /* lw_op */
    uint8_t width;         /* of the result */
    uint8_t operand_width; /* of the first operand */
    uint8_t immediate;
} lw_operation;

typedef struct lw_op_info {
    const char *name;
    uint8_t arity;
    bool commutative;
} lw_op_info;

extern const lw_op_info lw_ops[LW_OP_COUNT];

/* The result of any operation from LW_OP_ADD on. */
uint64_t lw_op_compute(lw_operation operation, uint64_t a, uint64_t b, uint64_t c);

#endif
