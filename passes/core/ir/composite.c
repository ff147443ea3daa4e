/* Taking vectors and aggregates apart, and putting them together. */
#include "ir/rule.h"

static lw_ir_value copy_of(const lw_ir_reader *reader, lw_ir_value value)
{
    return lw_ir_join(reader, value, lw_ir_new(reader, 0));
}

/* Makes the parts that `target` refers to those of `source`. */
static void overwrite(lw_ir_value target, lw_ir_value source)
{
    for (unsigned i = 0; i < target.count; i++)
        target.parts[i] = source.parts[i];
}

/* The parts of `aggregate` that the indices of an extractvalue or insertvalue select. */
static lw_ir_value field_of(const lw_ir_operation *operation, lw_ir_value aggregate)
{
    LLVMTargetDataRef layout = operation->reader->layout;
    LLVMTypeRef type = operation->operand_type;
    const unsigned *indices = LLVMGetIndices(operation->user);
    for (unsigned depth = 0; depth < LLVMGetNumIndices(operation->user); depth++) {
        for (unsigned i = 0; i < indices[depth]; i++)
            aggregate.parts += lw_ir_part_count(layout, lw_ir_field_type(type, i));
        type = lw_ir_field_type(type, indices[depth]);
    }
    return (lw_ir_value){aggregate.parts, lw_ir_part_count(layout, type)};
}

static lw_ir_value extract_field(const lw_ir_operation *operation)
{
    return field_of(operation, operation->operands[0]);
}

static lw_ir_value insert_field(const lw_ir_operation *operation)
{
    lw_ir_value result = copy_of(operation->reader, operation->operands[0]);
    overwrite(field_of(operation, result), operation->operands[1]);
    return result;
}

static lw_term *is_lane(const lw_ir_reader *reader, lw_ir_value index, unsigned lane)
{
    return lw_wide_is(reader, lw_wide_zext(reader, index, 64), lane);
}

static lw_ir_value extract_lane(const lw_ir_operation *operation)
{
    const lw_ir_reader *reader = operation->reader;
    unsigned lanes = lw_ir_lane_count(operation->operand_type);
    lw_ir_value result = lw_ir_piece(operation->operands[0], 0, lanes);
    for (unsigned i = 1; i < lanes; i++)
        result = lw_wide_ite(reader, is_lane(reader, operation->operands[1], i),
                             lw_ir_piece(operation->operands[0], i, lanes), result);
    return result;
}

static lw_ir_value insert_lane(const lw_ir_operation *operation)
{
    const lw_ir_reader *reader = operation->reader;
    unsigned lanes = lw_ir_lane_count(operation->type);
    lw_ir_value result = copy_of(reader, operation->operands[0]);
    for (unsigned i = 0; i < lanes; i++) {
        lw_ir_value lane = lw_ir_piece(result, i, lanes);
        lw_term *chosen = is_lane(reader, operation->operands[2], i);
        overwrite(lane, lw_wide_ite(reader, chosen, operation->operands[1], lane));
    }
    return result;
}

static lw_ir_value shuffle(const lw_ir_operation *operation)
{
    const lw_ir_reader *reader = operation->reader;
    lw_ir_value both = lw_ir_join(reader, operation->operands[0], operation->operands[1]);
    unsigned sources = 2 * lw_ir_lane_count(operation->operand_type);
    unsigned lanes = lw_ir_lane_count(operation->type);
    lw_ir_value result = lw_ir_zero(reader, operation->type);
    for (unsigned i = 0; i < lanes; i++) {
        int source = LLVMGetMaskValue(operation->user, i);
        if (source != LLVMGetUndefMaskElem())
            overwrite(lw_ir_piece(result, i, lanes), lw_ir_piece(both, source, sources));
    }
    return result;
}

/* In order of lanes, after the starting value that floating-point sums and products have. */
static lw_ir_value reduce(const lw_ir_operation *operation)
{
    unsigned last = operation->operand_count - 1;
    unsigned lanes = lw_ir_lane_count(LLVMTypeOf(LLVMGetOperand(operation->user, last)));
    lw_ir_value vector = operation->operands[last];
    lw_ir_value total = last ? operation->operands[0] : lw_ir_piece(vector, 0, lanes);
    for (unsigned i = last ? 0 : 1; i < lanes; i++)
        total = lw_ir_combine(operation->reader, operation->rule->inner, operation->type, total,
                              lw_ir_piece(vector, i, lanes));
    return total;
}

/* The number of the first lane that is not zero, which is how a vectorised search ends. */
static lw_ir_value count_zero_lanes(const lw_ir_operation *operation)
{
    const lw_ir_reader *reader = operation->reader;
    unsigned lanes = lw_ir_lane_count(operation->operand_type);
    unsigned width = lw_ir_result_width(operation);
    lw_ir_value count = lw_wide_const(reader, lanes, width);
    for (unsigned i = lanes; i-- > 0;) {
        lw_term *is_zero = lw_wide_is(reader, lw_ir_piece(operation->operands[0], i, lanes), 0);
        count = lw_wide_ite(reader, is_zero, count, lw_wide_const(reader, i, width));
    }
    return count;
}

const lw_ir_rule lw_ir_composite_rules[] = {
    {"extractvalue", .whole = extract_field},
    {"insertvalue", .whole = insert_field},
    {"extractelement", .whole = extract_lane},
    {"insertelement", .whole = insert_lane},
    {"shufflevector", .whole = shuffle},
    {"llvm.experimental.cttz.elts", .whole = count_zero_lanes},
    {"llvm.vector.reduce.add", .whole = reduce, .inner = "add"},
    {"llvm.vector.reduce.mul", .whole = reduce, .inner = "mul"},
    {"llvm.vector.reduce.and", .whole = reduce, .inner = "and"},
    {"llvm.vector.reduce.or", .whole = reduce, .inner = "or"},
    {"llvm.vector.reduce.xor", .whole = reduce, .inner = "xor"},
    {"llvm.vector.reduce.umin", .whole = reduce, .inner = "llvm.umin"},
    {"llvm.vector.reduce.umax", .whole = reduce, .inner = "llvm.umax"},
    {"llvm.vector.reduce.smin", .whole = reduce, .inner = "llvm.smin"},
    {"llvm.vector.reduce.smax", .whole = reduce, .inner = "llvm.smax"},
    {"llvm.vector.reduce.fadd", .whole = reduce, .inner = "fadd"},
    {"llvm.vector.reduce.fmul", .whole = reduce, .inner = "fmul"},
    {"llvm.vector.reduce.fmin", .whole = reduce, .inner = "llvm.minnum"},
    {"llvm.vector.reduce.fmax", .whole = reduce, .inner = "llvm.maxnum"},
    {"llvm.vector.reduce.fminimum", .whole = reduce, .inner = "llvm.minimum"},
    {"llvm.vector.reduce.fmaximum", .whole = reduce, .inner = "llvm.maximum"},
    {0},
};
