/* The constructors: each folds what ranges decide, then tries its operation's rules. */
#include "term/rules.h"

#include <assert.h>

static lw_rule *const rules[LW_OP_COUNT] = {
    [LW_OP_ADD] = lw_simplify_add,
    [LW_OP_MUL] = lw_simplify_mul,
    [LW_OP_UDIV] = lw_simplify_division,
    [LW_OP_UREM] = lw_simplify_division,
    [LW_OP_SDIV] = lw_simplify_division,
    [LW_OP_SREM] = lw_simplify_division,
    [LW_OP_UDIV_WIDE] = lw_simplify_wide_division,
    [LW_OP_UREM_WIDE] = lw_simplify_wide_division,
    [LW_OP_AND] = lw_simplify_and,
    [LW_OP_OR] = lw_simplify_or,
    [LW_OP_XOR] = lw_simplify_xor,
    [LW_OP_SHL] = lw_simplify_shift,
    [LW_OP_LSHR] = lw_simplify_shift,
    [LW_OP_ASHR] = lw_simplify_shift,
    [LW_OP_ROTL] = lw_simplify_shift,
    [LW_OP_BSWAP] = lw_simplify_bswap,
    [LW_OP_EQ] = lw_simplify_eq,
    [LW_OP_ULT] = lw_simplify_less,
    [LW_OP_SLT] = lw_simplify_less,
    [LW_OP_ITE] = lw_simplify_ite,
    [LW_OP_ZEXT] = lw_simplify_zext,
    [LW_OP_SEXT] = lw_simplify_sext,
    [LW_OP_EXTRACT] = lw_simplify_extract,
    [LW_OP_CONCAT] = lw_simplify_concat,
};

lw_term *lw_apply(lw_terms *terms, lw_operation operation, lw_term *a, lw_term *b, lw_term *c)
{
    bool swap = b && lw_ops[operation.op].commutative && !lw_is_const(b) &&
                (lw_is_const(a) || a->hash > b->hash);
    operation.operand_width = a->width;
    struct lw_term shape = {.operation = operation, .operands = {swap ? b : a, swap ? a : b, c}};
    assert(lw_term_is_well_formed(&shape));

    lw_range operands[LW_MAX_OPERANDS];
    for (unsigned i = 0; i < LW_MAX_OPERANDS && shape.operands[i]; i++)
        operands[i] = shape.operands[i]->range;
    shape.range = lw_range_compute(operation, operands);
    if (shape.range.span == 0)
        return lw_const(terms, shape.range.low, shape.width);

    terms->depth++;
    lw_term *simpler = rules[shape.op] ? rules[shape.op](terms, &shape) : NULL;
    terms->depth--;
    return simpler ? simpler : lw_intern(terms, &shape);
}

lw_term *lw_rebuild(lw_terms *terms, lw_term *term, lw_term *const operands[LW_MAX_OPERANDS])
{
    unsigned arity = lw_ops[term->op].arity;
    if (arity == 0)
        return lw_intern(terms, term);
    if (term->op == LW_OP_READ)
        return lw_read(terms, operands[0], operands[1], term->width);
    if (term->op == LW_OP_LOOKUP)
        return lw_lookup(terms, term->table, operands[0], term->width);
    return lw_apply(terms, term->operation, operands[0], arity > 1 ? operands[1] : NULL,
                    arity > 2 ? operands[2] : NULL);
}

lw_term *lw_unary(lw_terms *terms, lw_op op, lw_term *a)
{
    return lw_convert(terms, op, a, a->width);
}

lw_term *lw_binary(lw_terms *terms, lw_op op, lw_term *a, lw_term *b)
{
    bool compares =
        op == LW_OP_EQ || op == LW_OP_ULT || op == LW_OP_SLT || op == LW_OP_FEQ || op == LW_OP_FLT;
    unsigned width = compares ? 1 : a->width + (op == LW_OP_CONCAT ? b->width : 0);
    return lw_apply(terms, (lw_operation){.op = op, .width = width}, a, b, NULL);
}

