/* The phrase for each operation that gives a number. */
#include "term/phrase.h"

#include "support/bits.h"

#include <inttypes.h>

enum {
    INT_WIDTH = 32
};

static const struct infix {
    const char *symbol;
    lw_binding_power power;
    lw_reading reading;
} infixes[LW_OP_COUNT] = {
    [LW_OP_UDIV] = {"/", LW_BINDS_PRODUCT, LW_READS_UNSIGNED},
    [LW_OP_UREM] = {"%", LW_BINDS_PRODUCT, LW_READS_UNSIGNED},
    [LW_OP_SDIV] = {"/", LW_BINDS_PRODUCT, LW_READS_SIGNED},
    [LW_OP_SREM] = {"%", LW_BINDS_PRODUCT, LW_READS_SIGNED},
    [LW_OP_LSHR] = {">>", LW_BINDS_SHIFT, LW_READS_UNSIGNED},
    [LW_OP_ASHR] = {">>", LW_BINDS_SHIFT, LW_READS_SIGNED},
    [LW_OP_FADD] = {"+", LW_BINDS_SUM, LW_READS_FLOAT},
    [LW_OP_FSUB] = {"-", LW_BINDS_SUM, LW_READS_FLOAT},
    [LW_OP_FMUL] = {"*", LW_BINDS_PRODUCT, LW_READS_FLOAT},
    [LW_OP_FDIV] = {"/", LW_BINDS_PRODUCT, LW_READS_FLOAT},
};

/* What C has no operator for is a call, such as `rotl32(x, 7)`. */
static const struct function {
    const char *name;
    lw_reading operands, result;
} functions[LW_OP_COUNT] = {
    [LW_OP_UMUL_HIGH] = {"mul_high_u", LW_READS_UNSIGNED, LW_READS_UNSIGNED},
    [LW_OP_SMUL_HIGH] = {"mul_high_i", LW_READS_SIGNED, LW_READS_SIGNED},
    [LW_OP_UDIV_WIDE] = {"div_wide_u", LW_READS_UNSIGNED, LW_READS_UNSIGNED},
    [LW_OP_UREM_WIDE] = {"rem_wide_u", LW_READS_UNSIGNED, LW_READS_UNSIGNED},
    [LW_OP_ROTL] = {"rotl", LW_READS_UNSIGNED, LW_READS_UNSIGNED},
    [LW_OP_POPCOUNT] = {"popcount", LW_READS_UNSIGNED, LW_READS_UNSIGNED},
    [LW_OP_CLZ] = {"clz", LW_READS_UNSIGNED, LW_READS_UNSIGNED},
    [LW_OP_CTZ] = {"ctz", LW_READS_UNSIGNED, LW_READS_UNSIGNED},
    [LW_OP_BSWAP] = {"bswap", LW_READS_UNSIGNED, LW_READS_UNSIGNED},
    [LW_OP_FSQRT] = {"sqrt", LW_READS_FLOAT, LW_READS_FLOAT},
    [LW_OP_FMA] = {"fma", LW_READS_FLOAT, LW_READS_FLOAT},
    [LW_OP_FROUND] = {NULL, LW_READS_FLOAT, LW_READS_FLOAT},
};

static lw_phrase call(lw_printer *printer, lw_term *term)
{
    static const char *const roundings[] = {"roundeven", "floor", "ceil", "trunc"};
    struct function function = functions[term->op];
    const char *arguments = lw_print_as(printer, term->operands[0], function.operands).text;
    for (unsigned i = 1; i < lw_ops[term->op].arity; i++)
        arguments =
            lw_arena_format(&printer->scratch, "%s, %s", arguments,
                            lw_print_as(printer, term->operands[i], function.operands).text);
    return LW_PHRASE(printer, LW_BINDS_POSTFIX, function.result, "%s%u(%s)",
                     term->op == LW_OP_FROUND ? roundings[term->immediate] : function.name,
                     term->width, arguments);
}

static lw_phrase infix(lw_printer *printer, lw_term *term)
{
    struct infix infix = infixes[term->op];
    lw_phrase left = lw_print_as(printer, term->operands[0], infix.reading);
    lw_phrase right = infix.power == LW_BINDS_SHIFT
                          ? lw_phrase_integer(printer, term->operands[1])
                          : lw_print_as(printer, term->operands[1], infix.reading);
    lw_phrase phrase = lw_phrase_infix(printer, left, infix.symbol, right, infix.power);
    phrase.reading = infix.reading;
    return phrase;
}

/* C would compute in an int what can carry out of a narrower value. */
static lw_phrase wrapped(lw_printer *printer, lw_phrase phrase, unsigned width)
{
    return width < INT_WIDTH ? lw_phrase_cast(printer, phrase, width, phrase.reading) : phrase;
}

