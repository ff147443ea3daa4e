/* Has the program check that its arguments, variables and files are the ones that were declared. */
#include "prune/job.h"

static LLVMValueRef build_bytes(pr_job *job, const void *bytes, size_t size)
{
    LLVMModuleRef module = pr_original_module(job);
    return lw_add_constant(
        module, LLVMConstStringInContext2(LLVMGetModuleContext(module), bytes, size, false));
}

static LLVMValueRef build_text(pr_job *job, const char *text)
{
    return build_bytes(job, text, strlen(text));
}

static LLVMValueRef build_size(const pr_job *job, size_t size)
{
    return LLVMConstInt(LLVMInt64TypeInContext(LLVMGetModuleContext(pr_original_module(job))), size,
                        false);
}

static LLVMTypeRef void_type(const pr_job *job)
{
    return LLVMVoidTypeInContext(LLVMGetModuleContext(pr_original_module(job)));
}

static void check_arguments(pr_job *job, LLVMBuilderRef builder)
{
    const lw_configuration *configuration = &job->request->configuration;
    LLVMValueRef main = job->request->function;
    LW_VECTOR(char) words = {0};
    for (size_t i = 1; i < configuration->arguments.count; i++)
        for (size_t j = 0; j <= strlen(configuration->arguments.items[i]); j++)
            LW_PUSH(words, configuration->arguments.items[i][j]);
    LLVMValueRef arguments[] = {LLVMGetParam(main, 0), LLVMGetParam(main, 1),
                                build_bytes(job, words.count ? words.items : "", words.count),
                                build_size(job, words.count)};
    LLVMValueRef first = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(main));
    while (LLVMIsAAllocaInst(first))
        first = LLVMGetNextInstruction(first);
    LLVMPositionBuilderBefore(builder, first);
    lw_build_runtime_call(builder, "__linewise_check_arguments", void_type(job), arguments,
                          LW_COUNT(arguments));
    free(words.items);
}

static void note_included(pr_job *job, const void *what, const char *name, size_t size)
{
    if (pr_is_news(job, what, (uintptr_t)job->report))
        LW_PUSH(job->report->included, {lw_arena_string(&job->report->arena, name), size});
}

static void check_variable(pr_job *job, LLVMBuilderRef builder, const pr_guarded *guarded)
{
    const char *equals = strchr(guarded->name, '=');
    const char *name =
        lw_arena_format(&job->arena, "$%.*s", (int)strcspn(guarded->name, "="), guarded->name);
    LLVMValueRef arguments[] = {
        guarded->call, LLVMGetOperand(guarded->call, 0), build_text(job, name),
        equals ? build_text(job, equals + 1) : LLVMConstNull(LLVMTypeOf(guarded->call))};
    lw_build_runtime_call(builder, "__linewise_check_variable", void_type(job), arguments,
                          LW_COUNT(arguments));
    if (equals)
        note_included(job, lw_declared_variable(&job->request->configuration, name + 1), name,
                      strlen(equals + 1));
}

/* Says whether the file has been found as it should be. */
static LLVMValueRef flag_for(pr_job *job, const lw_known_file *file)
{
    uint64_t *flag = lw_map_at(&job->noted, (uintptr_t)file);
    if (!*flag) {
        LLVMTypeRef type = LLVMInt32TypeInContext(LLVMGetModuleContext(pr_original_module(job)));
        LLVMValueRef global = LLVMAddGlobal(pr_original_module(job), type, "linewise.opened");
        LLVMSetInitializer(global, LLVMConstNull(type));
        LLVMSetLinkage(global, LLVMPrivateLinkage);
        *flag = (uintptr_t)global;
    }
    return (LLVMValueRef)(uintptr_t)*flag;
}

static void check_file(pr_job *job, LLVMBuilderRef builder, const pr_guarded *guarded)
{
    const lw_known_file *file = guarded->file;
    LLVMTypeRef type = LLVMTypeOf(guarded->call);
    LLVMValueRef arguments[] = {LLVMGetPoison(type),
                                LLVMGetOperand(guarded->call, 0),
                                build_text(job, guarded->name),
                                build_bytes(job, file->bytes, file->size),
                                build_size(job, file->size),
                                flag_for(job, file)};
    LLVMValueRef checked = lw_build_runtime_call(builder,
                                                 LLVMGetTypeKind(type) == LLVMPointerTypeKind
                                                     ? "__linewise_check_stream"
                                                     : "__linewise_check_descriptor",
                                                 type, arguments, LW_COUNT(arguments));
    LLVMReplaceAllUsesWith(guarded->call, checked);
    LLVMSetOperand(checked, 0, guarded->call);
    note_included(job, file, file->path, file->size);
}

void pr_add_checks(pr_job *job)
{
    LLVMBuilderRef builder =
        LLVMCreateBuilderInContext(LLVMGetModuleContext(pr_original_module(job)));
    job->report->guards = job->guarded.count + job->knows_arguments;
    if (job->knows_arguments)
        check_arguments(job, builder);
    LW_EACH (guarded, job->guarded) {
        LLVMPositionBuilderBefore(builder, LLVMGetNextInstruction(guarded->call));
        (guarded->file ? check_file : check_variable)(job, builder, guarded);
    }
    LLVMDisposeBuilder(builder);
}
