/* Lowering for a program whose paths were recorded: the usual operations, with probes that take
 * from the stream what ir/recorded.h says is there.
 *
 * A gap is a call to a place in the caller that only returns. Exceptions and longjmp() both show as
 * a gap after which the stream names another site, and then frames unwind until one has that site.
 */
#include "lift/ir/lower.h"

#include "bridge/rewrite.h"
#include "bridge/values.h"

/* In LW_IR_SLOT_COUNT: the results are not known. */
#define RETURNED_FROM_GAP (LW_IR_UNWINDING - 1)

/* The places after a function's edges. */
enum {
    PLACE_GAP = 1,
    PLACE_LEAVE,
};

static lw_term *probe(const lw_ir_lowering *lowering, lw_probe_kind kind, uint32_t number,
                      lw_term *a, lw_term *b, unsigned width)
{
    return lw_block_probe(lowering->block, (lw_probe){kind, number, NULL}, a, b, width);
}

static lw_term *place_address(const lw_ir_lowering *lowering, unsigned place)
{
    return lw_ir_code_address(lowering, lw_ir_unwinding(lowering) +
                                            lowering->function->body->edges.count + place);
}

static uint32_t site_of(const lw_ir_lowering *lowering, LLVMValueRef instruction)
{
    return lw_ir_site(lowering->function->value, lw_ir_number(lowering->program, instruction));
}

/* A value on its way through probes, a piece of memory at a time. */
typedef struct sighting {
    lw_ir_lowering *lowering;
    lw_probe probe;
    lw_term *detail; /* the value's address, or whether it is not known */
    lw_map pieces;   /* by offset */
} sighting;

static void probe_piece(void *context, uint64_t offset, lw_term *value)
{
    sighting *seen = context;
    lw_term *detail = seen->probe.kind == LW_PROBE_LOADED
                          ? lw_ir_plus(seen->lowering, seen->detail, offset)
                          : seen->detail;
    seen->probe.number = (uint32_t)offset;
    lw_map_put_pointer(
        &seen->pieces, offset,
        lw_block_probe(seen->lowering->block, seen->probe, value, detail, value->width));
}

static lw_term *probed_piece(void *context, uint64_t offset, unsigned width)
{
    (void)width;
    return lw_map_get_pointer(&((sighting *)context)->pieces, offset);
}

/* Takes bytes that are there only if the callee was a gap. */
static void skip_after_gap(const lw_ir_lowering *lowering, uint32_t size, lw_term *was_gap)
{
    probe(lowering, LW_PROBE_SKIP, size, lw_binary_const(lowering->terms, LW_OP_XOR, was_gap, 1),
          NULL, 0);
}

/* Takes a value of `type` from the stream. `value` is what the code says, if that is wanted. */
static lw_ir_value observe(lw_ir_lowering *lowering, lw_probe how, LLVMTypeRef type,
                           lw_ir_value value, lw_term *detail)
{
    uint64_t size = lw_ir_recorded_size(lowering->reader.layout, type);
    if (size && value.parts) {
        sighting seen = {lowering, how, .detail = detail};
        lw_ir_memory memory = {probed_piece, probe_piece, &seen};
        lw_ir_store(&lowering->reader, &memory, 0, type, value);
        value = lw_ir_load(&lowering->reader, &memory, 0, type);
        lw_map_free(&seen.pieces);
    }
    if (size && how.kind == LW_PROBE_RETURNED)
        skip_after_gap(lowering, (uint32_t)size, detail);
    else if (size)
        probe(lowering, LW_PROBE_SKIP, (uint32_t)size, NULL, NULL, 0);
    return value;
}

void lw_ir_recorded_prologue(lw_ir_lowering *lowering)
{
    LLVMValueRef function = lowering->function->value;
    bool is_entry = lw_ir_has_attribute(function, LW_IR_ENTRY_ATTRIBUTE);
    for (LLVMValueRef next = LLVMGetFirstParam(function); next; next = LLVMGetNextParam(next)) {
        LLVMTypeRef copied = lw_llvm_parameter_by_value(next);
        lw_ir_value value = lw_ir_operand(&lowering->reader, next);
        if (copied && value.parts)
            probe(lowering, LW_PROBE_LOCAL, 0, value.parts[0],
                  lw_ir_word(lowering, LLVMABISizeOfType(lowering->reader.layout, copied)), 0);
        else if (is_entry)
            observe(lowering, (lw_probe){.kind = LW_PROBE_ARGUMENT}, LLVMTypeOf(next), value, NULL);
    }
}

lw_ir_value lw_ir_recorded_load(lw_ir_lowering *lowering, lw_term *address, LLVMTypeRef type,
                                lw_ir_value value)
{
    if (!lw_ir_records_load(lowering->instruction))
        return value;
    return observe(lowering, (lw_probe){LW_PROBE_LOADED, .text = "changed"}, type, value, address);
}