lw_term *lw_ternary(lw_terms *terms, lw_op op, lw_term *a, lw_term *b, lw_term *c)
{
    return lw_apply(terms, (lw_operation){.op = op, .width = b->width}, a, b, c);
}

lw_term *lw_convert(lw_terms *terms, lw_op op, lw_term *a, unsigned width)
{
    return lw_apply(terms, (lw_operation){.op = op, .width = width}, a, NULL, NULL);
}

lw_term *lw_binary_const(lw_terms *terms, lw_op op, lw_term *a, uint64_t b)
{
    return lw_binary(terms, op, a, lw_const(terms, b, a->width));
}

#define DEFINE_BINARY(name, op)                                                                    \
    lw_term *name(lw_terms *terms, lw_term *a, lw_term *b)                                         \
    {                                                                                              \
        return lw_binary(terms, op, a, b);                                                         \
    }

DEFINE_BINARY(lw_add, LW_OP_ADD)
DEFINE_BINARY(lw_and, LW_OP_AND)
DEFINE_BINARY(lw_or, LW_OP_OR)
DEFINE_BINARY(lw_xor, LW_OP_XOR)
DEFINE_BINARY(lw_eq, LW_OP_EQ)
DEFINE_BINARY(lw_ult, LW_OP_ULT)
DEFINE_BINARY(lw_slt, LW_OP_SLT)

lw_term *lw_sub(lw_terms *terms, lw_term *a, lw_term *b)
{
    return lw_add(terms, a, lw_neg(terms, b));
}

lw_term *lw_neg(lw_terms *terms, lw_term *a)
{
    return lw_binary_const(terms, LW_OP_MUL, a, UINT64_MAX);
}

lw_term *lw_not(lw_terms *terms, lw_term *a)
{
    return lw_binary_const(terms, LW_OP_XOR, a, UINT64_MAX);
}

lw_term *lw_ne(lw_terms *terms, lw_term *a, lw_term *b)
{
    return lw_not(terms, lw_eq(terms, a, b));
}

lw_term *lw_ule(lw_terms *terms, lw_term *a, lw_term *b)
{
    return lw_not(terms, lw_binary(terms, LW_OP_ULT, b, a));
}

lw_term *lw_sle(lw_terms *terms, lw_term *a, lw_term *b)
{
    return lw_not(terms, lw_binary(terms, LW_OP_SLT, b, a));
}

lw_term *lw_ite(lw_terms *terms, lw_term *condition, lw_term *then, lw_term *otherwise)
{
    return lw_ternary(terms, LW_OP_ITE, condition, then, otherwise);
}

lw_term *lw_extract(lw_terms *terms, lw_term *a, unsigned low_bit, unsigned width)
{
    if (width == a->width)
        return a;
    lw_operation extract = {.op = LW_OP_EXTRACT, .width = width, .immediate = low_bit};
    return lw_apply(terms, extract, a, NULL, NULL);
}

lw_term *lw_concat(lw_terms *terms, lw_term *high, lw_term *low)
{
    return lw_binary(terms, LW_OP_CONCAT, high, low);
}

lw_term *lw_zext(lw_terms *terms, lw_term *a, unsigned width)
{
    return width > a->width ? lw_convert(terms, LW_OP_ZEXT, a, width)
                            : lw_extract(terms, a, 0, width);
}

lw_term *lw_sext(lw_terms *terms, lw_term *a, unsigned width)
{
    return width > a->width ? lw_convert(terms, LW_OP_SEXT, a, width)
                            : lw_extract(terms, a, 0, width);
}

lw_term *lw_negated(lw_term *term)
{
    bool is_not = term->op == LW_OP_XOR && lw_is_value(term->operands[1], lw_mask(term->width));
    return is_not ? term->operands[0] : NULL;
}
