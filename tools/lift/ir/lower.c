/* Lowers instructions one after another until one ends the block. Values stay terms while the block
 * lasts, and only those that another block needs go through slots. */
#include "lift/ir/lower.h"

#include "bridge/values.h"

lw_location lw_ir_location(const lw_ir_lowering *lowering, uint64_t offset)
{
    return lw_location_at(lowering->function->global.region, offset);
}

static uint32_t current(const lw_ir_lowering *lowering)
{
    return (uint32_t)(lowering->step - lowering->function->body->steps.items);
}

lw_location lw_ir_next(const lw_ir_lowering *lowering)
{
    return lw_ir_location(lowering, current(lowering) + 1);
}

lw_location lw_ir_unwinding(const lw_ir_lowering *lowering)
{
    return lw_ir_location(lowering, lowering->function->body->steps.count);
}

lw_location lw_ir_edge(const lw_ir_lowering *lowering, unsigned edge)
{
    return lw_ir_unwinding(lowering) + 1 + lowering->step->first_edge + edge;
}

void lw_ir_seek(lw_ir_lowering *lowering, uint32_t step)
{
    lowering->step = &lowering->function->body->steps.items[step];
    lowering->instruction = lowering->step->instruction;
}

static lw_ir_value instruction_value(lw_ir_lowering *lowering, LLVMValueRef instruction)
{
    const lw_ir_value *known = lw_map_get_pointer(&lowering->values, (uintptr_t)instruction);
    if (known)
        return *known;
    lw_term *address = lw_ir_frame_address(lowering, instruction);
    if (address)
        return lw_ir_single(&lowering->reader, address);
    uint32_t number = lw_ir_number(lowering->program, instruction);
    uint32_t slot = lowering->function->body->steps.items[number].slot;
    lw_ir_value value = lw_ir_zero(&lowering->reader, LLVMTypeOf(instruction));
    for (unsigned i = 0; i < value.count; i++)
        value.parts[i] = lw_block_get(lowering->block, slot + i, value.parts[i]->width);
    return value;
}

static lw_ir_value leaf(void *context, LLVMValueRef operand)
{
    lw_ir_lowering *lowering = context;
    if (LLVMIsAInstruction(operand))
        return instruction_value(lowering, operand);
    if (LLVMIsAArgument(operand))
        return lw_ir_receive(lowering, lw_ir_number(lowering->program, operand),
                             LLVMTypeOf(operand));
    return lw_ir_address(lowering->program, &lowering->reader, operand);
}

lw_ir_value lw_ir_value_at(lw_ir_lowering *lowering, unsigned operand)
{
    return lw_ir_operand(&lowering->reader, LLVMGetOperand(lowering->instruction, operand));
}

lw_term *lw_ir_term_at(lw_ir_lowering *lowering, unsigned operand)
{
    return lw_ir_value_at(lowering, operand).parts[0];
}

LLVMTypeRef lw_ir_type_at(const lw_ir_lowering *lowering, unsigned operand)
{
    return LLVMTypeOf(LLVMGetOperand(lowering->instruction, operand));
}

lw_ir_outcome lw_ir_define(lw_ir_lowering *lowering, lw_ir_value value)
{
    if (!value.parts)
        return LW_IR_NOT_KNOWN;
    lw_map_put_pointer(&lowering->values, (uintptr_t)lowering->instruction,
                       lw_arena_copy(lowering->reader.arena, &value, sizeof value));
    for (unsigned i = 0; lowering->step->slot && i < value.count; i++)
        lw_block_set(lowering->block, lowering->step->slot + i, value.parts[i]);
    return LW_IR_GOES_ON;
}

lw_ir_outcome lw_ir_define_term(lw_ir_lowering *lowering, lw_term *value)
{
    return lw_ir_define(lowering, lw_ir_single(&lowering->reader, value));
}

static const lw_ir_effect *find_effect(const char *name)
{
    static const lw_ir_effect *const families[] = {
        lw_ir_memory_effects,    lw_ir_control_effects, lw_ir_call_effects,
        lw_ir_intrinsic_effects, lw_ir_vararg_effects,  lw_ir_exception_effects,
    };
    for (size_t i = 0; i < LW_COUNT(families); i++)
        for (const lw_ir_effect *effect = families[i]; effect->name; effect++)
            if (strcmp(effect->name, name) == 0)
                return effect;
    return NULL;
}

/* A pointer into another address space, such as x86's %gs, is not an address. */
static bool is_plain(const lw_ir_lowering *lowering, LLVMTypeRef type)
{
    LLVMTypeRef lane = lw_ir_lane_type(type);
    return lw_ir_part_count(lowering->reader.layout, type) <= LW_IR_MAX_PARTS &&
           !(LLVMGetTypeKind(lane) == LLVMPointerTypeKind && LLVMGetPointerAddressSpace(lane));
}

static bool is_value(LLVMValueRef operand)
{
    return !LLVMIsABasicBlock(operand) && !LLVMIsAInlineAsm(operand) &&
           LLVMGetValueKind(operand) != LLVMMetadataAsValueValueKind &&
           !(LLVMIsAFunction(operand) && LLVMGetIntrinsicID(operand));
}

static bool is_expressible(lw_ir_lowering *lowering)
{
    for (int i = 0; i < LLVMGetNumOperands(lowering->instruction); i++)
        if (is_value(LLVMGetOperand(lowering->instruction, i)) &&
            !(is_plain(lowering, lw_ir_type_at(lowering, i)) && lw_ir_value_at(lowering, i).parts))
            return false;
    return is_plain(lowering, LLVMTypeOf(lowering->instruction));
}

