/* Rules for comparisons and choices. */
#include "term/rules.h"

lw_term *lw_within(lw_terms *terms, lw_term *a, uint64_t low, uint64_t high)
{
    uint64_t mask = lw_mask(a->width), sign = lw_sign_bit(a->width);
    uint64_t end = (high + 1) & mask, count = (end - low) & mask;
    low &= mask;
    if (count == 0)
        return lw_const(terms, 1, 1);
    if (count == 1)
        return lw_binary_const(terms, LW_OP_EQ, a, low);
    if (count == mask)
        return lw_not(terms, lw_binary_const(terms, LW_OP_EQ, a, end));
    if (low == 0 || (low == sign && end != 0))
        return lw_binary_const(terms, low ? LW_OP_SLT : LW_OP_ULT, a, end);
    if (end == 0 || end == sign)
        return lw_not(terms, lw_binary_const(terms, end ? LW_OP_SLT : LW_OP_ULT, a, low));
    if (count > sign)
        return lw_not(terms, lw_within(terms, a, end, low - 1));
    return lw_binary_const(terms, LW_OP_ULT, lw_binary_const(terms, LW_OP_ADD, a, -low), count);
}

lw_term *lw_bounded_by(lw_term *condition, lw_range *values)
{
    lw_term *inverse = lw_negated(condition), *test = inverse ? inverse : condition;
    if (!lw_has_const(test, LW_OP_EQ) && !lw_has_const(test, LW_OP_ULT) &&
        !lw_has_const(test, LW_OP_SLT))
        return NULL;
    uint64_t limit = test->operands[1]->value, addend;
    uint64_t low = test->op == LW_OP_SLT ? lw_sign_bit(test->operand_width) : 0;
    if (test->op == LW_OP_EQ)
        low = limit++;
    lw_term *part = lw_split_constant(test->operands[0], &addend);
    *values = lw_range_between((inverse ? limit : low) - addend,
                               (inverse ? low : limit) - 1 - addend, test->operand_width);
    return part;
}

/* One test for two, if `second` starts inside `first` or right after it. */
static lw_term *join_intervals(lw_terms *terms, lw_term *part, lw_range first, lw_range second)
{
    uint64_t mask = lw_mask(part->width), start = (second.low - first.low) & mask;
    if (start > 0 && start - 1 > first.span)
        return NULL;
    uint64_t span = second.span > mask - start ? mask : LW_MAX(first.span, start + second.span);
    return lw_within(terms, part, first.low, first.low + span);
}

/* a < b || a == b, and a >= b || a == b. */
static lw_term *absorb_equality(lw_terms *terms, lw_term *order, lw_term *other)
{
    lw_term *inverse = lw_negated(order), *less = inverse ? inverse : order;
    if ((less->op != LW_OP_ULT && less->op != LW_OP_SLT) ||
        lw_eq(terms, less->operands[0], less->operands[1]) != other)
        return NULL;
    if (inverse)
        return order;
    return lw_not(terms, lw_binary(terms, less->op, less->operands[1], less->operands[0]));
}

lw_term *lw_simplify_either(lw_terms *terms, lw_term *term)
{
    if (!lw_may_descend(terms))
        return NULL;
    lw_range values[2];
    lw_term *part = lw_bounded_by(term->operands[0], &values[0]);
    bool same_part = part && part == lw_bounded_by(term->operands[1], &values[1]);
    lw_term *joined = NULL;
    for (unsigned i = 0; i < 2 && !joined; i++)
        joined = same_part ? join_intervals(terms, part, values[i], values[!i])
                           : absorb_equality(terms, term->operands[i], term->operands[!i]);
    return joined;
}

/* The offsets from `area` that are its own: a region's bytes, or those near the top of the stack.
 */
static bool own_offsets(lw_term *area, int64_t *low, int64_t *high)
{
    const int64_t stack_size = 1 << 20;
    if (!area || area->op != LW_OP_SYMBOL)
        return false;
    bool is_stack = area->symbol->kind == LW_SYMBOL_STACK;
    *low = is_stack ? -stack_size : 0;
    *high = is_stack ? 0 : (int64_t)(area->symbol->extent & INT32_MAX) - 1;
    return is_stack || (area->symbol->kind == LW_SYMBOL_REGION && *high >= 0);
}

