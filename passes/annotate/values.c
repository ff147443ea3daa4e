/* Keeps the term of each value, and computes those of instructions that have no effect. */
#include "annotate/values.h"

#include "ir/ir.h"

/* Nobody reads a longer expression, and shared operands could make its text grow exponentially. */
enum {
    HEAVIEST_TERM = 48
};

void lw_values_init(lw_values *values, LLVMValueRef function)
{
    *values = (lw_values){.layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(function))};
    lw_symbols_init(&values->symbols, function);
}

void lw_values_free(lw_values *values)
{
    lw_symbols_free(&values->symbols);
    lw_llvm_dominators_free(values->dominators);
    lw_map_free(&values->needed);
    free((void *)values->unexplored.items);
    lw_map_free(&values->term_of);
    lw_map_free(&values->finished);
    lw_map_free(&values->slot_of);
    free(values->weights.items);
    free(values->slots.items);
}

unsigned lw_values_width(const lw_values *values, LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    return kind == LLVMIntegerTypeKind || kind == LLVMPointerTypeKind
               ? lw_ir_scalar_width(values->layout, type)
               : 0;
}

static void need_inputs(lw_values *values, LLVMValueRef instruction)
{
    if (LLVMIsALoadInst(instruction))
        lw_values_need_stored(values, instruction);
    else if (!LLVMIsACallInst(instruction) || lw_ir_intrinsic(instruction))
        for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
            lw_values_need(values, LLVMGetOperand(instruction, i));
}

/* Chains of instructions can be very long, so only the outermost call follows them. */
void lw_values_need(lw_values *values, LLVMValueRef operand)
{
    if (!LLVMIsAInstruction(operand) || LLVMIsAAllocaInst(operand) ||
        (*lw_map_at(&values->needed, (uintptr_t)operand))++)
        return;
    LW_PUSH(values->unexplored, operand);
    if (values->unexplored.count > 1)
        return;
    for (size_t i = 0; i < values->unexplored.count; i++)
        need_inputs(values, values->unexplored.items[i]);
    values->unexplored.count = 0;
}

bool lw_values_is_needed(const lw_values *values, LLVMValueRef instruction)
{
    return lw_map_get(&values->needed, (uintptr_t)instruction);
}

static uint32_t weight_of(lw_values *values, lw_term *term)
{
    while (values->weights.count <= term->id) {
        lw_term *next = lw_terms_at(values->symbols.terms, values->weights.count);
        uint32_t weight = 1;
        for (unsigned i = 0; i < LW_MAX_OPERANDS && next->operands[i]; i++)
            weight += values->weights.items[next->operands[i]->id];
        LW_PUSH(values->weights, LW_MIN(weight, HEAVIEST_TERM + 1));
    }
    return values->weights.items[term->id];
}

void lw_values_set(lw_values *values, LLVMValueRef instruction, lw_term *term)
{
    if (term && weight_of(values, term) <= HEAVIEST_TERM)
        *lw_map_at(&values->term_of, (uintptr_t)instruction) = (uintptr_t)term;
}

static lw_term *operand_term(void *values, LLVMValueRef operand)
{
    return lw_values_get(values, operand);
}

static lw_term *compute(lw_values *values, LLVMValueRef value)
{
    return lw_ir_scalar(values->symbols.terms, values->layout, value, operand_term, values);
}

lw_term *lw_values_get(lw_values *values, LLVMValueRef operand)
{
    lw_term *term = (lw_term *)lw_map_get(&values->term_of, (uintptr_t)operand);
    unsigned width = term ? 0 : lw_values_width(values, operand);
    if (!width)
        return term;
    if (LLVMIsAConstantExpr(operand) || LLVMIsAConstantInt(operand) ||
        LLVMIsAConstantPointerNull(operand) || LLVMIsAUndefValue(operand))
        term = compute(values, operand);
    if (!term || weight_of(values, term) > HEAVIEST_TERM)
        term = lw_symbols_add_value(&values->symbols, operand, width);
    lw_values_set(values, operand, term);
    return term;
}

void lw_values_compute(lw_values *values, LLVMValueRef instruction)
{
    if (!lw_values_is_needed(values, instruction) || LLVMIsAPHINode(instruction))
        return;
    const char *intrinsic = lw_ir_intrinsic(instruction);
    /* This thread's copy of a variable goes by the variable's name. */
    if (intrinsic && strcmp(intrinsic, "threadlocal.address") == 0)
        lw_values_set(values, instruction, lw_values_get(values, LLVMGetOperand(instruction, 0)));
    else if (lw_values_width(values, instruction))
        lw_values_set(values, instruction, compute(values, instruction));
}
