/* Sums, products and quotients. */
#include "term/rules.h"

static void add_summand(lw_linear *linear, lw_term *atom, uint64_t coefficient)
{
    lw_summand *at = linear->summands, *end = at + linear->count;
    while (at < end && at->atom != atom && at->atom->hash <= atom->hash)
        at++;
    bool present = at < end && at->atom == atom;
    coefficient = (coefficient + (present ? at->coefficient : 0)) & lw_mask(linear->width);
    if (present && !coefficient) {
        memmove(at, at + 1, (size_t)(end - at - 1) * sizeof *at);
        linear->count--;
    } else if (present) {
        at->coefficient = coefficient;
    } else if (coefficient) {
        memmove(at + 1, at, (size_t)(end - at) * sizeof *at);
        *at = (lw_summand){atom, coefficient};
        linear->count++;
    }
}

static void add_multiple(lw_linear *linear, lw_term *term, uint64_t factor)
{
    if (lw_is_const(term))
        linear->constant = (linear->constant + factor * term->value) & lw_mask(linear->width);
    else if (lw_has_const(term, LW_OP_MUL))
        add_summand(linear, term->operands[0], factor * term->operands[1]->value);
    else
        add_summand(linear, term, factor);
}

bool lw_linear_add(lw_linear *linear, lw_term *term, uint64_t factor)
{
    if (linear->count > LW_LINEAR_MAX)
        return false;
    /* The limit holds by construction, except for a term from a file. */
    unsigned room = LW_LINEAR_MAX - 1;
    while (term->op == LW_OP_ADD && term->immediate != LW_SUM_CLOSED &&
           (lw_is_const(term->operands[1]) || room-- > 0)) {
        add_multiple(linear, term->operands[1], factor);
        term = term->operands[0];
    }
    add_multiple(linear, term, factor);
    return true;
}

lw_linear lw_linear_of(lw_term *term)
{
    lw_linear linear = {.width = term->width};
    lw_linear_add(&linear, term, 1);
    return linear;
}

bool lw_has_summand(lw_term *sum, lw_term *atom)
{
    lw_linear linear = lw_linear_of(sum);
    for (unsigned i = 0; i < linear.count; i++)
        if (linear.summands[i].atom == atom)
            return linear.summands[i].coefficient == 1;
    return false;
}

static lw_term *node(lw_terms *terms, lw_op op, unsigned immediate, lw_term *a, lw_term *b)
{
    lw_operation operation = {.op = op, .width = a->width, .immediate = immediate};
    return lw_intern(terms, &(struct lw_term){.operation = operation, .operands = {a, b}});
}

static lw_term *chain(lw_terms *terms, const lw_summand *summands, unsigned count)
{
    lw_term *sum = NULL;
    for (unsigned i = 0; i < count; i++) {
        lw_term *next = summands[i].atom;
        if (summands[i].coefficient != 1)
            next = node(terms, LW_OP_MUL, 0, next,
                        lw_const(terms, summands[i].coefficient, next->width));
        sum = sum ? node(terms, LW_OP_ADD, 0, sum, next) : next;
    }
    return sum;
}

lw_term *lw_join_constant(lw_terms *terms, lw_term *part, uint64_t constant, unsigned width)
{
    if (part && !(constant & lw_mask(width)))
        return part;
    lw_term *addend = lw_const(terms, constant, width);
    if (!part)
        return addend;
    return node(terms, width == 1 ? LW_OP_XOR : LW_OP_ADD, 0, part, addend);
}

lw_term *lw_linear_term(lw_terms *terms, const lw_linear *linear)
{
    unsigned first = LW_MIN(linear->count, LW_LINEAR_MAX);
    lw_term *part = chain(terms, linear->summands, first);
    if (linear->count > first)
        part = node(terms, LW_OP_ADD, LW_SUM_CLOSED, part,
                    chain(terms, linear->summands + first, linear->count - first));
    lw_term *sum = lw_join_constant(terms, part, linear->constant, linear->width);
    return sum->range.span ? sum : lw_const(terms, sum->range.low, sum->width);
}

/* Adds an operand, taking NOT x for -x - 1 so that it can cancel. */
static void add_operand(lw_linear *linear, lw_term *term, uint64_t factor)
{
    lw_term *inverted = lw_negated(term);
    if (inverted)
        linear->constant = (linear->constant - factor) & lw_mask(linear->width);
    lw_linear_add(linear, inverted ? inverted : term, inverted ? -factor : factor);
}

lw_term *lw_simplify_add(lw_terms *terms, lw_term *term)
{
    lw_term *a = term->operands[0], *b = term->operands[1];
    if (term->width == 1)
        return lw_xor(terms, a, b);
    if (lw_is_value(b, 0))
        return a;
    lw_linear sum = {.width = term->width};
    add_operand(&sum, a, 1);
    add_operand(&sum, b, 1);
    return lw_linear_term(terms, &sum);
}

lw_term *lw_simplify_mul(lw_terms *terms, lw_term *term)
{
    lw_term *a = term->operands[0], *b = term->operands[1];
    if (term->width == 1)
        return lw_and(terms, a, b);
    if (!lw_is_const(b))
        return NULL;
    if (b->value == 1)
        return a;
    lw_linear product = {.width = term->width};
    add_operand(&product, a, b->value);
    return lw_linear_term(terms, &product);
}

lw_term *lw_simplify_division(lw_terms *terms, lw_term *term)
{
    lw_term *a = term->operands[0], *b = term->operands[1];
    unsigned width = term->width;
    bool quotient = term->op == LW_OP_UDIV || term->op == LW_OP_SDIV;
    if (term->op == LW_OP_SDIV || term->op == LW_OP_SREM) {
        if (lw_is_nonnegative(a) && lw_is_nonnegative(b))
            return lw_binary(terms, quotient ? LW_OP_UDIV : LW_OP_UREM, a, b);
        if (lw_is_value(b, 1))
            return quotient ? a : lw_const(terms, 0, width);
        return NULL;
    }
    if (lw_is_const(b) && lw_is_power_of_two(b->value))
        return quotient ? lw_binary_const(terms, LW_OP_LSHR, a, lw_trailing_zeros(b->value))
                        : lw_binary_const(terms, LW_OP_AND, a, b->value - 1);
    if (!quotient && lw_range_umax(a->range, width) < lw_range_umin(b->range, width))
        return a;
    if (lw_strip_extension(terms, LW_OP_ZEXT, &a, &b))
        return lw_zext(terms, lw_binary(terms, term->op, a, b), width);
    return NULL;
}

lw_term *lw_simplify_wide_division(lw_terms *terms, lw_term *term)
{
    if (!lw_is_value(term->operands[0], 0))
        return NULL;
    lw_op narrow = term->op == LW_OP_UDIV_WIDE ? LW_OP_UDIV : LW_OP_UREM;
    return lw_binary(terms, narrow, term->operands[1], term->operands[2]);
}
