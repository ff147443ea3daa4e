/* The phrase for each comparison and logical operation, and for its opposite. */
#include "term/phrase.h"

#include "support/bits.h"

static lw_phrase compare(lw_printer *printer, lw_phrase left, const char *symbol, lw_phrase right)
{
    return lw_phrase_infix(printer, left, symbol, right, LW_BINDS_COMPARISON);
}

static lw_phrase equality(lw_printer *printer, lw_term *a, lw_term *b, bool holds)
{
    lw_phrase left, right;
    unsigned shift;
    if (lw_is_const(b) && lw_phrase_bit_field(printer, a, &left, &shift) &&
        lw_trailing_zeros(b->value) >= shift)
        return compare(printer, left, holds ? "==" : "!=",
                       lw_phrase_number(printer, b->value >> shift, 64, LW_READS_UNSIGNED));
    left = lw_phrase_integer(printer, a);
    if (!lw_is_const(b))
        right = lw_phrase_integer(printer, b);
    else if (left.power >= LW_BINDS_BIT_AND && left.power <= LW_BINDS_BIT_OR &&
             left.reading != LW_READS_SIGNED)
        right = lw_phrase_mask(printer, b->value, 1);
    else
        right = lw_phrase_number(printer, b->value, b->width, left.reading);
    return compare(printer, left, holds ? "==" : "!=", right);
}

/* Compilers compare the bit-field at the top of a word without shifting it down. */
static bool top_field_below(lw_printer *printer, lw_term *word, uint64_t limit, bool holds,
                            lw_phrase *phrase)
{
    if (!printer->name_bits || word->op != LW_OP_READ)
        return false;
    for (unsigned low = 1; low < word->width && low <= lw_trailing_zeros(limit); low++) {
        if (printer->name_bits(printer->context, word, low, word->width - low, phrase)) {
            *phrase = compare(printer, *phrase, holds ? "<" : ">=",
                              lw_phrase_number(printer, limit >> low, 64, LW_READS_UNSIGNED));
            return true;
        }
    }
    return false;
}

/* a < b, with a constant on the right. */
static lw_phrase order(lw_printer *printer, lw_term *a, lw_term *b, lw_reading reading, bool holds)
{
    lw_phrase left = lw_print_as(printer, a, reading), right = lw_print_as(printer, b, reading);
    if (lw_is_const(a))
        return compare(printer, right, holds ? ">" : "<=", left);
    return compare(printer, left, holds ? "<" : ">=", right);
}

/* The values of `subject` from `low` up to `high`, wrapping if `high` is the smaller. */
typedef struct interval {
    lw_term *subject;
    uint64_t low, high;
} interval;

/* Whether a < b, unsigned, says that a value is in an interval that is better shown by its ends. */
static bool interval_of(lw_printer *printer, lw_term *a, lw_term *b, interval *result)
{
    uint64_t offset, mask = lw_mask(a->width);
    if (lw_is_const(a) == lw_is_const(b) || lw_is_value(a, mask) || lw_is_value(b, 0))
        return false;
    lw_term *subject = lw_split_constant(lw_is_const(b) ? a : b, &offset);
    uint64_t low = lw_is_const(b) ? 0 : a->value + 1, high = lw_is_const(b) ? b->value - 1 : mask;
    *result = (interval){subject, (low - offset) & mask, (high - offset) & mask};
    return offset || (lw_print_operand(printer, subject).reading == LW_READS_SIGNED &&
                      lw_may_be_negative(subject));
}

static lw_phrase within(lw_printer *printer, interval interval, bool holds)
{
    unsigned width = interval.subject->width;
    uint64_t mask = lw_mask(width), low = interval.low, high = interval.high;
    bool is_signed =
        lw_print_operand(printer, interval.subject).reading == LW_READS_SIGNED ||
        (width >= 32 && low > high && lw_looks_negative(low, width) && lw_signed(high, width) >= 0);
    lw_reading reading = is_signed ? LW_READS_SIGNED : LW_READS_UNSIGNED;
    uint64_t least = is_signed ? lw_sign_bit(width) : 0, most = (least - 1) & mask;
    if ((low ^ least) > (high ^ least)) { /* it wraps, so what is outside it does not */
        low = (interval.high + 1) & mask;
        high = (interval.low - 1) & mask;
        holds = !holds;
    }

    lw_phrase value = lw_print_as(printer, interval.subject, reading);
    lw_phrase first = lw_phrase_number(printer, low, width, reading);
    lw_phrase last = lw_phrase_number(printer, high, width, reading);
    lw_phrase upper = compare(printer, value, holds ? "<=" : ">", last);
    lw_phrase lower = compare(printer, value, holds ? ">=" : "<", first);
    if (low == least || high == most)
        return low == least ? upper : lower;
    if (holds)
        return lw_phrase_infix(printer, compare(printer, first, "<=", value), "&&", upper,
                               LW_BINDS_AND);
    return lw_phrase_infix(printer, lower, "||", upper, LW_BINDS_OR);
}

