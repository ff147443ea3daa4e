/* Turns a function into blocks of operations on registers. A call ends its block, so that a state
 * between frames is at the start of one. */
#include "specialize/job.h"

#include "bridge/flow.h"
#include "bridge/values.h"
#include "ir/each.h"
#include "ir/instruction.h"
#include "ir/recorded.h"
#include "support/search.h"

typedef struct decoder {
    pe_job *job;
    pe_function *function;
    LW_VECTOR(LLVMBasicBlockRef) order;
    lw_map register_of, block_of;
    LW_VECTOR(pe_op) ops; /* of the block that is being decoded */
} decoder;

/* Hints, which a copy can do without. */
static bool is_dropped(LLVMValueRef instruction)
{
    static const char *const hints[] = {"assume", "experimental.noalias.scope.decl", "donothing",
                                        "var.annotation", "pseudoprobe"};
    if (LLVMIsAPHINode(instruction) || LLVMIsADbgInfoIntrinsic(instruction))
        return true;
    const char *name = LLVMIsACallInst(instruction) ? lw_ir_intrinsic(instruction) : NULL;
    for (size_t i = 0; name && i < LW_COUNT(hints); i++)
        if (strcmp(name, hints[i]) == 0)
            return true;
    return false;
}

static bool splits_block(LLVMValueRef instruction)
{
    return LLVMIsALandingPadInst(instruction) ||
           (LLVMIsACallInst(instruction) && !lw_ir_intrinsic(instruction));
}

static void add_to_order(void *context, LLVMBasicBlockRef block)
{
    decoder *decoding = context;
    LW_PUSH(decoding->order, block);
}

/* Until the arrays exist, the maps hold 1 + an index. */
static void number_values(decoder *decoding)
{
    pe_function *function = decoding->function;
    for (LLVMValueRef next = LLVMGetFirstParam(function->origin); next;
         next = LLVMGetNextParam(next))
        *lw_map_at(&decoding->register_of, (uintptr_t)next) = ++function->register_count;
    LW_EACH (block, decoding->order) {
        *lw_map_at(&decoding->block_of, (uintptr_t)*block) = ++function->block_count;
        LW_EACH_IN_BLOCK (next, *block) {
            if (lw_ir_has_result(next))
                *lw_map_at(&decoding->register_of, (uintptr_t)next) = ++function->register_count;
            function->block_count += splits_block(next);
        }
    }
}

/* NULL for a block or for metadata. */
static pe_register *register_for(decoder *decoding, LLVMValueRef value)
{
    uint64_t number = lw_map_get(&decoding->register_of, (uintptr_t)value);
    if (!number)
        return LLVMValueIsBasicBlock(value) ? NULL : pe_constant_register(decoding->job, value);
    pe_register *found = &decoding->function->registers[number - 1];
    found->type = LLVMTypeOf(value);
    return found;
}

static pe_registers phis_of(decoder *decoding, LLVMBasicBlockRef block)
{
    pe_registers phis = {0};
    LLVMValueRef first = LLVMGetFirstInstruction(block);
    for (LLVMValueRef phi = first; LLVMIsAPHINode(phi); phi = LLVMGetNextInstruction(phi))
        phis.count++;
    phis.items = LW_ARENA_NEW(&decoding->job->arena, pe_register *, phis.count);
    for (unsigned i = 0; i < phis.count; i++, first = LLVMGetNextInstruction(first))
        phis.items[i] = register_for(decoding, first);
    return phis;
}

static pe_block *block_for(decoder *decoding, LLVMBasicBlockRef block)
{
    return &decoding->function->blocks[lw_map_get(&decoding->block_of, (uintptr_t)block) - 1];
}

static pe_edge edge_between(decoder *decoding, LLVMBasicBlockRef from, LLVMBasicBlockRef to)
{
    pe_edge edge = {.to = block_for(decoding, to)};
    pe_registers phis = edge.to->phis;
    edge.moves = LW_ARENA_NEW(&decoding->job->arena, pe_move, phis.count);
    LLVMValueRef phi = LLVMGetFirstInstruction(to);
    for (unsigned i = 0; i < phis.count; i++, phi = LLVMGetNextInstruction(phi)) {
        pe_register *source = register_for(decoding, lw_ir_incoming(phi, from));
        for (unsigned earlier = 0; earlier < i; earlier++)
            edge.moves_overlap |= source == phis.items[earlier];
        edge.moves[edge.move_count++] = (pe_move){phis.items[i], source};
    }
    return edge;
}

static int compare_labels(const void *a, const void *b)
{
    const pe_edge *first = a, *second = b;
    return LW_COMPARE(first->label.bits, second->label.bits);
}

/* The cases of a switch are sorted, after its default. */
static void add_edges(decoder *decoding, pe_op *op)
{
    LLVMBasicBlockRef from = LLVMGetInstructionParent(op->origin);
    op->edge_count = LLVMGetNumSuccessors(op->origin);
    op->edges = LW_ARENA_NEW(&decoding->job->arena, pe_edge, op->edge_count);
    for (unsigned i = 0; i < op->edge_count; i++) {
        LLVMBasicBlockRef to = LLVMGetSuccessor(op->origin, i);
        op->edges[i] = edge_between(decoding, from, to);
        if (op->code == PE_SWITCH && i)
            op->edges[i].label = pe_constant(decoding->job, lw_llvm_case_value(op->origin, i));
        if (op->code == PE_INDIRECT)
            op->edges[i].label =
                pe_constant(decoding->job, LLVMBlockAddress(decoding->function->origin, to));
    }
    if (op->code == PE_SWITCH)
        qsort(op->edges + 1, op->edge_count - 1, sizeof *op->edges, compare_labels);
}

