/* Rules for AND, OR, XOR and the shifts. */
#include "term/rules.h"

static uint64_t possible_bits(lw_term *term)
{
    return ~term->range.zeros & lw_mask(term->width);
}

static bool are_complements(lw_term *a, lw_term *b)
{
    return lw_negated(a) == b || lw_negated(b) == a;
}

/* Whether `pair` is an `op` of `one` and something else. */
static bool is_made_of(lw_term *pair, lw_op op, lw_term *one)
{
    return pair->op == op && (pair->operands[0] == one || pair->operands[1] == one);
}

/* What AND, OR and XOR have in common. */
static lw_term *simplify_bitwise(lw_terms *terms, lw_term *term)
{
    lw_term *a = term->operands[0], *b = term->operands[1];
    if (lw_is_const(b) && lw_has_const(a, term->op))
        return lw_binary(terms, term->op, a->operands[0],
                         lw_binary(terms, term->op, a->operands[1], b));
    if (lw_strip_extension(terms, LW_OP_ZEXT, &a, &b))
        return lw_zext(terms, lw_binary(terms, term->op, a, b), term->width);
    /* Compilers add to an aligned address with OR. */
    if (term->op != LW_OP_AND && lw_is_const(b) && !(possible_bits(a) & b->value))
        return lw_add(terms, a, b);
    return NULL;
}

/* `sum` without the summands that cannot reach the bits of `mask`. */
static lw_term *drop_high_summands(lw_terms *terms, lw_term *sum, uint64_t mask)
{
    uint64_t reach = lw_mask(lw_bit_length(mask));
    lw_linear all = lw_linear_of(sum), kept = {.width = all.width};
    kept.constant = all.constant & reach ? all.constant : 0;
    for (unsigned i = 0; i < all.count; i++)
        if (all.summands[i].coefficient & reach)
            kept.summands[kept.count++] = all.summands[i];
    bool same = kept.count == all.count && kept.constant == all.constant;
    return same ? sum : lw_linear_term(terms, &kept);
}

/* `a`, or something simpler that has the same bits under `mask`. */
static lw_term *under_mask(lw_terms *terms, lw_term *a, uint64_t mask)
{
    if (lw_is_sum(a))
        return drop_high_summands(terms, a, mask);
    if (a->op == LW_OP_SEXT && mask <= lw_mask(a->operand_width))
        return lw_zext(terms, a->operands[0], a->width);
    if (a->op == LW_OP_CONCAT && mask <= lw_mask(a->operands[1]->width))
        return lw_zext(terms, a->operands[1], a->width);
    if ((a->op == LW_OP_OR || a->op == LW_OP_XOR) && lw_may_descend(terms))
        for (unsigned i = 0; i < 2; i++)
            if (!(possible_bits(a->operands[i]) & mask))
                return a->operands[!i];
    return a;
}

static lw_term *simplify_mask(lw_terms *terms, lw_term *a, uint64_t mask)
{
    if (!(possible_bits(a) & ~mask))
        return a;
    if (mask == UINT8_MAX || mask == UINT16_MAX || mask == UINT32_MAX)
        return lw_zext(terms, lw_extract(terms, a, 0, lw_bit_length(mask)), a->width);
    if (a->op == LW_OP_ZEXT)
        return lw_zext(terms, lw_binary_const(terms, LW_OP_AND, a->operands[0], mask), a->width);
    if (lw_has_const(a, LW_OP_LSHR) && lw_is_power_of_two(mask + 1) && lw_may_descend(terms) &&
        a->operands[0]->op == LW_OP_CONCAT)
        return lw_zext(terms, lw_extract(terms, a, 0, lw_bit_length(mask)), a->width);
    lw_term *simpler = under_mask(terms, a, mask);
    return simpler == a ? NULL : lw_binary_const(terms, LW_OP_AND, simpler, mask);
}

