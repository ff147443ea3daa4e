/* Calls and returns. A call and its callee may disagree about the function's type, so values pass
 * in slots of one width, beside a count that the receiver checks. */
#include "lift/ir/lower.h"

#include "bridge/values.h"

static void send(lw_ir_lowering *lowering, uint32_t window, lw_ir_value values)
{
    for (unsigned i = 0; i < values.count; i++)
        lw_block_set(lowering->block, window + LW_IR_SLOT_VALUES + i,
                     lw_zext(lowering->terms, values.parts[i], 64));
    lw_block_set(lowering->block, window + LW_IR_SLOT_COUNT, lw_ir_word(lowering, values.count));
}

static void expect(lw_ir_lowering *lowering, uint32_t window, unsigned parts)
{
    lw_term *count = lw_ir_slot(lowering, window + LW_IR_SLOT_COUNT);
    lw_block_stop_if(lowering->block, lw_binary_const(lowering->terms, LW_OP_ULT, count, parts),
                     LW_END_UNKNOWN_INSTRUCTION, "a call that does not match its function's type");
}

lw_ir_value lw_ir_receive(lw_ir_lowering *lowering, uint32_t first, LLVMTypeRef type)
{
    lw_ir_value value = lw_ir_zero(&lowering->reader, type);
    for (unsigned i = 0; i < value.count; i++)
        value.parts[i] =
            lw_zext(lowering->terms, lw_ir_slot(lowering, first + i), value.parts[i]->width);
    return value;
}

void lw_ir_prologue(lw_ir_lowering *lowering)
{
    const lw_ir_body *body = lowering->function->body;
    expect(lowering, 0, body->argument_parts);
    lw_term *top = lw_ir_below(lowering, lw_ir_slot(lowering, LW_IR_SLOT_STACK),
                               lw_ir_word(lowering, 0), body->frame_alignment);
    lw_block_set(lowering->block, LW_IR_SLOT_TOP, top);
    lw_block_set(lowering->block, LW_IR_SLOT_STACK, lw_ir_plus(lowering, top, -body->frame_size));
    if (body->frame.variable_count)
        lw_block_frame(lowering->block, top, &body->frame);
    if (lowering->program->is_recorded)
        lw_ir_recorded_prologue(lowering);
}

void lw_ir_return(lw_ir_lowering *lowering, lw_ir_value result)
{
    send(lowering, 0, result);
    lw_block_return(lowering->block);
}

static lw_ir_outcome leave(lw_ir_lowering *lowering)
{
    bool has_result = LLVMGetNumOperands(lowering->instruction);
    lw_ir_return(lowering, has_result ? lw_ir_value_at(lowering, 0) : (lw_ir_value){0});
    return LW_IR_ENDS_BLOCK;
}

/* For `byval`, the address of a copy. */
static lw_ir_value argument(lw_ir_lowering *lowering, unsigned index)
{
    uint64_t alignment;
    LLVMTypeRef type = lw_llvm_by_value_type(lowering->instruction, index, &alignment);
    if (!type)
        return lw_ir_value_at(lowering, index);
    lw_term *copy = lw_ir_frame_address(lowering, LLVMGetOperandUse(lowering->instruction, index));
    if (!copy)
        return LW_IR_UNKNOWN;
    lw_block_copy(lowering->block, copy, lw_ir_term_at(lowering, index),
                  lw_ir_word(lowering, LLVMABISizeOfType(lowering->reader.layout, type)));
    return lw_ir_single(&lowering->reader, copy);
}

static lw_ir_outcome call(lw_ir_lowering *lowering)
{
    LLVMValueRef instruction = lowering->instruction;
    if (LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)))
        return lw_ir_assembly(lowering);
    LLVMTypeRef type = LLVMGetCalledFunctionType(instruction);
    uint32_t window = lowering->function->body->slot_count;
    lw_ir_value arguments = lw_ir_new(&lowering->reader, 0);
    for (unsigned i = 0; i < LLVMCountParamTypes(type); i++)
        arguments = lw_ir_join(&lowering->reader, arguments, argument(lowering, i));
    if (!arguments.parts)
        return LW_IR_NOT_KNOWN;

    send(lowering, window, arguments);
    lw_block_set(lowering->block, window + LW_IR_SLOT_STACK,
                 LLVMIsFunctionVarArg(type) ? lw_ir_pass_varargs(lowering, window)
                                            : lw_ir_slot(lowering, LW_IR_SLOT_STACK));
    bool throws = lowering->program->throws;
    if (throws)
        lw_block_set(lowering->block, window + LW_IR_SLOT_AWAITED,
                     LLVMIsAInvokeInst(instruction) ? lw_ir_word(lowering, 1)
                                                    : lw_ir_slot(lowering, LW_IR_SLOT_AWAITED));
    lw_term *callee = lw_ir_term_at(lowering, LLVMGetNumOperands(instruction) - 1);
    lw_block_call(lowering->block,
                  lowering->program->is_recorded ? lw_ir_recorded_callee(lowering, callee) : callee,
                  window, lw_ir_edge(lowering, throws ? LW_IR_EDGE_ENDED : LW_IR_EDGE_RETURNED));
    return LW_IR_ENDS_BLOCK;
}

static void check_for_exception(lw_ir_lowering *lowering, uint32_t window)
{
    lw_term *count = lw_ir_slot(lowering, window + LW_IR_SLOT_COUNT);
    lw_block_set(lowering->block, LW_IR_SLOT_EXCEPTION,
                 lw_ir_slot(lowering, window + LW_IR_SLOT_EXCEPTION));
    lw_block_branch(lowering->block,
                    lw_binary_const(lowering->terms, LW_OP_EQ, count, LW_IR_UNWINDING),
                    LLVMIsAInvokeInst(lowering->instruction) ? lw_ir_successor(lowering, 1)
                                                             : lw_ir_unwinding(lowering),
                    lw_ir_edge(lowering, LW_IR_EDGE_RETURNED));
}

lw_ir_outcome lw_ir_after_call(lw_ir_lowering *lowering, unsigned edge)
{
    LLVMValueRef instruction = lowering->instruction;
    uint32_t window = lowering->function->body->slot_count;
    if (edge == LW_IR_EDGE_ENDED) {
        if (lowering->program->is_recorded)
            lw_ir_recorded_ending(lowering);
        else
            check_for_exception(lowering, window);
        return LW_IR_ENDS_BLOCK;
    }
    lw_ir_value result = LW_IR_UNKNOWN;
    if (LLVMGetFirstUse(instruction)) {
        result = lw_ir_receive(lowering, window + LW_IR_SLOT_VALUES, LLVMTypeOf(instruction));
        expect(lowering, window, result.count);
    }
    lw_ir_define(lowering,
                 lowering->program->is_recorded ? lw_ir_recorded_result(lowering, result) : result);
    if (!LLVMIsAInvokeInst(instruction))
        return LW_IR_GOES_ON;
    lw_block_jump(lowering->block, lw_ir_successor(lowering, 0));
    return LW_IR_ENDS_BLOCK;
}

const lw_ir_effect lw_ir_call_effects[] = {
    {"call", call}, {"invoke", call}, {"callbr", lw_ir_assembly}, {"ret", leave}, {0},
};
