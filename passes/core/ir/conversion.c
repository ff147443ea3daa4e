/* Casts, and conversions between integers and floating-point numbers. */
#include "ir/rule.h"

#include "support/bits.h"
#include "support/memory.h"

/* The variants of the conversions. */
enum {
    UNSIGNED,
    SIGNED
};

static lw_ir_value zero_extend(const lw_ir_operation *lane)
{
    return lw_wide_zext(lane->reader, lane->operands[0], lw_ir_result_width(lane));
}

static lw_ir_value sign_extend(const lw_ir_operation *lane)
{
    return lw_wide_sext(lane->reader, lane->operands[0], lw_ir_result_width(lane));
}

static lw_ir_value reinterpret(const lw_ir_operation *operation)
{
    return lw_ir_reinterpret(operation->reader, operation->operands[0], operation->type);
}

static lw_ir_value change_format(const lw_ir_operation *lane)
{
    if (!lw_ir_is_float(lane->type) || !lw_ir_is_float(lane->operand_type))
        return LW_IR_UNKNOWN;
    lw_term *number = lane->operands[0].parts[0];
    return lw_ir_single(lane->reader, lw_convert(lane->reader->terms, LW_OP_FCONVERT, number,
                                                 lw_ir_result_width(lane)));
}

/* How far `value` is above `limit`, or zero. */
static lw_term *excess_over(lw_terms *terms, lw_term *value, uint64_t limit)
{
    lw_term *bound = lw_const(terms, limit, value->width);
    return lw_ite(terms, lw_ult(terms, bound, value), lw_sub(terms, value, bound),
                  lw_const(terms, 0, value->width));
}

/* Two to the power of `exponent`, or infinity. */
static lw_term *power_of_two(lw_terms *terms, lw_term *exponent, unsigned width)
{
    lw_ir_format format = lw_ir_format_of(width);
    exponent = lw_sub(terms, exponent, excess_over(terms, exponent, format.bias + 1));
    lw_term *field =
        lw_binary_const(terms, LW_OP_ADD, lw_zext(terms, exponent, width), format.bias);
    return lw_binary_const(terms, LW_OP_SHL, field, format.fraction_bits);
}

/* Converts the top 63 bits and scales them. The lowest stands for all the bits below it too, so
 * that rounding happens only once. */
static lw_term *from_magnitude(const lw_ir_reader *reader, lw_ir_value magnitude, unsigned width)
{
    lw_terms *terms = reader->terms;
    unsigned bits = lw_ir_width(magnitude);
    lw_term *length =
        lw_sub(terms, lw_const(terms, bits, 64), lw_wide_count(reader, LW_OP_CLZ, magnitude));
    lw_term *dropped = excess_over(terms, length, 63);
    lw_ir_value count = lw_wide_zext(reader, lw_ir_single(reader, dropped), bits);
    lw_term *top = lw_wide_binary(reader, LW_OP_LSHR, magnitude, count).parts[0];
    lw_term *inexact = lw_ult(terms, lw_wide_count(reader, LW_OP_CTZ, magnitude), dropped);
    top = lw_or(terms, top, lw_zext(terms, inexact, 64));
    return lw_binary(terms, LW_OP_FMUL, lw_convert(terms, LW_OP_FROM_SIGNED, top, width),
                     power_of_two(terms, dropped, width));
}

static lw_ir_value from_integer(const lw_ir_operation *lane)
{
    const lw_ir_reader *reader = lane->reader;
    if (!lw_ir_is_float(lane->type))
        return LW_IR_UNKNOWN;
    lw_ir_value integer = lane->operands[0];
    unsigned width = lw_ir_result_width(lane);
    if (lane->rule->variant == UNSIGNED)
        integer = lw_wide_zext(reader, integer, LW_MAX(64, lw_ir_width(integer) + 1));
    if (integer.count == 1)
        return lw_ir_single(reader,
                            lw_convert(reader->terms, LW_OP_FROM_SIGNED, integer.parts[0], width));
    lw_term *negative = lw_wide_sign(reader, integer);
    lw_term *number = from_magnitude(reader, lw_wide_negate_if(reader, negative, integer), width);
    return lw_wide_with_sign(reader, lw_ir_single(reader, number), negative);
}

