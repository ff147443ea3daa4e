/* Unfolds the interpreter that the user names, with rehearsals that the command runs for us. */
#include "session.h"

#include "unfold/unfold.h"

#include <llvm-c/BitWriter.h>
#include <llvm-c/DebugInfo.h>

/* Sends the calls of a function of the C library to its stand-in in runtime/rehearsal. */
static void redirect(LLVMModuleRef module, const char *name, const char *symbol)
{
    LLVMValueRef function = LLVMGetNamedFunction(module, name);
    if (!function || !LLVMIsDeclaration(function))
        return;
    LLVMValueRef stand_in = LLVMGetNamedFunction(module, symbol);
    if (!stand_in)
        stand_in = LLVMAddFunction(module, symbol, LLVMGlobalGetValueType(function));
    LLVMReplaceAllUsesWith(function, stand_in);
}

/* Each has other names for large files and for _FORTIFY_SOURCE. */
static void watch_files(LLVMModuleRef module, lw_arena *arena)
{
    static const char *const names[] = {"fopen", "freopen", "open", "openat"};
    for (size_t i = 0; i < LW_COUNT(names); i++) {
        const char *symbol = lw_arena_format(arena, "__linewise_rehearse_%s", names[i]);
        redirect(module, names[i], symbol);
        redirect(module, lw_arena_format(arena, "%s64", names[i]), symbol);
        redirect(module, lw_arena_format(arena, "__%s_2", names[i]), symbol);
        redirect(module, lw_arena_format(arena, "__%s64_2", names[i]), symbol);
    }
}

/* All that the program that was interpreted can have come from. */
static const char *list_sources(const lw_specialization *wanted, lw_arena *arena)
{
    const char *list = "the arguments";
    LW_EACH (entry, wanted->configuration.environment)
        if (strchr(*entry, '='))
            list = lw_arena_format(arena, "%s, $%.*s", list, (int)strcspn(*entry, "="), *entry);
    LW_EACH (file, wanted->configuration.files)
        list = lw_arena_format(arena, "%s, %s", list, file->path);
    return wanted->rehearsal.input ? lw_arena_format(arena, "%s, %s", list, wanted->rehearsal.input)
                                   : list;
}

static const lw_rehearsal_step *rehearse(void *context, lw_error *error)
{
    lw_session *session = context;
    const lw_rehearsal *rehearsal = &session->wanted->rehearsal;
    LLVMModuleRef module = LLVMCloneModule(session->module);
    LLVMStripModuleDebugInfo(module);
    watch_files(module, &session->arena);
    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(module);
    LLVMDisposeModule(module);
    const lw_rehearsal_step *table = rehearsal->run(rehearsal->stage, LLVMGetBufferStart(bitcode),
                                                    LLVMGetBufferSize(bitcode), error);
    LLVMDisposeMemoryBuffer(bitcode);
    return table;
}

bool lw_session_unfold(lw_session *session)
{
    const char *name = session->wanted->rehearsal.interpreter;
    LLVMValueRef interpreter = lw_find_global(session->module, name, LLVMIsAFunction);
    if (!interpreter)
        return LW_FAIL(session->error, "--interpreter: no one function is called '%s'%s", name,
                       lw_suggest_global(session, name, LLVMIsAFunction));
    lw_specialize_report *report = &session->result->report;
    const lw_unfold_request request = {interpreter, &session->request,
                                       list_sources(session->wanted, &session->arena), rehearse,
                                       session};
    session->result->symbol = lw_arena_string(&report->arena, lw_ir_name_of(interpreter));
    return lw_unfold_interpreter(&request, report, session->error);
}
