/* What the simplifier's families of rules share. Private to this folder. */
#ifndef LINEWISE_TERM_RULES_H
#define LINEWISE_TERM_RULES_H

#include "support/arena.h"
#include "support/bits.h"
#include "support/map.h"
#include "term/linear.h"
#include "term/walk.h"

struct lw_terms {
    lw_arena arena;
    lw_term_list all;
    struct lw_bucket {
        uint64_t hash; /* the term's, which spares a miss in the cache for each one passed */
        lw_term *term;
    } *buckets;
    size_t bucket_count;
    uint64_t effort;
    lw_map tables;  /* by the hash of their bytes */
    unsigned depth; /* of rules that are being applied */
};

/* The `immediate` of an ADD that is an atom of longer sums. */
enum {
    LW_SUM_CLOSED = 1
};

/* A rule gives a simpler equivalent of `term`, which is not interned, or else NULL. */
typedef lw_term *lw_rule(lw_terms *terms, lw_term *term);

lw_rule lw_simplify_add, lw_simplify_mul, lw_simplify_division, lw_simplify_wide_division;
lw_rule lw_simplify_and, lw_simplify_or, lw_simplify_xor, lw_simplify_shift, lw_simplify_bswap;
lw_rule lw_simplify_eq, lw_simplify_less, lw_simplify_either, lw_simplify_ite;
lw_rule lw_simplify_zext, lw_simplify_sext, lw_simplify_extract, lw_simplify_concat;

/* Whether a rule may push an operation into its operands. Terms can be millions deep. */
static inline bool lw_may_descend(const lw_terms *terms)
{
    return terms->depth < 8;
}

static inline bool lw_has_const(lw_term *term, lw_op op)
{
    return term->op == op && lw_is_const(term->operands[1]);
}

static inline bool lw_is_sum(lw_term *term)
{
    return (term->op == LW_OP_ADD && term->immediate != LW_SUM_CLOSED) ||
           lw_has_const(term, LW_OP_MUL);
}

static inline bool lw_is_nonnegative(lw_term *term)
{
    return term->range.zeros & lw_sign_bit(term->width);
}

/* `*a` and `*b` without an extension `op` that they share; a constant shares it if it fits. */
bool lw_strip_extension(lw_terms *terms, lw_op op, lw_term **a, lw_term **b);

#endif
