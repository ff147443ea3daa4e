/* Questions about an instruction that llvm-c takes several steps to answer. */
#ifndef LINEWISE_IR_INSTRUCTION_H
#define LINEWISE_IR_INSTRUCTION_H

#include <llvm-c/Core.h>
#include <stdbool.h>

static inline LLVMValueRef lw_ir_function_of(LLVMValueRef instruction)
{
    return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

static inline bool lw_ir_has_result(LLVMValueRef instruction)
{
    return LLVMGetTypeKind(LLVMTypeOf(instruction)) != LLVMVoidTypeKind;
}

/* The value of a phi when its block is entered from a predecessor. */
static inline LLVMValueRef lw_ir_incoming(LLVMValueRef phi, LLVMBasicBlockRef from)
{
    unsigned i = 0;
    while (LLVMGetIncomingBlock(phi, i) != from)
        i++;
    return LLVMGetIncomingValue(phi, i);
}

#endif
