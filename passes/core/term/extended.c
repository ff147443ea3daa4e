/* Each operation unpacks its operands, computes 128 bits of the result as if they were finite,
 * rounds those, and then puts in what infinities and NaNs call for. */
#include "term/extended.h"

#include "term/float.h"

enum {
    TOP_EXPONENT = 0x7fff,
    EXPONENT_WIDTH = 32, /* while computing: signed, and with room to overflow */
    ROOT_ITERATIONS = 7, /* Newton's, from within a factor of 2 to within one unit of 64 bits */
};

static const uint64_t integer_bit = UINT64_C(1) << 63, quiet_bit = UINT64_C(1) << 62;

/* The lowest bit of `low` is set if any that was dropped below it was. */
typedef struct {
    lw_term *high, *low;
} wide;

/* high.low * 2^(exponent - bias - 63). */
typedef struct {
    lw_term *negative, *exponent;
    wide digits;
} unpacked;

typedef struct {
    unsigned precision, top_exponent;
} format;

static const format extended_format = {64, TOP_EXPONENT};

static format float_format(unsigned width)
{
    unsigned fraction = lw_fraction_bits(width);
    return (format){fraction + 1, (unsigned)(lw_infinity(width) >> fraction)};
}

static lw_term *word(lw_terms *t, uint64_t value)
{
    return lw_const(t, value, 64);
}

static lw_term *equals(lw_terms *t, lw_term *a, uint64_t value)
{
    return lw_binary_const(t, LW_OP_EQ, a, value);
}

static lw_term *plus(lw_terms *t, lw_term *a, int64_t value)
{
    return lw_binary_const(t, LW_OP_ADD, a, (uint64_t)value);
}

static lw_term *top_bit(lw_terms *t, lw_term *a)
{
    return lw_extract(t, a, a->width - 1, 1);
}

static lw_term *at_least(lw_terms *t, lw_term *a, uint64_t least)
{
    return lw_ite(t, lw_binary_const(t, LW_OP_SLT, a, least), lw_const(t, least, a->width), a);
}

static lw_term *with_sticky(lw_terms *t, lw_term *a, lw_term *dropped)
{
    return lw_or(t, a, lw_zext(t, lw_not(t, equals(t, dropped, 0)), 64));
}

/* The 64 bits of `a` * 2^`count` that are just above the point. `count` is signed. */
static lw_term *scaled(lw_terms *t, lw_term *a, lw_term *count)
{
    count = lw_sext(t, count, 64);
    return lw_or(t, lw_binary(t, LW_OP_SHL, a, count),
                 lw_binary(t, LW_OP_LSHR, a, lw_neg(t, count)));
}

static wide shift_wide(lw_terms *t, wide a, lw_term *left)
{
    return (wide){lw_or(t, scaled(t, a.high, left), scaled(t, a.low, plus(t, left, -64))),
                  lw_or(t, scaled(t, a.low, left), scaled(t, a.high, plus(t, left, 64)))};
}

static wide shift_right(lw_terms *t, wide a, lw_term *count)
{
    wide kept = shift_wide(t, a, lw_neg(t, count)), back = shift_wide(t, kept, count);
    kept.low = with_sticky(t, kept.low,
                           lw_or(t, lw_xor(t, back.high, a.high), lw_xor(t, back.low, a.low)));
    return kept;
}

static wide add_wide(lw_terms *t, wide a, wide b)
{
    lw_term *low = lw_add(t, a.low, b.low);
    return (wide){lw_add(t, lw_add(t, a.high, b.high), lw_zext(t, lw_ult(t, low, a.low), 64)), low};
}

static wide subtract_wide(lw_terms *t, wide a, wide b)
{
    return (wide){lw_sub(t, lw_sub(t, a.high, b.high), lw_zext(t, lw_ult(t, a.low, b.low), 64)),
                  lw_sub(t, a.low, b.low)};
}

