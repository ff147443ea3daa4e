/* Which functions have twins, and how a twin is called. Its arguments and its result are in other
 * registers than the function's, so a call that disagrees with it about their types cannot use it.
 */
#include "instrument/writer.h"

#include "bridge/values.h"
#include "ir/marks.h"
#include "support/hash.h"

#include <llvm-c/Comdat.h>

LLVMTypeRef lw_twin_type(const lw_unit_writer *unit, LLVMTypeRef plain)
{
    unsigned count = LW_TWIN_EXTRAS + LLVMCountParamTypes(plain);
    LLVMTypeRef results[] = {unit->pointer, unit->word, LLVMGetReturnType(plain)};
    LLVMTypeRef *parameters = LW_NEW(LLVMTypeRef, count);
    memcpy((void *)parameters, (void *)results, LW_TWIN_EXTRAS * sizeof(LLVMTypeRef));
    LLVMGetParamTypes(plain, parameters + LW_TWIN_EXTRAS);
    bool has_result = LLVMGetTypeKind(LLVMGetReturnType(plain)) != LLVMVoidTypeKind;
    LLVMTypeRef result =
        LLVMStructTypeInContext(unit->context, results, LW_TWIN_EXTRAS + has_result, false);
    LLVMTypeRef type = LLVMFunctionType(result, parameters, count, false);
    free((void *)parameters);
    return type;
}

/* By shape: the names of structs differ from file to file. */
static uint64_t add_type(const lw_unit_writer *unit, uint64_t hash, LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    hash = lw_hash_mix(hash, kind);
    if (kind == LLVMStructTypeKind)
        for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
            hash = add_type(unit, hash, LLVMStructGetTypeAtIndex(type, i));
    return lw_llvm_has_fixed_size(type)
               ? lw_hash_mix(hash, LLVMSizeOfTypeInBits(unit->layout, type))
               : hash;
}

/* A call without a prototype has a variadic type, whose fixed part is all its arguments. */
uint64_t lw_twin_signature(const lw_unit_writer *unit, LLVMValueRef function_or_call)
{
    LLVMValueRef function = LLVMIsAFunction(function_or_call), call = function_or_call;
    LLVMTypeRef type =
        function ? LLVMGlobalGetValueType(function) : LLVMGetCalledFunctionType(call);
    uint64_t hash = add_type(unit, 0, LLVMGetReturnType(type)), alignment;
    for (unsigned i = 0; i < LLVMCountParamTypes(type); i++) {
        LLVMValueRef value = function ? LLVMGetParam(function, i) : LLVMGetOperand(call, i);
        LLVMTypeRef copied = function ? lw_llvm_parameter_by_value(value)
                                      : lw_llvm_by_value_type(call, i, &alignment);
        hash = add_type(unit, hash, LLVMTypeOf(value));
        if (copied)
            hash = lw_hash_mix(hash, LLVMABISizeOfType(unit->layout, copied));
    }
    return hash;
}

const char *lw_twin_obstacle(LLVMValueRef function)
{
    if (LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function)))
        return "it is variadic";
    if (lw_ir_is_naked(function))
        return "it is naked";
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(function));
    uint64_t bytes = 0;
    for (LLVMValueRef next = LLVMGetFirstParam(function); next; next = LLVMGetNextParam(next))
        bytes += lw_ir_recorded_size(layout, LLVMTypeOf(next));
    LW_EACH_INSTRUCTION (instruction, function) {
        if (LLVMIsACallBrInst(instruction) || LLVMIsAIndirectBrInst(instruction))
            return "it has a computed goto or an asm goto";
        if (lw_ir_is_must_tail(instruction))
            return "it has a musttail call";
        bytes += lw_appended_bound(layout, instruction);
    }
    return bytes >= (LW_RECORD_SLACK - LW_IR_MOST_COPIED) / 2 ? "it is too large" : NULL;
}

/* Of an inline function's twins the linker keeps the first, as the IR level does of its bodies. */
LLVMValueRef lw_make_twin(const lw_unit_writer *unit, LLVMValueRef function)
{
    LLVMValueRef twin = lw_llvm_widen_function(
        function, ".linewise", lw_twin_type(unit, LLVMGlobalGetValueType(function)));
    if (lw_ir_is_one_definition(function)) {
        LLVMSetLinkage(twin, LLVMLinkOnceODRLinkage);
        LLVMSetVisibility(twin, LLVMHiddenVisibility);
        LLVMSetComdat(twin, LLVMGetOrInsertComdat(unit->module, lw_ir_name_of(twin)));
    }
    return twin;
}
