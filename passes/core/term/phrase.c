/* The parts that phrases are made of: numbers, casts, infix operators and sums. */
#include "term/phrase.h"

#include "support/bits.h"
#include "term/float.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum {
    LARGEST_DECIMAL = 1 << 20
};

bool lw_looks_negative(uint64_t value, unsigned width)
{
    unsigned small = LW_MAX(15, width * 3 / 4); /* a hash's multiplier is not a negative number */
    return lw_signed(value, width) < 0 && (-value & lw_mask(width)) <= lw_mask(small);
}

static const char *magnitude(lw_printer *printer, uint64_t value)
{
    return value <= LARGEST_DECIMAL ? lw_arena_decimal(&printer->scratch, value)
                                    : lw_arena_format(&printer->scratch, "%#" PRIx64, value);
}

/* With the fewest digits that give the value back. */
static lw_phrase float_number(lw_printer *printer, uint64_t bits, unsigned width)
{
    double value = lw_float_value(bits, width);
    char text[32];
    for (int digits = 6; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if ((width == 32 ? strtof(text, NULL) : strtod(text, NULL)) == value)
            break;
    }
    return LW_PHRASE(printer, signbit(value) ? LW_BINDS_PREFIX : LW_BINDS_POSTFIX, LW_READS_FLOAT,
                     "%s%s", text, strpbrk(text, ".en") ? "" : ".0");
}

lw_phrase lw_phrase_number(lw_printer *printer, uint64_t value, unsigned width, lw_reading reading)
{
    if (reading == LW_READS_FLOAT)
        return float_number(printer, value, width);
    if (reading == LW_READS_SIGNED && lw_signed(value, width) < 0)
        return LW_PHRASE(printer, LW_BINDS_PREFIX, reading, "-%s",
                         magnitude(printer, -value & lw_mask(width)));
    const char *text = reading == LW_READS_POINTER && !value ? "NULL" : magnitude(printer, value);
    return (lw_phrase){text, LW_BINDS_POSTFIX, reading};
}

lw_phrase lw_phrase_mask(lw_printer *printer, uint64_t value, unsigned width)
{
    bool inverted = width >= 32 && lw_looks_negative(value, width);
    uint64_t bits = inverted ? ~value & lw_mask(width) : value;
    return LW_PHRASE(printer, inverted ? LW_BINDS_PREFIX : LW_BINDS_POSTFIX, LW_READS_UNSIGNED,
                     bits < 10 ? "%s%" PRIu64 : "%s%#" PRIx64, inverted ? "~" : "", bits);
}

lw_phrase lw_phrase_cast(lw_printer *printer, lw_phrase operand, unsigned width, lw_reading reading)
{
    const char *cast = LW_ARENA_JOIN(&printer->scratch, reading == LW_READS_SIGNED ? "(i" : "(u",
                                     lw_arena_decimal(&printer->scratch, width), ")");
    /* It takes the place of a cast to the same width. */
    size_t length = strlen(cast);
    if (operand.power == LW_BINDS_PREFIX &&
        (!strncmp(operand.text, "(i", 2) || !strncmp(operand.text, "(u", 2)) &&
        !strncmp(operand.text + 2, cast + 2, length - 2))
        operand.text += length;
    const char *inside = lw_phrase_within(printer, operand, LW_BINDS_PREFIX);
    return (lw_phrase){LW_ARENA_JOIN(&printer->scratch, cast, inside), LW_BINDS_PREFIX, reading};
}

lw_phrase lw_phrase_integer(lw_printer *printer, lw_term *term)
{
    lw_phrase phrase = lw_print_operand(printer, term);
    if (phrase.reading != LW_READS_FLOAT)
        return phrase;
    return LW_PHRASE(printer, LW_BINDS_POSTFIX, LW_READS_UNSIGNED, "bits(%s)", phrase.text);
}

bool lw_may_be_negative(lw_term *term)
{
    return lw_range_smin(term->range, term->width) < 0;
}

