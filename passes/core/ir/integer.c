/* The instructions on integers and pointers, and the intrinsics that are mere hints. */
#include "bridge/values.h"
#include "ir/rule.h"

static lw_ir_value binary(const lw_ir_operation *lane)
{
    return lw_wide_binary(lane->reader, lane->rule->variant, lane->operands[0], lane->operands[1]);
}

static lw_ir_value subtract(const lw_ir_operation *lane)
{
    return lw_wide_sub(lane->reader, lane->operands[0], lane->operands[1]);
}

/* The optimiser turns a sum into `or disjoint` when it can, and addresses read best as sums. */
static lw_ir_value inclusive_or(const lw_ir_operation *lane)
{
    bool is_sum = LLVMIsABinaryOperator(lane->user) && LLVMGetIsDisjoint(lane->user) &&
                  lane->operands[0].count == 1;
    return lw_wide_binary(lane->reader, is_sum ? LW_OP_ADD : LW_OP_OR, lane->operands[0],
                          lane->operands[1]);
}

static lw_ir_value compare(const lw_ir_operation *lane)
{
    static const struct predicate {
        lw_op op;
        bool swapped, negated;
    } predicates[] = {
        [LLVMIntEQ] = {LW_OP_EQ, false, false},   [LLVMIntNE] = {LW_OP_EQ, false, true},
        [LLVMIntULT] = {LW_OP_ULT, false, false}, [LLVMIntUGE] = {LW_OP_ULT, false, true},
        [LLVMIntUGT] = {LW_OP_ULT, true, false},  [LLVMIntULE] = {LW_OP_ULT, true, true},
        [LLVMIntSLT] = {LW_OP_SLT, false, false}, [LLVMIntSGE] = {LW_OP_SLT, false, true},
        [LLVMIntSGT] = {LW_OP_SLT, true, false},  [LLVMIntSLE] = {LW_OP_SLT, true, true},
    };
    const lw_ir_reader *reader = lane->reader;
    struct predicate predicate = predicates[LLVMGetICmpPredicate(lane->user)];
    lw_term *holds = lw_wide_compare(reader, predicate.op, lane->operands[predicate.swapped],
                                     lane->operands[!predicate.swapped]);
    return lw_ir_single(reader, predicate.negated ? lw_not(reader->terms, holds) : holds);
}

static lw_ir_value choose(const lw_ir_operation *lane)
{
    const lw_ir_value *operands = lane->operands;
    return lw_wide_ite(lane->reader, operands[0].parts[0], operands[1], operands[2]);
}

static lw_ir_value element_address(const lw_ir_operation *lane)
{
    lw_terms *terms = lane->reader->terms;
    LLVMTargetDataRef layout = lane->reader->layout;
    LLVMTypeRef type = LLVMGetGEPSourceElementType(lane->user);
    if (!lw_llvm_has_fixed_size(type) || lane->operands[0].count != 1)
        return LW_IR_UNKNOWN;

    lw_term *address = lane->operands[0].parts[0];
    for (unsigned i = 1; i < lane->operand_count; i++) {
        lw_term *index = lw_sext(terms, lane->operands[i].parts[0], address->width);
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            uint64_t offset = lw_ir_field_offset(layout, type, index->value);
            address = lw_binary_const(terms, LW_OP_ADD, address, offset);
            type = lw_ir_field_type(type, index->value);
            continue;
        }
        type = i > 1 ? LLVMGetElementType(type) : type;
        if (lw_is_value(index, 0))
            continue;
        uint64_t stride = LLVMABISizeOfType(layout, type);
        address = lw_add(terms, address, lw_binary_const(terms, LW_OP_MUL, index, stride));
    }
    return lw_ir_single(lane->reader, address);
}

static lw_ir_value first_operand(const lw_ir_operation *operation)
{
    return operation->operands[0];
}

/* Whatever optimisation leaves of llvm.is.constant and llvm.objectsize, the back end answers with
 * "no" and "not known". */
static lw_ir_value no(const lw_ir_operation *operation)
{
    return lw_ir_zero(operation->reader, operation->type);
}

static lw_ir_value unknown_size(const lw_ir_operation *operation)
{
    lw_ir_value wants_most = lw_wide_not(operation->reader, operation->operands[1]);
    return lw_wide_sext(operation->reader, wants_most, lw_ir_result_width(operation));
}

const lw_ir_rule lw_ir_integer_rules[] = {
    {"getelementptr", .lane = element_address},
    {"icmp", .lane = compare},
    {"select", .lane = choose},
    {"add", .lane = binary, .variant = LW_OP_ADD},
    {"sub", .lane = subtract},
    {"mul", .lane = binary, .variant = LW_OP_MUL},
    {"udiv", .lane = binary, .variant = LW_OP_UDIV},
    {"sdiv", .lane = binary, .variant = LW_OP_SDIV},
    {"urem", .lane = binary, .variant = LW_OP_UREM},
    {"srem", .lane = binary, .variant = LW_OP_SREM},
    {"and", .lane = binary, .variant = LW_OP_AND},
    {"or", .lane = inclusive_or},
    {"xor", .lane = binary, .variant = LW_OP_XOR},
    {"shl", .lane = binary, .variant = LW_OP_SHL},
    {"lshr", .lane = binary, .variant = LW_OP_LSHR},
    {"ashr", .lane = binary, .variant = LW_OP_ASHR},
    {"freeze", .whole = first_operand},
    {"llvm.ptrmask", .lane = binary, .variant = LW_OP_AND},
    {"llvm.expect", .whole = first_operand},
    {"llvm.expect.with.probability", .whole = first_operand},
    {"llvm.annotation", .whole = first_operand},
    {"llvm.ptr.annotation", .whole = first_operand},
    {"llvm.arithmetic.fence", .whole = first_operand},
    {"llvm.launder.invariant.group", .whole = first_operand},
    {"llvm.strip.invariant.group", .whole = first_operand},
    {"llvm.threadlocal.address", .whole = first_operand},
    {"llvm.is.constant", .whole = no},
    {"llvm.objectsize", .whole = unknown_size},
    {0},
};

/* MIN / -1 overflows. */
static lw_term *overflows(const lw_ir_reader *reader, lw_ir_value dividend, lw_ir_value divisor)
{
    lw_ir_value least = lw_wide_least(reader, lw_ir_width(dividend));
    lw_term *is_least = lw_wide_compare(reader, LW_OP_EQ, dividend, least);
    return lw_and(reader->terms, is_least, lw_wide_is(reader, lw_wide_not(reader, divisor), 0));
}

lw_term *lw_ir_trap_condition(const lw_ir_reader *reader, LLVMValueRef instruction)
{
    lw_term *traps = lw_const(reader->terms, 0, 1);
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
    if (!is_signed && opcode != LLVMUDiv && opcode != LLVMURem)
        return traps;

    lw_ir_value dividends = lw_ir_operand(reader, LLVMGetOperand(instruction, 0));
    lw_ir_value divisors = lw_ir_operand(reader, LLVMGetOperand(instruction, 1));
    if (!dividends.parts || !divisors.parts)
        return NULL;
    unsigned lanes = lw_ir_lane_count(LLVMTypeOf(instruction));
    for (unsigned i = 0; i < lanes; i++) {
        lw_ir_value divisor = lw_ir_piece(divisors, i, lanes);
        traps = lw_or(reader->terms, traps, lw_wide_is(reader, divisor, 0));
        if (is_signed)
            traps = lw_or(reader->terms, traps,
                          overflows(reader, lw_ir_piece(dividends, i, lanes), divisor));
    }
    return traps;
}
