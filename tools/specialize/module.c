/* The entry point of specialize.so: from the user's words and IR to specialised bitcode. */
#include "session.h"

#include "bridge/calls.h"
#include "bridge/modules.h"
#include "bridge/rewrite.h"
#include "program/names.h"
#include "prune/prune.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Comdat.h>

static bool add_directive(lw_session *session, const char *option, lw_directive_kind kind,
                          const char *text)
{
    lw_directive directive = {.kind = kind};
    const char *name = text, *equals = strrchr(text, '=');
    if (kind == LW_DIRECTIVE_BOUND) {
        char *end = NULL;
        directive.number = equals ? strtoull(equals + 1, &end, 10) : 0;
        if (!directive.number || directive.number > UINT32_MAX || *end)
            return LW_FAIL(session->error, "%s takes FUNCTION=TRIPS, not '%s'", option, text);
        name = lw_arena_format(&session->arena, "%.*s", (int)(equals - text), text);
    }
    bool is_variable = kind == LW_DIRECTIVE_PRIVATE;
    LLVMValueRef (*is_kind)(LLVMValueRef) = is_variable ? LLVMIsAGlobalVariable : LLVMIsAFunction;
    directive.subject = lw_find_global(session->module, name, is_kind);
    LW_PUSH(session->request.directives, directive);
    return directive.subject || LW_FAIL(session->error, "%s: no one %s is called '%s'%s", option,
                                        is_variable ? "variable" : "function", name,
                                        lw_suggest_global(session, name, is_kind));
}

static bool know_argument_count(lw_session *session)
{
    size_t count = session->wanted->configuration.arguments.count;
    LLVMValueRef function = session->request.function;
    if (!count)
        return true;
    if (LLVMCountParams(function) < 2 ||
        LLVMTypeOf(LLVMGetParam(function, 0)) != LLVMInt32TypeInContext(session->context) ||
        LLVMGetTypeKind(LLVMTypeOf(LLVMGetParam(function, 1))) != LLVMPointerTypeKind)
        return LW_FAIL(session->error, "--argv: %s does not take argc and argv",
                       session->wanted->function);
    LLVMValueRef argc = LLVMGetParam(function, 0);
    LW_PUSH(session->request.known, {argc, LLVMConstInt(LLVMTypeOf(argc), count, false), false});
    return true;
}

static bool read_request(lw_session *session)
{
    const lw_specialization *wanted = session->wanted;
    const struct {
        const char *option;
        lw_directive_kind kind;
        const lw_texts *texts;
    } lists[] = {
        {"--opaque", LW_DIRECTIVE_OPAQUE, &wanted->opaque},
        {"--pure", LW_DIRECTIVE_PURE, &wanted->pure},
        {"--private", LW_DIRECTIVE_PRIVATE, &wanted->private},
        {"--bound", LW_DIRECTIVE_BOUND, &wanted->bounds},
        {"--setup", LW_DIRECTIVE_SETUP, &wanted->setups},
        {"--allocator", LW_DIRECTIVE_ALLOCATOR, &wanted->allocators},
        {"--zeroing-allocator", LW_DIRECTIVE_ZEROING_ALLOCATOR, &wanted->zeroing_allocators},
    };
    session->request.budgets = wanted->budgets;
    session->request.knows_initializers = true;
    session->request.configuration = wanted->configuration;
    lw_read_directives(session->module, &session->request);
    if (!know_argument_count(session))
        return false;
    for (size_t i = 0; i < LW_COUNT(lists); i++)
        LW_EACH (text, *lists[i].texts)
            if (!add_directive(session, lists[i].option, lists[i].kind, *text))
                return false;
    LW_EACH (text, wanted->known)
        if (!lw_session_know(session, *text))
            return false;
    return true;
}

/* The function's name goes to a copy that only calls the residual code, and so still has the
 * source's parameters. Whatever called the function goes on calling the original. */
static void stand_in(lw_session *session, LLVMValueRef residual)
{
    LLVMValueRef original = session->request.function;
    LLVMValueRef entry = lw_llvm_copy_function(original, "");
    const char *symbol = session->result->symbol;
    const char *other = lw_arena_format(&session->arena, "%s.original", symbol);
    LLVMSetValueName2(original, other, strlen(other));
    LLVMSetLinkage(original, LLVMInternalLinkage);
    LLVMSetComdat(original, NULL);
    LLVMSetValueName2(entry, symbol, strlen(symbol));
    LLVMSetLinkage(entry, LLVMExternalLinkage);
    lw_llvm_forget_effects(entry);

    LLVMBasicBlockRef first = LLVMGetEntryBasicBlock(entry);
    lw_llvm_split_before(LLVMGetFirstInstruction(first));
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(session->context);
    LLVMPositionBuilderAtEnd(builder, first);
    lw_llvm_forward_call(builder, residual);
    LLVMDisposeBuilder(builder);
}

