/* What is added around one instruction, by the rules of ir/recorded.h. Besides branches, the hash
 * takes in whatever else makes the explorer fork, so that a count is for one path of a distillate:
 * a callee, a length, a mask, and a choice between pointers. */
#include "instrument/writer.h"

#include "bridge/values.h"

static bool reads(LLVMValueRef instruction)
{
    return LLVMIsALoadInst(instruction) || LLVMIsAAtomicRMWInst(instruction) ||
           LLVMIsAAtomicCmpXchgInst(instruction);
}

static bool is_pointer(LLVMValueRef value)
{
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind;
}

lw_planned lw_plan_instruction(LLVMValueRef original, LLVMValueRef instruction, uint32_t index)
{
    lw_planned planned = {instruction, .is_open_call = lw_ir_is_open_call(instruction)};
    if (planned.is_open_call || LLVMIsALandingPadInst(instruction))
        planned.site = lw_ir_site(original, index);
    planned.address_count = lw_ir_recorded_addresses(instruction, planned.addresses);
    planned.appends_value = reads(instruction)
                                ? lw_ir_records_load(instruction)
                                : LLVMIsAAllocaInst(instruction) || lw_ir_is_opaque(instruction);
    return planned;
}

uint64_t lw_appended_bound(LLVMTargetDataRef layout, LLVMValueRef instruction)
{
    unsigned operands[2];
    uint64_t bound = sizeof(uint64_t) * lw_ir_recorded_addresses(instruction, operands);
    if (lw_ir_is_copy(instruction)) {
        LLVMValueRef length = LLVMIsAConstantInt(LLVMGetOperand(instruction, 2));
        bound += LW_MIN(length ? LLVMConstIntGetZExtValue(length) : UINT64_MAX, LW_IR_MOST_COPIED);
    }
    for (unsigned i = 0; i < lw_ir_fixed_arguments(instruction); i++)
        bound += LW_MIN(lw_ir_copied_size(layout, instruction, i), LW_IR_MOST_COPIED);
    bool has_site = lw_ir_is_open_call(instruction) || LLVMIsALandingPadInst(instruction);
    if (has_site || reads(instruction) || LLVMIsAAllocaInst(instruction) ||
        lw_ir_is_opaque(instruction))
        bound += lw_ir_recorded_size(layout, LLVMTypeOf(instruction));
    return bound + (has_site ? sizeof(uint64_t) : 0);
}

static LLVMValueRef find_twin(const lw_unit_writer *unit, LLVMValueRef callee)
{
    return lw_emit_runtime_call(unit, "lw_record_find", unit->pointer, &callee, 1);
}

/* What a symbol stands for does not change, so it is looked up once. */
static LLVMValueRef find_twin_once(lw_unit_writer *unit, LLVMValueRef callee, LLVMValueRef call)
{
    LLVMValueRef variable = lw_map_get_pointer(&unit->targets, (uintptr_t)callee);
    if (!variable) {
        variable = lw_emit_global(unit, LLVMConstNull(unit->pointer), "linewise.target");
        lw_map_put_pointer(&unit->targets, (uintptr_t)callee, variable);
    }
    LLVMValueRef known = LLVMBuildLoad2(unit->builder, unit->pointer, variable, "");
    LLVMSetOrdering(known, LLVMAtomicOrderingMonotonic);
    lw_detour first = lw_emit_detour(unit, LLVMBuildIsNull(unit->builder, known, ""), call);
    LLVMValueRef found = find_twin(unit, callee);
    LLVMSetOrdering(LLVMBuildStore(unit->builder, found, variable), LLVMAtomicOrderingMonotonic);
    return lw_emit_rejoin(unit, first, known, found);
}

static LLVMValueRef choose_target(const lw_writer *writer, LLVMValueRef call)
{
    lw_unit_writer *unit = writer->unit;
    LLVMValueRef callee = LLVMGetCalledValue(call), target = callee;
    if (!LLVMIsAGlobalValue(callee)) {
        lw_stream_mix(writer, callee);
        target = find_twin(unit, callee);
    } else if (!lw_llvm_has_call_attribute(call, "returns_twice")) {
        target = find_twin_once(unit, callee, call);
    }
    LLVMValueRef is_gap = LLVMBuildICmp(writer->builder, LLVMIntEQ, target, callee, "gap");
    lw_stream_append(writer, LLVMBuildZExt(writer->builder, is_gap, unit->byte, ""));
    return target;
}

/* Control comes back here from other code, which has moved the cursor. */
static void arrive(const lw_writer *writer, const lw_planned *planned)
{
    lw_stream_load(writer);
    LLVMValueRef instruction = planned->instruction;
    if (lw_ir_is_call(instruction) && !planned->is_open_call)
        return;
    LLVMValueRef site =
        LLVMConstInt(LLVMInt32TypeInContext(writer->unit->context), planned->site, 0);
    if (!lw_ir_is_call(instruction) || lw_llvm_has_call_attribute(instruction, "returns_twice"))
        lw_stream_mix(writer, site);
    lw_stream_append(writer, site);
    lw_stream_append(writer, instruction);
}

