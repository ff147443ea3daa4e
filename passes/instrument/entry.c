/* Which of a module's functions are entries. */
#include "instrument/record.h"

#include "bridge/rewrite.h"
#include "ir/marks.h"
#include "ir/recorded.h"
#include "ir/source.h"

#include <string.h>

/* A call with no effect that the optimiser can see could be moved or removed, and go uncounted. */
static void add_effect(LLVMValueRef function)
{
    const char *name = "llvm.sideeffect";
    LLVMModuleRef module = LLVMGetGlobalParent(function);
    LLVMValueRef effect =
        LLVMGetIntrinsicDeclaration(module, LLVMLookupIntrinsicID(name, strlen(name)), NULL, 0);
    LLVMValueRef first = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function));
    while (LLVMIsAAllocaInst(first))
        first = LLVMGetNextInstruction(first);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
    LLVMPositionBuilderBefore(builder, first);
    LLVMBuildCall2(builder, LLVMGlobalGetValueType(effect), effect, NULL, 0, "");
    LLVMDisposeBuilder(builder);
}

static void protect(LLVMValueRef function)
{
    const unsigned always = lw_ir_attribute_kind("alwaysinline");
    LLVMAddTargetDependentFunctionAttr(function, LW_IR_ENTRY_ATTRIBUTE, "");
    LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, always);
    lw_ir_add_attribute(function, "noinline");
    lw_llvm_forget_effects(function);
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef call = LLVMGetUser(use);
        if (!lw_ir_is_call(call) || LLVMGetCalledValue(call) != function)
            continue;
        LLVMRemoveCallSiteEnumAttribute(call, LLVMAttributeFunctionIndex, always);
        lw_llvm_forget_effects(call);
    }
    add_effect(function);
}

static void protect_if_entry(void *context, LLVMValueRef global, const char *annotation)
{
    (void)context;
    if (LLVMIsAFunction(global) && !LLVMIsDeclaration(global) &&
        strcmp(annotation, LW_ENTRY_ANNOTATION) == 0 &&
        !lw_ir_has_attribute(global, LW_IR_ENTRY_ATTRIBUTE))
        protect(global);
}

/* The list of annotations is itself a use that keeps a function and its type. */
void lw_record_protect_entries(LLVMModuleRef module)
{
    lw_ir_each_annotation(module, protect_if_entry, NULL);
}