static bool write_bitcode(lw_session *session)
{
    char *complaint = NULL;
    bool is_broken = LLVMVerifyModule(session->module, LLVMReturnStatusAction, &complaint);
    if (is_broken)
        lw_error_set(session->error,
                     "the specialised code is not valid, which is a fault in "
                     "Linewise: %s",
                     complaint);
    LLVMDisposeMessage(complaint);
    if (is_broken)
        return false;
    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(session->module);
    lw_specialized *result = session->result;
    const char *triple = LLVMGetTarget(session->module);
    result->triple = *triple ? lw_arena_string(&result->report.arena, triple) : NULL;
    result->size = LLVMGetBufferSize(bitcode);
    result->bytes =
        memcpy(LW_NEW(uint8_t, result->size), LLVMGetBufferStart(bitcode), result->size);
    LLVMDisposeMemoryBuffer(bitcode);
    return true;
}

static void link_inputs(void *context)
{
    lw_session *session = context;
    session->has_succeeded = lw_session_link(session);
    if (session->has_succeeded)
        lw_session_pin_for_assembly(session);
}

static bool unfold_linked(lw_session *session)
{
    lw_specialize_prepare(session->module);
    if (!read_request(session) || !lw_session_unfold(session))
        return false;
    lw_llvm_make_position_independent(session->module);
    return write_bitcode(session);
}

static void describe_result(const lw_session *session)
{
    lw_specialized *result = session->result;
    result->symbol =
        lw_arena_string(&result->report.arena, lw_ir_name_of(session->request.function));
    result->needs_guards =
        result->report.included.count || session->wanted->configuration.is_exclusive;
}

static bool prune_linked(lw_session *session)
{
    if (!read_request(session))
        return false;
    lw_session_keep_only_entry(session);
    lw_specialize_report *report = &session->result->report;
    lw_prune(&session->request, report);
    describe_result(session);
    lw_llvm_make_position_independent(session->module);
    return report->refusal ? LW_FAIL(session->error, "%s", report->refusal)
                           : write_bitcode(session);
}

static bool specialize_linked(lw_session *session)
{
    if (session->wanted->prunes)
        return prune_linked(session);
    if (!session->wanted->is_unguarded)
        lw_session_save_bodies(session);
    session->request.before_guarding = lw_session_restore_bodies;
    session->request.context = session;
    lw_specialize_prepare(session->module);
    if (!read_request(session))
        return false;
    if (session->wanted->configuration.is_exclusive)
        lw_session_keep_only_entry(session);
    lw_specialized *result = session->result;
    bool is_unguarded = session->wanted->is_unguarded;
    LLVMValueRef residual = (is_unguarded ? lw_specialize_unguarded
                                          : lw_specialize)(&session->request, &result->report);
    describe_result(session);
    if ((is_unguarded || session->wanted->configuration.is_exclusive) && !residual)
        return LW_FAIL(session->error, "%s cannot be specialised: %s", session->wanted->function,
                       result->report.refusal);
    if (is_unguarded)
        stand_in(session, residual);
    else
        lw_llvm_make_position_independent(session->module);
    return write_bitcode(session);
}

static void demangle(lw_arena *arena, const char **text)
{
    char *plain = *text ? lw_demangle_text(*text) : NULL;
    *text = plain ? lw_arena_string(arena, plain) : NULL;
    free(plain);
}

/* The evaluator knows only symbols. */
static void demangle_report(lw_specialized *result)
{
    lw_specialize_report *report = &result->report;
    result->signature = result->symbol;
    demangle(&report->arena, &result->signature);
    demangle(&report->arena, &report->refusal);
    LW_EACH (data, report->checked)
        demangle(&report->arena, &data->name);
    LW_EACH (loss, report->losses) {
        demangle(&report->arena, &loss->function);
        demangle(&report->arena, &loss->reason);
        demangle(&report->arena, &loss->subject);
    }
}

static bool specialize(const lw_ir_buffer *buffers, size_t count, const lw_specialization *wanted,
                       lw_specialized *result, lw_error *error)
{
    lw_session session = {buffers, count, wanted, result, error, .context = LLVMContextCreate()};
    char *problem;
    if (!lw_llvm_run_guarded(link_inputs, &session, &problem)) {
        lw_error_set(error, "%s", problem);
        free(problem);
        return false;
    }
    bool is_done = session.has_succeeded &&
                   (wanted->rehearsal.interpreter ? unfold_linked : specialize_linked)(&session);
    demangle_report(result);
    LLVMContextDispose(session.context);
    free(session.request.known.items);
    free(session.request.directives.items);
    free(session.bodies.items);
    lw_map_free(&session.assembly_words);
    lw_arena_free(&session.arena);
    return is_done;
}

const lw_specialize_module lw_specializer = {specialize};
