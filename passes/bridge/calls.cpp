/* The effects of calls, and copies of calls and of declarations, by LLVM's own attributes. */
#include "bridge/calls.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

lw_llvm_effects lw_llvm_argument_effects(LLVMValueRef call, unsigned argument)
{
    const auto *site = unwrap<CallBase>(call);
    if (site->isByValArgument(argument))
        return {true, false, false};
    ModRefInfo access = site->getMemoryEffects().getModRef(IRMemLocation::ArgMem);
    return {isRefSet(access), isModSet(access) && !site->onlyReadsMemory(argument),
            !site->doesNotCapture(argument)};
}

lw_llvm_effects lw_llvm_other_effects(LLVMValueRef call)
{
    ModRefInfo access = unwrap<CallBase>(call)->getMemoryEffects().getModRef(IRMemLocation::Other);
    return {isRefSet(access), isModSet(access), false};
}

bool lw_llvm_is_interposable(LLVMValueRef global)
{
    return unwrap<GlobalValue>(global)->isInterposable();
}

bool lw_llvm_has_labels(LLVMValueRef function)
{
    return any_of(*unwrap<Function>(function),
                  [](const BasicBlock &block) { return block.hasAddressTaken(); });
}

LLVMValueRef lw_llvm_build_call_like(LLVMBuilderRef builder, LLVMValueRef original,
                                     LLVMValueRef callee, LLVMValueRef *arguments, unsigned count,
                                     LLVMBasicBlockRef normal, LLVMBasicBlockRef unwind)
{
    const auto *model = unwrap<CallBase>(original);
    FunctionType *type = count == model->arg_size() ? model->getFunctionType()
                                                    : unwrap<Function>(callee)->getFunctionType();
    ArrayRef<Value *> values(unwrap(arguments), count);
    IRBuilder<> &at = *unwrap(builder);
    CallBase *call = nullptr;
    if (unwind)
        call = at.CreateInvoke(type, unwrap(callee), unwrap(normal), unwrap(unwind), values);
    else
        call = at.CreateCall(type, unwrap(callee), values);
    call->setCallingConv(model->getCallingConv());
    call->setAttributes(model->getAttributes());
    call->copyIRFlags(model);
    call->copyMetadata(*model, {LLVMContext::MD_range, LLVMContext::MD_tbaa});
    return wrap(call);
}

static DISubprogram *scope_like(const DISubprogram &model, StringRef symbol)
{
    return DISubprogram::getDistinct(model.getContext(), model.getFile(), symbol, symbol,
                                     model.getFile(), model.getLine(), model.getType(),
                                     model.getScopeLine(), nullptr, 0, 0, DINode::FlagArtificial,
                                     DISubprogram::toSPFlags(true, true, true), model.getUnit());
}

LLVMValueRef lw_llvm_declare_like(LLVMValueRef function, const char *suffix, unsigned pointers)
{
    auto *model = unwrap<Function>(function);
    SmallVector<Type *> parameters(model->getFunctionType()->params());
    parameters.append(pointers, PointerType::getUnqual(model->getContext()));
    Function *copy = Function::Create(
        FunctionType::get(model->getReturnType(), parameters, model->isVarArg()),
        GlobalValue::InternalLinkage, model->getName() + suffix, model->getParent());
    copy->setCallingConv(model->getCallingConv());
    copy->setAttributes(model->getAttributes());
    for (Attribute::AttrKind kind : {Attribute::Memory, Attribute::Speculatable,
                                     Attribute::OptimizeNone, Attribute::AlwaysInline})
        copy->removeFnAttr(kind);
    for (auto [from, to] : zip(model->args(), copy->args()))
        to.setName(from.getName());
    if (const DISubprogram *scope = model->getSubprogram())
        copy->setSubprogram(scope_like(*scope, copy->getName()));
    return wrap(copy);
}

void lw_llvm_drop_scoped_metadata(LLVMValueRef instruction)
{
    auto *copy = unwrap<Instruction>(instruction);
    copy->dropUnknownNonDebugMetadata({LLVMContext::MD_tbaa, LLVMContext::MD_range,
                                       LLVMContext::MD_nonnull, LLVMContext::MD_nontemporal,
                                       LLVMContext::MD_nosanitize, LLVMContext::MD_fpmath});
    copy->setMetadata(LLVMContext::MD_DIAssignID, nullptr);
}

template <typename Remark>
static void remark(LLVMValueRef instruction, StringRef name, const char *text)
{
    const auto *place = unwrap<Instruction>(instruction);
    Remark message("linewise-specialize", name, place);
    message << text;
    place->getContext().diagnose(message);
}

void lw_llvm_remark(LLVMValueRef instruction, const char *text)
{
    remark<OptimizationRemark>(instruction, "Specialized", text);
}

void lw_llvm_remark_missed(LLVMValueRef instruction, const char *text)
{
    remark<OptimizationRemarkMissed>(instruction, "KnowledgeLost", text);
}

void lw_llvm_pin(LLVMValueRef global)
{
    auto *pinned = unwrap<GlobalValue>(global);
    appendToCompilerUsed(*pinned->getParent(), {pinned});
}

void lw_llvm_make_position_independent(LLVMModuleRef module)
{
    Module &whole = *unwrap(module);
    Type *number = Type::getInt32Ty(whole.getContext());
    auto flag = [number](unsigned value) {
        return ConstantAsMetadata::get(ConstantInt::get(number, value));
    };
    whole.setModuleFlag(Module::Min, "PIC Level", flag(PICLevel::BigPIC));
    whole.setModuleFlag(Module::Max, "PIE Level", flag(PIELevel::Default));
    for (GlobalValue &global : whole.global_values())
        if (!global.isImplicitDSOLocal())
            global.setDSOLocal(false);
}