/* Whether `a == b` would make two areas overlap. */
static bool are_in_different_areas(lw_term *a, lw_term *b)
{
    uint64_t offsets[2];
    int64_t low[2], high[2];
    lw_term *areas[] = {lw_split_constant(a, &offsets[0]), lw_split_constant(b, &offsets[1])};
    int64_t gap = (int64_t)(offsets[0] - offsets[1]);
    return areas[0] != areas[1] && own_offsets(areas[0], &low[0], &high[0]) &&
           own_offsets(areas[1], &low[1], &high[1]) && low[0] - high[1] <= gap &&
           gap <= high[0] - low[1];
}

static lw_term *equals_constant(lw_terms *terms, lw_term *a, uint64_t value)
{
    lw_term *x = a->operands[0], *y = a->operands[1];
    if (a->op == LW_OP_XOR && lw_is_const(y))
        return lw_binary_const(terms, LW_OP_EQ, x, value ^ y->value);
    if (a->op == LW_OP_XOR && value == 0)
        return lw_eq(terms, x, y);
    if (a->op == LW_OP_BSWAP)
        return lw_binary_const(terms, LW_OP_EQ, x, lw_op_compute(a->operation, value, 0, 0));
    if (lw_has_const(a, LW_OP_AND) && value == y->value && lw_is_power_of_two(value))
        return lw_not(terms, lw_binary_const(terms, LW_OP_EQ, a, 0));
    if (a->op == LW_OP_ITE && (lw_is_const(y) || lw_is_const(a->operands[2])))
        return lw_ite(terms, x, lw_binary_const(terms, LW_OP_EQ, y, value),
                      lw_binary_const(terms, LW_OP_EQ, a->operands[2], value));
    return NULL;
}

/* Solves coefficient * atom == value, if the atom's range leaves at most one solution. */
static lw_term *solve_multiple(lw_terms *terms, lw_summand multiple, uint64_t value)
{
    lw_term *atom = multiple.atom;
    unsigned shift = (unsigned)__builtin_ctzll(multiple.coefficient);
    uint64_t period = lw_mask(atom->width) >> shift;
    if (value & lw_mask(shift))
        return lw_const(terms, 0, 1);
    if (atom->range.span > period)
        return NULL;
    uint64_t residue = (value >> shift) * lw_odd_inverse(multiple.coefficient >> shift);
    uint64_t low = atom->range.low;
    return lw_binary_const(terms, LW_OP_EQ, atom, low + ((residue - low) & period));
}

/* Divides an equation `sum == 0` by a power of two that all of it shares, if it cannot overflow:
 * `4*i == 4*j` is `i == j`. */
static void cancel_factor(lw_linear *sum)
{
    unsigned width = sum->width;
    uint64_t bits = sum->constant;
    __uint128_t magnitude = 0;
    for (unsigned i = 0; i <= sum->count && magnitude < lw_sign_bit(width); i++) {
        bool is_constant = i == sum->count;
        uint64_t factor = is_constant ? sum->constant : sum->summands[i].coefficient;
        lw_range range = is_constant ? lw_range_exactly(1, width) : sum->summands[i].atom->range;
        __int128_t low = (__int128_t)lw_signed(factor, width) * lw_range_smin(range, width);
        __int128_t high = (__int128_t)lw_signed(factor, width) * lw_range_smax(range, width);
        magnitude += (__uint128_t)LW_MAX(LW_MAX(low, -low), LW_MAX(high, -high));
        bits |= factor;
    }
    if (magnitude >= lw_sign_bit(width))
        return;
    unsigned shift = lw_trailing_zeros(bits) % 64;
    sum->constant = (uint64_t)(lw_signed(sum->constant, width) >> shift) & lw_mask(width);
    for (lw_summand *next = sum->summands; next < sum->summands + sum->count; next++)
        next->coefficient =
            (uint64_t)(lw_signed(next->coefficient, width) >> shift) & lw_mask(width);
}

/* An equation has its positive summands on one side and the rest on the other, so that all the
 * ways to write it are one term. */
static lw_term *balance(lw_terms *terms, lw_term *a, lw_term *b)
{
    unsigned width = a->width;
    lw_linear difference = lw_linear_of(a);
    lw_linear_add(&difference, b, UINT64_MAX);
    if (difference.count == 0)
        return lw_const(terms, difference.constant == 0, 1);
    if (difference.count > LW_LINEAR_MAX)
        return NULL;

    cancel_factor(&difference);
    uint64_t sign = lw_signed(difference.summands[0].coefficient, width) < 0 ? UINT64_MAX : 1;
    lw_linear sides[2] = {{.width = width}, {.width = width}};
    sides[1].constant = -sign * difference.constant & lw_mask(width);
    for (unsigned i = 0; i < difference.count; i++) {
        uint64_t coefficient = sign * difference.summands[i].coefficient & lw_mask(width);
        bool right = coefficient > lw_sign_bit(width);
        lw_linear_add(&sides[right], difference.summands[i].atom,
                      right ? -coefficient : coefficient);
    }
    lw_term *left = lw_linear_term(terms, &sides[0]), *right = lw_linear_term(terms, &sides[1]);
    if (difference.count == 1 && left->op == LW_OP_MUL && sides[0].summands[0].coefficient != 1) {
        lw_term *solved = solve_multiple(terms, sides[0].summands[0], sides[1].constant);
        if (solved)
            return solved;
    }
    bool unchanged = (left == a && right == b) || (left == b && right == a);
    return unchanged ? NULL : lw_eq(terms, left, right);
}

