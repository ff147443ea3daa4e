/* Copies functions, splits blocks and repairs SSA form, with LLVM's transform utilities. */
#include "bridge/rewrite.h"

#include <llvm/Analysis/BranchProbabilityInfo.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

bool lw_llvm_is_final(LLVMValueRef global)
{
    const auto *value = unwrap<GlobalValue>(global);
    return value->isDSOLocal() && !value->isInterposable();
}

bool lw_llvm_has_call_attribute(LLVMValueRef call, const char *name)
{
    return unwrap<CallBase>(call)->hasFnAttr(Attribute::getAttrKindFromName(name));
}

bool lw_llvm_may_access_memory(LLVMValueRef call)
{
    return !unwrap<CallBase>(call)->onlyAccessesInaccessibleMemory();
}

LLVMTypeRef lw_llvm_parameter_by_value(LLVMValueRef parameter)
{
    return wrap(unwrap<Argument>(parameter)->getParamByValType());
}

LLVMValueRef lw_llvm_copy_function(LLVMValueRef function, const char *suffix)
{
    auto *original = unwrap<Function>(function);
    ValueToValueMapTy copies;
    Function *copy = CloneFunction(original, copies);
    copy->setName(original->getName() + suffix);
    copy->setLinkage(GlobalValue::InternalLinkage);
    copy->setComdat(nullptr);
    return wrap(copy);
}

// Moves the parameters' attributes up by `added`, and drops those that depend on the old type.
static AttributeList widen_attributes(LLVMContext &context, AttributeList old, unsigned added,
                                      unsigned total)
{
    AttributeMask stale;
    for (Attribute::AttrKind kind :
         {Attribute::StructRet, Attribute::Returned, Attribute::AllocSize, Attribute::AllocKind,
          Attribute::Builtin})
        stale.addAttribute(kind);
    stale.addAttribute("no_caller_saved_registers");
    SmallVector<AttributeSet> parameters(added);
    for (unsigned i = 0; added + i < total; i++)
        parameters.push_back(old.getParamAttrs(i).removeAttributes(context, stale));
    return AttributeList::get(context, old.getFnAttrs().removeAttributes(context, stale), {},
                              parameters);
}

LLVMValueRef lw_llvm_widen_function(LLVMValueRef function, const char *suffix, LLVMTypeRef type)
{
    auto *original = unwrap<Function>(function);
    Function *copy = Function::Create(unwrap<FunctionType>(type), original->getLinkage(),
                                      original->getName() + suffix, original->getParent());
    unsigned added = copy->arg_size() - original->arg_size();
    ValueToValueMapTy copies;
    for (Argument &parameter : original->args()) {
        copies[&parameter] = copy->getArg(added + parameter.getArgNo());
        copies[&parameter]->setName(parameter.getName());
    }
    SmallVector<ReturnInst *> returns;
    CloneFunctionInto(copy, original, copies, CloneFunctionChangeType::LocalChangesOnly, returns);
    copy->setLinkage(GlobalValue::InternalLinkage);
    copy->setCallingConv(CallingConv::C);
    copy->setAttributes(
        widen_attributes(copy->getContext(), original->getAttributes(), added, copy->arg_size()));
    return wrap(copy);
}

// A new block that only this call returns to.
static BasicBlock *split_after(CallBase *call)
{
    if (auto *invoke = dyn_cast<InvokeInst>(call))
        return SplitBlockPredecessors(invoke->getNormalDest(), {call->getParent()}, ".returned");
    return call->getParent()->splitBasicBlock(call->getNextNode());
}

LLVMValueRef lw_llvm_widen_call(LLVMValueRef call, LLVMTypeRef type, LLVMValueRef callee,
                                LLVMValueRef *added)
{
    auto *old = unwrap<CallBase>(call);
    FunctionCallee target(unwrap<FunctionType>(type), unwrap(callee));
    unsigned count = target.getFunctionType()->getNumParams() - old->arg_size();
    SmallVector<Value *> arguments(unwrap(added), unwrap(added) + count);
    append_range(arguments, old->args());

    IRBuilder<> at(old);
    CallBase *wide = nullptr;
    if (auto *invoke = dyn_cast<InvokeInst>(old)) {
        BasicBlock *returned = split_after(old);
        wide = at.CreateInvoke(target, returned, invoke->getUnwindDest(), arguments);
        at.SetInsertPoint(returned, returned->begin());
    } else {
        wide = at.CreateCall(target, arguments);
    }
    wide->setAttributes(
        widen_attributes(at.getContext(), old->getAttributes(), count, arguments.size()));
    if (!old->use_empty())
        old->replaceAllUsesWith(
            at.CreateExtractValue(wide, wide->getType()->getStructNumElements() - 1));
    old->eraseFromParent();
    return wrap(wide);
}

LLVMValueRef lw_llvm_fork_call(LLVMValueRef call, LLVMValueRef condition)
{
    auto *usual = unwrap<CallBase>(call);
    BasicBlock *head = usual->getParent(), *rest = split_after(usual);
    BasicBlock *own = unwrap(lw_llvm_split_before(call));
    BasicBlock *rare = BasicBlock::Create(own->getContext(), "", own->getParent(), rest);
    IRBuilder<> at(head);
    at.SetCurrentDebugLocation(usual->getDebugLoc());
    lw_llvm_mark_unlikely(wrap(at.CreateCondBr(unwrap(condition), rare, own)));

    at.SetInsertPoint(rare);
    Instruction *copy = at.Insert(usual->clone());
    if (auto *invoke = dyn_cast<InvokeInst>(usual))
        for (PHINode &choice : invoke->getUnwindDest()->phis())
            choice.addIncoming(choice.getIncomingValueForBlock(own), rare);
    else
        at.CreateBr(rest);
    if (!usual->use_empty()) {
        at.SetInsertPoint(rest, rest->begin());
        PHINode *result = at.CreatePHI(usual->getType(), 2);
        usual->replaceAllUsesWith(result);
        result->addIncoming(usual, own);
        result->addIncoming(copy, rare);
    }
    return wrap(copy);
}