static wide multiply_wide(lw_terms *t, lw_term *a, lw_term *b)
{
    return (wide){lw_binary(t, LW_OP_UMUL_HIGH, a, b), lw_binary(t, LW_OP_MUL, a, b)};
}

static wide choose_wide(lw_terms *t, lw_term *condition, wide a, wide b)
{
    return (wide){lw_ite(t, condition, a.high, b.high), lw_ite(t, condition, a.low, b.low)};
}

/* Sets the top bit, unless all are clear. Zero gets an exponent below all others. */
static unpacked normalize(lw_terms *t, unpacked a)
{
    lw_term *more =
        lw_ite(t, equals(t, a.digits.high, 0), lw_unary(t, LW_OP_CLZ, a.digits.low), word(t, 0));
    lw_term *zeros =
        lw_zext(t, lw_add(t, lw_unary(t, LW_OP_CLZ, a.digits.high), more), EXPONENT_WIDTH);
    lw_term *exponent = lw_ite(t, equals(t, zeros, 128), lw_const(t, -TOP_EXPONENT, EXPONENT_WIDTH),
                               lw_sub(t, a.exponent, zeros));
    return (unpacked){a.negative, exponent, shift_wide(t, a.digits, zeros)};
}

static lw_term *exponent_field(lw_terms *t, lw_extended a)
{
    return lw_zext(t, lw_zext(t, a.exponent, 15), EXPONENT_WIDTH);
}

static unpacked unpack(lw_terms *t, lw_extended a)
{
    return normalize(t, (unpacked){top_bit(t, a.exponent),
                                   at_least(t, exponent_field(t, a), 1),
                                   {a.significand, word(t, 0)}});
}

static lw_extended pack(lw_terms *t, lw_term *negative, lw_term *exponent, lw_term *significand)
{
    return (lw_extended){significand, lw_concat(t, negative, lw_zext(t, exponent, 15))};
}

static lw_term *rounds_outward(lw_terms *t, lw_term *rounding, lw_term *negative)
{
    return lw_ite(t, negative, equals(t, rounding, LW_ROUND_DOWN),
                  equals(t, rounding, LW_ROUND_UP));
}

/* Whether rounding adds 1 to the high word. */
static lw_term *rounds_up(lw_terms *t, wide a, lw_term *negative, lw_term *rounding)
{
    lw_term *leaning = lw_or(t, a.low, lw_binary_const(t, LW_OP_AND, a.high, 1));
    return lw_ite(t, equals(t, rounding, LW_ROUND_NEAREST_EVEN),
                  lw_ult(t, word(t, integer_bit), leaning),
                  lw_and(t, rounds_outward(t, rounding, negative), lw_not(t, equals(t, a.low, 0))));
}

/* Rounds a normalized number. The result has the format's bias, and a significand that is in its
 * low bits, with the integer bit. */
static lw_extended round_to(lw_terms *t, unpacked a, format to, lw_term *rounding)
{
    lw_term *wanted = plus(t, a.exponent, (int64_t)(to.top_exponent / 2) - LW_EXTENDED_BIAS);
    lw_term *exponent = at_least(t, wanted, 1);
    wide digits = shift_right(t, a.digits, plus(t, lw_sub(t, exponent, wanted), 64 - to.precision));
    lw_term *up = rounds_up(t, digits, a.negative, rounding);
    lw_term *least = word(t, lw_sign_bit(to.precision)), *most = word(t, lw_mask(to.precision));
    lw_term *carries = lw_and(t, up, lw_eq(t, digits.high, most));
    lw_term *significand = lw_ite(t, carries, least, lw_add(t, digits.high, lw_zext(t, up, 64)));
    exponent = lw_ite(t, lw_ult(t, significand, least), lw_const(t, 0, EXPONENT_WIDTH),
                      lw_add(t, exponent, lw_zext(t, carries, EXPONENT_WIDTH)));

    lw_term *top = lw_const(t, to.top_exponent, EXPONENT_WIDTH);
    lw_term *to_infinity = lw_or(t, equals(t, rounding, LW_ROUND_NEAREST_EVEN),
                                 rounds_outward(t, rounding, a.negative));
    lw_extended overflow = lw_extended_ite(t, to_infinity, pack(t, a.negative, top, least),
                                           pack(t, a.negative, plus(t, top, -1), most));
    return lw_extended_ite(t, lw_slt(t, exponent, top), pack(t, a.negative, exponent, significand),
                           overflow);
}

