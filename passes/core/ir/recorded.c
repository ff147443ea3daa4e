/* The rules of a recording's stream. */
#include "ir/recorded.h"

#include "bridge/rewrite.h"
#include "bridge/values.h"
#include "support/hash.h"
#include "support/memory.h"
#include "support/text.h"

#include <string.h>

enum {
    LOOK_BACK = 64 /* instructions in which to look for an access through the same pointer */
};

const char *lw_ir_name_of(LLVMValueRef value)
{
    size_t length;
    const char *name = LLVMGetValueName2(value, &length);
    return length ? name : "";
}

bool lw_ir_is_reserved(LLVMValueRef global)
{
    return lw_starts_with(lw_ir_name_of(global), "llvm.");
}

LLVMValueRef lw_ir_global_after(LLVMModuleRef module, LLVMValueRef previous)
{
    static const struct {
        LLVMValueKind kind;
        LLVMValueRef (*first)(LLVMModuleRef module);
        LLVMValueRef (*next)(LLVMValueRef global);
    } lists[] = {
        {LLVMFunctionValueKind, LLVMGetFirstFunction, LLVMGetNextFunction},
        {LLVMGlobalVariableValueKind, LLVMGetFirstGlobal, LLVMGetNextGlobal},
        {LLVMGlobalAliasValueKind, LLVMGetFirstGlobalAlias, LLVMGetNextGlobalAlias},
        {LLVMGlobalIFuncValueKind, LLVMGetFirstGlobalIFunc, LLVMGetNextGlobalIFunc},
    };
    LLVMValueRef next = NULL;
    bool is_past = !previous;
    for (size_t i = 0; i < LW_COUNT(lists) && !next; i++) {
        if (is_past)
            next = lists[i].first(module);
        else if ((is_past = LLVMGetValueKind(previous) == lists[i].kind))
            next = lists[i].next(previous);
    }
    return next;
}

bool lw_ir_has_attribute(LLVMValueRef function, const char *name)
{
    return LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, name,
                                         (unsigned)strlen(name));
}

bool lw_ir_is_call(LLVMValueRef instruction)
{
    return (LLVMIsACallInst(instruction) || LLVMIsAInvokeInst(instruction)) &&
           !lw_ir_intrinsic(instruction) && !LLVMIsAInlineAsm(LLVMGetCalledValue(instruction));
}

bool lw_ir_is_one_definition(LLVMValueRef global)
{
    return LLVMGetLinkage(global) == LLVMLinkOnceODRLinkage ||
           LLVMGetLinkage(global) == LLVMWeakODRLinkage;
}

bool lw_ir_is_open_call(LLVMValueRef instruction)
{
    if (!lw_ir_is_call(instruction))
        return false;
    LLVMValueRef callee = LLVMGetCalledValue(instruction);
    return !LLVMIsAFunction(callee) || !lw_ir_has_attribute(callee, LW_IR_TWIN_ATTRIBUTE) ||
           !(lw_llvm_is_final(callee) || lw_ir_is_one_definition(callee)) ||
           LLVMGlobalGetValueType(callee) != LLVMGetCalledFunctionType(instruction) ||
           lw_llvm_has_call_attribute(instruction, "returns_twice");
}

uint32_t lw_ir_site(LLVMValueRef function, uint32_t index)
{
    const char *name = lw_ir_name_of(function);
    return (uint32_t)lw_hash_mix(lw_hash_bytes(name, strlen(name)), index);
}

static bool is_intrinsic(LLVMValueRef instruction, const char *prefix)
{
    const char *name = lw_ir_intrinsic(instruction);
    return name && lw_starts_with(name, prefix);
}

bool lw_ir_is_copy(LLVMValueRef instruction)
{
    return LLVMIsAMemCpyInst(instruction) || LLVMIsAMemMoveInst(instruction);
}

unsigned lw_ir_fixed_arguments(LLVMValueRef instruction)
{
    return lw_ir_is_call(instruction) ? LLVMCountParamTypes(LLVMGetCalledFunctionType(instruction))
                                      : 0;
}

uint64_t lw_ir_copied_size(LLVMTargetDataRef layout, LLVMValueRef call, unsigned argument)
{
    uint64_t alignment;
    LLVMTypeRef type = lw_llvm_by_value_type(call, argument, &alignment);
    return type ? LLVMABISizeOfType(layout, type) : 0;
}

