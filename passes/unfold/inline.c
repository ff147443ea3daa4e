/* Takes the functions that the interpreter often calls into it, so that they are copied for each
 * instruction too. An indirect call is first made a choice among its usual callees. */
#include "unfold/job.h"

#include "bridge/calls.h"
#include "bridge/rewrite.h"
#include "ir/recorded.h"
#include "specialize/code.h"
#include "support/search.h"

enum {
    RAREST_CALL = 2000, /* once in so many instructions of the program */
    MOST_CALLEES = 8,   /* of one indirect call */
    LARGEST_CALLEE = 600,
    MOST_INLINED = 12000,
    LARGEST_LOCALS = 256, /* bytes, since the interpreter may be deeply recursive */
};

typedef struct site {
    LLVMValueRef call, callee;
    uint64_t count;
    size_t order;
} site;

typedef LW_VECTOR(site) site_list;

static bool is_opaque(const uf_job *job, LLVMValueRef callee)
{
    LW_EACH (directive, job->request->specialization->directives)
        if (directive->kind == LW_DIRECTIVE_OPAQUE && directive->subject == callee)
            return true;
    return false;
}

static bool can_inline(const uf_job *job, LLVMValueRef call, LLVMValueRef callee)
{
    if (!LLVMIsAFunction(callee) || callee == job->function || is_opaque(job, callee) ||
        lw_llvm_is_interposable(callee) || lw_llvm_has_call_attribute(call, "noinline") ||
        LLVMGetCalledFunctionType(call) != LLVMGlobalGetValueType(callee) ||
        LLVMGetInstructionCallConv(call) != LLVMGetFunctionCallConv(callee))
        return false;
    pe_function seen = {.origin = callee};
    pe_find_obstacles(&seen);
    return !seen.obstacle && !seen.inline_obstacle && !seen.has_labels && !seen.is_variadic &&
           pe_is_compiled_alike(callee, job->function);
}

/* 0 if it is too large. */
static uint64_t size_of(const uf_job *job, LLVMValueRef callee)
{
    uint64_t size = 0, locals = 0;
    LW_EACH_BLOCK (block, callee)
        LW_EACH_IN_BLOCK (next, block) {
            size++;
            locals += LLVMIsAAllocaInst(next) ? pe_alloca_size(next) : 0;
        }
    bool fits = size <= LARGEST_CALLEE && job->inlined_size + size <= MOST_INLINED;
    return fits && locals <= LARGEST_LOCALS ? size : 0;
}

bool uf_inline(uf_job *job, LLVMValueRef call)
{
    LLVMValueRef callee = LLVMGetCalledValue(call);
    uint64_t size = can_inline(job, call, callee) ? size_of(job, callee) : 0;
    if (!size || !lw_llvm_inline(call))
        return false;
    job->inlined_size += size;
    job->report->unfolded.inlined_calls++;
    return true;
}

/* Returns a direct call that runs in place of an indirect one whenever it would do the same. */
static LLVMValueRef single_out(const uf_job *job, LLVMValueRef call, LLVMValueRef callee)
{
    LLVMPositionBuilderBefore(job->builder, call);
    LLVMValueRef direct = lw_llvm_fork_call(
        call, LLVMBuildICmp(job->builder, LLVMIntEQ, LLVMGetCalledValue(call), callee, ""));
    LLVMSetOperand(direct, LLVMGetNumOperands(direct) - 1, callee);
    return direct;
}

static void list_direct_calls(const uf_job *job, site_list *sites)
{
    LW_EACH (block, job->blocks)
        LW_EACH_IN_BLOCK (next, block->origin)
            if (block->count && lw_ir_is_call(next) && LLVMIsAFunction(LLVMGetCalledValue(next)))
                LW_PUSH(*sites, {next, LLVMGetCalledValue(next), block->count, sites->count});
}

static void list_indirect_calls(const uf_job *job, site_list *sites)
{
    size_t first = sites->count;
    LW_EACH (step, job->call_steps)
        LW_PUSH(*sites, {job->calls.items[step->to - job->blocks.count],
                         job->functions.items[step->value - 1], step->count,
                         first + step->to * job->functions.count + step->value});
}

static int compare_sites(const void *a, const void *b)
{
    const site *first = a, *second = b;
    return first->count != second->count ? LW_COMPARE(second->count, first->count)
                                         : LW_COMPARE(first->order, second->order);
}

bool uf_inline_hot_calls(uf_job *job)
{
    site_list sites = {0};
    lw_map callee_counts = {0};
    list_direct_calls(job, &sites);
    list_indirect_calls(job, &sites);
    LW_SORT(sites, compare_sites);
    bool changes = false;
    LW_EACH (next, sites) {
        if (next->count <= 1 + job->instructions / RAREST_CALL)
            break;
        if (LLVMGetCalledValue(next->call) == next->callee) {
            changes |= uf_inline(job, next->call);
        } else if (can_inline(job, next->call, next->callee) && size_of(job, next->callee) &&
                   ++*lw_map_at(&callee_counts, (uintptr_t)next->call) <= MOST_CALLEES) {
            uf_inline(job, single_out(job, next->call, next->callee));
            changes = true;
        }
    }
    lw_map_free(&callee_counts);
    free(sites.items);
    return changes;
}
