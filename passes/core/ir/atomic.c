/* The operations of `atomicrmw`. */
#include "bridge/values.h"
#include "ir/rule.h"
#include "support/memory.h"

#include <string.h>

typedef lw_ir_value update_function(const lw_ir_reader *reader, lw_ir_value old,
                                    lw_ir_value operand);

static lw_ir_value exchange(const lw_ir_reader *reader, lw_ir_value old, lw_ir_value operand)
{
    (void)reader, (void)old;
    return operand;
}

static lw_ir_value nand(const lw_ir_reader *reader, lw_ir_value old, lw_ir_value operand)
{
    return lw_wide_not(reader, lw_wide_binary(reader, LW_OP_AND, old, operand));
}

static lw_ir_value increment(const lw_ir_reader *reader, lw_ir_value old, lw_ir_value limit)
{
    unsigned width = lw_ir_width(old);
    lw_ir_value next = lw_wide_binary(reader, LW_OP_ADD, old, lw_wide_const(reader, 1, width));
    return lw_wide_ite(reader, lw_wide_compare(reader, LW_OP_ULT, old, limit), next,
                       lw_wide_const(reader, 0, width));
}

/* From zero, `next` wraps to above any limit but the greatest, which it then equals. */
static lw_ir_value decrement(const lw_ir_reader *reader, lw_ir_value old, lw_ir_value limit)
{
    lw_ir_value next = lw_wide_sub(reader, old, lw_wide_const(reader, 1, lw_ir_width(old)));
    return lw_wide_ite(reader, lw_wide_compare(reader, LW_OP_ULT, next, limit), next, limit);
}

static lw_ir_value subtract_if_able(const lw_ir_reader *reader, lw_ir_value old,
                                    lw_ir_value operand)
{
    return lw_wide_ite(reader, lw_wide_compare(reader, LW_OP_ULT, old, operand), old,
                       lw_wide_sub(reader, old, operand));
}

/* An operation that is not here is the instruction of the same name. */
static const struct {
    const char *name, *rule;
    update_function *update;
} operations[] = {
    {"xchg", .update = exchange},
    {"nand", .update = nand},
    {"uinc_wrap", .update = increment},
    {"udec_wrap", .update = decrement},
    {"usub_cond", .update = subtract_if_able},
    {"usub_sat", .rule = "llvm.usub.sat"},
    {"max", .rule = "llvm.smax"},
    {"min", .rule = "llvm.smin"},
    {"umax", .rule = "llvm.umax"},
    {"umin", .rule = "llvm.umin"},
    {"fmax", .rule = "llvm.maxnum"},
    {"fmin", .rule = "llvm.minnum"},
    {"fmaximum", .rule = "llvm.maximum"},
    {"fminimum", .rule = "llvm.minimum"},
};

lw_ir_value lw_ir_atomic_update(const lw_ir_reader *reader, LLVMValueRef instruction,
                                lw_ir_value loaded)
{
    const char *name = lw_llvm_atomic_operation(instruction);
    lw_ir_value operand = lw_ir_operand(reader, LLVMGetOperand(instruction, 1));
    if (!operand.parts)
        return LW_IR_UNKNOWN;
    for (size_t i = 0; i < LW_COUNT(operations); i++) {
        if (strcmp(operations[i].name, name) != 0)
            continue;
        if (operations[i].update)
            return operations[i].update(reader, loaded, operand);
        name = operations[i].rule;
        break;
    }
    return lw_ir_combine(reader, name, LLVMTypeOf(instruction), loaded, operand);
}
