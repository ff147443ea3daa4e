/* Reads the inputs, finds the function, and links them into one module. */
#include "session.h"

#include "bridge/modules.h"
#include "program/names.h"
#include "specialize/surroundings.h"

#include <llvm-c/Linker.h>

/* Linking may rename a static function, or choose another module's copy of an inline one. */
#define ROOT_ATTRIBUTE "linewise-root"

typedef struct unit {
    const char *name;
    LLVMModuleRef module;
} unit;

typedef LW_VECTOR(unit) unit_list;

static bool is_static(LLVMValueRef global)
{
    return LLVMGetLinkage(global) == LLVMInternalLinkage;
}

static unsigned rank_of(LLVMValueRef global, const char *name)
{
    lw_name_match match = lw_match_name(lw_ir_name_of(global), name);
    return match == LW_MATCH_NONE ? 0 : 2 * match + !is_static(global);
}

LLVMValueRef lw_find_global(LLVMModuleRef module, const char *name,
                            LLVMValueRef (*is_kind)(LLVMValueRef))
{
    LLVMValueRef best = NULL;
    unsigned best_rank = 0;
    for (LLVMValueRef next = NULL; (next = lw_ir_global_after(module, next));) {
        unsigned rank = is_kind(next) ? rank_of(next, name) : 0;
        best = rank > best_rank ? next : rank == best_rank ? NULL : best;
        best_rank = LW_MAX(best_rank, rank);
    }
    return best;
}

static void offer_names(lw_near_names *near, LLVMModuleRef module,
                        LLVMValueRef (*is_kind)(LLVMValueRef))
{
    for (LLVMValueRef next = NULL; (next = lw_ir_global_after(module, next));)
        if (is_kind(next) && !lw_ir_is_reserved(next) && LLVMGetLinkage(next) != LLVMPrivateLinkage)
            lw_near_names_add(near, lw_ir_name_of(next));
}

static const char *suggestion(lw_session *session, lw_near_names *near)
{
    char *text = lw_near_names_finish(near);
    const char *kept = lw_arena_string(&session->arena, text);
    free(text);
    return kept;
}

const char *lw_suggest_global(lw_session *session, const char *name,
                              LLVMValueRef (*is_kind)(LLVMValueRef))
{
    lw_near_names near = {.wanted = name};
    offer_names(&near, session->module, is_kind);
    return suggestion(session, &near);
}

static bool read_unit(lw_session *session, const lw_ir_buffer *buffer, unit_list *units)
{
    char *bytes = lw_arena_allocate(&session->arena, buffer->size + 1), *problem = NULL;
    if (buffer->size)
        memcpy(bytes, buffer->bytes, buffer->size);
    LLVMModuleRef module = lw_llvm_read(session->context, bytes, buffer->size, &problem);
    if (!module || !lw_llvm_read_all(module, &problem)) {
        lw_error_set(session->error, "%s: %s", buffer->name, problem);
        free(problem);
        return false;
    }
    LW_PUSH(*units, {buffer->name, module});
    const char *own = lw_llvm_target_of(module).architecture;
    const char *expected = lw_llvm_target_of(units->items->module).architecture;
    return strcmp(own, expected) == 0 ||
           LW_FAIL(session->error, "cannot link %s, which is for %s, with %s, which is for %s",
                   buffer->name, own, units->items->name, expected);
}

static bool is_from(const unit *candidate, const char *wanted)
{
    size_t ignored;
    return lw_is_wanted_file(candidate->name, wanted) ||
           lw_is_wanted_file(LLVMGetSourceFileName(candidate->module, &ignored), wanted);
}

static LLVMValueRef is_definition(LLVMValueRef global)
{
    return lw_is_defined(global) ? LLVMIsAFunction(global) : NULL;
}

typedef struct search {
    unsigned rank;
    unit *home;
    LLVMValueRef best, rival;
} search;

