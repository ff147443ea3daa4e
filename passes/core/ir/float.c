/* Floating-point arithmetic on `float` and `double`, and the sign of any format. */
#include "ir/rule.h"

#include "bridge/values.h"
#include "support/bits.h"
#include "support/memory.h"

bool lw_ir_is_float(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMFloatTypeKind ||
           LLVMGetTypeKind(type) == LLVMDoubleTypeKind;
}

lw_ir_format lw_ir_format_of(unsigned width)
{
    return width == 32 ? (lw_ir_format){23, 8, 127} : (lw_ir_format){52, 11, 1023};
}

static lw_ir_value negate(const lw_ir_operation *lane)
{
    lw_term *sign = lw_wide_sign(lane->reader, lane->operands[0]);
    return lw_wide_with_sign(lane->reader, lane->operands[0], lw_not(lane->reader->terms, sign));
}

static lw_ir_value absolute(const lw_ir_operation *lane)
{
    return lw_wide_with_sign(lane->reader, lane->operands[0], lw_const(lane->reader->terms, 0, 1));
}

static lw_ir_value copy_sign(const lw_ir_operation *lane)
{
    lw_term *sign = lw_wide_sign(lane->reader, lane->operands[1]);
    return lw_wide_with_sign(lane->reader, lane->operands[0], sign);
}

/* The rest are `floating` rules, whose operands have one part each. */
static lw_term *operand(const lw_ir_operation *lane, unsigned index)
{
    return index < lane->operand_count ? lane->operands[index].parts[0] : NULL;
}

static lw_term *arithmetic(const lw_ir_operation *lane)
{
    lw_term *a = operand(lane, 0), *b = operand(lane, 1), *c = operand(lane, 2);
    lw_operation operation = {.op = lane->rule->variant, .width = a->width};
    return lw_apply(lane->reader->terms, operation, a, b, c);
}

/* LLVM leaves the choice to the back end. */
static lw_term *multiply_add(const lw_ir_operation *lane)
{
    lw_term *a = operand(lane, 0), *b = operand(lane, 1), *c = operand(lane, 2);
    lw_terms *terms = lane->reader->terms;
    if (lw_llvm_target_fuses(lane->user))
        return lw_ternary(terms, LW_OP_FMA, a, b, c);
    return lw_binary(terms, LW_OP_FADD, lw_binary(terms, LW_OP_FMUL, a, b), c);
}

static lw_term *rounded(lw_terms *terms, lw_term *a, lw_rounding rounding)
{
    lw_operation operation = {.op = LW_OP_FROUND, .width = a->width, .immediate = rounding};
    return lw_apply(terms, operation, a, NULL, NULL);
}

static lw_term *round_by_variant(const lw_ir_operation *lane)
{
    lw_term *a = operand(lane, 0);
    return rounded(lane->reader->terms, a, lane->rule->variant);
}

/* Adding the number just below a half, rather than a half, keeps that number itself below one. */
static lw_term *round_half_away(const lw_ir_operation *lane)
{
    lw_term *a = operand(lane, 0);
    lw_terms *terms = lane->reader->terms;
    lw_ir_format format = lw_ir_format_of(a->width);
    uint64_t almost_half = ((uint64_t)(format.bias - 1) << format.fraction_bits) - 1;
    lw_term *sign = lw_binary_const(terms, LW_OP_AND, a, lw_sign_bit(a->width));
    lw_term *nudge = lw_binary_const(terms, LW_OP_OR, sign, almost_half);
    return rounded(terms, lw_binary(terms, LW_OP_FADD, a, nudge), LW_ROUND_TO_ZERO);
}

static lw_term *is_number(lw_terms *terms, lw_term *a)
{
    return lw_binary(terms, LW_OP_FEQ, a, a);
}

/* Each bit of a predicate admits one relation. */
lw_term *lw_ir_predicate(const lw_ir_operation *lane, lw_term *less, lw_term *equal,
                         lw_term *greater)
{
    lw_terms *terms = lane->reader->terms;
    unsigned predicate = LLVMGetFCmpPredicate(lane->user);
    bool admits_nan = predicate & LLVMRealUNO;
    unsigned relations = admits_nan ? ~predicate : predicate;
    lw_term *holds = lw_const(terms, 0, 1);
    if (relations & LLVMRealOEQ)
        holds = lw_or(terms, holds, equal);
    if (relations & LLVMRealOGT)
        holds = lw_or(terms, holds, greater);
    if (relations & LLVMRealOLT)
        holds = lw_or(terms, holds, less);
    return admits_nan ? lw_not(terms, holds) : holds;
}

static lw_term *compare(const lw_ir_operation *lane)
{
    lw_term *a = operand(lane, 0), *b = operand(lane, 1);
    lw_terms *terms = lane->reader->terms;
    return lw_ir_predicate(lane, lw_binary(terms, LW_OP_FLT, a, b),
                           lw_binary(terms, LW_OP_FEQ, a, b), lw_binary(terms, LW_OP_FLT, b, a));
}

