/* From LLVM's functions to ours. */
#include "prune/job.h"

#include "bridge/flow.h"
#include "bridge/values.h"
#include "ir/each.h"
#include "ir/instruction.h"
#include "ir/recorded.h"

typedef struct decoder {
    pr_job *job;
    pr_function *function;
    lw_map numbers; /* of values and of blocks, plus one */
    LW_VECTOR(LLVMBasicBlockRef) blocks;
} decoder;

pr_function *pr_function_of(pr_job *job, LLVMValueRef origin)
{
    pr_function *function = lw_map_get_pointer(&job->function_of, (uintptr_t)origin);
    if (function)
        return function;
    function = LW_ARENA_NEW(&job->arena, pr_function, 1);
    function->origin = origin;
    function->is_variadic = LLVMIsFunctionVarArg(LLVMGlobalGetValueType(origin));
    function->model = lw_is_defined(origin) ? NULL : pr_find_model(origin);
    lw_map_put_pointer(&job->function_of, (uintptr_t)origin, function);
    LW_PUSH(job->functions, function);
    return function;
}

static void add_operand(decoder *decoding, LLVMValueRef value)
{
    LW_PUSH(decoding->function->widths, pr_width_of(decoding->job, value));
    *lw_map_at(&decoding->numbers, (uintptr_t)value) = decoding->function->widths.count;
}

static uint32_t operand_for(decoder *decoding, LLVMValueRef value)
{
    if (!lw_map_get(&decoding->numbers, (uintptr_t)value)) {
        LW_PUSH(decoding->function->constants, pr_constant(decoding->job, value));
        add_operand(decoding, value);
    }
    return lw_map_get(&decoding->numbers, (uintptr_t)value) - 1;
}

static bool is_call_with_edges(LLVMValueRef instruction)
{
    return LLVMIsAInvokeInst(instruction) || LLVMIsACallBrInst(instruction);
}

static void number_block(void *context, LLVMBasicBlockRef block)
{
    decoder *decoding = context;
    LW_PUSH(decoding->blocks, block);
    *lw_map_at(&decoding->numbers, (uintptr_t)block) = decoding->blocks.count;
    LW_EACH_IN_BLOCK (next, block) {
        decoding->function->op_count += !LLVMIsAPHINode(next) + is_call_with_edges(next);
        if (lw_ir_has_result(next))
            add_operand(decoding, next);
    }
}

static unsigned operand_count(LLVMValueRef instruction)
{
    if (LLVMIsACallInst(instruction) || is_call_with_edges(instruction))
        return LLVMGetNumArgOperands(instruction) + 1;
    if (LLVMIsASwitchInst(instruction))
        return LLVMGetNumSuccessors(instruction);
    if (LLVMIsABranchInst(instruction))
        return LLVMIsConditional(instruction);
    return LLVMIsAIndirectBrInst(instruction) ? 0 : LLVMGetNumOperands(instruction);
}

static LLVMValueRef operand_at(LLVMValueRef instruction, unsigned index, unsigned count)
{
    if ((LLVMIsACallInst(instruction) || is_call_with_edges(instruction)) && index + 1 == count)
        return LLVMGetCalledValue(instruction);
    if (LLVMIsASwitchInst(instruction) && index)
        return lw_llvm_case_value(instruction, index);
    if (LLVMIsABranchInst(instruction))
        return LLVMGetCondition(instruction);
    return LLVMGetOperand(instruction, LLVMIsAStoreInst(instruction) ? 1 - index : index);
}

static void decode_op(decoder *decoding, pr_op *op, pr_block *block, LLVMValueRef instruction)
{
    *op = (pr_op){.block = block, .origin = instruction, .count = operand_count(instruction)};
    op->result =
        lw_ir_has_result(instruction) ? operand_for(decoding, instruction) : PR_NO_REGISTER;
    op->width = pr_width_of(decoding->job, instruction);
    op->is_pointer = LLVMGetTypeKind(LLVMTypeOf(instruction)) == LLVMPointerTypeKind;
    op->operands = LW_ARENA_NEW(&decoding->job->arena, uint32_t, op->count);
    for (unsigned i = 0; i < op->count; i++)
        op->operands[i] = operand_for(decoding, operand_at(instruction, i, op->count));
    pr_classify(decoding->job, op);
}

