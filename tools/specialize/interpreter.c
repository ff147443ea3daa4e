/* Unfolds the interpreter that the user names, with rehearsals that the command runs for us. */
#include "session.h"

#include "unfold/unfold.h"

#include <llvm-c/BitWriter.h>
#include <llvm-c/DebugInfo.h>

static const lw_rehearsal_step *rehearse(void *context, lw_error *error)
{
    const lw_session *session = context;
    const lw_rehearsal *rehearsal = &session->wanted->rehearsal;
    LLVMModuleRef module = LLVMCloneModule(session->module);
    LLVMStripModuleDebugInfo(module);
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
    const lw_unfold_request request = {interpreter, &session->request, rehearse, session};
    session->result->symbol = lw_arena_string(&report->arena, lw_ir_name_of(interpreter));
    return lw_unfold_interpreter(&request, report, session->error);
}