static lw_ir_outcome compute(lw_ir_lowering *lowering)
{
    lw_term *traps = lw_ir_trap_condition(&lowering->reader, lowering->instruction);
    if (!traps)
        return LW_IR_NOT_KNOWN;
    lw_block_stop_if(lowering->block, traps, LW_END_TRAP, "division error");
    return lw_ir_define(lowering, lw_ir_result(&lowering->reader, lowering->instruction));
}

lw_ir_outcome lw_ir_lower_instruction(lw_ir_lowering *lowering)
{
    const lw_ir_effect *effect = find_effect(lw_llvm_operation(lowering->instruction));
    if (!effect)
        return compute(lowering);
    return is_expressible(lowering) ? effect->lower(lowering) : LW_IR_NOT_KNOWN;
}

static lw_ir_outcome lower_step(lw_ir_lowering *lowering)
{
    lw_block_instruction(lowering->block, lw_ir_location(lowering, current(lowering)));
    if (LLVMIsAPHINode(lowering->instruction)) /* the edge that led here has set it */
        return LW_IR_GOES_ON;
    lw_ir_outcome outcome = lowering->program->is_recorded ? lw_ir_recorded_instruction(lowering)
                                                           : lw_ir_lower_instruction(lowering);

    /* An intrinsic or assembly that is invoked, or that could jump, has come out the usual way. */
    if (outcome != LW_IR_GOES_ON || !LLVMIsATerminatorInst(lowering->instruction))
        return outcome;
    lw_block_jump(lowering->block, lw_ir_successor(lowering, 0));
    return LW_IR_ENDS_BLOCK;
}

static lw_ir_outcome lower_edge(lw_ir_lowering *lowering, uint32_t edge)
{
    lw_ir_seek(lowering, lowering->function->body->edges.items[edge]);
    edge -= lowering->step->first_edge;
    if (!lw_ir_is_call(lowering->instruction))
        return lw_ir_set_phis(lowering, edge);
    if (edge < LW_IR_CALL_EDGES)
        return lw_ir_after_call(lowering, edge);
    return lw_ir_set_phis(lowering, edge - LW_IR_CALL_EDGES);
}

/* Names the operation and the type that it works on: `fadd fp128`. */
static void stop_at_unknown(lw_ir_lowering *lowering)
{
    LLVMValueRef instruction = lowering->instruction;
    LLVMTypeRef type = LLVMTypeOf(instruction);
    if (LLVMGetNumOperands(instruction) && !LLVMIsACallInst(instruction))
        type = lw_ir_type_at(lowering, 0);
    char *spelling = LLVMPrintTypeToString(type);
    const char *detail =
        lw_arena_format(lowering->reader.arena, "%s %s", lw_llvm_operation(instruction), spelling);
    lw_block_stop(lowering->block, LW_END_UNKNOWN_INSTRUCTION, detail);
    LLVMDisposeMessage(spelling);
}

static void lower_from(lw_ir_lowering *lowering, uint64_t offset)
{
    const lw_ir_body *body = lowering->function->body;
    lw_ir_outcome outcome = LW_IR_ENDS_BLOCK;
    if (offset == 0)
        lw_ir_prologue(lowering);
    bool is_edge = offset > body->steps.count && offset - body->steps.count <= body->edges.count;
    if (offset < body->steps.count) {
        lw_ir_seek(lowering, offset);
        outcome = lower_step(lowering);
    } else if (is_edge) {
        outcome = lower_edge(lowering, offset - body->steps.count - 1);
    } else if (lowering->program->is_recorded) {
        lw_ir_recorded_place(lowering, offset);
    } else if (offset == body->steps.count) {
        lw_ir_unwind(lowering, lw_ir_slot(lowering, LW_IR_SLOT_EXCEPTION));
    } else {
        lw_block_stop(lowering->block, LW_END_UNKNOWN_TARGET, NULL);
    }
    while (outcome == LW_IR_GOES_ON) {
        lw_ir_seek(lowering, current(lowering) + 1);
        outcome = lower_step(lowering);
    }
    if (outcome == LW_IR_NOT_KNOWN && !lw_ir_stop_at_library(lowering))
        stop_at_unknown(lowering);
}

void lw_ir_lift(lw_program *program, lw_location location, lw_block_builder *block)
{
    lw_ir_program *self = (lw_ir_program *)program;
    lw_ir_symbol *function = &self->symbols.items[lw_location_region(location)];
    lw_arena arena = {0};
    lw_ir_lowering lowering = {self, function, block, .terms = lw_block_terms(block)};
    lowering.reader =
        (lw_ir_reader){lowering.terms, &arena, function->unit->layout, leaf, &lowering};
    lw_error error;
    if (function->model)
        lw_ir_lower_model(&lowering, lw_location_offset(location));
    else if (function->global.kind != LW_GLOBAL_CODE)
        lw_block_stop(block, LW_END_MISSING_CODE, lw_ir_describe_global(self, function)->name);
    else if (!lw_ir_read_body(self, function, NULL, NULL, &error))
        lw_block_stop(block, LW_END_UNKNOWN_INSTRUCTION, error.message);
    else
        lower_from(&lowering, lw_location_offset(location));
    lw_map_free(&lowering.values);
    lw_arena_free(&arena);
}
