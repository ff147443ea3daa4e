/* What instrumentation adds to a module: its globals, and its calls to the runtime. */
#include "instrument/emit.h"

#include "annotate/annotate.h"
#include "ir/marks.h"

enum {
    MOST_ARGUMENTS = 3
};

lw_unit_writer lw_begin_unit(LLVMModuleRef module)
{
    LLVMContextRef context = LLVMGetModuleContext(module);
    return (lw_unit_writer){
        .module = module,
        .context = context,
        .layout = LLVMGetModuleDataLayout(module),
        .builder = LLVMCreateBuilderInContext(context),
        .byte = LLVMInt8TypeInContext(context),
        .word = LLVMInt64TypeInContext(context),
        .pointer = LLVMPointerTypeInContext(context, 0),
        .hash = lw_embed_module(module, module),
    };
}

void lw_end_unit(lw_unit_writer *unit)
{
    LLVMDisposeBuilder(unit->builder);
    lw_map_free(&unit->twins);
    lw_map_free(&unit->targets);
}

LLVMValueRef lw_emit_word(const lw_unit_writer *unit, uint64_t value)
{
    return LLVMConstInt(unit->word, value, false);
}

LLVMValueRef lw_emit_global(const lw_unit_writer *unit, LLVMValueRef value, const char *name)
{
    LLVMValueRef global = LLVMAddGlobal(unit->module, LLVMTypeOf(value), name);
    LLVMSetInitializer(global, value);
    LLVMSetLinkage(global, LLVMPrivateLinkage);
    return global;
}

LLVMValueRef lw_emit_call(LLVMBuilderRef builder, LLVMValueRef function, LLVMValueRef *arguments,
                          unsigned count)
{
    LLVMValueRef made =
        LLVMBuildCall2(builder, LLVMGlobalGetValueType(function), function, arguments, count, "");
    LLVMSetInstructionCallConv(made, LLVMGetFunctionCallConv(function));
    return made;
}

LLVMValueRef lw_emit_intrinsic(const lw_unit_writer *unit, const char *name, LLVMTypeRef overload,
                               LLVMValueRef *arguments, unsigned count)
{
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    LLVMTypeRef overloads[] = {overload, unit->word};
    size_t used = strcmp(name, "llvm.ptrmask") == 0 ? 2 : 1;
    return lw_emit_call(unit->builder,
                        LLVMGetIntrinsicDeclaration(unit->module, id, overloads, used), arguments,
                        count);
}

LLVMValueRef lw_emit_import(const lw_unit_writer *unit, const char *name)
{
    LLVMValueRef variable = LLVMGetNamedGlobal(unit->module, name);
    return variable ? variable
                    : LLVMAddGlobal(unit->module, LLVMArrayType2(unit->pointer, 0), name);
}

LLVMValueRef lw_emit_thread_local(const lw_unit_writer *unit, const char *name)
{
    LLVMValueRef variable = lw_emit_import(unit, name);
    LLVMSetThreadLocalMode(variable, LLVMInitialExecTLSModel);
    return lw_emit_intrinsic(unit, "llvm.threadlocal.address", unit->pointer, &variable, 1);
}

LLVMValueRef lw_emit_stack_pointer(const lw_unit_writer *unit)
{
    return lw_emit_intrinsic(unit, "llvm.stacksave", unit->pointer, NULL, 0);
}

LLVMValueRef lw_runtime_function(const lw_unit_writer *unit, const char *name, LLVMTypeRef type)
{
    LLVMValueRef function = LLVMAddFunction(unit->module, name, type);
    lw_ir_add_attribute(function, "nonlazybind");
    return function;
}

/* Calls the runtime's function `name`, and saves the registers that it may change. */
static LLVMValueRef make_thunk(const lw_unit_writer *unit, const char *name, const char *own_name,
                               LLVMTypeRef type)
{
    LLVMValueRef thunk = LLVMAddFunction(unit->module, own_name, type), parameters[MOST_ARGUMENTS];
    LLVMSetLinkage(thunk, LLVMInternalLinkage);
    LLVMSetFunctionCallConv(thunk, LLVMPreserveMostCallConv);
    lw_ir_add_attribute(thunk, "noinline");
    lw_ir_add_attribute(thunk, "nounwind");
    LLVMValueRef target = lw_runtime_function(unit, name, type);

    LLVMBuilderRef builder = LLVMCreateBuilderInContext(unit->context);
    LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(unit->context, thunk, ""));
    LLVMGetParams(thunk, parameters);
    LLVMValueRef result = lw_emit_call(builder, target, parameters, LLVMCountParams(thunk));
    if (LLVMGetTypeKind(LLVMGetReturnType(type)) == LLVMVoidTypeKind)
        LLVMBuildRetVoid(builder);
    else
        LLVMBuildRet(builder, result);
    LLVMDisposeBuilder(builder);
    return thunk;
}

LLVMValueRef lw_emit_runtime_call(const lw_unit_writer *unit, const char *name, LLVMTypeRef result,
                                  LLVMValueRef *arguments, unsigned count)
{
    char *own_name = lw_format("%s.thunk", name);
    LLVMValueRef thunk = LLVMGetNamedFunction(unit->module, own_name);
    if (!thunk) {
        LLVMTypeRef types[MOST_ARGUMENTS];
        for (unsigned i = 0; i < count; i++)
            types[i] = LLVMTypeOf(arguments[i]);
        result = result ? result : LLVMVoidTypeInContext(unit->context);
        thunk = make_thunk(unit, name, own_name, LLVMFunctionType(result, types, count, false));
    }
    free(own_name);
    return lw_emit_call(unit->builder, thunk, arguments, count);
}

LLVMValueRef lw_after_call(LLVMValueRef call)
{
    if (LLVMIsAInvokeInst(call))
        return lw_llvm_insertion_point(
            lw_llvm_edge_block(LLVMGetInstructionParent(call), LLVMGetNormalDest(call)));
    bool is_last = !LLVMIsACallInst(call) || lw_ir_is_must_tail(call);
    return is_last ? NULL : LLVMGetNextInstruction(call);
}

lw_detour lw_emit_detour(const lw_unit_writer *unit, LLVMValueRef condition, LLVMValueRef before)
{
    lw_detour detour = {.from = LLVMGetInstructionParent(before)};
    detour.rest = lw_llvm_split_before(before);
    LLVMBasicBlockRef rare = LLVMInsertBasicBlockInContext(unit->context, detour.rest, "");
    LLVMPositionBuilderAtEnd(unit->builder, detour.from);
    lw_llvm_mark_unlikely(LLVMBuildCondBr(unit->builder, condition, rare, detour.rest));
    LLVMPositionBuilderAtEnd(unit->builder, rare);
    return detour;
}

LLVMValueRef lw_emit_rejoin(const lw_unit_writer *unit, lw_detour detour, LLVMValueRef usual,
                            LLVMValueRef unusual)
{
    LLVMBasicBlockRef blocks[] = {detour.from, LLVMGetInsertBlock(unit->builder)};
    LLVMBuildBr(unit->builder, detour.rest);
    LLVMValueRef first = LLVMGetFirstInstruction(detour.rest), joined = NULL;
    if (usual) {
        LLVMPositionBuilderBeforeInstrAndDbgRecords(unit->builder, first);
        joined = LLVMBuildPhi(unit->builder, LLVMTypeOf(usual), "");
        LLVMAddIncoming(joined, (LLVMValueRef[]){usual, unusual}, blocks, 2);
    }
    LLVMPositionBuilderBefore(unit->builder, first);
    return joined;
}
