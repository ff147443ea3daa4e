/* Arithmetic on x86_fp80, which is x86's long double. */
#include "ir/rule.h"

#include "support/bits.h"
#include "support/memory.h"
#include "term/extended.h"

static lw_extended operand(const lw_ir_operation *lane, unsigned index)
{
    return (lw_extended){lane->operands[index].parts[0], lane->operands[index].parts[1]};
}

static lw_ir_value result(const lw_ir_operation *lane, lw_extended number)
{
    return lw_ir_join(lane->reader, lw_ir_single(lane->reader, number.significand),
                      lw_ir_single(lane->reader, number.exponent));
}

static lw_term *mode(lw_terms *terms, lw_rounding rounding)
{
    return lw_const(terms, rounding, 2);
}

static lw_ir_value arithmetic(const lw_ir_operation *lane)
{
    static lw_extended (*const functions[])(lw_terms *, lw_extended, lw_extended, lw_term *) = {
        [LW_OP_FADD] = lw_extended_add,
        [LW_OP_FSUB] = lw_extended_subtract,
        [LW_OP_FMUL] = lw_extended_multiply,
        [LW_OP_FDIV] = lw_extended_divide,
    };
    lw_terms *terms = lane->reader->terms;
    return result(lane, functions[lane->rule->variant](terms, operand(lane, 0), operand(lane, 1),
                                                       mode(terms, LW_ROUND_NEAREST_EVEN)));
}

static lw_ir_value multiply_add(const lw_ir_operation *lane)
{
    const lw_ir_value *operands = lane->operands;
    lw_ir_value product = lw_ir_combine(lane->reader, "fmul", lane->type, operands[0], operands[1]);
    return lw_ir_combine(lane->reader, "fadd", lane->type, product, operands[2]);
}

static lw_ir_value square_root(const lw_ir_operation *lane)
{
    lw_terms *terms = lane->reader->terms;
    return result(
        lane, lw_extended_square_root(terms, operand(lane, 0), mode(terms, LW_ROUND_NEAREST_EVEN)));
}

static lw_ir_value round_by_variant(const lw_ir_operation *lane)
{
    lw_terms *terms = lane->reader->terms;
    return result(lane,
                  lw_extended_round(terms, operand(lane, 0), mode(terms, lane->rule->variant)));
}

static lw_ir_value compare(const lw_ir_operation *lane)
{
    lw_extended_order order =
        lw_extended_compare(lane->reader->terms, operand(lane, 0), operand(lane, 1));
    return lw_ir_single(lane->reader,
                        lw_ir_predicate(lane, order.less, order.equal, order.greater));
}

static lw_ir_value is_in_class(const lw_ir_operation *lane)
{
    lw_terms *terms = lane->reader->terms;
    lw_extended_class is = lw_extended_classify(terms, operand(lane, 0));
    lw_term *quiet = lw_extract(terms, operand(lane, 0).significand, 62, 1);
    lw_term *positive = lw_not(terms, is.negative);
    lw_term *const classes[][2] = {
        {is.nan, lw_not(terms, quiet)},
        {is.nan, quiet},
        {is.infinite, is.negative},
        {is.normal, is.negative},
        {is.denormal, is.negative},
        {is.zero, is.negative},
        {is.zero, positive},
        {is.denormal, positive},
        {is.normal, positive},
        {is.infinite, positive},
    };
    lw_term *holds = lw_const(terms, 0, 1);
    for (size_t bit = 0; bit < LW_COUNT(classes); bit++)
        if (lane->operands[1].parts[0]->value >> bit & 1)
            holds = lw_or(terms, holds, lw_and(terms, classes[bit][0], classes[bit][1]));
    return lw_ir_single(lane->reader, holds);
}

static lw_ir_value widen(const lw_ir_operation *lane)
{
    lw_terms *terms = lane->reader->terms;
    if (!lw_ir_is_float(lane->operand_type))
        return LW_IR_UNKNOWN;
    return result(
        lane, lw_extended_quiet(terms, lw_extended_from_float(terms, lane->operands[0].parts[0])));
}

