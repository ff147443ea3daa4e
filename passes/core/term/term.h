/* Hash-consed bit-vector terms. Equal terms of one table are the same pointer.
 *
 * The constructors fold constants and keep these canonical forms, whatever order the terms were
 * made in:
 *  - A sum is a left-leaning chain of ADD over `atom` and MUL(atom, constant), sorted by hash, with
 *    its constant last (see linear.h). Subtraction, negation and shifts left by a constant are
 * sums.
 *  - A constant is the second operand of a commutative operation.
 *  - NOT is XOR with all ones. The only comparisons are EQ, ULT and SLT, possibly under a NOT.
 *  - A term whose range is a single value is a constant. */
#ifndef LINEWISE_TERM_TERM_H
#define LINEWISE_TERM_TERM_H

#include "term/range.h"

#include <stddef.h>

typedef struct lw_terms lw_terms;
typedef const struct lw_term lw_term;

/* The numbers are stored in distillates. */
typedef enum lw_symbol_kind {
    LW_SYMBOL_INPUT,  /* an argument, or a register's value on entry */
    LW_SYMBOL_REGION, /* the address at which region number `index` is loaded */
    LW_SYMBOL_STACK,  /* the stack pointer on entry */
    LW_SYMBOL_FRESH,  /* the `index`th value that a path took from outside, such as the time */
    LW_SYMBOL_LOOP,   /* a counter or a variable of a summarised loop */
    LW_SYMBOL_RESULT, /* numbered among the fresh values: what a stub returned */
    LW_SYMBOL_LOCAL,  /* private to whoever made it; never in a distillate */
} lw_symbol_kind;

/* Symbols are the same when their kind, index, name and width are. */
typedef struct lw_symbol {
    lw_symbol_kind kind;
    uint32_t index;
    const char *name;
    const lw_range *range; /* the values it can have, or NULL for any */
    uint64_t extent;       /* a region's size: no two regions overlap, nor any the stack */
} lw_symbol;

typedef struct lw_table {
    const uint8_t *bytes;
    size_t size;
    uint64_t hash;
} lw_table;

struct lw_term {
    union {
        lw_operation operation;
        struct {
            uint8_t op, width, operand_width, immediate;
        };
    };
    uint32_t id;   /* dense from 0; an operand's is lower than its user's */
    uint64_t hash; /* of the structure alone, so the same in every table */
    lw_term *operands[LW_MAX_OPERANDS];
    union {
        uint64_t value;          /* LW_OP_CONST */
        const lw_symbol *symbol; /* LW_OP_SYMBOL */
        const lw_table *table;   /* LW_OP_LOOKUP */
    };
    lw_range range;
};

/* A table is used by one thread at a time; its terms may be read by any. */
lw_terms *lw_terms_new(void);
void lw_terms_free(lw_terms *terms);
size_t lw_terms_count(const lw_terms *terms);
lw_term *lw_terms_at(const lw_terms *terms, size_t id);

/* The work of making terms so far, in look-ups. */
uint64_t lw_terms_effort(const lw_terms *terms);

/* Leaves. `value` is cut to the width; the symbol and the bytes are copied. */
lw_term *lw_const(lw_terms *terms, uint64_t value, unsigned width);
lw_term *lw_symbol_term(lw_terms *terms, const lw_symbol *symbol, unsigned width);
lw_term *lw_read(lw_terms *terms, lw_term *address, lw_term *object, unsigned width);
const lw_table *lw_table_new(lw_terms *terms, const uint8_t *bytes, size_t size);
lw_term *lw_lookup(lw_terms *terms, const lw_table *table, lw_term *offset, unsigned width);
uint64_t lw_table_read(const lw_table *table, uint64_t offset, unsigned width);

/* Any operation from LW_OP_ADD on, simplified. Unused operands are NULL. The operation's
 * `operand_width` is taken from `a`. */
