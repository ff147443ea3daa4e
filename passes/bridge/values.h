/* What llvm-c does not tell about types, constants and instructions. */
#ifndef LINEWISE_BRIDGE_VALUES_H
#define LINEWISE_BRIDGE_VALUES_H

#include <llvm-c/ExternC.h>
#include <llvm-c/Types.h>
#include <stdbool.h>

LLVM_C_EXTERN_C_BEGIN

/* False for opaque and scalable types, whose size must not be asked for. */
bool lw_llvm_has_fixed_size(LLVMTypeRef type);

/* Limb `index`, from the lowest, of the bits of a scalar integer or floating-point constant. */
uint64_t lw_llvm_constant_limb(LLVMValueRef constant, unsigned index);

/* The bytes of a ConstantDataArray or ConstantDataVector. */
const void *lw_llvm_constant_data(LLVMValueRef constant, size_t *size);

/* What an instruction or constant expression does: "add", or for a call to an intrinsic its name
 * without the types, "llvm.smax". */
const char *lw_llvm_operation(LLVMValueRef user);

/* The operation of an `atomicrmw`, as IR spells it. */
const char *lw_llvm_atomic_operation(LLVMValueRef instruction);

/* The value that leads a switch to its `successor`, which is not 0, the default. */
LLVMValueRef lw_llvm_case_value(LLVMValueRef instruction, unsigned successor);

/* What is left of a pointer without its aliases and constant offsets, whose sum is `*offset`. */
LLVMValueRef lw_llvm_pointer_base(LLVMModuleRef module, LLVMValueRef pointer, int64_t *offset);

/* The type that a call passes by value behind its pointer `argument`; otherwise NULL. */
LLVMTypeRef lw_llvm_by_value_type(LLVMValueRef call, unsigned argument, uint64_t *alignment);

/* Whether a parameter points at where the function's result goes. */
bool lw_llvm_is_result_pointer(LLVMValueRef parameter);

/* Whether the code around an instruction is for a processor with a fused multiply-add. */
bool lw_llvm_target_fuses(LLVMValueRef instruction);

LLVM_C_EXTERN_C_END

#endif