static unsigned pointer_operands(LLVMValueRef instruction, unsigned operands[2])
{
    operands[0] = LLVMIsAStoreInst(instruction) || is_intrinsic(instruction, "masked.store");
    operands[1] = 1;
    if (lw_ir_is_copy(instruction))
        return 2;
    return operands[0] || LLVMIsALoadInst(instruction) || LLVMIsAAtomicRMWInst(instruction) ||
           LLVMIsAAtomicCmpXchgInst(instruction) || LLVMIsAMemSetInst(instruction) ||
           is_intrinsic(instruction, "masked.load") || is_intrinsic(instruction, "prefetch");
}

static LLVMValueRef base_of(LLVMValueRef instruction, unsigned operand)
{
    int64_t offset;
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
    return lw_llvm_pointer_base(LLVMGetGlobalParent(function), LLVMGetOperand(instruction, operand),
                                &offset);
}

bool lw_ir_records_load(LLVMValueRef instruction)
{
    LLVMValueRef object = LLVMGetOperand(instruction, 0);
    while (LLVMIsAGetElementPtrInst(object))
        object = LLVMGetOperand(object, 0);
    return !(LLVMIsAGlobalVariable(object) && LLVMIsGlobalConstant(object) &&
             !LLVMIsDeclaration(object) && lw_llvm_is_final(object));
}

static bool was_accessed(LLVMValueRef instruction, LLVMValueRef base)
{
    for (unsigned seen = 0; seen < LOOK_BACK;) {
        if (!(instruction = lw_llvm_always_before(instruction)))
            return false;
        seen += !LLVMIsADbgInfoIntrinsic(instruction);
        unsigned operands[2];
        for (unsigned i = pointer_operands(instruction, operands); i-- > 0;)
            if (base_of(instruction, operands[i]) == base)
                return true;
    }
    return false;
}

/* Whether the stream or the unit's table has the pointer already. */
static bool is_known(LLVMValueRef instruction, LLVMValueRef base)
{
    if (LLVMIsAArgument(base) &&
        lw_ir_has_attribute(LLVMGetParamParent(base), LW_IR_ENTRY_ATTRIBUTE))
        return true;
    return LLVMIsAConstant(base) || LLVMIsAAllocaInst(base) ||
           (LLVMIsALoadInst(base) && lw_ir_records_load(base)) || was_accessed(instruction, base);
}

unsigned lw_ir_recorded_addresses(LLVMValueRef instruction, unsigned operands[2])
{
    unsigned kept = 0, count = pointer_operands(instruction, operands);
    for (unsigned i = 0; i < count; i++)
        if (!LLVMGetPointerAddressSpace(LLVMTypeOf(LLVMGetOperand(instruction, operands[i]))) &&
            !is_known(instruction, base_of(instruction, operands[i])))
            operands[kept++] = operands[i];
    return kept;
}

bool lw_ir_is_opaque(LLVMValueRef instruction)
{
    static const char *const prefixes[] = {
        "x86.",          "aarch64.",     "masked.load", "masked.gather", "masked.expandload",
        "load.relative", "threadlocal.", "thread.",     "eh.typeid",     "read",
        "returnaddress", "frameaddress", "acos",        "asin",          "atan",
        "cos",           "exp2",         "exp10",       "frexp",         "ldexp",
        "log",           "modf",         "pow",         "sin",           "tan",
    };
    const char *name = lw_ir_intrinsic(instruction);
    for (size_t i = 0; name && i < LW_COUNT(prefixes); i++)
        if (lw_starts_with(name, prefixes[i]))
            return true;
    return (name && strcmp(name, "exp") == 0) ||
           LLVMGetInstructionOpcode(instruction) == LLVMFRem ||
           (LLVMIsACallInst(instruction) && LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)));
}

uint64_t lw_ir_recorded_size(LLVMTargetDataRef layout, LLVMTypeRef type)
{
    unsigned parts = lw_ir_part_count(layout, type);
    return parts && parts <= LW_IR_MAX_PARTS ? LLVMStoreSizeOfType(layout, type) : 0;
}
