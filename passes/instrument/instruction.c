/* What is added around one instruction, by the rules of ir/recorded.h. Besides branches, the hash
 * takes in whatever else makes the explorer fork, so that a count is for one path of a distillate:
 * a callee, a length, a mask, and a choice between pointers. */
#include "instrument/writer.h"

#include "bridge/values.h"
#include "support/text.h"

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
        bound += LW_MIN(length ? LLVMConstIntGetZExtValue(length) : UINT64_MAX, LW_UNCHECKED_COPY);
    }
    for (unsigned i = 0; i < lw_ir_fixed_arguments(instruction); i++)
        bound += LW_MIN(lw_ir_copied_size(layout, instruction, i), LW_UNCHECKED_COPY);
    bool has_site = lw_ir_is_open_call(instruction) || LLVMIsALandingPadInst(instruction);
    if (has_site || reads(instruction) || LLVMIsAAllocaInst(instruction) ||
        lw_ir_is_opaque(instruction))
        bound += lw_ir_recorded_size(layout, LLVMTypeOf(instruction));
    return bound + (has_site ? sizeof(uint64_t) + sizeof(uint32_t) : 0);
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
    if (!intrinsic || !lw_starts_with(intrinsic, "masked."))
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
        lw_write_call(writer, planned);
        return;
    }
    if (LLVMIsAReturnInst(instruction)) {
        lw_write_epilogue(writer, instruction);
        return;
    }
    if (LLVMIsAResumeInst(instruction))
        lw_stream_save(writer);
    if (LLVMIsATerminatorInst(instruction))
        return;
    for (unsigned i = 0; i < planned->address_count; i++)
        lw_stream_append(writer, LLVMGetOperand(instruction, planned->addresses[i]));
    if (lw_ir_is_copy(instruction))
        lw_stream_append_bytes(writer, LLVMGetOperand(instruction, 1),
                               LLVMGetOperand(instruction, 2), instruction);
    mix_choices(writer, instruction);

    LLVMPositionBuilderBefore(builder, LLVMGetNextInstruction(instruction));
    if (LLVMIsALandingPadInst(instruction))
        lw_write_landing(writer, planned);
    else if (planned->appends_value && LLVMIsAAtomicCmpXchgInst(instruction))
        lw_stream_append(writer, LLVMBuildExtractValue(builder, instruction, 0, ""));
    else if (planned->appends_value)
        lw_stream_append(writer, instruction);
    else if (LLVMIsALoadInst(instruction) && is_pointer(instruction))
        lw_stream_mix(writer, instruction); /* from a constant table */
}
