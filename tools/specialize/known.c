/* Finds what the NAME of a NAME=VALUE is: a parameter, what one points at, or a global. */
#include "session.h"

#include "bridge/rewrite.h"
#include "program/names.h"

#include <ctype.h>
#include <dwarf.h>

typedef struct parameters {
    unsigned count;
    lw_llvm_binding *bindings;
} parameters;

static parameters name_parameters(lw_session *session)
{
    LLVMValueRef function = session->request.function;
    parameters all = {LLVMCountParams(function), NULL};
    all.bindings = LW_ARENA_NEW(&session->arena, lw_llvm_binding, all.count);
    lw_ir_bind_arguments(function, all.bindings);
    for (unsigned i = 0; i < all.count; i++) {
        const char *own = lw_ir_name_of(LLVMGetParam(function, i));
        if (!all.bindings[i].name)
            all.bindings[i].name = *own ? own : lw_arena_format(&session->arena, "arg%u", i);
    }
    return all;
}

static bool no_such_name(lw_session *session, const parameters *all, const char *name,
                         lw_error *error)
{
    const char *list = "";
    for (unsigned i = 0; i < all->count; i++)
        list =
            lw_arena_format(&session->arena, "%s%s%s", list, i ? ", " : "", all->bindings[i].name);
    return LW_FAIL(error, "%s has no parameter '%s', and no global is called that; %s%s",
                   session->wanted->function, name,
                   all->count ? "its parameters are " : "it has no parameters", list);
}

/* How a function reads through a parameter, which is all that IR says of what it points at. */
static LLVMTypeRef loaded_type(LLVMValueRef pointer)
{
    for (LLVMUseRef use = LLVMGetFirstUse(pointer); use; use = LLVMGetNextUse(use))
        if (LLVMIsALoadInst(LLVMGetUser(use)))
            return LLVMTypeOf(LLVMGetUser(use));
    return NULL;
}

static LLVMTypeRef type_like(LLVMContextRef context, lw_llvm_type type)
{
    bool is_number = type.tag == DW_TAG_base_type || type.tag == DW_TAG_enumeration_type;
    if (!is_number || !type.bit_size || type.bit_size > 64)
        return NULL;
    if (type.encoding != DW_ATE_float)
        return LLVMIntTypeInContext(context, type.bit_size);
    return type.bit_size == 32 ? LLVMFloatTypeInContext(context) : LLVMDoubleTypeInContext(context);
}

static bool describe_pointee(lw_session *session, LLVMValueRef parameter, lw_recipient *recipient,
                             lw_error *error)
{
    if (LLVMGetTypeKind(recipient->type) != LLVMPointerTypeKind)
        return LW_FAIL(error, "%s is not a pointer", recipient->name + 1);
    lw_llvm_type pointer = lw_plain_type(recipient->source_type);
    if (pointer.tag == DW_TAG_pointer_type || pointer.tag == DW_TAG_reference_type)
        recipient->source_type = pointer.base;
    recipient->type = recipient->source_type
                          ? type_like(session->context, lw_plain_type(recipient->source_type))
                          : loaded_type(parameter);
    return (recipient->type && LLVMGetTypeKind(recipient->type) != LLVMPointerTypeKind) ||
           LW_FAIL(error, "%s is not known to point at a number", recipient->name + 1);
}

static bool know_parameter(lw_session *session, const parameters *all, unsigned index,
                           const char *name, const char *value, lw_known *known, lw_error *error)
{
    const lw_llvm_binding *binding = &all->bindings[index];
    known->subject = LLVMGetParam(session->request.function, index);
    unsigned tag = lw_plain_type(binding->type).tag;
    if (lw_llvm_parameter_by_value(known->subject) || tag == DW_TAG_structure_type ||
        tag == DW_TAG_class_type || tag == DW_TAG_union_type ||
        (index + 1 < all->count && strcmp(binding[1].name, binding->name) == 0))
        return LW_FAIL(error, "%s is not a single number or pointer, so it cannot be given a value",
                       binding->name);
    lw_recipient recipient = {name, LLVMTypeOf(known->subject), binding->type};
    known->is_contents = *name == '*';
    return (*name != '*' || describe_pointee(session, known->subject, &recipient, error)) &&
           lw_parse_value(session, &recipient, value, known, error);
}

static bool know_global(lw_session *session, LLVMValueRef global, const char *name,
                        const char *value, lw_known *known, lw_error *error)
{
    if (LLVMIsGlobalConstant(global) && !LLVMIsDeclaration(global))
        return LW_FAIL(error, "%s is constant, and so is known already", name);
    if (LLVMIsThreadLocal(global))
        return LW_FAIL(error, "%s is thread-local, which is not supported", name);
    known->subject = global;
    if (!value) {
        known->value = LLVMGetInitializer(global);
        known->is_contents = true;
        return known->value || LW_FAIL(error, "%s is not defined in the inputs", name);
    }
    lw_recipient recipient = {name, LLVMGlobalGetValueType(global), lw_llvm_global_type(global)};
    if (!lw_parse_value(session, &recipient, value, known, error))
        return false;
    if (known->is_contents)
        return LW_FAIL(
            error, "%s is a global pointer, whose value can only be NULL or a global's name", name);
    return known->is_contents = true;
}

static char *trimmed(lw_session *session, const char *text, size_t length)
{
    for (; length && isspace((unsigned char)*text); length--)
        text++;
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    return lw_arena_format(&session->arena, "%.*s", (int)length, text);
}

static bool parse_known(lw_session *session, const char *text, lw_known *known, lw_error *error)
{
    const char *equals = strchr(text, '=');
    const char *name = trimmed(session, text, strcspn(text, "="));
    const char *value = equals ? trimmed(session, equals + 1, strlen(equals + 1)) : NULL;
    if (!*name || (value && !*value))
        return LW_FAIL(error, "this is not of the form NAME=VALUE");
    parameters all = name_parameters(session);
    for (unsigned i = 0; i < all.count; i++)
        if (strcmp(all.bindings[i].name, name + (*name == '*')) == 0)
            return value ? know_parameter(session, &all, i, name, value, known, error)
                         : LW_FAIL(error, "a parameter needs a value, as in %s=VALUE", name);
    LLVMValueRef global = lw_find_global(session->module, name, LLVMIsAGlobalVariable);
    return global ? know_global(session, global, name, value, known, error)
                  : no_such_name(session, &all, name + (*name == '*'), error);
}

bool lw_session_know(lw_session *session, const char *text)
{
    lw_known known = {0};
    lw_error cause;
    if (!parse_known(session, text, &known, &cause))
        return LW_FAIL(session->error, "--known '%s': %s", text, cause.message);
    LW_EACH (earlier, session->request.known)
        if (earlier->subject == known.subject)
            return LW_FAIL(session->error, "--known '%s': that has a value already", text);
    LW_PUSH(session->request.known, known);
    return true;
}