static unsigned operand_count(LLVMValueRef instruction)
{
    if (LLVMIsACallInst(instruction) || LLVMIsAInvokeInst(instruction))
        return LLVMGetNumArgOperands(instruction);
    if (LLVMIsASwitchInst(instruction) || LLVMIsAIndirectBrInst(instruction))
        return 1;
    if (LLVMIsABranchInst(instruction))
        return LLVMGetNumSuccessors(instruction) - 1;
    return LLVMIsALandingPadInst(instruction) ? 0 : LLVMGetNumOperands(instruction);
}

static pe_op decode_instruction(decoder *decoding, LLVMValueRef instruction)
{
    pe_op op = {.origin = instruction, .operands.count = operand_count(instruction)};
    op.operands.items = LW_ARENA_NEW(&decoding->job->arena, pe_register *, op.operands.count);
    for (unsigned i = 0; i < op.operands.count; i++)
        op.operands.items[i] = register_for(decoding, LLVMGetOperand(instruction, i));
    if (LLVMIsABranchInst(instruction) && op.operands.count)
        op.operands.items[0] = register_for(decoding, LLVMGetCondition(instruction));
    if (lw_ir_has_result(instruction))
        op.result = register_for(decoding, instruction);
    if (LLVMIsACallInst(instruction) || LLVMIsAInvokeInst(instruction))
        op.a = register_for(decoding, LLVMGetCalledValue(instruction));
    pe_classify(decoding->job, &op);
    if (LLVMIsATerminatorInst(instruction))
        add_edges(decoding, &op);
    return op;
}

static void finish_block(decoder *decoding, pe_block *block)
{
    block->function = decoding->function;
    block->op_count = decoding->ops.count;
    block->ops =
        lw_arena_copy(&decoding->job->arena, decoding->ops.items, block->op_count * sizeof(pe_op));
    decoding->function->size += block->op_count;
    decoding->ops.count = 0;
}

static void fall_through(decoder *decoding, pe_block *block)
{
    if (LW_LAST(decoding->ops).code != PE_CALL)
        LW_PUSH(decoding->ops, {.code = PE_JUMP, .origin = LW_LAST(decoding->ops).origin});
    pe_op *last = &LW_LAST(decoding->ops);
    last->edge_count = 1;
    last->edges = LW_ARENA_NEW(&decoding->job->arena, pe_edge, 1);
    last->edges->to = block + 1;
    finish_block(decoding, block);
}

static void decode_block(decoder *decoding, LLVMBasicBlockRef origin)
{
    pe_block *block = block_for(decoding, origin);
    LW_EACH_IN_BLOCK (next, origin) {
        if (!is_dropped(next))
            LW_PUSH(decoding->ops, decode_instruction(decoding, next));
        if (splits_block(next))
            fall_through(decoding, block++);
    }
    finish_block(decoding, block);
}

static void decode(pe_job *job, pe_function *function)
{
    decoder decoding = {.job = job, .function = function};
    lw_llvm_each_block(function->origin, add_to_order, &decoding);
    number_values(&decoding);
    function->registers = LW_ARENA_NEW(&job->arena, pe_register, function->register_count);
    function->blocks = LW_ARENA_NEW(&job->arena, pe_block, function->block_count);
    for (unsigned i = 0; i < function->parameter_count; i++)
        register_for(&decoding, LLVMGetParam(function->origin, i));
    LW_EACH (block, decoding.order)
        block_for(&decoding, *block)->phis = phis_of(&decoding, *block);
    LW_EACH (block, decoding.order)
        decode_block(&decoding, *block);
    pe_analyse_flow(job, function);
    free((void *)decoding.order.items);
    free(decoding.ops.items);
    lw_map_free(&decoding.register_of);
    lw_map_free(&decoding.block_of);
}

pe_function *pe_function_of(pe_job *job, LLVMValueRef origin)
{
    pe_function *function = lw_map_get_pointer(&job->function_of, (uintptr_t)origin);
    if (function)
        return function;
    function = LW_ARENA_NEW(&job->arena, pe_function, 1);
    *function = (pe_function){.origin = origin,
                              .trip_bound = PE_PEELED_TRIPS,
                              .peeled_size = PE_PEELED_SIZE,
                              .parameter_count = LLVMCountParams(origin)};
    lw_map_put_pointer(&job->function_of, (uintptr_t)origin, function);
    LW_PUSH(job->functions, function);
    pe_find_obstacles(function);
    return function;
}

pe_function *pe_decoded(pe_job *job, LLVMValueRef origin)
{
    pe_function *function = pe_function_of(job, origin);
    if (!function->obstacle && !function->blocks)
        decode(job, function);
    return function;
}