/* A number too large for 63 bits is scaled down first, which loses nothing. */
static lw_ir_value to_integer(const lw_ir_operation *lane)
{
    const lw_ir_reader *reader = lane->reader;
    lw_terms *terms = reader->terms;
    if (!lw_ir_is_float(lane->operand_type))
        return LW_IR_UNKNOWN;
    lw_term *number = lane->operands[0].parts[0];
    unsigned width = lw_ir_result_width(lane);
    lw_ir_format format = lw_ir_format_of(number->width);
    lw_term *excess = lw_const(terms, 0, number->width);
    if (width - lane->rule->variant > 63) {
        lw_term *exponent = lw_extract(terms, number, format.fraction_bits, format.exponent_bits);
        excess = lw_zext(terms, excess_over(terms, exponent, format.bias + 62), number->width);
    }
    number = lw_sub(terms, number, lw_binary_const(terms, LW_OP_SHL, excess, format.fraction_bits));
    lw_ir_value top = lw_ir_single(reader, lw_convert(terms, LW_OP_TO_SIGNED, number, 64));
    return lw_wide_binary(reader, LW_OP_SHL, lw_wide_sext(reader, top, width),
                          lw_wide_zext(reader, lw_ir_single(reader, excess), width));
}

static lw_ir_value to_integer_saturating(const lw_ir_operation *lane)
{
    const lw_ir_reader *reader = lane->reader;
    lw_terms *terms = reader->terms;
    lw_ir_value result = to_integer(lane);
    if (!result.parts)
        return LW_IR_UNKNOWN;
    lw_term *number = lane->operands[0].parts[0];
    unsigned width = lw_ir_result_width(lane), is_signed = lane->rule->variant;
    lw_ir_value zero = lw_wide_const(reader, 0, width);
    lw_ir_value least = is_signed ? lw_wide_least(reader, width) : zero;
    lw_term *ceiling = power_of_two(terms, lw_const(terms, width - is_signed, 64), number->width);
    lw_term *floor = is_signed
                         ? lw_binary_const(terms, LW_OP_OR, ceiling, lw_sign_bit(number->width))
                         : lw_const(terms, 0, number->width);
    result = lw_wide_ite(reader, lw_binary(terms, LW_OP_FLT, number, ceiling), result,
                         lw_wide_not(reader, least));
    result = lw_wide_ite(reader, lw_binary(terms, LW_OP_FLT, floor, number), result, least);
    return lw_wide_ite(reader, lw_binary(terms, LW_OP_FEQ, number, number), result, zero);
}

static lw_ir_value round_to_integer(const lw_ir_operation *lane)
{
    lw_ir_value rounded = lw_ir_combine(lane->reader, lane->rule->inner, lane->operand_type,
                                        lane->operands[0], lane->operands[0]);
    lw_ir_operation truncation = *lane;
    truncation.operands = &rounded;
    return rounded.parts ? to_integer(&truncation) : LW_IR_UNKNOWN;
}

const lw_ir_rule lw_ir_conversion_rules[] = {
    {"zext", .lane = zero_extend},
    {"sext", .lane = sign_extend},
    {"trunc", .lane = zero_extend},
    {"ptrtoint", .lane = zero_extend},
    {"ptrtoaddr", .lane = zero_extend},
    {"inttoptr", .lane = zero_extend},
    {"bitcast", .whole = reinterpret},
    {"fpext", .lane = change_format},
    {"fptrunc", .lane = change_format},
    {"uitofp", .lane = from_integer, .variant = UNSIGNED},
    {"sitofp", .lane = from_integer, .variant = SIGNED},
    {"fptoui", .lane = to_integer, .variant = UNSIGNED},
    {"fptosi", .lane = to_integer, .variant = SIGNED},
    {"llvm.fptoui.sat", .lane = to_integer_saturating, .variant = UNSIGNED},
    {"llvm.fptosi.sat", .lane = to_integer_saturating, .variant = SIGNED},
    {"llvm.lrint", .lane = round_to_integer, .variant = SIGNED, .inner = "llvm.rint"},
    {"llvm.llrint", .lane = round_to_integer, .variant = SIGNED, .inner = "llvm.rint"},
    {"llvm.lround", .lane = round_to_integer, .variant = SIGNED, .inner = "llvm.round"},
    {"llvm.llround", .lane = round_to_integer, .variant = SIGNED, .inner = "llvm.round"},
    {0},
};
