/* Reads constants, and finds and applies the rule for an instruction. */
#include "ir/ir.h"

#include "bridge/values.h"
#include "ir/rule.h"
#include "support/memory.h"
#include "support/text.h"

#include <string.h>

static const lw_ir_rule *find_in(const lw_ir_rule *family, const char *name)
{
    for (const lw_ir_rule *rule = family; rule->name; rule++)
        if (*rule->name == *name && strcmp(rule->name, name) == 0)
            return rule;
    return NULL;
}

static bool is_extended(LLVMTypeRef type)
{
    return LLVMGetTypeKind(lw_ir_lane_type(type)) == LLVMX86_FP80TypeKind;
}

static const lw_ir_rule *find_rule(const char *name, LLVMTypeRef type, LLVMTypeRef operand_type)
{
    static const lw_ir_rule *const families[] = {
        lw_ir_integer_rules,    lw_ir_conversion_rules, lw_ir_composite_rules,
        lw_ir_arithmetic_rules, lw_ir_float_rules,
    };
    const lw_ir_rule *rule = NULL;
    if (is_extended(type) || is_extended(operand_type))
        rule = find_in(lw_ir_extended_rules, name);
    for (size_t i = 0; !rule && i < LW_COUNT(families); i++)
        rule = find_in(families[i], name);
    return rule;
}

unsigned lw_ir_result_width(const lw_ir_operation *lane)
{
    return lw_ir_number_width(lane->reader->layout, lane->type);
}

static LLVMTypeRef operand_type(const lw_ir_operation *operation, unsigned index)
{
    return operation->user ? LLVMTypeOf(LLVMGetOperand(operation->user, index)) : operation->type;
}

lw_ir_value lw_ir_map(const lw_ir_operation *operation, LLVMTypeRef type, lw_ir_function *lane)
{
    const lw_ir_reader *reader = operation->reader;
    lw_ir_value *operands = LW_ARENA_NEW(reader->arena, lw_ir_value, operation->operand_count);
    lw_ir_operation one = *operation;
    one.type = lw_ir_lane_type(type);
    one.operand_type = lw_ir_lane_type(operation->operand_type);
    one.operands = operands;

    lw_ir_value result = lw_ir_new(reader, 0);
    for (unsigned index = 0; index < lw_ir_lane_count(type); index++) {
        for (unsigned i = 0; i < operation->operand_count; i++) {
            unsigned lanes = lw_ir_lane_count(operand_type(operation, i));
            operands[i] = lw_ir_piece(operation->operands[i], index % lanes, lanes);
        }
        result = lw_ir_join(reader, result, lane(&one));
    }
    return result;
}

static lw_ir_value floating_lane(const lw_ir_operation *lane)
{
    if (!lw_ir_is_float(lane->operand_type))
        return LW_IR_UNKNOWN;
    return lw_ir_single(lane->reader, lane->rule->floating(lane));
}

static lw_ir_value apply(const lw_ir_operation *operation)
{
    const lw_ir_rule *rule = operation->rule;
    if (rule->whole)
        return rule->whole(operation);
    return lw_ir_map(operation, operation->type, rule->lane ? rule->lane : floating_lane);
}

lw_ir_value lw_ir_combine(const lw_ir_reader *reader, const char *name, LLVMTypeRef type,
                          lw_ir_value a, lw_ir_value b)
{
    lw_ir_operation operation = {reader, find_rule(name, type, type), NULL, type,
                                 type,   (lw_ir_value[]){a, b},       2};
    if (!operation.rule || !a.parts || !b.parts)
        return LW_IR_UNKNOWN;
    return apply(&operation);
}

/* Constant expressions come here too. */
lw_ir_value lw_ir_result(const lw_ir_reader *reader, LLVMValueRef instruction)
{
    if (!LLVMGetNumOperands(instruction))
        return LW_IR_UNKNOWN;
    LLVMTypeRef type = LLVMTypeOf(instruction), first = LLVMTypeOf(LLVMGetOperand(instruction, 0));
    const lw_ir_rule *rule = find_rule(lw_llvm_operation(instruction), type, first);
    if (!rule || lw_ir_part_count(reader->layout, type) > LW_IR_MAX_PARTS)
        return LW_IR_UNKNOWN;

    bool is_call = LLVMIsACallInst(instruction) || LLVMIsAInvokeInst(instruction);
    unsigned count = is_call ? LLVMGetNumArgOperands(instruction) : LLVMGetNumOperands(instruction);
    lw_ir_value *operands = LW_ARENA_NEW(reader->arena, lw_ir_value, count);
    for (unsigned i = 0; i < count; i++) {
        operands[i] = lw_ir_operand(reader, LLVMGetOperand(instruction, i));
        if (!operands[i].parts)
            return LW_IR_UNKNOWN;
    }
    lw_ir_operation operation = {reader, rule, instruction, type, first, operands, count};
    return apply(&operation);
}