static lw_extended finish(lw_terms *t, unpacked a, lw_term *rounding)
{
    return round_to(t, normalize(t, a), extended_format, rounding);
}

static lw_extended infinity(lw_terms *t, lw_term *negative)
{
    return pack(t, negative, word(t, TOP_EXPONENT), word(t, integer_bit));
}

static lw_extended zero(lw_terms *t, lw_term *negative)
{
    return pack(t, negative, word(t, 0), word(t, 0));
}

static lw_extended default_nan(lw_terms *t)
{
    return (lw_extended){word(t, integer_bit | quiet_bit), lw_const(t, UINT16_MAX, 16)};
}

lw_extended lw_extended_ite(lw_terms *t, lw_term *condition, lw_extended then,
                            lw_extended otherwise)
{
    return (lw_extended){lw_ite(t, condition, then.significand, otherwise.significand),
                         lw_ite(t, condition, then.exponent, otherwise.exponent)};
}

lw_extended lw_extended_negate(lw_terms *t, lw_extended a)
{
    return (lw_extended){a.significand, lw_binary_const(t, LW_OP_XOR, a.exponent, lw_sign_bit(16))};
}

lw_extended lw_extended_absolute(lw_terms *t, lw_extended a)
{
    return (lw_extended){a.significand, lw_binary_const(t, LW_OP_AND, a.exponent, TOP_EXPONENT)};
}

lw_extended_class lw_extended_classify(lw_terms *t, lw_extended a)
{
    lw_term *tiny = equals(t, exponent_field(t, a), 0),
            *huge = equals(t, exponent_field(t, a), TOP_EXPONENT);
    lw_term *empty = equals(t, a.significand, 0);
    return (lw_extended_class){
        .negative = top_bit(t, a.exponent),
        .zero = lw_and(t, tiny, empty),
        .denormal = lw_and(t, tiny, lw_not(t, empty)),
        .normal = lw_and(t, lw_not(t, lw_or(t, tiny, huge)), top_bit(t, a.significand)),
        .infinite = lw_and(t, huge, equals(t, a.significand, integer_bit)),
        .nan = lw_and(t, huge, lw_ult(t, word(t, integer_bit), a.significand)),
    };
}

static lw_term *is_refused(lw_terms *t, lw_extended a)
{
    return lw_not(t, lw_or(t, equals(t, exponent_field(t, a), 0), top_bit(t, a.significand)));
}

static lw_term *is_nan(lw_terms *t, lw_extended a)
{
    return lw_extended_classify(t, a).nan;
}

lw_extended lw_extended_quiet(lw_terms *t, lw_extended a)
{
    a.significand =
        lw_or(t, a.significand, lw_ite(t, is_nan(t, a), word(t, quiet_bit), word(t, 0)));
    return a;
}

/* `result`, unless an operand is no number or the operation is `invalid`. Of two NaNs, the one with
 * the larger significand wins, and then the positive one. */
static lw_extended unless_nan(lw_terms *t, lw_extended a, lw_extended b, lw_term *invalid,
                              lw_extended result)
{
    lw_term *a_is_larger = lw_ite(t, lw_eq(t, a.significand, b.significand), top_bit(t, b.exponent),
                                  lw_ult(t, b.significand, a.significand));
    lw_term *a_wins = lw_ite(t, is_nan(t, b), lw_and(t, is_nan(t, a), a_is_larger), is_nan(t, a));
    result = lw_extended_ite(t, invalid, default_nan(t), result);
    result = lw_extended_ite(t, lw_or(t, is_nan(t, a), is_nan(t, b)),
                             lw_extended_quiet(t, lw_extended_ite(t, a_wins, a, b)), result);
    return lw_extended_ite(t, lw_or(t, is_refused(t, a), is_refused(t, b)), default_nan(t), result);
}

