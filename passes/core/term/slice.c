/* Rules for the operations that change a width: extensions, extracts and concatenation. */
#include "term/rules.h"

static bool is_extension(lw_term *term)
{
    return term->op == LW_OP_ZEXT || term->op == LW_OP_SEXT;
}

bool lw_strip_extension(lw_terms *terms, lw_op op, lw_term **a, lw_term **b)
{
    lw_term *wide = *a, *other = *b;
    if (wide->op != op)
        return false;
    unsigned width = wide->operand_width;
    if (other->op == op && other->operand_width == width)
        *b = other->operands[0];
    else if (lw_is_const(other) &&
             lw_op_compute(wide->operation, other->value & lw_mask(width), 0, 0) == other->value)
        *b = lw_const(terms, other->value, width);
    else
        return false;
    *a = wide->operands[0];
    return true;
}

/* `sum` over atoms that have been brought to `width` by `op`. */
static lw_term *convert_sum(lw_terms *terms, lw_op op, const lw_linear *sum, uint64_t constant,
                            unsigned width)
{
    lw_term *result = lw_const(terms, constant, width);
    for (unsigned i = 0; i < sum->count; i++) {
        lw_term *atom = lw_convert(terms, op, sum->summands[i].atom, width);
        uint64_t factor = (uint64_t)lw_signed(sum->summands[i].coefficient, sum->width);
        result = lw_add(terms, result, lw_binary_const(terms, LW_OP_MUL, atom, factor));
    }
    return result;
}

/* An extension of a sum that cannot overflow is the sum of the extensions. */
static lw_term *extend_sum(lw_terms *terms, lw_term *term)
{
    if (!lw_is_sum(term->operands[0]) || !lw_may_descend(terms))
        return NULL;
    lw_linear sum = lw_linear_of(term->operands[0]);
    unsigned width = sum.width;
    bool is_signed = term->op == LW_OP_SEXT;
    __int128_t low = lw_signed(sum.constant, width), high = low;
    for (unsigned i = 0; i < sum.count; i++) {
        lw_range range = sum.summands[i].atom->range;
        __int128_t factor = lw_signed(sum.summands[i].coefficient, width);
        __int128_t first =
            is_signed ? lw_range_smin(range, width) : (__int128_t)lw_range_umin(range, width);
        __int128_t last =
            is_signed ? lw_range_smax(range, width) : (__int128_t)lw_range_umax(range, width);
        low += LW_MIN(factor * first, factor * last);
        high += LW_MAX(factor * first, factor * last);
        if (high - low > lw_mask(width))
            return NULL;
    }
    __int128_t least = is_signed ? -(__int128_t)lw_sign_bit(width) : 0;
    if (low < least || high > least + lw_mask(width))
        return NULL;
    return convert_sum(terms, term->op, &sum, (uint64_t)lw_signed(sum.constant, width),
                       term->width);
}

/* `term`, whose operand is an ITE of two constants, applied to each. */
static lw_term *convert_choice(lw_terms *terms, lw_term *term)
{
    lw_term *choice = term->operands[0];
    if (choice->op != LW_OP_ITE || !lw_is_const(choice->operands[1]) ||
        !lw_is_const(choice->operands[2]))
        return NULL;
    return lw_ite(terms, choice->operands[0],
                  lw_apply(terms, term->operation, choice->operands[1], NULL, NULL),
                  lw_apply(terms, term->operation, choice->operands[2], NULL, NULL));
}

lw_term *lw_simplify_zext(lw_terms *terms, lw_term *term)
{
    lw_term *a = term->operands[0];
    if (a->width == term->width)
        return a;
    bool is_low_bits = a->op == LW_OP_NARROW || (a->op == LW_OP_EXTRACT && a->immediate == 0);
    if (a->op == LW_OP_ZEXT ||
        (is_low_bits && a->operand_width <= term->width &&
         lw_range_umax(a->operands[0]->range, a->operand_width) <= lw_mask(a->width)))
        return lw_zext(terms, a->operands[0], term->width);
    return a->op == LW_OP_ITE ? convert_choice(terms, term) : extend_sum(terms, term);
}

lw_term *lw_simplify_sext(lw_terms *terms, lw_term *term)
{
    lw_term *a = term->operands[0];
    if (a->width == term->width)
        return a;
    if (a->op == LW_OP_SEXT || a->op == LW_OP_NARROW)
        return lw_sext(terms, a->operands[0], term->width);
    if (lw_is_nonnegative(a))
        return lw_zext(terms, a, term->width);
    return a->op == LW_OP_ITE ? convert_choice(terms, term) : extend_sum(terms, term);
}

static lw_term *extract_extension(lw_terms *terms, lw_term *a, unsigned low, unsigned width)
{
    lw_term *inner = a->operands[0];
    if (low + width <= inner->width)
        return lw_extract(terms, inner, low, width);
    low = LW_MIN(low, inner->width - 1U); /* zeros above it were folded by the range */
    return lw_convert(terms, a->op, lw_extract(terms, inner, low, inner->width - low), width);
}

