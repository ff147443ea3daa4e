/* Gives a module's functions their twins, and tells the runtime about them and about where its
 * globals are. */
#include "instrument/record.h"

#include "instrument/writer.h"

#include <llvm-c/Comdat.h>

typedef struct tables {
    lw_value_list globals, twins, entries; /* as lw_record_unit has them */
} tables;

static bool is_static(LLVMValueRef global)
{
    return LLVMGetLinkage(global) == LLVMInternalLinkage ||
           LLVMGetLinkage(global) == LLVMPrivateLinkage;
}

/* The linker may discard such a one, and nothing outside its group may then refer to it. */
static bool is_static_in_group(LLVMValueRef global)
{
    return is_static(global) && !LLVMIsAGlobalAlias(global) && LLVMGetComdat(global);
}

static bool is_only_called(LLVMValueRef function)
{
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!lw_ir_is_call(user) || LLVMGetOperandUse(user, LLVMGetNumOperands(user) - 1) != use)
            return false;
    }
    return true;
}

/* The table must need no symbol that the code does not. */
static bool has_address(LLVMValueRef global)
{
    if (LLVMIsAGlobalAlias(global) || LLVMIsAGlobalIFunc(global) || is_static_in_group(global) ||
        LLVMGetPointerAddressSpace(LLVMTypeOf(global)) ||
        LLVMGetLinkage(global) == LLVMAvailableExternallyLinkage)
        return false;
    if (LLVMIsAFunction(global))
        return !LLVMIsDeclaration(global) || !is_only_called(global);
    const char *section = LLVMGetSection(global);
    return !LLVMIsThreadLocal(global) && !(section && strcmp(section, "llvm.metadata") == 0) &&
           (!LLVMIsDeclaration(global) || LLVMGetFirstUse(global));
}

static void list_globals(const lw_unit_writer *unit, tables *lists)
{
    for (LLVMValueRef next = NULL; (next = lw_ir_global_after(unit->module, next));)
        if (!lw_ir_is_reserved(next))
            LW_PUSH(lists->globals, has_address(next) ? next : LLVMConstNull(unit->pointer));
}

static void choose_functions(LLVMModuleRef module, lw_value_list *chosen,
                             void (*refuse)(LLVMModuleRef, const char *))
{
    for (LLVMValueRef next = LLVMGetFirstFunction(module); next; next = LLVMGetNextFunction(next)) {
        if (LLVMIsDeclaration(next) || !has_address(next))
            continue;
        if (LLVMGetAlignment(next) < 2) /* as the IR level takes it to be */
            LLVMSetAlignment(next, 2);
        const char *obstacle = lw_twin_obstacle(next);
        if (!obstacle) {
            LW_PUSH(*chosen, next);
        } else if (lw_ir_has_attribute(next, LW_IR_ENTRY_ATTRIBUTE)) {
            char *why = lw_format("cannot record '%s': %s", lw_ir_name_of(next), obstacle);
            refuse(module, why);
            free(why);
        }
    }
    LW_EACH (function, *chosen)
        LLVMAddTargetDependentFunctionAttr(*function, LW_IR_TWIN_ATTRIBUTE, "");
}

/* The address of this very body, even if its symbol comes to stand for another. */
static LLVMValueRef own_address(const lw_unit_writer *unit, LLVMValueRef function)
{
    if (lw_llvm_is_final(function) || LLVMGetComdat(function))
        return function;
    LLVMValueRef alias =
        LLVMAddAlias2(unit->module, LLVMGlobalGetValueType(function), 0, function, "linewise.own");
    LLVMSetLinkage(alias, LLVMPrivateLinkage);
    return alias;
}

static LLVMValueRef constant(const lw_unit_writer *unit, LLVMValueRef value, const char *name)
{
    LLVMValueRef global = lw_emit_global(unit, value, name);
    LLVMSetGlobalConstant(global, true);
    return global;
}

static LLVMValueRef string(const lw_unit_writer *unit, const char *text, size_t size)
{
    return constant(unit, LLVMConstStringInContext2(unit->context, text, size, false),
                    "linewise.name");
}

static void write_function(lw_unit_writer *unit, tables *lists, LLVMValueRef function)
{
    LLVMValueRef twin = lw_map_get_pointer(&unit->twins, (uintptr_t)function), record = NULL;
    LW_PUSH(lists->globals, twin);
    LW_PUSH(lists->twins, own_address(unit, function));
    LW_PUSH(lists->twins, twin);
    LW_PUSH(lists->twins, LLVMConstIntToPtr(lw_emit_word(unit, lw_twin_signature(unit, function)),
                                            unit->pointer));
    if (lw_ir_has_attribute(function, LW_IR_ENTRY_ATTRIBUTE)) {
        size_t size;
        const char *symbol = lw_ir_name_of(function);
        const char *file = LLVMGetSourceFileName(unit->module, &size);
        record = lw_emit_global(unit, LLVMConstNull(unit->pointer), "linewise.entry");
        LW_PUSH(lists->entries, string(unit, symbol, strlen(symbol)));
        LW_PUSH(lists->entries, string(unit, file, size));
        LW_PUSH(lists->entries, record);
        LLVMValueRef plain = lw_llvm_copy_function(function, ".plain");
        lw_write_body(
            &(lw_writer){unit, unit->builder, function, function, plain, .record = record});
    }
    lw_write_body(&(lw_writer){unit, unit->builder, twin, function, .record = record});
}

static void add_list(const lw_unit_writer *unit, lw_value_list *fields, lw_value_list *list,
                     size_t item_size, const char *name)
{
    LW_PUSH(*fields, lw_emit_word(unit, list->count * sizeof(uint64_t) / item_size));
    LW_PUSH(*fields,
            constant(unit, LLVMConstArray2(unit->pointer, list->items, list->count), name));
    free((void *)list->items);
}

static void announce(const lw_unit_writer *unit, tables *lists)
{
    lw_value_list fields = {0};
    LW_PUSH(fields, lw_emit_word(unit, unit->hash));
    add_list(unit, &fields, &lists->globals, sizeof(uint64_t), "linewise.globals");
    add_list(unit, &fields, &lists->twins, sizeof(struct lw_record_twin), "linewise.twins");
    add_list(unit, &fields, &lists->entries, sizeof(struct lw_record_entry), "linewise.entries");
    LLVMValueRef whole = LLVMConstStructInContext(unit->context, fields.items, fields.count, false);
    LLVMTypeRef pointer = unit->pointer;
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(unit->context), &pointer, 1, false);
    LLVMValueRef add = LLVMAddFunction(unit->module, "lw_record_add_unit", type);
    lw_llvm_call_on_load(add, LLVMAddFunction(unit->module, "lw_record_remove_unit", type),
                         constant(unit, whole, "linewise.unit"));
    free((void *)fields.items);
}

void lw_record_instrument(LLVMModuleRef module, void (*refuse)(LLVMModuleRef, const char *why))
{
    lw_value_list functions = {0};
    choose_functions(module, &functions, refuse);
    lw_unit_writer unit = lw_begin_unit(module);
    tables lists = {0};
    list_globals(&unit, &lists);
    LW_EACH (function, functions)
        lw_map_put_pointer(&unit.twins, (uintptr_t)*function, lw_make_twin(&unit, *function));
    LW_EACH (function, functions)
        write_function(&unit, &lists, *function);
    announce(&unit, &lists);

    lw_end_unit(&unit);
    free((void *)functions.items);
}
