/* What the evaluator, pruning and unfolding all need: the declared configuration, the ABI's
 * variadic arguments, additions to a module, and losses for the report. */
#include "specialize/shared.h"

#include "ir/recorded.h"
#include "support/bits.h"
#include "support/text.h"

#include <fcntl.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <time.h>

static const char *without_dot(const char *path)
{
    while (lw_starts_with(path, "./"))
        path += 2;
    return path;
}

const lw_known_file *lw_declared_file(const lw_configuration *configuration, const char *path)
{
    const lw_known_file *found = NULL;
    LW_EACH (file, configuration->files)
        if (strcmp(without_dot(file->path), without_dot(path)) == 0)
            found = file;
    return found;
}

const char *lw_declared_variable(const lw_configuration *configuration, const char *name)
{
    const char *found = NULL;
    LW_EACH (entry, configuration->environment)
        if (strcspn(*entry, "=") == strlen(name) && lw_starts_with(*entry, name))
            found = *entry;
    return found;
}

bool lw_flags_only_read(uint64_t flags)
{
    const uint64_t harmless = O_CLOEXEC | O_NONBLOCK | O_NOCTTY | O_NOFOLLOW;
    return !(flags & ~harmless);
}

bool lw_mode_only_reads(const char *mode)
{
    return *mode == 'r' && !mode[strspn(mode, "rbte")];
}

uint64_t lw_place_argument(lw_argument_cursor *cursor, LLVMTypeRef type, uint64_t size,
                           uint64_t alignment)
{
    LLVMTypeKind kind = type ? LLVMGetTypeKind(type) : LLVMVoidTypeKind;
    bool is_integer = kind == LLVMIntegerTypeKind || kind == LLVMPointerTypeKind;
    uint64_t *next = &cursor->stack, step = lw_align_up(size, 8);
    if (is_integer && cursor->integers + step <= LW_FLOAT_REGISTERS) {
        next = &cursor->integers;
    } else if (type && !is_integer && kind != LLVMX86_FP80TypeKind &&
               cursor->floats < LW_STACK_ARGUMENTS) {
        next = &cursor->floats;
        step = 16;
    } else {
        *next = lw_align_up(*next, LW_MAX(alignment, 8));
    }
    *next += step;
    return *next - step;
}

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
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
    LW_PUSH(report->losses, {lw_arena_string(arena, lw_ir_name_of(function)),
                             length ? lw_arena_format(arena, "%.*s", (int)length, file) : NULL,
                             LLVMGetDebugLocLine(instruction), reason, remedy,
                             lw_arena_string(arena, subject), instruction});
}

double pe_processor_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
