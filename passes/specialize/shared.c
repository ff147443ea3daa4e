/* What the evaluator, pruning and unfolding all do to a module, and add to a report. */
#include "specialize/shared.h"

#include "ir/instruction.h"
#include "ir/recorded.h"

#include <llvm-c/Transforms/PassBuilder.h>
#include <time.h>

void lw_run_passes(LLVMModuleRef module, const char *passes)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMConsumeError(LLVMRunPasses(module, passes, NULL, options));
    LLVMDisposePassBuilderOptions(options);
}

LLVMValueRef lw_add_constant(LLVMModuleRef module, LLVMValueRef contents)
{
    LLVMValueRef global = LLVMAddGlobal(module, LLVMTypeOf(contents), "known");
    LLVMSetInitializer(global, contents);
    LLVMSetGlobalConstant(global, true);
    LLVMSetLinkage(global, LLVMPrivateLinkage);
    LLVMSetUnnamedAddress(global, LLVMGlobalUnnamedAddr);
    return global;
}

LLVMValueRef lw_build_runtime_call(LLVMBuilderRef builder, const char *name, LLVMTypeRef result,
                                   LLVMValueRef *arguments, unsigned count)
{
    LLVMModuleRef module =
        LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)));
    LLVMTypeRef parameters[count + 1];
    for (unsigned i = 0; i < count; i++)
        parameters[i] = LLVMTypeOf(arguments[i]);
    LLVMTypeRef type = LLVMFunctionType(result, parameters, count, false);
    LLVMValueRef callee = LLVMGetNamedFunction(module, name);
    if (!callee)
        callee = LLVMAddFunction(module, name, type);
    return LLVMBuildCall2(builder, type, callee, arguments, count, "");
}

void lw_add_loss(lw_specialize_report *report, LLVMValueRef instruction, const char *reason,
                 lw_remedy remedy, const char *subject)
{
    lw_arena *arena = &report->arena;
    unsigned length;
    const char *file = LLVMGetDebugLocFilename(instruction, &length);
    LLVMValueRef function = lw_ir_function_of(instruction);
    LW_PUSH(report->losses, {lw_arena_string(arena, lw_ir_name_of(function)),
                             length ? lw_arena_format(arena, "%.*s", (int)length, file) : NULL,
                             LLVMGetDebugLocLine(instruction), reason, remedy,
                             lw_arena_string(arena, subject), instruction});
}

double lw_processor_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