lw_phrase lw_print_as(lw_printer *printer, lw_term *term, lw_reading reading)
{
    if (lw_is_const(term))
        return lw_phrase_number(printer, term->value, term->width, reading);
    if (reading == LW_READS_FLOAT) {
        lw_phrase phrase = lw_print_operand(printer, term);
        return phrase.reading == reading ? phrase
                                         : LW_PHRASE(printer, LW_BINDS_POSTFIX, reading,
                                                     "as_f%u(%s)", term->width, phrase.text);
    }
    lw_phrase phrase = lw_phrase_integer(printer, term);
    if ((phrase.reading == LW_READS_SIGNED) != (reading == LW_READS_SIGNED) &&
        lw_may_be_negative(term))
        return lw_phrase_cast(printer, phrase, term->width, reading);
    return phrase;
}

static bool selects_bits(lw_term *term)
{
    return term->op == LW_OP_ZEXT || term->op == LW_OP_EXTRACT ||
           (term->op == LW_OP_LSHR && lw_is_const(term->operands[1]));
}

bool lw_phrase_bit_field(lw_printer *printer, lw_term *term, lw_phrase *phrase, unsigned *shift)
{
    const unsigned most_steps = 4;
    bool is_masked = term->op == LW_OP_AND && lw_is_const(term->operands[1]);
    uint64_t mask = is_masked ? term->operands[1]->value : lw_mask(term->width);
    *shift = lw_trailing_zeros(mask);
    uint64_t low = *shift, width = lw_bit_length(mask) - low;
    if (!printer->name_bits || !mask || mask >> low != lw_mask(width))
        return false;
    term = is_masked ? term->operands[0] : term;
    for (unsigned step = 0; step < most_steps && selects_bits(term); step++) {
        low += term->op == LW_OP_LSHR ? LW_MIN(term->operands[1]->value, 64) : term->immediate;
        term = term->operands[0];
        if (low >= term->width)
            return false;
        width = LW_MIN(width, term->width - low);
    }
    return term->op == LW_OP_READ && printer->name_bits(printer->context, term, low, width, phrase);
}

/* The loosest operand that needs no parentheses beside an operator of `power`. */
static lw_binding_power loosest_inside(lw_binding_power power)
{
    if (power == LW_BINDS_SHIFT || (power >= LW_BINDS_BIT_AND && power <= LW_BINDS_BIT_OR))
        return LW_BINDS_PREFIX;
    return power >= LW_BINDS_AND ? LW_BINDS_COMPARISON : power - 1;
}

lw_phrase lw_phrase_infix(lw_printer *printer, lw_phrase left, const char *symbol, lw_phrase right,
                          lw_binding_power power)
{
    bool associative = power >= LW_BINDS_BIT_AND;
    bool chains = associative || power <= LW_BINDS_SUM;
    lw_binding_power inside = loosest_inside(power);
    const char *first =
        lw_phrase_within(printer, left, chains && left.power == power ? power : inside);
    const char *second =
        lw_phrase_within(printer, right, associative && right.power == power ? power : inside);
    lw_reading reading = power == LW_BINDS_COMPARISON ? LW_READS_UNSIGNED : left.reading;
    return (lw_phrase){LW_ARENA_JOIN(&printer->scratch, first, " ", symbol, " ", second), power,
                       reading};
}

lw_phrase lw_print_load(lw_printer *printer, lw_phrase address, unsigned width)
{
    return LW_PHRASE(printer, LW_BINDS_PREFIX, LW_READS_UNSIGNED, "*(u%u *)%s", width,
                     lw_phrase_within(printer, address, LW_BINDS_PREFIX));
}

typedef struct addend {
    lw_phrase phrase;
    uint64_t size; /* of the coefficient */
    bool negative;
    unsigned likely_base; /* 2 for a pointer, 1 for a value that could be one */
} addend;

static addend addend_of(lw_printer *printer, lw_summand summand, unsigned width)
{
    addend result = {.phrase = lw_phrase_integer(printer, summand.atom)};
    result.negative = lw_looks_negative(summand.coefficient, width);
    result.size = result.negative ? -summand.coefficient & lw_mask(width) : summand.coefficient;
    if (summand.coefficient == 1 && result.phrase.reading == LW_READS_POINTER)
        result.likely_base = 2;
    else if (summand.coefficient == 1 && width == 64 && lw_is_unknown(summand.atom))
        result.likely_base = 1;
    return result;
}