static void write_call(lw_writer *writer, const lw_planned *planned)
{
    lw_unit_writer *unit = writer->unit;
    LLVMValueRef call = planned->instruction;
    for (unsigned i = 0; i < lw_ir_fixed_arguments(call); i++)
        if (lw_ir_copied_size(unit->layout, call, i))
            lw_stream_append_bytes(writer, LLVMGetOperand(call, i),
                                   lw_emit_word(unit, lw_ir_copied_size(unit->layout, call, i)));
    LLVMValueRef target =
        planned->is_open_call
            ? choose_target(writer, call)
            : lw_map_get_pointer(&unit->twins, (uintptr_t)LLVMGetCalledValue(call));
    lw_stream_save(writer, call);
    LLVMBuildStore(writer->builder, writer->recorder,
                   lw_emit_thread_local(unit, "lw_record_active"));
    LLVMSetOperand(call, LLVMGetNumOperands(call) - 1, target);
    lw_llvm_forget_effects(call);

    LLVMValueRef next = LLVMGetNextInstruction(call);
    if (LLVMIsAInvokeInst(call)) {
        LLVMBasicBlockRef from = LLVMGetInstructionParent(call);
        next = lw_llvm_insertion_point(lw_llvm_edge_block(from, LLVMGetNormalDest(call)));
    }
    LLVMPositionBuilderBefore(writer->builder, next);
    if (!LLVMIsAUnreachableInst(next))
        arrive(writer, planned);
}

static void mix_choices(const lw_writer *writer, LLVMValueRef instruction)
{
    const char *intrinsic = lw_ir_intrinsic(instruction);
    if (LLVMIsASelectInst(instruction) && is_pointer(instruction))
        lw_stream_mix(writer, LLVMGetOperand(instruction, 0));
    if (LLVMIsAMemIntrinsic(instruction) && !LLVMIsConstant(LLVMGetOperand(instruction, 2)))
        lw_stream_mix(writer, LLVMGetOperand(instruction, 2));
    if (intrinsic && strcmp(intrinsic, "load.relative") == 0)
        lw_stream_mix(writer, LLVMGetOperand(instruction, 1));
    if (!intrinsic || strncmp(intrinsic, "masked.", strlen("masked.")) != 0)
        return;
    bool stores = LLVMGetTypeKind(LLVMTypeOf(instruction)) == LLVMVoidTypeKind;
    LLVMValueRef mask =
        LLVMGetOperand(instruction, LLVMGetNumArgOperands(instruction) - 2 + stores);
    LLVMTypeRef bits =
        LLVMIntTypeInContext(writer->unit->context, lw_ir_lane_count(LLVMTypeOf(mask)));
    if (lw_llvm_has_fixed_size(LLVMTypeOf(mask)))
        lw_stream_mix(writer, LLVMBuildBitCast(writer->builder, mask, bits, ""));
}

void lw_write_instruction(lw_writer *writer, const lw_planned *planned)
{
    LLVMValueRef instruction = planned->instruction;
    LLVMBuilderRef builder = writer->builder;
    if (LLVMIsAPHINode(instruction))
        return;
    LLVMPositionBuilderBefore(builder, instruction);
    if (lw_ir_is_call(instruction)) {
        write_call(writer, planned);
        return;
    }
    if (LLVMIsAReturnInst(instruction))
        lw_write_epilogue(writer, instruction);
    if (LLVMIsAResumeInst(instruction))
        lw_stream_save(writer, instruction);
    if (LLVMIsATerminatorInst(instruction))
        return;
    for (unsigned i = 0; i < planned->address_count; i++)
        lw_stream_append(writer, LLVMGetOperand(instruction, planned->addresses[i]));
    if (lw_ir_is_copy(instruction))
        lw_stream_append_bytes(writer, LLVMGetOperand(instruction, 1),
                               LLVMGetOperand(instruction, 2));
    mix_choices(writer, instruction);

    LLVMPositionBuilderBefore(builder, LLVMGetNextInstruction(instruction));
    if (LLVMIsALandingPadInst(instruction))
        arrive(writer, planned);
    else if (planned->appends_value && LLVMIsAAtomicCmpXchgInst(instruction))
        lw_stream_append(writer, LLVMBuildExtractValue(builder, instruction, 0, ""));
    else if (planned->appends_value)
        lw_stream_append(writer, instruction);
    else if (LLVMIsALoadInst(instruction) && is_pointer(instruction))
        lw_stream_mix(writer, instruction); /* from a constant table */
}
