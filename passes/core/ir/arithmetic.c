/* The integer intrinsics: extremes, checked and saturating arithmetic, and bit manipulation. */
#include "ir/rule.h"

#include <string.h>

/* In this file a variant of LW_OP_SLT means signed operands, and LW_OP_ULT unsigned ones. */
static bool is_signed(const lw_ir_operation *lane)
{
    return lane->rule->variant == LW_OP_SLT;
}

static lw_term *less(const lw_ir_operation *lane, lw_ir_value a, lw_ir_value b)
{
    return lw_wide_compare(lane->reader, lane->rule->variant, a, b);
}

static lw_ir_value minimum(const lw_ir_operation *lane)
{
    lw_ir_value a = lane->operands[0], b = lane->operands[1];
    return lw_wide_ite(lane->reader, less(lane, a, b), a, b);
}

static lw_ir_value maximum(const lw_ir_operation *lane)
{
    lw_ir_value a = lane->operands[0], b = lane->operands[1];
    return lw_wide_ite(lane->reader, less(lane, a, b), b, a);
}

static lw_ir_value three_way(const lw_ir_operation *lane)
{
    const lw_ir_reader *reader = lane->reader;
    lw_ir_value a = lane->operands[0], b = lane->operands[1];
    lw_ir_value above = lw_ir_single(reader, less(lane, b, a));
    lw_ir_value below = lw_ir_single(reader, less(lane, a, b));
    unsigned width = lw_ir_result_width(lane);
    return lw_wide_sub(reader, lw_wide_zext(reader, above, width),
                       lw_wide_zext(reader, below, width));
}

static lw_ir_value absolute(const lw_ir_operation *lane)
{
    lw_ir_value a = lane->operands[0];
    return lw_wide_negate_if(lane->reader, lw_wide_sign(lane->reader, a), a);
}

static bool builds_on(const lw_ir_operation *lane, const char *rule)
{
    return strcmp(lane->rule->inner, rule) == 0;
}

static lw_ir_value wrapped(const lw_ir_operation *lane)
{
    return lw_ir_combine(lane->reader, lane->rule->inner, lane->operand_type, lane->operands[0],
                         lane->operands[1]);
}

static lw_term *product_overflows(const lw_ir_operation *lane)
{
    const lw_ir_reader *reader = lane->reader;
    lw_ir_value (*extend)(const lw_ir_reader *, lw_ir_value, unsigned) =
        is_signed(lane) ? lw_wide_sext : lw_wide_zext;
    unsigned width = 2 * lw_ir_width(lane->operands[0]);
    lw_ir_value exact = lw_wide_binary(reader, LW_OP_MUL, extend(reader, lane->operands[0], width),
                                       extend(reader, lane->operands[1], width));
    lw_ir_value kept = extend(reader, wrapped(lane), width);
    return lw_not(reader->terms, lw_wide_compare(reader, LW_OP_EQ, exact, kept));
}

static lw_term *overflows(const lw_ir_operation *lane)
{
    const lw_ir_reader *reader = lane->reader;
    lw_ir_value a = lane->operands[0], b = lane->operands[1];
    if (builds_on(lane, "mul"))
        return product_overflows(lane);
    if (builds_on(lane, "shl")) {
        lw_op undo = is_signed(lane) ? LW_OP_ASHR : LW_OP_LSHR;
        lw_ir_value back = lw_wide_binary(reader, undo, wrapped(lane), b);
        return lw_not(reader->terms, lw_wide_compare(reader, LW_OP_EQ, back, a));
    }
    if (builds_on(lane, "sub") && !is_signed(lane))
        return less(lane, a, b);
    /* A sum has overflowed if it moved the other way from what the sign of `b` asks for. */
    lw_term *moved_back =
        builds_on(lane, "add") ? less(lane, wrapped(lane), a) : less(lane, a, wrapped(lane));
    return is_signed(lane) ? lw_xor(reader->terms, moved_back, lw_wide_sign(reader, b))
                           : moved_back;
}

static lw_ir_value overflow_flag(const lw_ir_operation *lane)
{
    return lw_ir_single(lane->reader, overflows(lane));
}

static lw_ir_value checked(const lw_ir_operation *operation)
{
    LLVMTypeRef flags = lw_ir_field_type(operation->type, 1);
    return lw_ir_join(operation->reader, wrapped(operation),
                      lw_ir_map(operation, flags, overflow_flag));
}

static lw_ir_value saturating(const lw_ir_operation *lane)
{
    const lw_ir_reader *reader = lane->reader;
    unsigned width = lw_ir_result_width(lane);
    lw_ir_value least =
        is_signed(lane) ? lw_wide_least(reader, width) : lw_wide_const(reader, 0, width);
    lw_term *downwards = is_signed(lane) ? lw_wide_sign(reader, lane->operands[0])
                                         : lw_const(reader->terms, builds_on(lane, "sub"), 1);
    lw_ir_value limit = lw_wide_ite(reader, downwards, least, lw_wide_not(reader, least));
    return lw_wide_ite(reader, overflows(lane), limit, wrapped(lane));
}