static lw_phrase either_sign(lw_printer *printer, lw_term *term, const char *symbol,
                             lw_binding_power power)
{
    lw_term *first = term->operands[0];
    if (term->op == LW_OP_AND && lw_is_const(term->operands[1]) && first->op == LW_OP_EXTRACT &&
        !first->immediate && term->width < INT_WIDTH) /* the mask does what the cast would */
        first = first->operands[0];
    lw_phrase left = lw_phrase_integer(printer, first);
    lw_phrase right = lw_is_const(term->operands[1]) && power >= LW_BINDS_BIT_AND
                          ? lw_phrase_mask(printer, term->operands[1]->value, term->width)
                          : lw_phrase_integer(printer, term->operands[1]);
    lw_phrase phrase = lw_phrase_infix(printer, left, symbol, right, power);
    bool second_counts = power != LW_BINDS_SHIFT && !lw_is_const(term->operands[1]);
    if (left.reading != LW_READS_SIGNED || (second_counts && right.reading != LW_READS_SIGNED))
        phrase.reading = LW_READS_UNSIGNED;
    return phrase;
}

static lw_phrase arithmetic(lw_printer *printer, lw_term *term)
{
    lw_linear sum = lw_linear_of(term);
    if (sum.count != 1 || sum.summands[0].atom != term)
        return lw_print_sum(printer, NULL, &sum);
    return term->op == LW_OP_ADD ? either_sign(printer, term, "+", LW_BINDS_SUM)
                                 : either_sign(printer, term, "*", LW_BINDS_PRODUCT);
}

static lw_phrase exclusive_or(lw_printer *printer, lw_term *term)
{
    if (!lw_is_value(term->operands[1], lw_mask(term->width)))
        return either_sign(printer, term, "^", LW_BINDS_BIT_XOR);
    lw_phrase operand = lw_phrase_integer(printer, term->operands[0]);
    lw_phrase inverse = LW_PHRASE(printer, LW_BINDS_PREFIX, operand.reading, "~%s",
                                  lw_phrase_within(printer, operand, LW_BINDS_PREFIX));
    return wrapped(printer, inverse, term->width);
}

static lw_phrase extension(lw_printer *printer, lw_term *narrow, lw_reading reading)
{
    if (narrow->width == 1) {
        lw_phrase truth = lw_print_operand(printer, narrow);
        return reading == LW_READS_UNSIGNED
                   ? truth
                   : LW_PHRASE(printer, LW_BINDS_PREFIX, reading, "-%s",
                               lw_phrase_within(printer, truth, LW_BINDS_POSTFIX));
    }
    lw_phrase phrase = lw_print_as(printer, narrow, reading);
    /* In a wider sum, nothing else would tell that the product wraps. */
    if (narrow->op == LW_OP_MUL && phrase.power == LW_BINDS_PRODUCT)
        return lw_phrase_cast(printer, phrase, narrow->width, reading);
    return phrase;
}

static lw_phrase shift_by(lw_printer *printer, lw_phrase value, const char *symbol, unsigned count)
{
    return lw_phrase_infix(printer, value, symbol,
                           lw_phrase_number(printer, count, 64, LW_READS_UNSIGNED), LW_BINDS_SHIFT);
}

static lw_phrase extract(lw_printer *printer, lw_term *term)
{
    lw_term *whole = term->operands[0];
    if (term->immediate + term->width == whole->width)
        return shift_by(printer, lw_print_as(printer, whole, LW_READS_UNSIGNED), ">>",
                        term->immediate);
    lw_phrase low = lw_phrase_integer(printer, whole);
    if (term->immediate)
        low = shift_by(printer, low, ">>", term->immediate);
    if (term->width >= 8 && lw_is_power_of_two(term->width))
        return lw_phrase_cast(printer, low, term->width, LW_READS_UNSIGNED);
    low.reading = LW_READS_UNSIGNED;
    return lw_phrase_infix(printer, low, "&", lw_phrase_mask(printer, lw_mask(term->width), 64),
                           LW_BINDS_BIT_AND);
}

static lw_phrase concatenation(lw_printer *printer, lw_term *term)
{
    lw_term *high = term->operands[0], *low = term->operands[1];
    lw_phrase above =
        lw_is_const(high)
            ? lw_phrase_mask(printer, high->value << low->width, term->width)
            : shift_by(printer, lw_print_as(printer, high, LW_READS_UNSIGNED), "<<", low->width);
    lw_phrase below = lw_print_as(printer, low, LW_READS_UNSIGNED);
    lw_phrase phrase =
        lw_is_value(low, 0) ? above : lw_phrase_infix(printer, above, "|", below, LW_BINDS_BIT_OR);
    phrase.reading = LW_READS_UNSIGNED;
    return phrase;
}