static lw_phrase bit_test(lw_printer *printer, lw_term *bit, bool holds)
{
    lw_phrase masked;
    unsigned shift;
    if (!lw_phrase_bit_field(printer, bit, &masked, &shift))
        masked = lw_phrase_infix(printer, lw_phrase_integer(printer, bit->operands[0]), "&",
                                 lw_phrase_mask(printer, UINT64_C(1) << bit->immediate, 64),
                                 LW_BINDS_BIT_AND);
    return compare(printer, masked, holds ? "!=" : "==", (lw_phrase){.text = "0"});
}

static lw_phrase negate(lw_printer *printer, lw_phrase phrase)
{
    return LW_PHRASE(printer, LW_BINDS_PREFIX, LW_READS_UNSIGNED, "!%s",
                     lw_phrase_within(printer, phrase, LW_BINDS_PREFIX));
}

static bool comparison(lw_printer *printer, lw_term *term, bool holds, lw_phrase *phrase)
{
    lw_term *a = term->operands[0], *b = term->operands[1];
    interval interval;
    switch (term->op) {
    case LW_OP_EQ:
        *phrase = equality(printer, a, b, holds);
        return true;
    case LW_OP_ULT:
        if (lw_is_const(b) && top_field_below(printer, a, b->value, holds, phrase))
            return true;
        *phrase = interval_of(printer, a, b, &interval)
                      ? within(printer, interval, holds)
                      : order(printer, a, b, LW_READS_UNSIGNED, holds);
        return true;
    case LW_OP_SLT:
        *phrase = order(printer, a, b, LW_READS_SIGNED, holds);
        return true;
    case LW_OP_FEQ:
        *phrase = compare(printer, lw_print_as(printer, a, LW_READS_FLOAT),
                          holds ? "==" : "!=", lw_print_as(printer, b, LW_READS_FLOAT));
        return true;
    case LW_OP_FLT: /* with a NaN, `>=` is not the opposite */
        *phrase = order(printer, a, b, LW_READS_FLOAT, true);
        if (!holds)
            *phrase = negate(printer, *phrase);
        return true;
    case LW_OP_EXTRACT:
        *phrase = bit_test(printer, term, holds);
        return true;
    default:
        return false;
    }
}

/* An operand of a logical operation, or its opposite. A comparison is flipped if it is short. */
static lw_phrase truth(lw_printer *printer, lw_term *term, bool holds)
{
    lw_term *inner = lw_negated(term);
    if (holds || inner)
        return lw_print_operand(printer, holds ? term : inner);
    lw_phrase phrase;
    return comparison(printer, term, false, &phrase)
               ? phrase
               : negate(printer, lw_print_operand(printer, term));
}

static lw_phrase connective(lw_printer *printer, lw_term *term, bool holds)
{
    bool both = (term->op == LW_OP_AND) == holds;
    lw_phrase left = truth(printer, term->operands[0], holds);
    lw_phrase right = truth(printer, term->operands[1], holds);
    return lw_phrase_infix(printer, left, both ? "&&" : "||", right,
                           both ? LW_BINDS_AND : LW_BINDS_OR);
}

bool lw_phrase_condition(lw_printer *printer, lw_term *term, bool holds, lw_phrase *phrase)
{
    if (term->width != 1)
        return false;
    lw_term *inner = lw_negated(term);
    if (inner) {
        term = inner;
        holds = !holds;
    }
    if (term->op == LW_OP_AND || term->op == LW_OP_OR)
        *phrase = connective(printer, term, holds);
    else if (term->op == LW_OP_XOR)
        *phrase = equality(printer, term->operands[0], term->operands[1], !holds);
    else if (comparison(printer, term, holds, phrase))
        return true;
    else if (inner || !holds)
        *phrase = truth(printer, term, holds);
    else
        return false;
    return true;
}

lw_phrase lw_print_negation(lw_printer *printer, lw_term *condition)
{
    lw_phrase phrase = {0};
    lw_phrase_condition(printer, condition, false, &phrase);
    return phrase;
}