static lw_ir_value count_bits(const lw_ir_operation *lane)
{
    const lw_ir_reader *reader = lane->reader;
    lw_term *count = lw_wide_count(reader, lane->rule->variant, lane->operands[0]);
    return lw_wide_zext(reader, lw_ir_single(reader, count), lw_ir_result_width(lane));
}

/* The variant is the width of the units that change places. */
static lw_ir_value reverse(const lw_ir_operation *lane)
{
    const lw_ir_reader *reader = lane->reader;
    lw_ir_value a = lane->operands[0];
    unsigned unit = lane->rule->variant, width = lw_ir_width(a);
    if (unit == 8 && a.count == 1)
        return lw_ir_single(reader, lw_unary(reader->terms, LW_OP_BSWAP, a.parts[0]));
    lw_ir_value units = lw_ir_new(reader, width / unit);
    for (unsigned i = 0; i < units.count; i++)
        units.parts[i] = lw_ir_bits(reader, a, width - (i + 1) * unit, unit).parts[0];
    return lw_wide_zext(reader, units, width);
}

/* The variant is the direction. Either way the result is high << n | low >> (width - n). */
static lw_ir_value funnel_shift(const lw_ir_operation *lane)
{
    const lw_ir_reader *reader = lane->reader;
    lw_ir_value high = lane->operands[0], low = lane->operands[1];
    lw_ir_value width = lw_wide_const(reader, lw_ir_width(high), lw_ir_width(high));
    lw_ir_value count = lw_wide_binary(reader, LW_OP_UREM, lane->operands[2], width);
    lw_ir_value left = lane->rule->variant == LW_OP_SHL ? count : lw_wide_sub(reader, width, count);
    if (high.count == 1 && high.parts[0] == low.parts[0])
        return lw_ir_single(reader,
                            lw_binary(reader->terms, LW_OP_ROTL, high.parts[0], left.parts[0]));
    return lw_wide_binary(
        reader, LW_OP_OR, lw_wide_binary(reader, LW_OP_SHL, high, left),
        lw_wide_binary(reader, LW_OP_LSHR, low, lw_wide_sub(reader, width, left)));
}

const lw_ir_rule lw_ir_arithmetic_rules[] = {
    {"llvm.umin", .lane = minimum, .variant = LW_OP_ULT},
    {"llvm.smin", .lane = minimum, .variant = LW_OP_SLT},
    {"llvm.umax", .lane = maximum, .variant = LW_OP_ULT},
    {"llvm.smax", .lane = maximum, .variant = LW_OP_SLT},
    {"llvm.ucmp", .lane = three_way, .variant = LW_OP_ULT},
    {"llvm.scmp", .lane = three_way, .variant = LW_OP_SLT},
    {"llvm.abs", .lane = absolute},
    {"llvm.uadd.with.overflow", .whole = checked, .variant = LW_OP_ULT, .inner = "add"},
    {"llvm.sadd.with.overflow", .whole = checked, .variant = LW_OP_SLT, .inner = "add"},
    {"llvm.usub.with.overflow", .whole = checked, .variant = LW_OP_ULT, .inner = "sub"},
    {"llvm.ssub.with.overflow", .whole = checked, .variant = LW_OP_SLT, .inner = "sub"},
    {"llvm.umul.with.overflow", .whole = checked, .variant = LW_OP_ULT, .inner = "mul"},
    {"llvm.smul.with.overflow", .whole = checked, .variant = LW_OP_SLT, .inner = "mul"},
    {"llvm.uadd.sat", .lane = saturating, .variant = LW_OP_ULT, .inner = "add"},
    {"llvm.sadd.sat", .lane = saturating, .variant = LW_OP_SLT, .inner = "add"},
    {"llvm.usub.sat", .lane = saturating, .variant = LW_OP_ULT, .inner = "sub"},
    {"llvm.ssub.sat", .lane = saturating, .variant = LW_OP_SLT, .inner = "sub"},
    {"llvm.ushl.sat", .lane = saturating, .variant = LW_OP_ULT, .inner = "shl"},
    {"llvm.sshl.sat", .lane = saturating, .variant = LW_OP_SLT, .inner = "shl"},
    {"llvm.ctpop", .lane = count_bits, .variant = LW_OP_POPCOUNT},
    {"llvm.ctlz", .lane = count_bits, .variant = LW_OP_CLZ},
    {"llvm.cttz", .lane = count_bits, .variant = LW_OP_CTZ},
    {"llvm.bswap", .lane = reverse, .variant = 8},
    {"llvm.bitreverse", .lane = reverse, .variant = 1},
    {"llvm.fshl", .lane = funnel_shift, .variant = LW_OP_SHL},
    {"llvm.fshr", .lane = funnel_shift, .variant = LW_OP_LSHR},
    {0},
};