bool lw_llvm_inline(LLVMValueRef call)
{
    InlineFunctionInfo ignored;
    return InlineFunction(*unwrap<CallBase>(call), ignored, true).isSuccess();
}

bool lw_llvm_has_effects(LLVMValueRef instruction)
{
    return unwrap<Instruction>(instruction)->mayHaveSideEffects();
}

void lw_llvm_forget_effects(LLVMValueRef value)
{
    AttributeMask promises;
    for (Attribute::AttrKind kind :
         {Attribute::Memory, Attribute::NoSync, Attribute::Speculatable, Attribute::NoCallback})
        promises.addAttribute(kind);
    if (auto *function = dyn_cast<Function>(unwrap(value)))
        function->removeFnAttrs(promises);
    else
        unwrap<CallBase>(value)->removeFnAttrs(promises);
}

LLVMBasicBlockRef lw_llvm_split_before(LLVMValueRef instruction)
{
    auto *first = unwrap<Instruction>(instruction);
    BasicBlock *head = first->getParent(), *tail = head->splitBasicBlock(first);
    head->getTerminator()->eraseFromParent();
    return wrap(tail);
}

LLVMBasicBlockRef lw_llvm_edge_block(LLVMBasicBlockRef from, LLVMBasicBlockRef to)
{
    if (unwrap(to)->getUniquePredecessor())
        return to;
    return wrap(SplitBlockPredecessors(unwrap(to), {unwrap(from)}, ".edge"));
}

LLVMValueRef lw_llvm_always_before(LLVMValueRef instruction)
{
    auto *later = unwrap<Instruction>(instruction);
    if (later->getPrevNode())
        return wrap(later->getPrevNode());
    BasicBlock *block = later->getParent()->getUniquePredecessor();
    return block ? wrap(block->getTerminator()) : nullptr;
}

LLVMValueRef lw_llvm_insertion_point(LLVMBasicBlockRef block)
{
    return wrap(&*unwrap(block)->getFirstInsertionPt());
}

LLVMValueRef lw_llvm_landing_pad(LLVMBasicBlockRef block)
{
    return wrap(unwrap(block)->getLandingPadInst());
}

void lw_llvm_each_likely_edge(LLVMValueRef function,
                              void (*visit)(void *context, LLVMBasicBlockRef from,
                                            LLVMBasicBlockRef to),
                              void *context)
{
    Function &body = *unwrap<Function>(function);
    DominatorTree dominators(body);
    LoopInfo loops(dominators);
    BranchProbabilityInfo chances(body, loops, nullptr, &dominators);
    for (BasicBlock &block : body) {
        const Instruction *last = block.getTerminator();
        if (last->getNumSuccessors() < 2 || isa<InvokeInst>(last))
            continue;
        unsigned best = 0;
        for (unsigned i = 1; i < last->getNumSuccessors(); i++)
            if (chances.getEdgeProbability(&block, i) > chances.getEdgeProbability(&block, best))
                best = i;
        visit(context, wrap(&block), wrap(last->getSuccessor(best)));
    }
}

void lw_llvm_mark_unlikely(LLVMValueRef branch)
{
    auto *instruction = unwrap<Instruction>(branch);
    instruction->setMetadata(LLVMContext::MD_prof,
                             MDBuilder(instruction->getContext()).createUnlikelyBranchWeights());
}

void lw_llvm_forward_call(LLVMBuilderRef builder, LLVMValueRef callee)
{
    IRBuilder<> &at = *unwrap(builder);
    Function *caller = at.GetInsertBlock()->getParent(), *target = unwrap<Function>(callee);
    SmallVector<Value *> arguments(make_pointer_range(caller->args()));
    CallInst *call = at.CreateCall(target, arguments);
    call->setCallingConv(target->getCallingConv());
    call->setAttributes(target->getAttributes().removeFnAttributes(at.getContext()));
    if (DISubprogram *scope = caller->getSubprogram())
        call->setDebugLoc(DILocation::get(at.getContext(), 0, 0, scope));
    call->getType()->isVoidTy() ? at.CreateRetVoid() : at.CreateRet(call);
}

void lw_llvm_promote(LLVMValueRef *allocas, unsigned count)
{
    ArrayRef<AllocaInst *> variables(unwrap<AllocaInst>(allocas, count), count);
    DominatorTree dominators(*variables.front()->getFunction());
    PromoteMemToReg(variables, dominators);
}

void lw_llvm_set_zeroed_section(LLVMValueRef variable, const char *name)
{
    unwrap<GlobalVariable>(variable)->addAttribute("bss-section", name);
}

static Function *make_caller(Function *callee, Value *argument)
{
    Function *caller =
        createSanitizerCtor(*callee->getParent(), (callee->getName() + ".call").str());
    IRBuilder<>(caller->getEntryBlock().getTerminator()).CreateCall(callee, {argument});
    return caller;
}

void lw_llvm_call_on_load(LLVMValueRef on_load, LLVMValueRef on_unload, LLVMValueRef argument)
{
    const int before_users = 3;
    Module &module = *unwrap<Function>(on_load)->getParent();
    appendToGlobalCtors(module, make_caller(unwrap<Function>(on_load), unwrap(argument)),
                        before_users);
    appendToGlobalDtors(module, make_caller(unwrap<Function>(on_unload), unwrap(argument)),
                        before_users);
}