static lw_term *is_smaller(lw_terms *t, unpacked a, unpacked b)
{
    return lw_ite(t, lw_eq(t, a.exponent, b.exponent), lw_ult(t, a.digits.high, b.digits.high),
                  lw_slt(t, a.exponent, b.exponent));
}

static lw_term *is_less(lw_terms *t, unpacked a, unpacked b)
{
    lw_term *both_zero = equals(t, lw_or(t, a.digits.high, b.digits.high), 0);
    return lw_ite(t, a.negative, lw_ite(t, b.negative, is_smaller(t, b, a), lw_not(t, both_zero)),
                  lw_and(t, lw_not(t, b.negative), is_smaller(t, a, b)));
}

lw_extended_order lw_extended_compare(lw_terms *t, lw_extended a, lw_extended b)
{
    lw_term *ordered = lw_not(t, lw_or(t, lw_or(t, is_nan(t, a), is_refused(t, a)),
                                       lw_or(t, is_nan(t, b), is_refused(t, b))));
    unpacked x = unpack(t, a), y = unpack(t, b);
    lw_term *less = is_less(t, x, y), *greater = is_less(t, y, x);
    return (lw_extended_order){lw_and(t, ordered, less),
                               lw_and(t, ordered, lw_not(t, lw_or(t, less, greater))),
                               lw_and(t, ordered, greater)};
}

/* Both move one place down, which leaves room for the carry. */
static unpacked add_finite(lw_terms *t, unpacked a, unpacked b, lw_term *rounding)
{
    lw_term *swap = is_smaller(t, a, b), *opposed = lw_xor(t, a.negative, b.negative);
    lw_term *exponent = plus(t, lw_ite(t, swap, b.exponent, a.exponent), 1);
    wide large = shift_wide(t, choose_wide(t, swap, b.digits, a.digits), word(t, UINT64_MAX));
    wide small = shift_right(t, choose_wide(t, swap, a.digits, b.digits),
                             lw_sub(t, exponent, lw_ite(t, swap, a.exponent, b.exponent)));
    wide sum = choose_wide(t, opposed, subtract_wide(t, large, small), add_wide(t, large, small));
    lw_term *cancels = lw_and(t, opposed, equals(t, lw_or(t, sum.high, sum.low), 0));
    return (unpacked){lw_ite(t, cancels, equals(t, rounding, LW_ROUND_DOWN),
                             lw_ite(t, swap, b.negative, a.negative)),
                      exponent, sum};
}

lw_extended lw_extended_add(lw_terms *t, lw_extended a, lw_extended b, lw_term *rounding)
{
    lw_extended_class x = lw_extended_classify(t, a), y = lw_extended_classify(t, b);
    lw_extended sum = finish(t, add_finite(t, unpack(t, a), unpack(t, b), rounding), rounding);
    sum = lw_extended_ite(t, x.infinite, a, lw_extended_ite(t, y.infinite, b, sum));
    lw_term *invalid =
        lw_and(t, lw_and(t, x.infinite, y.infinite), lw_xor(t, x.negative, y.negative));
    return unless_nan(t, a, b, invalid, sum);
}

lw_extended lw_extended_subtract(lw_terms *t, lw_extended a, lw_extended b, lw_term *rounding)
{
    return lw_extended_add(t, a, lw_extended_ite(t, is_nan(t, b), b, lw_extended_negate(t, b)),
                           rounding);
}

/* A product or a quotient, given whether a factor makes it vanish and whether one makes it
 * infinite. */
static lw_extended finish_product(lw_terms *t, lw_extended a, lw_extended b, unpacked product,
                                  lw_term *vanishes, lw_term *diverges, lw_term *rounding)
{
    lw_extended result =
        lw_extended_ite(t, vanishes, zero(t, product.negative), finish(t, product, rounding));
    result = lw_extended_ite(t, diverges, infinity(t, product.negative), result);
    return unless_nan(t, a, b, lw_and(t, vanishes, diverges), result);
}

