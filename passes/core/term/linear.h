/* A term seen as a constant plus multiples of atoms: the normal form of sums. */
#ifndef LINEWISE_TERM_LINEAR_H
#define LINEWISE_TERM_LINEAR_H

#include "term/term.h"

/* A longer sum is kept in parts, each an atom, so that an addition takes bounded time. */
enum {
    LW_LINEAR_MAX = 8
};

typedef struct lw_summand {
    lw_term *atom;
    uint64_t coefficient;
} lw_summand;

typedef struct lw_linear {
    unsigned width, count;
    uint64_t constant;
    lw_summand summands[2 * LW_LINEAR_MAX]; /* in canonical order, with room to add two sums */
} lw_linear;

lw_linear lw_linear_of(lw_term *term);
lw_term *lw_linear_term(lw_terms *terms, const lw_linear *linear);

/* Adds `factor` times `term`. False, with `linear` unchanged, if the sum could outgrow it. */
bool lw_linear_add(lw_linear *linear, lw_term *term, uint64_t factor);

/* Whether `sum` is `atom` plus something else, or nothing. */
bool lw_has_summand(lw_term *sum, lw_term *atom);

/* `term` without its constant, which goes to `*constant`. NULL if nothing else is left. */
static inline lw_term *lw_split_constant(lw_term *term, uint64_t *constant)
{
    if (lw_is_const(term)) {
        *constant = term->value;
        return NULL;
    }
    bool has_constant = term->op == LW_OP_ADD && lw_is_const(term->operands[1]);
    *constant = has_constant ? term->operands[1]->value : 0;
    return has_constant ? term->operands[0] : term;
}

/* The inverse of lw_split_constant(). */
lw_term *lw_join_constant(lw_terms *terms, lw_term *part, uint64_t constant, unsigned width);

#endif
