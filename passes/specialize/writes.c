/* Finds what a function and those that it calls may write. */
#include "specialize/job.h"

#include "bridge/calls.h"
#include "ir/each.h"
#include "ir/value.h"

typedef struct walk {
    LW_VECTOR(LLVMValueRef) pending, globals;
    lw_map seen;
    bool writes;
} walk;

static void write_through(walk *search, LLVMValueRef pointer)
{
    while (LLVMIsAGetElementPtrInst(pointer) ||
           (LLVMIsAConstantExpr(pointer) && LLVMGetConstOpcode(pointer) == LLVMGetElementPtr))
        pointer = LLVMGetOperand(pointer, 0);
    search->writes |= !LLVMIsAAllocaInst(pointer);
    if (LLVMIsAGlobalVariable(pointer) && !(*lw_map_at(&search->seen, (uintptr_t)pointer))++)
        LW_PUSH(search->globals, pointer);
}

static bool is_visible(LLVMValueRef callee)
{
    return LLVMIsAFunction(callee) && !LLVMIsDeclaration(callee) &&
           !lw_llvm_is_interposable(callee);
}

static void visit_call(walk *search, LLVMValueRef call)
{
    LLVMValueRef callee = LLVMGetCalledValue(call);
    if (is_visible(callee)) {
        if (!(*lw_map_at(&search->seen, (uintptr_t)callee))++)
            LW_PUSH(search->pending, callee);
        return;
    }
    search->writes |= lw_llvm_other_effects(call).writes;
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        LLVMValueRef argument = LLVMGetOperand(call, i);
        if (LLVMGetTypeKind(lw_ir_lane_type(LLVMTypeOf(argument))) == LLVMPointerTypeKind &&
            lw_llvm_argument_effects(call, i).writes)
            write_through(search, argument);
    }
}

/* What synchronises counts as writing, since other threads' writes are seen after it. */
static void visit(walk *search, LLVMValueRef instruction)
{
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMStore:
        write_through(search, LLVMGetOperand(instruction, 1));
        /* fall through */
    case LLVMLoad:
        search->writes |= !pe_is_plain_access(instruction);
        break;
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
    case LLVMFence:
    case LLVMVAArg:
    case LLVMCallBr:
        search->writes = true;
        break;
    case LLVMCall:
    case LLVMInvoke:
        visit_call(search, instruction);
        break;
    default:
        break;
    }
}

static pe_writes find_writes(pe_job *job, LLVMValueRef function)
{
    walk search = {0};
    LW_PUSH(search.pending, function);
    while (search.pending.count) {
        LLVMValueRef reached = LW_POP(search.pending);
        LW_EACH_INSTRUCTION (next, reached)
            visit(&search, next);
    }
    pe_writes found = {search.writes,
                       lw_arena_copy(&job->arena, (void *)search.globals.items,
                                     search.globals.count * sizeof(LLVMValueRef)),
                       search.globals.count};
    free((void *)search.pending.items);
    free((void *)search.globals.items);
    lw_map_free(&search.seen);
    return found;
}

const pe_writes *pe_writes_of(pe_job *job, LLVMValueRef origin)
{
    static const pe_writes nothing = {0}, anything = {.any = true};
    pe_function *function = origin ? pe_function_of(job, origin) : NULL;
    if (function && function->is_pure)
        return &nothing;
    if (!function || !is_visible(origin))
        return &anything;
    if (!function->writes) {
        pe_writes found = find_writes(job, origin);
        function->writes = lw_arena_copy(&job->arena, &found, sizeof found);
    }
    return function->writes;
}