lw_extended lw_extended_multiply(lw_terms *t, lw_extended a, lw_extended b, lw_term *rounding)
{
    lw_extended_class x = lw_extended_classify(t, a), y = lw_extended_classify(t, b);
    unpacked p = unpack(t, a), q = unpack(t, b);
    unpacked product = {lw_xor(t, x.negative, y.negative),
                        plus(t, lw_add(t, p.exponent, q.exponent), 1 - LW_EXTENDED_BIAS),
                        multiply_wide(t, p.digits.high, q.digits.high)};
    return finish_product(t, a, b, product, lw_or(t, x.zero, y.zero),
                          lw_or(t, x.infinite, y.infinite), rounding);
}

/* `a` must be less than `divisor` * 2^64. */
static wide divide_wide(lw_terms *t, wide a, lw_term *divisor)
{
    lw_term *rest = lw_ternary(t, LW_OP_UREM_WIDE, a.high, a.low, divisor);
    return (wide){lw_ternary(t, LW_OP_UDIV_WIDE, a.high, a.low, divisor),
                  with_sticky(t, lw_ternary(t, LW_OP_UDIV_WIDE, rest, word(t, 0), divisor),
                              lw_ternary(t, LW_OP_UREM_WIDE, rest, word(t, 0), divisor))};
}

lw_extended lw_extended_divide(lw_terms *t, lw_extended a, lw_extended b, lw_term *rounding)
{
    lw_extended_class x = lw_extended_classify(t, a), y = lw_extended_classify(t, b);
    unpacked p = unpack(t, a), q = unpack(t, b);
    unpacked quotient = {
        lw_xor(t, x.negative, y.negative),
        plus(t, lw_sub(t, p.exponent, q.exponent), LW_EXTENDED_BIAS),
        divide_wide(t, shift_wide(t, p.digits, word(t, UINT64_MAX)), q.digits.high)};
    return finish_product(t, a, b, quotient, lw_or(t, x.zero, y.infinite),
                          lw_or(t, x.infinite, y.zero), rounding);
}

/* Of a number that is at least 2^126. A root is never halfway between two integers. */
static wide root_wide(lw_terms *t, wide a)
{
    lw_term *root = word(t, UINT64_MAX);
    for (unsigned i = 0; i < ROOT_ITERATIONS; i++) {
        lw_term *other = lw_ternary(t, LW_OP_UDIV_WIDE, a.high, a.low, root);
        lw_term *is_high = lw_and(t, lw_ult(t, a.high, root), lw_ult(t, other, root));
        lw_term *mean = lw_add(t, other, lw_binary_const(t, LW_OP_LSHR, lw_sub(t, root, other), 1));
        root = lw_ite(t, is_high, mean, root);
    }
    wide rest = subtract_wide(t, a, multiply_wide(t, root, root));
    lw_term *above_half = lw_or(t, lw_not(t, equals(t, rest.high, 0)), lw_ult(t, root, rest.low));
    return (wide){root,
                  lw_ite(t, above_half, word(t, UINT64_MAX), with_sticky(t, word(t, 0), rest.low))};
}

lw_extended lw_extended_square_root(lw_terms *t, lw_extended a, lw_term *rounding)
{
    lw_extended_class x = lw_extended_classify(t, a);
    unpacked p = unpack(t, a);
    wide square = shift_wide(t, p.digits, lw_neg(t, lw_binary_const(t, LW_OP_AND, p.exponent, 1)));
    unpacked root = {p.negative,
                     lw_binary_const(t, LW_OP_ASHR, plus(t, p.exponent, LW_EXTENDED_BIAS), 1),
                     root_wide(t, square)};
    lw_extended result =
        lw_extended_ite(t, lw_or(t, x.zero, x.infinite), a, finish(t, root, rounding));
    return unless_nan(t, a, a, lw_and(t, x.negative, lw_not(t, x.zero)), result);
}

