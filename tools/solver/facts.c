/* Learning pushes a range down from a condition into its operands. Asking computes one back up. */
#include "solver/facts.h"

#include "solver/work.h"
#include "support/bits.h"
#include "term/linear.h"

enum {
    FUEL = 64,      /* terms that one question may look at */
    MOST_DEPTH = 8, /* that one condition is followed to */
};

static bool is_comparison(lw_term *term)
{
    return term->op == LW_OP_EQ || term->op == LW_OP_ULT || term->op == LW_OP_SLT;
}

typedef enum {
    BELOW = 1,
    EQUAL = 2,
    ABOVE = 4,
} order;

/* The orders that are left for a and b, by what is known about their comparisons. */
static unsigned possible_orders(lw_facts *facts, lw_op less, lw_term *a, lw_term *b)
{
    lw_term *tests[] = {lw_binary(facts->terms, less, a, b), lw_eq(facts->terms, a, b),
                        lw_binary(facts->terms, less, b, a)};
    unsigned possible = BELOW | EQUAL | ABOVE;
    for (unsigned i = 0; i < LW_COUNT(tests); i++) {
        const lw_range *truth = lw_facts_about(facts, tests[i]);
        if (!truth->span)
            possible &= truth->low ? 1U << i : ~(1U << i);
    }
    return possible;
}

static lw_range compare_by_order(lw_facts *facts, lw_term *test)
{
    order wanted = test->op == LW_OP_EQ ? EQUAL : BELOW;
    for (lw_op less = LW_OP_ULT; less <= LW_OP_SLT; less++) {
        if (test->op != LW_OP_EQ && test->op != less)
            continue;
        unsigned possible = possible_orders(facts, less, test->operands[0], test->operands[1]);
        if (possible == wanted || !(possible & wanted))
            return lw_range_exactly(possible == wanted, 1);
    }
    return lw_range_any(1);
}

/* Each operand but the first gets half of the fuel that is left: sums lean to the left. */
static lw_range range_with(lw_facts *facts, lw_term *term, unsigned *fuel)
{
    lw_range range = *lw_facts_about(facts, term), operands[LW_MAX_OPERANDS];
    if (!range.span || term->op < LW_OP_ADD || !*fuel)
        return range;
    --*fuel;
    lw_work += 6;
    bool narrower = false;
    for (unsigned i = lw_ops[term->op].arity; i-- > 0;) {
        unsigned reserve = i ? *fuel / 2 : 0;
        *fuel -= reserve;
        operands[i] = range_with(facts, term->operands[i], fuel);
        *fuel += reserve;
        narrower |= memcmp(&operands[i], &term->operands[i]->range, sizeof range) != 0;
    }
    lw_range met = range;
    if (narrower && lw_range_meet(&met, lw_range_compute(term->operation, operands), term->width))
        return met;
    return range;
}

lw_range lw_facts_range(lw_facts *facts, lw_term *term)
{
    unsigned fuel = facts->learned.count ? FUEL : 0;
    lw_range range = range_with(facts, term, &fuel);
    if (range.span && facts->learned.count && is_comparison(term) &&
        !lw_is_const(term->operands[1]))
        return compare_by_order(facts, term);
    return range;
}

static void narrow(lw_facts *facts, lw_term *term, lw_range range, unsigned depth);

static void narrow_order(lw_facts *facts, lw_term *test, bool holds, unsigned depth)
{
    lw_term *low = test->operands[!holds], *high = test->operands[holds];
    unsigned width = low->width;
    bool is_signed = test->op == LW_OP_SLT;
    lw_range lows = lw_facts_range(facts, low), highs = lw_facts_range(facts, high);
    uint64_t first = is_signed ? lw_sign_bit(width) : 0;
    uint64_t least = is_signed ? (uint64_t)lw_range_smin(lows, width) : lw_range_umin(lows, width);
    uint64_t most = is_signed ? (uint64_t)lw_range_smax(highs, width) : lw_range_umax(highs, width);
    narrow(facts, low, lw_range_between(first, most - holds, width), depth);
    narrow(facts, high, lw_range_between(least + holds, first - 1, width), depth);
}

static void narrow_comparison(lw_facts *facts, lw_term *test, bool holds, unsigned depth)
{
    lw_term *a = test->operands[0], *b = test->operands[1];
    lw_range values;
    lw_term *bounded = lw_bounded_by(test, &values);
    if (bounded) {
        if (!holds)
            values = lw_range_between(values.low + values.span + 1, values.low - 1, a->width);
        narrow(facts, bounded, values, depth);
    } else if (test->op != LW_OP_EQ) {
        narrow_order(facts, test, holds, depth);
    } else if (holds) {
        narrow(facts, a, lw_facts_range(facts, b), depth);
        narrow(facts, b, lw_facts_range(facts, a), depth);
        narrow(facts, lw_sub(facts->terms, a, b), lw_range_exactly(0, a->width), depth);
        narrow(facts, lw_sub(facts->terms, b, a), lw_range_exactly(0, a->width), depth);
    }
}