lw_term *lw_apply(lw_terms *terms, lw_operation operation, lw_term *a, lw_term *b, lw_term *c);

/* `term`, of any table, with other operands from `terms`, simplified. */
lw_term *lw_rebuild(lw_terms *terms, lw_term *term, lw_term *const operands[LW_MAX_OPERANDS]);

/* The term with the operation, operands and value, symbol or table of `shape`, not simplified: for
 * terms that are canonical already. The operands belong to `terms`. */
lw_term *lw_intern(lw_terms *terms, const struct lw_term *shape);

/* Whether the widths and the immediate of `shape` suit its operation. */
bool lw_term_is_well_formed(const struct lw_term *shape);

/* These work out the result's width. lw_convert() is for the operations that change it. */
lw_term *lw_unary(lw_terms *terms, lw_op op, lw_term *a);
lw_term *lw_binary(lw_terms *terms, lw_op op, lw_term *a, lw_term *b);
lw_term *lw_ternary(lw_terms *terms, lw_op op, lw_term *a, lw_term *b, lw_term *c);
lw_term *lw_convert(lw_terms *terms, lw_op op, lw_term *a, unsigned width);

/* `op` of `a` and a constant of its width. */
lw_term *lw_binary_const(lw_terms *terms, lw_op op, lw_term *a, uint64_t b);

lw_term *lw_add(lw_terms *terms, lw_term *a, lw_term *b);
lw_term *lw_sub(lw_terms *terms, lw_term *a, lw_term *b);
lw_term *lw_neg(lw_terms *terms, lw_term *a);
lw_term *lw_and(lw_terms *terms, lw_term *a, lw_term *b);
lw_term *lw_or(lw_terms *terms, lw_term *a, lw_term *b);
lw_term *lw_xor(lw_terms *terms, lw_term *a, lw_term *b);
lw_term *lw_not(lw_terms *terms, lw_term *a);
lw_term *lw_eq(lw_terms *terms, lw_term *a, lw_term *b);
lw_term *lw_ne(lw_terms *terms, lw_term *a, lw_term *b);
lw_term *lw_ult(lw_terms *terms, lw_term *a, lw_term *b);
lw_term *lw_ule(lw_terms *terms, lw_term *a, lw_term *b);
lw_term *lw_slt(lw_terms *terms, lw_term *a, lw_term *b);
lw_term *lw_sle(lw_terms *terms, lw_term *a, lw_term *b);
lw_term *lw_ite(lw_terms *terms, lw_term *condition, lw_term *then, lw_term *otherwise);
lw_term *lw_extract(lw_terms *terms, lw_term *a, unsigned low_bit, unsigned width);
lw_term *lw_concat(lw_terms *terms, lw_term *high, lw_term *low);

/* To any width: these truncate when it is the smaller. */
lw_term *lw_zext(lw_terms *terms, lw_term *a, unsigned width);
lw_term *lw_sext(lw_terms *terms, lw_term *a, unsigned width);

/* Whether `a` is from `low` up to `high` inclusive, wrapping if `high` is the smaller. */
lw_term *lw_within(lw_terms *terms, lw_term *a, uint64_t low, uint64_t high);

static inline bool lw_is_const(lw_term *term)
{
    return term->op == LW_OP_CONST;
}

static inline bool lw_is_value(lw_term *term, uint64_t value)
{
    return term->op == LW_OP_CONST && term->value == value;
}

/* Symbols and reads: what a witness gives values to. */
static inline bool lw_is_unknown(lw_term *term)
{
    return term->op == LW_OP_SYMBOL || term->op == LW_OP_READ;
}

/* The inverse of lw_within(): if `condition` only says that a term lies in an interval, that term,
 * without its constant summand; otherwise NULL. */
lw_term *lw_bounded_by(lw_term *condition, lw_range *values);

/* x, if `term` is NOT x; otherwise NULL. */
lw_term *lw_negated(lw_term *term);

#endif