static lw_extended from_magnitude(lw_terms *t, lw_term *negative, lw_term *magnitude,
                                  lw_term *exponent)
{
    unpacked a = normalize(t, (unpacked){negative, exponent, {magnitude, word(t, 0)}});
    return pack(t, negative, at_least(t, a.exponent, 0), a.digits.high);
}

/* The exponent at which the last bit of a significand counts ones. */
static lw_term *unit_exponent(lw_terms *t)
{
    return lw_const(t, LW_EXTENDED_BIAS + 63, EXPONENT_WIDTH);
}

/* Of a number below 2^64. */
static lw_term *rounded_magnitude(lw_terms *t, unpacked a, lw_term *rounding)
{
    wide digits = shift_right(t, a.digits, lw_sub(t, unit_exponent(t), a.exponent));
    return lw_add(t, digits.high, lw_zext(t, rounds_up(t, digits, a.negative, rounding), 64));
}

lw_extended lw_extended_round(lw_terms *t, lw_extended a, lw_term *rounding)
{
    unpacked p = unpack(t, a);
    lw_extended whole =
        from_magnitude(t, p.negative, rounded_magnitude(t, p, rounding), unit_exponent(t));
    return unless_nan(t, a, a, lw_const(t, 0, 1),
                      lw_extended_ite(t, lw_slt(t, p.exponent, unit_exponent(t)), whole, a));
}

lw_extended lw_extended_from_signed(lw_terms *t, lw_term *a)
{
    lw_term *value = lw_sext(t, a, 64), *negative = top_bit(t, a);
    return from_magnitude(t, negative, lw_ite(t, negative, lw_neg(t, value), value),
                          unit_exponent(t));
}

lw_term *lw_extended_to_signed(lw_terms *t, lw_extended a, unsigned width, lw_term *rounding)
{
    unpacked p = unpack(t, a);
    lw_term *magnitude = rounded_magnitude(t, p, rounding), *least = word(t, lw_sign_bit(width));
    lw_term *fits = lw_and(t, lw_slt(t, p.exponent, unit_exponent(t)), lw_ult(t, magnitude, least));
    lw_term *value = lw_ite(t, p.negative, lw_neg(t, magnitude), magnitude);
    return lw_zext(t, lw_ite(t, lw_and(t, fits, lw_not(t, is_refused(t, a))), value, least), width);
}

lw_extended lw_extended_from_float(lw_terms *t, lw_term *a)
{
    format from = float_format(a->width);
    unsigned fraction = from.precision - 1;
    lw_term *field =
        lw_zext(t, lw_extract(t, a, fraction, a->width - from.precision), EXPONENT_WIDTH);
    lw_term *digits = lw_concat(t, lw_not(t, equals(t, field, 0)), lw_zext(t, a, fraction));
    lw_term *exponent =
        lw_ite(t, equals(t, field, from.top_exponent), lw_const(t, TOP_EXPONENT, EXPONENT_WIDTH),
               plus(t, at_least(t, field, 1), LW_EXTENDED_BIAS - from.top_exponent / 2));
    return from_magnitude(t, top_bit(t, a),
                          lw_concat(t, digits, lw_const(t, 0, 64 - from.precision)), exponent);
}

lw_term *lw_extended_to_float(lw_terms *t, lw_extended a, unsigned width, lw_term *rounding)
{
    format to = float_format(width);
    lw_extended special = unless_nan(t, a, a, lw_const(t, 0, 1), a);
    lw_term *is_special = equals(t, exponent_field(t, special), TOP_EXPONENT);
    special.significand = lw_binary_const(t, LW_OP_LSHR, special.significand, 64 - to.precision);
    lw_extended result =
        lw_extended_ite(t, is_special, special, round_to(t, unpack(t, a), to, rounding));
    lw_term *head = lw_concat(t, top_bit(t, result.exponent),
                              lw_zext(t, result.exponent, width - to.precision));
    return lw_concat(t, head, lw_zext(t, result.significand, to.precision - 1));
}