lw_term *lw_simplify_and(lw_terms *terms, lw_term *term)
{
    lw_term *a = term->operands[0], *b = term->operands[1], *simpler = NULL;
    if (a == b || is_made_of(a, LW_OP_AND, b) || is_made_of(b, LW_OP_OR, a))
        return a;
    if (is_made_of(b, LW_OP_AND, a) || is_made_of(a, LW_OP_OR, b))
        return b;
    if (are_complements(a, b))
        return lw_const(terms, 0, term->width);
    if (lw_is_const(b)) {
        simpler = simplify_mask(terms, a, b->value);
    } else if (term->width == 1) {
        struct lw_term dual = {.operands = {lw_not(terms, a), lw_not(terms, b)}};
        lw_term *either = lw_simplify_either(terms, &dual);
        simpler = either ? lw_not(terms, either) : NULL;
    }
    return simpler ? simpler : simplify_bitwise(terms, term);
}

lw_term *lw_simplify_or(lw_terms *terms, lw_term *term)
{
    lw_term *a = term->operands[0], *b = term->operands[1];
    if (a == b || !(possible_bits(b) & ~a->range.ones) || is_made_of(a, LW_OP_OR, b) ||
        is_made_of(b, LW_OP_AND, a))
        return a;
    if (is_made_of(b, LW_OP_OR, a) || is_made_of(a, LW_OP_AND, b))
        return b;
    if (are_complements(a, b))
        return lw_const(terms, UINT64_MAX, term->width);
    lw_term *either = term->width == 1 ? lw_simplify_either(terms, term) : NULL;
    return either ? either : simplify_bitwise(terms, term);
}

lw_term *lw_simplify_xor(lw_terms *terms, lw_term *term)
{
    lw_term *a = term->operands[0], *b = term->operands[1];
    if (lw_is_value(b, 0))
        return a;
    if (a == b)
        return lw_const(terms, 0, term->width);
    if (is_made_of(a, LW_OP_XOR, b))
        return a->operands[a->operands[0] == b];
    if (is_made_of(b, LW_OP_XOR, a))
        return b->operands[b->operands[0] == a];
    return simplify_bitwise(terms, term);
}

static lw_term *simplify_right_shift(lw_terms *terms, lw_op op, lw_term *a, unsigned count)
{
    unsigned width = a->width;
    lw_term *(*extend)(lw_terms *, lw_term *, unsigned) = op == LW_OP_LSHR ? lw_zext : lw_sext;
    if (lw_has_const(a, op))
        return lw_binary_const(terms, op, a->operands[0],
                               LW_MIN(a->operands[1]->value + count, width));
    if (a->op == (op == LW_OP_LSHR ? LW_OP_ZEXT : LW_OP_SEXT) && count < a->operand_width)
        return extend(terms, lw_binary_const(terms, op, a->operands[0], count), width);
    if (a->op == LW_OP_CONCAT && count >= a->operands[1]->width)
        return extend(terms, lw_extract(terms, a, count, width - count), width);
    if (lw_has_const(a, LW_OP_MUL) && a->operands[1]->value == UINT64_C(1) << count)
        return extend(terms, lw_extract(terms, a->operands[0], 0, width - count), width);
    return NULL;
}

lw_term *lw_simplify_shift(lw_terms *terms, lw_term *term)
{
    lw_term *a = term->operands[0], *b = term->operands[1];
    unsigned width = term->width;
    if (term->op == LW_OP_ASHR && lw_is_nonnegative(a))
        return lw_binary(terms, LW_OP_LSHR, a, b);
    if (!lw_is_const(b))
        return NULL;
    /* The range has already folded a logical shift by the width or more. */
    uint64_t count = term->op == LW_OP_ROTL ? b->value % width : LW_MIN(b->value, width - 1);
    if (count == 0)
        return a;
    if (count != b->value)
        return lw_binary_const(terms, term->op, a, count);
    if (term->op == LW_OP_SHL)
        return lw_binary_const(terms, LW_OP_MUL, a, UINT64_C(1) << count);
    if (term->op != LW_OP_ROTL)
        return simplify_right_shift(terms, term->op, a, (unsigned)count);
    if (lw_has_const(a, LW_OP_ROTL))
        return lw_binary_const(terms, LW_OP_ROTL, a->operands[0],
                               (a->operands[1]->value + count) % width);
    return NULL;
}

lw_term *lw_simplify_bswap(lw_terms *terms, lw_term *term)
{
    (void)terms;
    lw_term *a = term->operands[0];
    if (term->width == 8)
        return a;
    return a->op == LW_OP_BSWAP ? a->operands[0] : NULL;
}