static int by_falling_coefficient(const void *left, const void *right)
{
    const addend *a = left, *b = right;
    if (a->negative != b->negative)
        return a->negative - b->negative;
    if (a->size != b->size)
        return a->size > b->size ? -1 : 1;
    return strcmp(a->phrase.text, b->phrase.text);
}

static void move_base_to_front(addend *addends, unsigned count)
{
    unsigned best = 0;
    for (unsigned i = 1; i < count; i++)
        if (addends[i].likely_base > addends[best].likely_base)
            best = i;
    addend base = addends[best];
    memmove(addends + 1, addends, best * sizeof *addends);
    addends[0] = base;
}

static lw_phrase product(lw_printer *printer, addend addend)
{
    if (addend.size == 1)
        return addend.phrase;
    /* `4**p` would read as a power. */
    lw_binding_power inside = addend.phrase.text[0] == '*' ? LW_BINDS_POSTFIX : LW_BINDS_PREFIX;
    const char *text = LW_ARENA_JOIN(&printer->scratch, magnitude(printer, addend.size), "*",
                                     lw_phrase_within(printer, addend.phrase, inside));
    return (lw_phrase){text, LW_BINDS_PRODUCT, addend.phrase.reading};
}

static lw_phrase append(lw_printer *printer, lw_phrase sum, addend addend)
{
    lw_phrase next = product(printer, addend);
    if (sum.text)
        return lw_phrase_infix(printer, sum, addend.negative ? "-" : "+", next, LW_BINDS_SUM);
    if (!addend.negative) /* a sum that is an atom has a width of its own: keep it apart */
        return next.power == LW_BINDS_SUM
                   ? LW_PHRASE(printer, LW_BINDS_POSTFIX, next.reading, "(%s)", next.text)
                   : next;
    return LW_PHRASE(
        printer, addend.size == 1 ? LW_BINDS_PREFIX : LW_BINDS_PRODUCT, next.reading, "-%s",
        addend.size == 1 ? lw_phrase_within(printer, next, LW_BINDS_POSTFIX) : next.text);
}

/* As in C, a sum is signed if a part is, unless another needs all of its bits. */
static lw_reading reading_of(const addend *addends, const lw_linear *sum)
{
    bool any_signed = false, any_unsigned = false;
    unsigned pointers = 0;
    for (unsigned i = 0; i < sum->count; i++) {
        bool is_signed = addends[i].phrase.reading == LW_READS_SIGNED;
        pointers += addends[i].phrase.reading == LW_READS_POINTER;
        any_signed |= is_signed;
        any_unsigned |= !is_signed && lw_may_be_negative(sum->summands[i].atom);
    }
    if (pointers == 1)
        return LW_READS_POINTER;
    return any_signed && !any_unsigned && !pointers ? LW_READS_SIGNED : LW_READS_UNSIGNED;
}

lw_phrase lw_print_sum(lw_printer *printer, const char *base, const lw_linear *sum)
{
    if (!base && sum->count == 1 && sum->summands[0].coefficient == 1 && !sum->constant)
        return lw_phrase_integer(printer, sum->summands[0].atom);

    addend addends[LW_COUNT(sum->summands)] = {0};
    for (unsigned i = 0; i < sum->count; i++)
        addends[i] = addend_of(printer, sum->summands[i], sum->width);
    lw_reading reading = base ? LW_READS_POINTER : reading_of(addends, sum);
    qsort(addends, sum->count, sizeof *addends, by_falling_coefficient);
    if (!base)
        move_base_to_front(addends, sum->count);

    addend constant = {.size = 1, .negative = lw_looks_negative(sum->constant, sum->width)};
    constant.phrase.text = magnitude(
        printer, constant.negative ? -sum->constant & lw_mask(sum->width) : sum->constant);
    bool constant_first = !base && addends[0].negative && sum->constant && !constant.negative;

    lw_phrase phrase = {.text = constant_first ? constant.phrase.text : base}; /* `16 - n` */
    for (unsigned i = 0; i < sum->count; i++)
        phrase = append(printer, phrase, addends[i]);
    if ((sum->constant && !constant_first) || !phrase.text)
        phrase = append(printer, phrase, constant);
    phrase.reading = reading;
    return phrase;
}