static lw_phrase choice(lw_printer *printer, lw_term *term)
{
    lw_term *then = term->operands[1], *otherwise = term->operands[2];
    lw_term *telling = lw_is_const(then) ? otherwise : then;
    lw_reading reading = lw_print_operand(printer, telling).reading;
    if (lw_is_const(telling) && (lw_looks_negative(then->value, term->width) ||
                                 lw_looks_negative(otherwise->value, term->width)))
        reading = LW_READS_SIGNED;
    const char *test =
        lw_phrase_within(printer, lw_print_operand(printer, term->operands[0]), LW_BINDS_OR);
    const char *first = lw_phrase_within(printer, lw_print_as(printer, then, reading), LW_BINDS_OR);
    const char *second = lw_print_as(printer, otherwise, reading).text;
    return LW_PHRASE(printer, LW_BINDS_CHOICE, reading, "%s ? %s : %s", test, first, second);
}

static lw_phrase conversion(lw_printer *printer, lw_term *term, lw_reading from, lw_reading to)
{
    lw_phrase operand = lw_print_as(printer, term->operands[0], from);
    return LW_PHRASE(printer, LW_BINDS_PREFIX, to, "(%c%u)%s", to == LW_READS_FLOAT ? 'f' : 'i',
                     term->width, lw_phrase_within(printer, operand, LW_BINDS_PREFIX));
}

static lw_phrase lookup(lw_printer *printer, lw_term *term)
{
    const char *table =
        lw_arena_format(&printer->scratch, "table_%08" PRIx32, (uint32_t)term->table->hash);
    lw_linear offset = lw_linear_of(term->operands[0]);
    return lw_print_load(printer, lw_print_sum(printer, table, &offset), term->width);
}

static lw_phrase symbol(const lw_symbol *symbol)
{
    bool is_address = symbol->kind == LW_SYMBOL_REGION || symbol->kind == LW_SYMBOL_STACK;
    return (lw_phrase){symbol->name, LW_BINDS_POSTFIX,
                       is_address ? LW_READS_POINTER : LW_READS_UNSIGNED};
}

lw_phrase lw_phrase_value(lw_printer *printer, lw_term *term)
{
    lw_phrase phrase;
    if (lw_phrase_condition(printer, term, true, &phrase))
        return phrase;
    unsigned shift;
    if (lw_phrase_bit_field(printer, term, &phrase, &shift))
        return shift ? shift_by(printer, phrase, "<<", shift) : phrase;
    switch (term->op) {
    case LW_OP_CONST:
        return lw_phrase_number(printer, term->value, term->width, LW_READS_UNSIGNED);
    case LW_OP_SYMBOL:
        return symbol(term->symbol);
    case LW_OP_READ:
        return lw_print_load(printer, lw_print_operand(printer, term->operands[0]), term->width);
    case LW_OP_LOOKUP:
        return lookup(printer, term);
    case LW_OP_ADD:
    case LW_OP_MUL:
        return wrapped(printer, arithmetic(printer, term), term->width);
    case LW_OP_SHL:
        return wrapped(printer, either_sign(printer, term, "<<", LW_BINDS_SHIFT), term->width);
    case LW_OP_AND:
        return either_sign(printer, term, "&", LW_BINDS_BIT_AND);
    case LW_OP_OR:
        return either_sign(printer, term, "|", LW_BINDS_BIT_OR);
    case LW_OP_XOR:
        return exclusive_or(printer, term);
    case LW_OP_ITE:
        return choice(printer, term);
    case LW_OP_ZEXT:
        return extension(printer, term->operands[0], LW_READS_UNSIGNED);
    case LW_OP_SEXT:
        return extension(printer, term->operands[0], LW_READS_SIGNED);
    case LW_OP_EXTRACT:
        return extract(printer, term);
    case LW_OP_NARROW:
        return lw_print_operand(printer, term->operands[0]);
    case LW_OP_CONCAT:
        return concatenation(printer, term);
    case LW_OP_FCONVERT:
        return conversion(printer, term, LW_READS_FLOAT, LW_READS_FLOAT);
    case LW_OP_FROM_SIGNED:
        return conversion(printer, term, LW_READS_SIGNED, LW_READS_FLOAT);
    case LW_OP_TO_SIGNED:
        return conversion(printer, term, LW_READS_FLOAT, LW_READS_SIGNED);
    default:
        return infixes[term->op].symbol ? infix(printer, term) : call(printer, term);
    }
}
