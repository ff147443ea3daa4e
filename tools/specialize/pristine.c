/* Keeps the functions as they came. Preparing them for the evaluator changes what the optimiser
 * later makes of them, for better or worse, and a call that fails its guard should cost what it
 * did. */
#include "session.h"

#include "bridge/calls.h"
#include "bridge/rewrite.h"
#include "ir/marks.h"

#include <llvm-c/DebugInfo.h>

/* A label's address belongs to one body, so a function that has labels cannot be given another. */
void lw_session_save_bodies(lw_session *session)
{
    for (LLVMValueRef next = LLVMGetFirstFunction(session->module); next;
         next = LLVMGetNextFunction(next))
        if (!LLVMIsDeclaration(next) && !lw_llvm_has_labels(next))
            LW_PUSH(session->bodies, {next, NULL});
    LW_EACH (body, session->bodies) {
        body->copy = lw_llvm_copy_function(body->function, "");
        LLVMSetValueName2(body->copy, "", 0);
        LLVMSetLinkage(body->copy, LLVMPrivateLinkage);
        lw_ir_add_attribute(body->copy, "optnone");
    }
}

static void move_blocks(LLVMValueRef from, LLVMValueRef to, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(from);
        LLVMRemoveBasicBlockFromParent(block);
        LLVMAppendExistingBasicBlock(to, block);
    }
}

void lw_session_restore_bodies(void *context)
{
    const lw_session *session = context;
    LW_EACH (body, session->bodies) {
        unsigned count = LLVMCountBasicBlocks(body->copy);
        move_blocks(body->function, body->copy, LLVMCountBasicBlocks(body->function));
        move_blocks(body->copy, body->function, count);
        for (unsigned i = 0; i < LLVMCountParams(body->copy); i++)
            LLVMReplaceAllUsesWith(LLVMGetParam(body->copy, i), LLVMGetParam(body->function, i));
        LLVMSetSubprogram(body->function, LLVMGetSubprogram(body->copy));
        LLVMDeleteFunction(body->copy);
    }
}