static lw_ir_value number(const lw_ir_reader *reader, LLVMValueRef constant)
{
    LLVMTypeRef type = LLVMTypeOf(constant);
    unsigned width = lw_ir_scalar_width(reader->layout, type);
    if (width)
        return lw_ir_single(reader,
                            lw_const(reader->terms, lw_llvm_constant_limb(constant, 0), width));
    lw_ir_value value = lw_ir_zero(reader, type);
    for (unsigned i = 0; i < value.count; i++)
        value.parts[i] =
            lw_const(reader->terms, lw_llvm_constant_limb(constant, i), value.parts[i]->width);
    return value;
}

static lw_ir_value elements(const lw_ir_reader *reader, LLVMValueRef constant, unsigned count)
{
    lw_ir_value value = lw_ir_new(reader, 0);
    for (unsigned i = 0; i < count; i++)
        value =
            lw_ir_join(reader, value, lw_ir_operand(reader, LLVMGetAggregateElement(constant, i)));
    return value;
}

lw_ir_value lw_ir_operand(const lw_ir_reader *reader, LLVMValueRef operand)
{
    LLVMTypeRef type = LLVMTypeOf(operand);
    if (lw_ir_part_count(reader->layout, type) > LW_IR_MAX_PARTS)
        return LW_IR_UNKNOWN;
    if (!LLVMIsConstant(operand) || LLVMIsAGlobalValue(operand) || LLVMIsABlockAddress(operand))
        return reader->leaf(reader->context, operand);
    if (LLVMIsNull(operand) || LLVMIsUndef(operand))
        return lw_ir_zero(reader, type);
    if (LLVMIsAConstantExpr(operand))
        return lw_ir_result(reader, operand);
    if (LLVMGetTypeKind(type) == LLVMVectorTypeKind)
        return elements(reader, operand, lw_ir_lane_count(type));
    if (lw_ir_field_count(type))
        return elements(reader, operand, lw_ir_field_count(type));
    if (LLVMIsAConstantInt(operand) || LLVMIsAConstantFP(operand))
        return number(reader, operand);
    /* dso_local_equivalent and no_cfi stand for their function. */
    if (LLVMGetNumOperands(operand) == 1)
        return lw_ir_operand(reader, LLVMGetOperand(operand, 0));
    return LW_IR_UNKNOWN;
}

typedef struct scalar_leaves {
    lw_ir_reader reader;
    lw_term *(*leaf)(void *context, LLVMValueRef operand);
    void *context;
} scalar_leaves;

static lw_ir_value scalar_leaf(void *context, LLVMValueRef operand)
{
    scalar_leaves *leaves = context;
    if (!lw_ir_scalar_width(leaves->reader.layout, LLVMTypeOf(operand)))
        return LW_IR_UNKNOWN;
    lw_term *term = leaves->leaf(leaves->context, operand);
    return term ? lw_ir_single(&leaves->reader, term) : LW_IR_UNKNOWN;
}

lw_term *lw_ir_scalar(lw_terms *terms, LLVMTargetDataRef layout, LLVMValueRef value,
                      lw_term *(*leaf)(void *context, LLVMValueRef operand), void *context)
{
    uint64_t room[32] = {0}; /* enough for most instructions */
    lw_arena arena = LW_ARENA_IN(room);
    scalar_leaves leaves = {{terms, &arena, layout, scalar_leaf, &leaves}, leaf, context};
    lw_ir_value result = LLVMIsAInstruction(value) ? lw_ir_result(&leaves.reader, value)
                                                   : lw_ir_operand(&leaves.reader, value);
    lw_term *term = result.count == 1 ? result.parts[0] : NULL;
    lw_arena_free(&arena);
    return term;
}

const char *lw_ir_intrinsic(LLVMValueRef instruction)
{
    static const char prefix[] = "llvm.";
    const char *name = lw_llvm_operation(instruction);
    return lw_starts_with(name, prefix) ? name + strlen(prefix) : NULL;
}
