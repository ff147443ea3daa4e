/* Which of a module's functions are entries. */
#include "instrument/record.h"

#include "bridge/rewrite.h"
#include "ir/recorded.h"

#include <string.h>

static unsigned attribute_kind(const char *name)
{
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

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
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
    const unsigned always = attribute_kind("alwaysinline");
    LLVMAddTargetDependentFunctionAttr(function, LW_IR_ENTRY_ATTRIBUTE, "");
    LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, always);
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                            LLVMCreateEnumAttribute(context, attribute_kind("noinline"), 0));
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

static bool says_entry(LLVMValueRef text)
{
    LLVMValueRef bytes = LLVMIsAGlobalVariable(text) ? LLVMGetInitializer(text) : NULL;
    size_t size;
    return LLVMIsAConstantDataSequential(bytes) && LLVMIsConstantString(bytes) &&
           strncmp(LLVMGetAsString(bytes, &size), LW_ENTRY_ANNOTATION,
                   sizeof LW_ENTRY_ANNOTATION) == 0;
}

/* The list of annotations is itself a use that keeps a function and its type. */
void lw_record_protect_entries(LLVMModuleRef module)
{
    LLVMValueRef list = LLVMGetNamedGlobal(module, "llvm.global.annotations");
    LLVMValueRef annotations = list ? LLVMGetInitializer(list) : NULL;
    for (int i = 0; annotations && i < LLVMGetNumOperands(annotations); i++) {
        LLVMValueRef annotation = LLVMGetOperand(annotations, i);
        LLVMValueRef function = LLVMIsAFunction(LLVMGetOperand(annotation, 0));
        if (function && !LLVMIsDeclaration(function) && says_entry(LLVMGetOperand(annotation, 1)) &&
            !lw_ir_has_attribute(function, LW_IR_ENTRY_ATTRIBUTE))
            protect(function);
    }
}