/* The range of `op` of a value in `range` and the number `b`. */
static lw_range transformed(lw_op op, lw_range range, uint64_t b, unsigned from, unsigned to)
{
    const lw_range operands[LW_MAX_OPERANDS] = {range, lw_range_exactly(b, from)};
    return lw_range_compute((lw_operation){op, to, from, 0}, operands);
}

/* The values whose bits from `low_bit` up are in `range`, which is `width` wide. */
static lw_range placed(lw_range range, unsigned width, unsigned low_bit, unsigned whole)
{
    lw_range result =
        lw_range_with_bits((range.zeros | range.ones) << low_bit, range.ones << low_bit, whole);
    if (low_bit + width >= whole)
        lw_range_meet(&result,
                      lw_range_between(lw_range_umin(range, width) << low_bit,
                                       lw_range_umax(range, width) << low_bit | lw_mask(low_bit),
                                       whole),
                      whole);
    return result;
}

static void narrow_bitwise(lw_facts *facts, lw_term *term, lw_range range, unsigned depth)
{
    for (unsigned i = 0; i < 2; i++) {
        const lw_range *other = lw_facts_about(facts, term->operands[!i]);
        uint64_t telling = term->op == LW_OP_AND ? range.ones | (range.zeros & other->ones)
                                                 : range.zeros | (range.ones & other->zeros);
        if (telling)
            narrow(facts, term->operands[i], lw_range_with_bits(telling, range.ones, term->width),
                   depth);
    }
}

static void narrow_choice(lw_facts *facts, lw_term *choice, lw_range range, unsigned depth)
{
    for (unsigned arm = 1; arm <= 2; arm++) {
        lw_range met = *lw_facts_about(facts, choice->operands[arm]);
        if (!lw_range_meet(&met, range, choice->width)) {
            narrow(facts, choice->operands[0], lw_range_exactly(arm == 2, 1), depth);
            narrow(facts, choice->operands[3 - arm], range, depth);
            return;
        }
    }
}

static void narrow_by_constant(lw_facts *facts, lw_term *term, lw_range range, unsigned depth)
{
    lw_term *a = term->operands[0];
    uint64_t b = term->operands[1]->value;
    unsigned width = term->width;
    if (term->op == LW_OP_ADD || term->op == LW_OP_XOR)
        narrow(facts, a, transformed(term->op, range, term->op == LW_OP_ADD ? -b : b, width, width),
               depth);
    else if (term->op == LW_OP_LSHR)
        narrow(facts, a, placed(range, width, (unsigned)b, width), depth);
    else if (term->op == LW_OP_MUL &&
             lw_range_umax(lw_facts_range(facts, a), width) <= lw_mask(width) / b)
        narrow(facts, a, transformed(LW_OP_UDIV, range, b, width, width), depth);
}

static void narrow_operands(lw_facts *facts, lw_term *term, lw_range range, unsigned depth)
{
    lw_term *a = term->operands[0];
    unsigned width = term->width;
    if (is_comparison(term))
        narrow_comparison(facts, term, range.low, depth);
    else if (term->op == LW_OP_AND || term->op == LW_OP_OR)
        narrow_bitwise(facts, term, range, depth);
    else if (term->op == LW_OP_ITE)
        narrow_choice(facts, term, range, depth);
    else if (term->op == LW_OP_ZEXT || term->op == LW_OP_SEXT)
        narrow(facts, a, transformed(LW_OP_EXTRACT, range, 0, width, a->width), depth);
    else if (term->op == LW_OP_EXTRACT)
        narrow(facts, a, placed(range, width, term->immediate, a->width), depth);
    else if (term->op == LW_OP_BSWAP)
        narrow(facts, a, transformed(LW_OP_BSWAP, range, 0, width, width), depth);
    else if (lw_ops[term->op].arity == 2 && term->op != LW_OP_READ &&
             lw_is_const(term->operands[1]))
        narrow_by_constant(facts, term, range, depth);
}

static void narrow(lw_facts *facts, lw_term *term, lw_range range, unsigned depth)
{
    lw_range known = *lw_facts_about(facts, term), met = known;
    bool is_possible = lw_range_meet(&met, range, term->width);
    facts->is_contradicted |= !is_possible;
    if (!is_possible || memcmp(&met, &known, sizeof met) == 0)
        return;
    LW_EXTEND(facts->latest, term->id + 1);
    LW_PUSH(facts->learned, {term, met, facts->latest.items[term->id]});
    facts->latest.items[term->id] = (uint32_t)facts->learned.count;
    facts->pinned |= !met.span && term->width > 1;
    if (depth < MOST_DEPTH && term->op >= LW_OP_ADD)
        narrow_operands(facts, term, met, depth + 1);
}

void lw_facts_learn(lw_facts *facts, lw_term *condition)
{
    narrow(facts, condition, lw_range_exactly(1, 1), 0);
}

void lw_facts_undo(lw_facts *facts, size_t count)
{
    while (facts->learned.count > count) {
        lw_fact fact = LW_POP(facts->learned);
        facts->latest.items[fact.term->id] = fact.previous;
    }
}

void lw_facts_free(lw_facts *facts)
{
    free(facts->learned.items);
    free(facts->latest.items);
}