static void decode_edge(decoder *decoding, pr_edge *edge, LLVMBasicBlockRef from,
                        LLVMBasicBlockRef to)
{
    edge->to = &decoding->function->blocks[lw_map_get(&decoding->numbers, (uintptr_t)to) - 1];
    edge->sources = LW_ARENA_NEW(&decoding->job->arena, uint32_t, edge->to->phi_count);
    LLVMValueRef phi = LLVMGetFirstInstruction(to);
    for (unsigned i = 0; i < edge->to->phi_count; i++, phi = LLVMGetNextInstruction(phi))
        edge->sources[i] = operand_for(decoding, lw_ir_incoming(phi, from));
}

static pr_op *decode_block(decoder *decoding, pr_block *block, pr_op *op)
{
    block->ops = op;
    LW_EACH_IN_BLOCK (next, block->origin) {
        if (!LLVMIsAPHINode(next))
            decode_op(decoding, op++, block, next);
        else if (!block->phi_count++)
            block->first_phi = operand_for(decoding, next);
        if (is_call_with_edges(next))
            *op++ = (pr_op){PR_ANY_WAY, .result = PR_NO_REGISTER, .block = block, .origin = next};
    }
    return op;
}

static bool has_one_use(LLVMValueRef value)
{
    return LLVMGetFirstUse(value) && !LLVMGetNextUse(LLVMGetFirstUse(value));
}

/* A loop that copies bytes without looking at them may be copying pointers. */
static void find_sources(pr_function *function)
{
    const pr_op **loads = LW_NEW(const pr_op *, function->widths.count);
    for (pr_op *op = function->ops; op < function->ops + function->op_count; op++) {
        if (op->code == PR_LOAD && op->size < PR_LEAST_ADDRESS && !op->tag &&
            has_one_use(op->origin))
            loads[op->result] = op;
        if (op->code == PR_STORE && !op->tag)
            op->source = loads[op->operands[1]];
    }
    free((void *)loads);
}

static void decode_blocks(decoder *decoding)
{
    pr_function *function = decoding->function;
    lw_arena *arena = &decoding->job->arena;
    function->block_count = decoding->blocks.count;
    function->blocks = LW_ARENA_NEW(arena, pr_block, function->block_count);
    pr_op *next = function->ops = LW_ARENA_NEW(arena, pr_op, function->op_count);
    for (unsigned i = 0; i < function->block_count; i++) {
        function->blocks[i] = (pr_block){.origin = decoding->blocks.items[i], .order = i};
        next = decode_block(decoding, &function->blocks[i], next);
    }
    for (pr_block *block = function->blocks; block < function->blocks + function->block_count;
         block++) {
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block->origin);
        block->edge_count = LLVMGetNumSuccessors(terminator);
        block->edges = LW_ARENA_NEW(arena, pr_edge, block->edge_count);
        for (unsigned i = 0; i < block->edge_count; i++)
            decode_edge(decoding, &block->edges[i], block->origin, LLVMGetSuccessor(terminator, i));
    }
}

void pr_decode(pr_job *job, pr_function *function)
{
    if (function->blocks)
        return;
    decoder decoding = {.job = job, .function = function};
    function->parameter_count = LLVMCountParams(function->origin);
    for (unsigned i = 0; i < function->parameter_count; i++)
        add_operand(&decoding, LLVMGetParam(function->origin, i));
    LW_PUSH(function->widths, 64);
    lw_llvm_each_block(function->origin, number_block, &decoding);
    function->register_count = function->widths.count;
    decode_blocks(&decoding);
    pr_find_types(job, function, &decoding.numbers);
    find_sources(function);
    pr_find_dispatches(job, function);
    pr_analyse_flow(function);
    lw_map_free(&decoding.numbers);
    free((void *)decoding.blocks.items);
}

void pr_function_free(pr_function *function)
{
    for (unsigned i = 0; i < function->block_count; i++)
        free(function->blocks[i].live.items);
    free(function->constants.items);
    free(function->widths.items);
}
