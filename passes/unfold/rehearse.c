/* Has the program run with a probe in each block of the interpreter, and takes in what they count.
 * The probes are taken out again. */
#include "unfold/job.h"

#include "bridge/rewrite.h"
#include "ir/recorded.h"
#include "support/bits.h"
#include "support/search.h"

typedef struct prober {
    uf_job *job;
    LLVMTypeRef word, pointer, type;
    LLVMValueRef hook, cursor, functions;
    uf_values added;
} prober;

static LLVMValueRef note(prober *probes, LLVMValueRef instruction)
{
    LW_PUSH(probes->added, instruction);
    return instruction;
}

static void probe(prober *probes, size_t place, lw_rehearsal_role role, LLVMValueRef address,
                  LLVMValueRef value)
{
    LLVMBuilderRef builder = probes->job->builder;
    if (value && LLVMTypeOf(value) != probes->word)
        value = note(probes,
                     LLVMBuildCast(builder, LLVMGetCastOpcode(value, false, probes->word, false),
                                   value, probes->word, ""));
    LLVMValueRef arguments[] = {probes->cursor, LLVMConstInt(probes->word, place, false),
                                LLVMConstInt(probes->word, role, false),
                                address ? address : LLVMConstNull(probes->pointer),
                                value ? value : LLVMConstNull(probes->word)};
    note(probes,
         LLVMBuildCall2(builder, probes->type, probes->hook, arguments, LW_COUNT(arguments), ""));
}

static void probe_block(prober *probes, const uf_block *block)
{
    LLVMValueRef first = lw_llvm_insertion_point(block->origin), fetch = NULL;
    if (block->role == LW_REHEARSAL_OPCODE || block->role == LW_REHEARSAL_OPERAND)
        fetch =
            uf_block_of(probes->job, LLVMGetInstructionParent(lw_llvm_always_before(first)))->fetch;
    LLVMPositionBuilderBefore(probes->job->builder, first);
    probe(probes, uf_index_of(probes->job, block), block->role,
          fetch ? LLVMGetOperand(fetch, 0) : NULL, fetch);
}

static LLVMValueRef list_functions(uf_job *job, LLVMTypeRef pointer)
{
    job->functions.count = 0;
    for (LLVMValueRef next = LLVMGetFirstFunction(job->module); next;
         next = LLVMGetNextFunction(next))
        if (!LLVMIsDeclaration(next) && LLVMGetLinkage(next) != LLVMAvailableExternallyLinkage &&
            LLVMGetFirstUse(next))
            LW_PUSH(job->functions, next);
    LW_PUSH(job->functions, LLVMConstNull(pointer));
    LLVMValueRef list = LLVMConstArray2(pointer, job->functions.items, job->functions.count--);
    LLVMValueRef global = LLVMAddGlobal(job->module, LLVMTypeOf(list), "");
    LLVMSetInitializer(global, list);
    LLVMSetLinkage(global, LLVMPrivateLinkage);
    return global;
}

static prober add_probes(uf_job *job)
{
    LLVMTypeRef word = LLVMInt64TypeInContext(job->context);
    LLVMTypeRef pointer = LLVMPointerTypeInContext(job->context, 0);
    LLVMTypeRef cursor = LLVMArrayType2(word, sizeof(lw_rehearsal_cursor) / sizeof(uint64_t));
    LLVMTypeRef parameters[] = {pointer, word, word, pointer, word};
    prober probes = {job, word, pointer, .functions = list_functions(job, pointer)};
    probes.type = LLVMFunctionType(LLVMVoidTypeInContext(job->context), parameters,
                                   LW_COUNT(parameters), false);
    probes.hook = LLVMAddFunction(job->module, "__linewise_rehearse", probes.type);
    LLVMPositionBuilderBefore(job->builder, LLVMGetFirstInstruction(job->blocks.items->origin));
    probes.cursor = note(&probes, LLVMBuildAlloca(job->builder, cursor, ""));
    note(&probes, LLVMBuildStore(job->builder, LLVMConstNull(cursor), probes.cursor));
    for (size_t i = 1; i < job->blocks.count; i++)
        probe_block(&probes, &job->blocks.items[i]);
    for (size_t i = 0; i < job->calls.count; i++) {
        LLVMPositionBuilderBefore(job->builder, job->calls.items[i]);
        probe(&probes, job->blocks.count + i, LW_REHEARSAL_CALL, probes.functions,
              LLVMGetCalledValue(job->calls.items[i]));
    }
    return probes;
}

static void remove_probes(prober *probes)
{
    while (probes->added.count)
        LLVMInstructionEraseFromParent(LW_POP(probes->added));
    free((void *)probes->added.items);
    LLVMDeleteGlobal(probes->functions);
    LLVMDeleteFunction(probes->hook);
}

/* A program that goes wrong may write over the table. */
static bool is_plausible(const uf_job *job, const lw_rehearsal_step *step)
{
    if (!step->count || step->from >= job->blocks.count)
        return false;
    if (step->to >= job->blocks.count)
        return step->to - job->blocks.count < job->calls.count &&
               step->value - 1 < job->functions.count;
    LLVMValueRef fetch = job->blocks.items[step->from].fetch;
    return step->value <= (fetch ? lw_mask(LLVMGetIntTypeWidth(LLVMTypeOf(fetch))) : 0);
}

static bool is_before(const lw_rehearsal_step *step, uint64_t context, size_t block)
{
    return step->context != context ? step->context < context : step->from < block;
}

static int compare_steps(const void *a, const void *b)
{
    const lw_rehearsal_step *first = a, *second = b;
    return is_before(second, first->context, first->from) -
           is_before(first, second->context, second->from);
}

size_t uf_first_step(const uf_job *job, uint64_t context, size_t block)
{
    size_t at;
    LW_PARTITION(at, job->steps.count, is_before(&job->steps.items[at], context, block));
    return at;
}

static void take_steps(uf_job *job, const lw_rehearsal_step *table)
{
    job->steps.count = job->call_steps.count = job->instructions = 0;
    for (const lw_rehearsal_step *step = table; step < table + LW_REHEARSAL_STEPS; step++) {
        if (!is_plausible(job, step))
            continue;
        if (step->to >= job->blocks.count) {
            LW_PUSH(job->call_steps, *step);
            continue;
        }
        LW_PUSH(job->steps, *step);
        job->blocks.items[step->to].count += step->count;
        if (job->blocks.items[step->to].role == LW_REHEARSAL_DISPATCH)
            job->instructions += step->count;
    }
    LW_SORT(job->steps, compare_steps);
}

bool uf_rehearse(uf_job *job, lw_error *error)
{
    prober probes = add_probes(job);
    const lw_rehearsal_step *table = job->request->rehearse(job->request->context, error);
    remove_probes(&probes);
    if (!table)
        return false;
    take_steps(job, table);
    job->report->attempts++;
    return job->instructions ||
           LW_FAIL(error, "%s interpreted nothing in the rehearsal", lw_ir_name_of(job->function));
}