static void search_unit(search *found, unit *candidate, const char *name)
{
    for (LLVMValueRef next = LLVMGetFirstFunction(candidate->module); next;
         next = LLVMGetNextFunction(next)) {
        unsigned rank = is_definition(next) ? rank_of(next, name) : 0;
        if (rank > found->rank)
            *found = (search){rank, candidate, next, NULL};
        else if (rank && rank == found->rank &&
                 (is_static(next) || strcmp(lw_ir_name_of(next), lw_ir_name_of(found->best)) != 0))
            found->rival = next;
    }
}

static bool explain_ambiguity(lw_session *session, const search *found)
{
    char *first = lw_demangle(lw_ir_name_of(found->best));
    char *second = lw_demangle(lw_ir_name_of(found->rival));
    size_t ignored;
    lw_error_set(session->error,
                 "'%s' names several functions; choose one, such as '%s:%s' or '%s:%s'",
                 session->wanted->function, LLVMGetSourceFileName(found->home->module, &ignored),
                 first, LLVMGetSourceFileName(LLVMGetGlobalParent(found->rival), &ignored), second);
    free(first);
    free(second);
    return false;
}

static bool find_function(lw_session *session, unit_list *units, search *found)
{
    const char *wanted = session->wanted->function, *name = lw_name_after_file(wanted);
    LW_EACH (next, *units)
        if (is_from(next, wanted))
            search_unit(found, next, name);
    if (found->best)
        return !found->rival || explain_ambiguity(session, found);
    session->result->lacks_function = true;
    lw_near_names near = {.wanted = name};
    LW_EACH (next, *units)
        offer_names(&near, next->module, is_definition);
    return LW_FAIL(session->error, "no function '%s' is defined in %s%s", wanted,
                   units->count == 1 ? units->items->name : "the inputs",
                   suggestion(session, &near));
}

static void keep_error(LLVMDiagnosticInfoRef diagnostic, void *context)
{
    if (LLVMGetDiagInfoSeverity(diagnostic) != LLVMDSError)
        return;
    char *text = LLVMGetDiagInfoDescription(diagnostic);
    lw_error_set(context, "%s", text);
    LLVMDisposeMessage(text);
}

/* The function's own module goes first, so that its static names stay as they are. */
static bool link_units(lw_session *session, const unit_list *units, const unit *home)
{
    lw_error cause = {{0}};
    LLVMContextSetDiagnosticHandler(session->context, keep_error, &cause);
    session->module = home->module;
    bool is_linked = true;
    LW_EACH (next, *units)
        if (is_linked && next != home && LLVMLinkModules2(session->module, next->module))
            is_linked = LW_FAIL(session->error, "cannot link %s with the other inputs: %s",
                                next->name, cause.message);
    LLVMContextSetDiagnosticHandler(session->context, NULL, NULL);
    return is_linked;
}

static LLVMValueRef take_root(LLVMModuleRef module, const char *symbol)
{
    for (LLVMValueRef next = LLVMGetFirstFunction(module); next; next = LLVMGetNextFunction(next))
        if (lw_ir_has_attribute(next, ROOT_ATTRIBUTE)) {
            LLVMRemoveStringAttributeAtIndex(next, LLVMAttributeFunctionIndex, ROOT_ATTRIBUTE,
                                             strlen(ROOT_ATTRIBUTE));
            return next;
        }
    return LLVMGetNamedFunction(module, symbol);
}

bool lw_session_link(lw_session *session)
{
    unit_list units = {0};
    search found = {0};
    bool is_linked = true;
    for (size_t i = 0; is_linked && i < session->buffer_count; i++)
        is_linked = read_unit(session, &session->buffers[i], &units);
    if (is_linked && (is_linked = find_function(session, &units, &found))) {
        const char *symbol = lw_arena_string(&session->arena, lw_ir_name_of(found.best));
        LLVMAddTargetDependentFunctionAttr(found.best, ROOT_ATTRIBUTE, "");
        is_linked = link_units(session, &units, found.home) &&
                    ((session->request.function = take_root(session->module, symbol)) ||
                     LW_FAIL(session->error, "'%s' is not a function in every input", symbol));
    }
    free(units.items);
    return is_linked;
}
