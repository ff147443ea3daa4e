/* Reads the parts of constants and instructions that llvm-c hides, in each version of LLVM. */
#include "bridge/values.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/TargetParser/Triple.h>

using namespace llvm;

bool lw_llvm_has_fixed_size(LLVMTypeRef type)
{
    return unwrap(type)->isSized() && !unwrap(type)->isScalableTy();
}

uint64_t lw_llvm_constant_limb(LLVMValueRef constant, unsigned index)
{
    if (auto *integer = dyn_cast<ConstantInt>(unwrap(constant)))
        return integer->getValue().getRawData()[index];
    return unwrap<ConstantFP>(constant)->getValueAPF().bitcastToAPInt().getRawData()[index];
}

const void *lw_llvm_constant_data(LLVMValueRef constant, size_t *size)
{
    StringRef data = unwrap<ConstantDataSequential>(constant)->getRawDataValues();
    *size = data.size();
    return data.data();
}

// The names below come from LLVM's tables of C strings, so they end in a zero byte.

const char *lw_llvm_operation(LLVMValueRef user)
{
    auto *call = dyn_cast<CallBase>(unwrap(user));
    if (call && call->getIntrinsicID() != Intrinsic::not_intrinsic)
        return Intrinsic::getBaseName(call->getIntrinsicID()).data();
    return Instruction::getOpcodeName(Operator::getOpcode(unwrap(user)));
}

const char *lw_llvm_atomic_operation(LLVMValueRef instruction)
{
    AtomicRMWInst::BinOp operation = unwrap<AtomicRMWInst>(instruction)->getOperation();
    return AtomicRMWInst::getOperationName(operation).data();
}

LLVMValueRef lw_llvm_case_value(LLVMValueRef instruction, unsigned successor)
{
    auto *selection = unwrap<SwitchInst>(instruction);
    return wrap(SwitchInst::CaseIt::fromSuccessorIndex(selection, successor)->getCaseValue());
}

LLVMValueRef lw_llvm_pointer_base(LLVMModuleRef module, LLVMValueRef pointer, int64_t *offset)
{
    const DataLayout &layout = unwrap(module)->getDataLayout();
    APInt sum(layout.getIndexTypeSizeInBits(unwrap(pointer)->getType()), 0);
    Value *base = unwrap(pointer)->stripAndAccumulateConstantOffsets(layout, sum, true);
    *offset = sum.getSExtValue();
    return wrap(base);
}

LLVMTypeRef lw_llvm_by_value_type(LLVMValueRef call, unsigned argument, uint64_t *alignment)
{
    *alignment = unwrap<CallBase>(call)->getParamAlign(argument).valueOrOne().value();
    return wrap(unwrap<CallBase>(call)->getParamByValType(argument));
}

bool lw_llvm_is_result_pointer(LLVMValueRef parameter)
{
    return unwrap<Argument>(parameter)->hasStructRetAttr();
}

bool lw_llvm_target_fuses(LLVMValueRef instruction)
{
    const Function *function = unwrap<Instruction>(instruction)->getFunction();
    return !Triple(function->getParent()->getTargetTriple()).isX86() ||
           function->getFnAttribute("target-features").getValueAsString().contains("+fma");
}