static lw_term *extract_concat(lw_terms *terms, lw_term *a, unsigned low, unsigned width)
{
    lw_term *upper = a->operands[0], *lower = a->operands[1];
    if (low >= lower->width)
        return lw_extract(terms, upper, low - lower->width, width);
    if (low + width <= lower->width)
        return lw_extract(terms, lower, low, width);
    return lw_concat(terms, lw_extract(terms, upper, 0, low + width - lower->width),
                     lw_extract(terms, lower, low, lower->width - low));
}

/* Whether taking some of its bits is likely to leave something simpler. */
static bool splits_well(lw_term *term)
{
    return lw_is_const(term) || is_extension(term) || term->op == LW_OP_CONCAT;
}

/* Moves an extract into an operation that treats each bit alike. */
static lw_term *extract_operands(lw_terms *terms, lw_term *a, unsigned low, unsigned width)
{
    lw_term *const *pair = a->operands + (a->op == LW_OP_ITE);
    if (!lw_may_descend(terms) || !(splits_well(pair[0]) || splits_well(pair[1])))
        return NULL;
    lw_term *first = lw_extract(terms, pair[0], low, width);
    lw_term *second = lw_extract(terms, pair[1], low, width);
    return a->op == LW_OP_ITE ? lw_ite(terms, a->operands[0], first, second)
                              : lw_binary(terms, a->op, first, second);
}

static lw_term *extract_sum(lw_terms *terms, lw_term *a, unsigned low, unsigned width)
{
    if (!lw_is_sum(a) || !lw_may_descend(terms))
        return NULL;
    lw_linear sum = lw_linear_of(a);
    if (low == 0)
        return convert_sum(terms, LW_OP_EXTRACT, &sum, sum.constant, width);
    unsigned shift = lw_trailing_zeros(sum.summands[0].coefficient);
    if (a->op == LW_OP_MUL && lw_is_power_of_two(a->operands[1]->value) && shift <= low)
        return lw_extract(terms, a->operands[0], low - shift, width);
    return NULL;
}

lw_term *lw_simplify_extract(lw_terms *terms, lw_term *term)
{
    lw_term *a = term->operands[0];
    unsigned low = term->immediate, width = term->width;
    if (width == a->width)
        return a;
    switch (a->op) {
    case LW_OP_EXTRACT:
    case LW_OP_NARROW:
        return lw_extract(terms, a->operands[0], low + a->immediate, width);
    case LW_OP_ZEXT:
    case LW_OP_SEXT:
        return extract_extension(terms, a, low, width);
    case LW_OP_CONCAT:
        return extract_concat(terms, a, low, width);
    case LW_OP_LSHR:
    case LW_OP_ASHR:
        if (lw_is_const(a->operands[1]) && a->operands[1]->value + low + width <= a->width)
            return lw_extract(terms, a->operands[0], low + (unsigned)a->operands[1]->value, width);
        return NULL;
    case LW_OP_AND:
    case LW_OP_OR:
    case LW_OP_XOR:
    case LW_OP_ITE:
        return extract_operands(terms, a, low, width);
    default:
        return extract_sum(terms, a, low, width);
    }
}

/* One extract for both, if `lower` is the bits just below those that `upper` takes. */
static lw_term *join_extracts(lw_terms *terms, lw_term *upper, lw_term *lower)
{
    if (upper->op != LW_OP_EXTRACT || upper->immediate < lower->width || !lw_may_descend(terms))
        return NULL;
    unsigned low = upper->immediate - lower->width;
    if (lw_extract(terms, upper->operands[0], low, lower->width) != lower)
        return NULL;
    return lw_extract(terms, upper->operands[0], low, upper->width + lower->width);
}

lw_term *lw_simplify_concat(lw_terms *terms, lw_term *term)
{
    lw_term *upper = term->operands[0], *lower = term->operands[1];
    if (lw_is_value(upper, 0))
        return lw_zext(terms, lower, term->width);
    if (upper->op == LW_OP_ZEXT)
        return lw_zext(terms, lw_concat(terms, upper->operands[0], lower), term->width);
    if (upper->op == LW_OP_ASHR && upper->operands[0] == lower &&
        lw_is_value(upper->operands[1], lower->width - 1U))
        return lw_sext(terms, lower, term->width);
    if (lower->op != LW_OP_CONCAT)
        return join_extracts(terms, upper, lower);
    lw_term *middle = lower->operands[0];
    lw_term *joined = lw_is_const(upper) && lw_is_const(middle)
                          ? lw_concat(terms, upper, middle)
                          : join_extracts(terms, upper, middle);
    return joined ? lw_concat(terms, joined, lower->operands[1]) : NULL;
}