/* The variants of extreme(). */
enum {
    LEAST = 0,
    GREATEST = 1,
    PREFERS_NAN = 2,
};

static lw_term *extreme(const lw_ir_operation *lane)
{
    lw_term *a = operand(lane, 0), *b = operand(lane, 1);
    lw_terms *terms = lane->reader->terms;
    bool greatest = lane->rule->variant & GREATEST;
    lw_term *b_wins = lw_binary(terms, LW_OP_FLT, greatest ? a : b, greatest ? b : a);
    lw_term *b_forced = lw_not(terms, is_number(terms, lane->rule->variant & PREFERS_NAN ? b : a));
    /* Equal numbers differ at most in the sign of zero, and -0 is the lesser. */
    lw_term *tie = greatest ? lw_and(terms, a, b) : lw_or(terms, a, b);
    return lw_ite(terms, lw_binary(terms, LW_OP_FEQ, a, b), tie,
                  lw_ite(terms, lw_or(terms, b_wins, b_forced), b, a));
}

/* Each class is an interval of bit patterns. Bits 0 and 1 of the mask are for signalling and quiet
 * NaNs; bits 2 to 9 go from negative infinity to positive infinity. */
static lw_term *is_in_class(const lw_ir_operation *lane)
{
    lw_term *a = operand(lane, 0), *mask = operand(lane, 1);
    lw_terms *terms = lane->reader->terms;
    lw_ir_format format = lw_ir_format_of(a->width);
    uint64_t sign = lw_sign_bit(a->width), normal = UINT64_C(1) << format.fraction_bits;
    uint64_t infinity = sign - normal;
    const struct {
        uint64_t start;
        unsigned positive_bit, negative_bit;
    } classes[] = {
        {0, 6, 5},
        {1, 7, 4},
        {normal, 8, 3},
        {infinity, 9, 2},
        {infinity + 1, 0, 0},
        {infinity + normal / 2, 1, 1},
    };
    lw_term *holds = lw_const(terms, 0, 1);
    for (size_t i = 0; i < LW_COUNT(classes); i++) {
        uint64_t low = classes[i].start;
        uint64_t high = (i + 1 < LW_COUNT(classes) ? classes[i + 1].start : sign) - 1;
        if (mask->value >> classes[i].positive_bit & 1)
            holds = lw_or(terms, holds, lw_within(terms, a, low, high));
        if (mask->value >> classes[i].negative_bit & 1)
            holds = lw_or(terms, holds, lw_within(terms, a, sign | low, sign | high));
    }
    return holds;
}

const lw_ir_rule lw_ir_float_rules[] = {
    {"fneg", .lane = negate},
    {"llvm.fabs", .lane = absolute},
    {"llvm.copysign", .lane = copy_sign},
    {"fcmp", .floating = compare},
    {"fadd", .floating = arithmetic, .variant = LW_OP_FADD},
    {"fsub", .floating = arithmetic, .variant = LW_OP_FSUB},
    {"fmul", .floating = arithmetic, .variant = LW_OP_FMUL},
    {"fdiv", .floating = arithmetic, .variant = LW_OP_FDIV},
    {"llvm.sqrt", .floating = arithmetic, .variant = LW_OP_FSQRT},
    {"llvm.fma", .floating = arithmetic, .variant = LW_OP_FMA},
    {"llvm.fmuladd", .floating = multiply_add},
    {"llvm.floor", .floating = round_by_variant, .variant = LW_ROUND_DOWN},
    {"llvm.ceil", .floating = round_by_variant, .variant = LW_ROUND_UP},
    {"llvm.trunc", .floating = round_by_variant, .variant = LW_ROUND_TO_ZERO},
    {"llvm.rint", .floating = round_by_variant, .variant = LW_ROUND_NEAREST_EVEN},
    {"llvm.nearbyint", .floating = round_by_variant, .variant = LW_ROUND_NEAREST_EVEN},
    {"llvm.roundeven", .floating = round_by_variant, .variant = LW_ROUND_NEAREST_EVEN},
    {"llvm.round", .floating = round_half_away},
    {"llvm.minnum", .floating = extreme, .variant = LEAST},
    {"llvm.maxnum", .floating = extreme, .variant = GREATEST},
    {"llvm.minimumnum", .floating = extreme, .variant = LEAST},
    {"llvm.maximumnum", .floating = extreme, .variant = GREATEST},
    {"llvm.minimum", .floating = extreme, .variant = LEAST | PREFERS_NAN},
    {"llvm.maximum", .floating = extreme, .variant = GREATEST | PREFERS_NAN},
    {"llvm.is.fpclass", .floating = is_in_class},
    {0},
};