/* An operand that cannot be expressed ends the path at this instruction anyway. */
static void probe_operand(lw_ir_lowering *lowering, lw_probe_kind kind, unsigned operand,
                          lw_term *size)
{
    lw_ir_value value = lw_ir_value_at(lowering, operand);
    if (value.count == 1)
        probe(lowering, kind, LW_IR_MOST_COPIED, value.parts[0], size, 0);
}

static lw_term *length_at(lw_ir_lowering *lowering, unsigned operand)
{
    lw_ir_value length = lw_ir_value_at(lowering, operand);
    return length.count ? lw_zext(lowering->terms, length.parts[0], 64) : lw_ir_word(lowering, 0);
}

static void probe_operands(lw_ir_lowering *lowering)
{
    LLVMValueRef instruction = lowering->instruction;
    unsigned operands[2], count = lw_ir_recorded_addresses(instruction, operands);
    for (unsigned i = 0; i < count; i++)
        probe_operand(lowering, LW_PROBE_ADDRESS, operands[i], NULL);
    if (lw_ir_is_copy(instruction))
        probe_operand(lowering, LW_PROBE_SOURCE, 1, length_at(lowering, 2));
    for (unsigned i = 0; i < lw_ir_fixed_arguments(instruction); i++) {
        uint64_t size = lw_ir_copied_size(lowering->reader.layout, instruction, i);
        if (size)
            probe_operand(lowering, LW_PROBE_SOURCE, i, lw_ir_word(lowering, size));
    }
}

static lw_ir_outcome define_from_stream(lw_ir_lowering *lowering, const char *name, bool is_known)
{
    LLVMTypeRef type = LLVMTypeOf(lowering->instruction);
    lw_ir_value value = is_known && lw_ir_recorded_size(lowering->reader.layout, type)
                            ? lw_ir_operand(&lowering->reader, lowering->instruction)
                            : lw_ir_zero(&lowering->reader, type);
    return lw_ir_define(lowering, observe(lowering, (lw_probe){LW_PROBE_RESULT, .text = name}, type,
                                          value, lw_ir_word(lowering, !is_known)));
}

/* What the unknown that an intrinsic gives is called. */
static const char *result_name(const char *operation)
{
    const char *dot = strrchr(operation, '.');
    return strstr(operation, "eh.typeid") ? "typeid" : dot ? dot + 1 : operation;
}

static lw_ir_outcome lower_opaque(lw_ir_lowering *lowering)
{
    LLVMValueRef instruction = lowering->instruction;
    bool is_call = LLVMIsACallInst(instruction);
    LLVMValueRef assembly = is_call ? LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)) : NULL;
    const char *name = assembly ? "asm" : lw_llvm_operation(instruction);
    bool is_known = assembly ? lw_ir_pass_through(lowering)
                             : lw_ir_lower_instruction(lowering) == LW_IR_GOES_ON;
    if (!is_known && is_call && lw_llvm_may_access_memory(instruction))
        lw_block_probe(lowering->block,
                       (lw_probe){LW_PROBE_GAP, .text = assembly ? "inline assembly" : name}, NULL,
                       NULL, 0);
    return define_from_stream(lowering, result_name(name), is_known);
}

static void probe_local(lw_ir_lowering *lowering)
{
    uint64_t size =
        LLVMABISizeOfType(lowering->reader.layout, LLVMGetAllocatedType(lowering->instruction));
    probe(lowering, LW_PROBE_LOCAL, 0,
          lw_ir_operand(&lowering->reader, lowering->instruction).parts[0],
          lw_binary_const(lowering->terms, LW_OP_MUL, length_at(lowering, 0), size), 0);
}

lw_ir_outcome lw_ir_recorded_instruction(lw_ir_lowering *lowering)
{
    LLVMValueRef instruction = lowering->instruction;
    probe_operands(lowering);
    if (lw_ir_is_opaque(instruction))
        return lower_opaque(lowering);
    if (LLVMIsALandingPadInst(instruction)) {
        probe(lowering, LW_PROBE_SKIP, sizeof(uint32_t), NULL, NULL, 0);
        return define_from_stream(lowering, "exception", false);
    }
    if (LLVMIsAResumeInst(instruction)) {
        lw_block_jump(lowering->block, lw_ir_unwinding(lowering));
        return LW_IR_ENDS_BLOCK;
    }
    if (LLVMIsAReturnInst(instruction))
        probe(lowering, LW_PROBE_RETURNS, 0, NULL, NULL, 0);
    lw_ir_outcome outcome = lw_ir_lower_instruction(lowering);
    if (LLVMIsAAllocaInst(instruction) && outcome == LW_IR_GOES_ON)
        probe_local(lowering);
    return outcome;
}