static lw_ir_value narrow(const lw_ir_operation *lane)
{
    lw_terms *terms = lane->reader->terms;
    if (!lw_ir_is_float(lane->type))
        return LW_IR_UNKNOWN;
    return lw_ir_single(lane->reader,
                        lw_extended_to_float(terms, operand(lane, 0), lw_ir_result_width(lane),
                                             mode(terms, LW_ROUND_NEAREST_EVEN)));
}

static lw_extended power_of_two(lw_terms *terms, unsigned exponent)
{
    return (lw_extended){lw_const(terms, lw_sign_bit(64), 64),
                         lw_const(terms, LW_EXTENDED_BIAS + exponent, 16)};
}

/* In the conversions, the variant is how an integer is extended. */
static lw_ir_value from_integer(const lw_ir_operation *lane)
{
    lw_terms *terms = lane->reader->terms;
    if (lane->operands[0].count != 1)
        return LW_IR_UNKNOWN;
    bool is_signed = lane->rule->variant == LW_OP_SEXT;
    lw_term *integer = (is_signed ? lw_sext : lw_zext)(terms, lane->operands[0].parts[0], 64);
    lw_extended number = lw_extended_from_signed(terms, integer);
    if (is_signed)
        return result(lane, number);
    lw_extended raised =
        lw_extended_add(terms, number, power_of_two(terms, 64), mode(terms, LW_ROUND_NEAREST_EVEN));
    return result(lane, lw_extended_ite(terms, lw_binary_const(terms, LW_OP_SLT, integer, 0),
                                        raised, number));
}

/* A number from 2^63 up to 2^64 is its own significand. */
static lw_ir_value to_integer(const lw_ir_operation *lane)
{
    lw_terms *terms = lane->reader->terms;
    if (lw_ir_result_width(lane) > 64)
        return LW_IR_UNKNOWN;
    lw_extended number = operand(lane, 0);
    lw_term *integer = lw_ite(
        terms, lw_eq(terms, number.exponent, power_of_two(terms, 63).exponent), number.significand,
        lw_extended_to_signed(terms, number, 64, mode(terms, LW_ROUND_TO_ZERO)));
    return lw_ir_single(lane->reader, lw_zext(terms, integer, lw_ir_result_width(lane)));
}

const lw_ir_rule lw_ir_extended_rules[] = {
    {"fadd", .lane = arithmetic, .variant = LW_OP_FADD},
    {"fsub", .lane = arithmetic, .variant = LW_OP_FSUB},
    {"fmul", .lane = arithmetic, .variant = LW_OP_FMUL},
    {"fdiv", .lane = arithmetic, .variant = LW_OP_FDIV},
    {"fcmp", .lane = compare},
    {"fpext", .lane = widen},
    {"fptrunc", .lane = narrow},
    {"uitofp", .lane = from_integer, .variant = LW_OP_ZEXT},
    {"sitofp", .lane = from_integer, .variant = LW_OP_SEXT},
    {"fptoui", .lane = to_integer},
    {"fptosi", .lane = to_integer},
    {"llvm.fmuladd", .lane = multiply_add},
    {"llvm.sqrt", .lane = square_root},
    {"llvm.floor", .lane = round_by_variant, .variant = LW_ROUND_DOWN},
    {"llvm.ceil", .lane = round_by_variant, .variant = LW_ROUND_UP},
    {"llvm.trunc", .lane = round_by_variant, .variant = LW_ROUND_TO_ZERO},
    {"llvm.rint", .lane = round_by_variant, .variant = LW_ROUND_NEAREST_EVEN},
    {"llvm.nearbyint", .lane = round_by_variant, .variant = LW_ROUND_NEAREST_EVEN},
    {"llvm.is.fpclass", .lane = is_in_class},
    {0},
};