lw_term *lw_simplify_eq(lw_terms *terms, lw_term *term)
{
    lw_term *a = term->operands[0], *b = term->operands[1];
    if (a == b)
        return lw_const(terms, 1, 1);
    if (a->width == 1)
        return lw_xor(terms, a, lw_not(terms, b));
    if (are_in_different_areas(a, b))
        return lw_const(terms, 0, 1);
    if (lw_strip_extension(terms, LW_OP_ZEXT, &a, &b) ||
        lw_strip_extension(terms, LW_OP_SEXT, &a, &b))
        return lw_eq(terms, a, b);
    if (!lw_may_descend(terms))
        return NULL;
    if (lw_is_sum(a) || lw_is_sum(b))
        return balance(terms, a, b);
    return lw_is_const(b) ? equals_constant(terms, a, b->value) : NULL;
}

lw_term *lw_simplify_less(lw_terms *terms, lw_term *term)
{
    lw_term *a = term->operands[0], *b = term->operands[1];
    lw_op op = term->op;
    uint64_t least = op == LW_OP_SLT ? lw_sign_bit(a->width) : 0, mask = lw_mask(a->width);
    if (a == b)
        return lw_const(terms, 0, 1);
    if (lw_is_const(a)) /* not the greatest value, or the range would have decided */
        return lw_not(terms, lw_binary_const(terms, op, b, a->value + 1));
    uint64_t addends[2];
    if (lw_split_constant(a, &addends[0]) == lw_split_constant(b, &addends[1]))
        return lw_within(terms, a, least, least - 1 - (addends[1] - addends[0])); /* no wrap */
    if (op == LW_OP_SLT && lw_is_nonnegative(a) && lw_is_nonnegative(b))
        return lw_ult(terms, a, b);
    if (lw_strip_extension(terms, LW_OP_SEXT, &a, &b) ||
        (op == LW_OP_ULT && lw_strip_extension(terms, LW_OP_ZEXT, &a, &b)))
        return lw_binary(terms, op, a, b);
    if (lw_is_value(b, (least + 1) & mask))
        return lw_binary_const(terms, LW_OP_EQ, a, least);
    if (lw_is_value(b, (least - 1) & mask))
        return lw_ne(terms, a, b);
    return NULL;
}

static lw_term *choose_truth(lw_terms *terms, lw_term *condition, lw_term *then, lw_term *otherwise)
{
    if (lw_is_const(then))
        return then->value ? lw_or(terms, condition, otherwise)
                           : lw_and(terms, lw_not(terms, condition), otherwise);
    if (lw_is_const(otherwise))
        return otherwise->value ? lw_or(terms, lw_not(terms, condition), then)
                                : lw_and(terms, condition, then);
    return NULL;
}

lw_term *lw_simplify_ite(lw_terms *terms, lw_term *term)
{
    lw_term *condition = term->operands[0], *then = term->operands[1],
            *otherwise = term->operands[2];
    if (then == otherwise || lw_is_const(condition))
        return lw_is_value(condition, 0) ? otherwise : then;
    if (lw_negated(condition))
        return lw_ternary(terms, LW_OP_ITE, lw_negated(condition), otherwise, then);
    if (then->op == LW_OP_ITE && then->operands[0] == condition)
        return lw_ite(terms, condition, then->operands[1], otherwise);
    if (otherwise->op == LW_OP_ITE && otherwise->operands[0] == condition)
        return lw_ite(terms, condition, then, otherwise->operands[2]);
    if (term->width == 1)
        return choose_truth(terms, condition, then, otherwise);
    if (lw_is_value(then, 1) && lw_is_value(otherwise, 0))
        return lw_zext(terms, condition, term->width);
    if (lw_is_value(then, 0) && lw_is_value(otherwise, 1))
        return lw_zext(terms, lw_not(terms, condition), term->width);
    return NULL;
}