lw_term *lw_ir_recorded_callee(lw_ir_lowering *lowering, lw_term *callee)
{
    if (!lw_ir_is_open_call(lowering->instruction))
        return callee;
    return probe(lowering, LW_PROBE_CALL, site_of(lowering, lowering->instruction), callee,
                 place_address(lowering, PLACE_GAP), 64);
}

static uint32_t count_slot(const lw_ir_lowering *lowering)
{
    return lowering->function->body->slot_count + LW_IR_SLOT_COUNT;
}

static lw_term *count_is(const lw_ir_lowering *lowering, uint64_t value)
{
    return lw_binary_const(lowering->terms, LW_OP_EQ, lw_ir_slot(lowering, count_slot(lowering)),
                           value);
}

/* `there` if control arrives at the instruction next, and otherwise `elsewhere`. */
static lw_term *if_arrives(const lw_ir_lowering *lowering, LLVMValueRef instruction,
                           lw_location there, lw_term *elsewhere)
{
    lw_term *arrives = probe(lowering, LW_PROBE_ARRIVES, site_of(lowering, instruction),
                             lw_ir_word(lowering, !lw_ir_is_call(instruction)), NULL, 1);
    return lw_ite(lowering->terms, arrives, lw_ir_code_address(lowering, there), elsewhere);
}

void lw_ir_recorded_ending(lw_ir_lowering *lowering)
{
    lw_term *unwinding = lw_ir_code_address(lowering, lw_ir_unwinding(lowering));
    if (LLVMIsAInvokeInst(lowering->instruction))
        unwinding =
            if_arrives(lowering, lw_llvm_landing_pad(LLVMGetUnwindDest(lowering->instruction)),
                       lw_ir_successor(lowering, 1), unwinding);
    lw_term *returned = lw_ir_code_address(lowering, lw_ir_edge(lowering, LW_IR_EDGE_RETURNED));
    lw_block_jump_to(lowering->block, lw_ite(lowering->terms, count_is(lowering, LW_IR_UNWINDING),
                                             unwinding, returned));
}

lw_ir_value lw_ir_recorded_result(lw_ir_lowering *lowering, lw_ir_value result)
{
    LLVMValueRef call = lowering->instruction;
    if (!lw_ir_is_open_call(call))
        return result;
    const char *name =
        LLVMIsAFunction(LLVMGetCalledValue(call)) ? lw_ir_name_of(LLVMGetCalledValue(call)) : "";
    if (lw_llvm_has_call_attribute(call, "noreturn"))
        lw_block_stop(lowering->block, LW_END_EXIT, "the call does not return");
    lw_term *was_gap = lw_zext(lowering->terms, count_is(lowering, RETURNED_FROM_GAP), 64);
    skip_after_gap(lowering, sizeof(uint32_t), was_gap);
    bool is_plain = *name && strncmp(name, "_Z", 2) != 0;
    return observe(lowering, (lw_probe){LW_PROBE_RETURNED, .text = is_plain ? name : "result"},
                   LLVMTypeOf(call), result, was_gap);
}

/* Goes back to a setjmp() of this function if that is where control arrives, or else on out. */
static void unwind(lw_ir_lowering *lowering)
{
    lw_term *target = place_address(lowering, PLACE_LEAVE);
    for (uint32_t i = 0; i < lowering->function->body->steps.count; i++) {
        lw_ir_seek(lowering, i);
        if (lw_ir_is_call(lowering->instruction) &&
            lw_llvm_has_call_attribute(lowering->instruction, "returns_twice"))
            target = if_arrives(lowering, lowering->instruction,
                                lw_ir_edge(lowering, LW_IR_EDGE_RETURNED), target);
    }
    lw_block_set(lowering->block, count_slot(lowering), lw_ir_word(lowering, RETURNED_FROM_GAP));
    lw_block_jump_to(lowering->block, target);
}

void lw_ir_recorded_place(lw_ir_lowering *lowering, uint64_t offset)
{
    const lw_ir_body *body = lowering->function->body;
    if (offset == body->steps.count) {
        unwind(lowering);
        return;
    }
    lw_term *count = lw_ir_word(lowering, LW_IR_UNWINDING);
    if (offset == body->steps.count + body->edges.count + PLACE_GAP)
        count = lw_ite(lowering->terms, probe(lowering, LW_PROBE_LEAVES, 0, NULL, NULL, 1), count,
                       lw_ir_word(lowering, RETURNED_FROM_GAP));
    else
        probe(lowering, LW_PROBE_UNWINDS, 0, NULL, NULL, 0);
    lw_block_set(lowering->block, LW_IR_SLOT_COUNT, count);
    lw_block_return(lowering->block);
}
