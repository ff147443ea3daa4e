/* Follows debug records back to the arguments that they describe, and reads the list of
 * annotations that Clang leaves in a module. */
#include "ir/source.h"

#include "bridge/values.h"
#include "support/map.h"
#include "support/vector.h"

#include <llvm-c/Core.h>

typedef struct naming {
    LLVMValueRef function;
    unsigned count;
    lw_llvm_binding *arguments;
    lw_map index_of;                       /* an argument → 1 + its index */
    LW_VECTOR(lw_llvm_binding) parameters; /* of the source, by position */
} naming;

/* An argument keeps its first binding: later ones come from assignments. */
static void bind(naming *names, LLVMValueRef value, lw_llvm_binding binding)
{
    while (LLVMIsAZExtInst(value) || LLVMIsATruncInst(value) || LLVMIsAFPTruncInst(value))
        value = LLVMGetOperand(value, 0);
    uint64_t number = lw_map_get(&names->index_of, (uintptr_t)value);
    if (number && !names->arguments[number - 1].position) {
        names->arguments[number - 1] = binding;
        names->parameters.items[binding.position - 1].value = value;
    }
}

/* Without optimisation a parameter lives in an alloca, in which the entry block stores it. */
static void bind_stored(naming *names, const lw_llvm_binding *binding)
{
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(names->function);
    for (LLVMValueRef store = LLVMGetFirstInstruction(entry); store;
         store = LLVMGetNextInstruction(store)) {
        int64_t offset;
        if (!LLVMIsAStoreInst(store) ||
            lw_llvm_pointer_base(LLVMGetGlobalParent(names->function), LLVMGetOperand(store, 1),
                                 &offset) != binding->value)
            continue;
        lw_llvm_binding piece = *binding;
        piece.is_address = false;
        piece.bit_offset += 8 * offset;
        bind(names, LLVMGetOperand(store, 0), piece);
    }
}

static void visit_binding(void *context, const lw_llvm_binding *binding)
{
    naming *names = context;
    LW_EXTEND(names->parameters, binding->position);
    lw_llvm_binding *parameter = &names->parameters.items[binding->position - 1];
    if (!parameter->position)
        *parameter = (lw_llvm_binding){binding->position, binding->name, .type = binding->type};
    if (binding->is_address && LLVMIsAAllocaInst(binding->value))
        bind_stored(names, binding);
    else
        bind(names, binding->value, *binding);
}

/* Where the counts agree, an argument that nothing binds is the parameter in its place. */
static void bind_by_position(naming *names)
{
    LLVMValueRef first = LLVMGetFirstParam(names->function);
    unsigned hidden = first && lw_llvm_is_result_pointer(first);
    if (names->parameters.count + hidden != names->count)
        return;
    for (unsigned i = hidden; i < names->count; i++)
        if (!names->arguments[i].position && !names->parameters.items[i - hidden].value)
            names->arguments[i] = names->parameters.items[i - hidden];
}

void lw_ir_bind_arguments(LLVMValueRef function, lw_llvm_binding *arguments)
{
    naming names = {function, LLVMCountParams(function), .arguments = arguments};
    for (unsigned i = 0; i < names.count; i++)
        *lw_map_at(&names.index_of, (uintptr_t)LLVMGetParam(function, i)) = i + 1;
    lw_llvm_each_binding(function, visit_binding, &names);
    bind_by_position(&names);
    lw_map_free(&names.index_of);
    free(names.parameters.items);
}

static const char *text_of(LLVMValueRef global)
{
    LLVMValueRef bytes = LLVMIsAGlobalVariable(global) ? LLVMGetInitializer(global) : NULL;
    if (!LLVMIsAConstantDataSequential(bytes) || !LLVMIsConstantString(bytes))
        return NULL;
    size_t size;
    const char *text = LLVMGetAsString(bytes, &size);
    return memchr(text, 0, size) ? text : NULL;
}

void lw_ir_each_annotation(LLVMModuleRef module,
                           void (*visit)(void *context, LLVMValueRef global, const char *text),
                           void *context)
{
    LLVMValueRef list = LLVMGetNamedGlobal(module, "llvm.global.annotations");
    LLVMValueRef annotations = list ? LLVMGetInitializer(list) : NULL;
    for (int i = 0; annotations && i < LLVMGetNumOperands(annotations); i++) {
        LLVMValueRef annotation = LLVMGetOperand(annotations, i);
        const char *text =
            LLVMGetNumOperands(annotation) >= 2 ? text_of(LLVMGetOperand(annotation, 1)) : NULL;
        if (text)
            visit(context, LLVMGetOperand(annotation, 0), text);
    }
}
