/* Calls in a recording function. A call goes to the callee's twin. If that is not known until the
 * program runs, the call is written twice: to the twin, and as it was, which makes it a gap. */
#include "instrument/writer.h"

#include "support/hash.h"

/* Puts the builder where the call returns to, and returns the instruction there. */
static LLVMValueRef go_after(const lw_writer *writer, LLVMValueRef call)
{
    LLVMValueRef next = lw_after_call(call);
    LLVMPositionBuilderBefore(writer->builder, next);
    return next;
}

static void call_twin(const lw_writer *writer, LLVMValueRef call, LLVMValueRef twin)
{
    LLVMValueRef extras[LW_TWIN_EXTRAS] = {lw_stream_cursor(writer), lw_stream_hash(writer)};
    call = lw_llvm_widen_call(call, lw_twin_type(writer->unit, LLVMGetCalledFunctionType(call)),
                              twin, extras);
    lw_llvm_forget_effects(call);
    go_after(writer, call);
    for (unsigned i = 0; i < LW_TWIN_EXTRAS; i++)
        extras[i] = LLVMBuildExtractValue(writer->builder, call, i, "");
    lw_stream_set(writer, extras[0], extras[1]);
}

static bool returns_twice(LLVMValueRef call)
{
    return lw_llvm_has_call_attribute(call, "returns_twice");
}

/* Control comes back from other code: from a gap, or by a jump from anywhere deeper. */
static void arrive(const lw_writer *writer, LLVMValueRef instruction, uint32_t number,
                   LLVMValueRef recorder)
{
    const lw_unit_writer *unit = writer->unit;
    bool may_have_jumped = !lw_ir_is_call(instruction) || returns_twice(instruction);
    if (may_have_jumped)
        lw_emit_runtime_call(unit, "lw_record_arrive", NULL,
                             (LLVMValueRef[]){recorder, lw_emit_stack_pointer(unit)}, 2);
    lw_stream_load(writer, recorder);
    LLVMValueRef site = LLVMConstInt(LLVMInt32TypeInContext(unit->context), number, false);
    if (may_have_jumped)
        lw_stream_mix(writer, site);
    lw_stream_append(writer, site);
    lw_stream_append(writer, instruction);
}

void lw_write_landing(const lw_writer *writer, const lw_planned *planned)
{
    arrive(writer, planned->instruction, planned->site,
           lw_stream_recorder(writer, writer->first_cursor));
}

static void call_gap(const lw_writer *writer, LLVMValueRef call, uint32_t site)
{
    LLVMPositionBuilderBefore(writer->builder, call);
    LLVMValueRef recorder = lw_stream_save(writer);
    lw_llvm_forget_effects(call);
    if (!LLVMIsAUnreachableInst(go_after(writer, call)))
        arrive(writer, call, site, recorder);
}

static LLVMValueRef find_twin(const lw_unit_writer *unit, LLVMValueRef call)
{
    LLVMValueRef arguments[] = {LLVMGetCalledValue(call),
                                lw_emit_word(unit, lw_twin_signature(unit, call))};
    return lw_emit_runtime_call(unit, "lw_record_find", unit->pointer, arguments, 2);
}

static LLVMValueRef load_atomically(const lw_unit_writer *unit, LLVMTypeRef type,
                                    LLVMValueRef address)
{
    LLVMValueRef value = LLVMBuildLoad2(unit->builder, type, address, "");
    LLVMSetOrdering(value, LLVMAtomicOrderingAcquire);
    return value;
}

/* For a computed callee: the first slot of the runtime's search is nearly always the last. */
static LLVMValueRef find_twin_inline(const lw_unit_writer *unit, LLVMValueRef call)
{
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef callee = LLVMBuildPtrToInt(builder, LLVMGetCalledValue(call), unit->word, "");
    LLVMValueRef offset =
        LLVMBuildAnd(builder, callee,
                     lw_emit_word(unit, (LW_RECORD_TWIN_SLOTS - 1) * sizeof(lw_record_slot)), "");
    LLVMValueRef slot = LLVMBuildGEP2(builder, unit->byte, lw_emit_import(unit, "lw_record_twins"),
                                      &offset, 1, "slot");
    LLVMValueRef key = load_atomically(unit, unit->word, slot);
    offset = lw_emit_word(unit, offsetof(lw_record_slot, twin));
    LLVMValueRef twin = load_atomically(unit, unit->pointer,
                                        LLVMBuildGEP2(builder, unit->byte, slot, &offset, 1, ""));
    LLVMValueRef wanted =
        LLVMBuildAdd(builder, callee, lw_emit_word(unit, lw_twin_signature(unit, call)), "");
    lw_detour elsewhere =
        lw_emit_detour(unit, LLVMBuildICmp(builder, LLVMIntNE, key, wanted, ""), call);
    return lw_emit_rejoin(unit, elsewhere, twin, find_twin(unit, call));
}

/* What a symbol stands for does not change, so it is looked up once. */
static LLVMValueRef find_twin_once(lw_unit_writer *unit, LLVMValueRef call)
{
    uint64_t key = lw_hash_mix(lw_twin_signature(unit, call), (uintptr_t)LLVMGetCalledValue(call));
    LLVMValueRef variable = lw_map_get_pointer(&unit->targets, key);
    if (!variable) {
        variable = lw_emit_global(unit, LLVMConstNull(unit->pointer), "linewise.target");
        lw_map_put_pointer(&unit->targets, key, variable);
    }
    LLVMValueRef known = load_atomically(unit, unit->pointer, variable);
    lw_detour first = lw_emit_detour(unit, LLVMBuildIsNull(unit->builder, known, ""), call);
    LLVMValueRef found = find_twin(unit, call);
    LLVMSetOrdering(LLVMBuildStore(unit->builder, found, variable), LLVMAtomicOrderingMonotonic);
    return lw_emit_rejoin(unit, first, known, found);
}

static void call_open(const lw_writer *writer, LLVMValueRef call, uint32_t site)
{
    lw_unit_writer *unit = writer->unit;
    LLVMValueRef none = LLVMConstIntToPtr(lw_emit_word(unit, LW_RECORD_NO_TWIN), unit->pointer);
    bool is_named = LLVMIsAGlobalValue(LLVMGetCalledValue(call));
    if (!is_named)
        lw_stream_mix(writer, LLVMGetCalledValue(call));
    if (returns_twice(call) || LLVMGetNumArgOperands(call) > lw_ir_fixed_arguments(call)) {
        lw_stream_append(writer, none);
        call_gap(writer, call, site);
        return;
    }
    LLVMValueRef twin = is_named ? find_twin_once(unit, call) : find_twin_inline(unit, call);
    lw_stream_append(writer, twin);
    LLVMValueRef is_gap = LLVMBuildICmp(writer->builder, LLVMIntEQ, twin, none, "gap");
    call_gap(writer, lw_llvm_fork_call(call, is_gap), site);
    LLVMPositionBuilderBefore(writer->builder, call);
    call_twin(writer, call, twin);
}

void lw_write_call(lw_writer *writer, const lw_planned *planned)
{
    const lw_unit_writer *unit = writer->unit;
    LLVMValueRef call = planned->instruction;
    for (unsigned i = 0; i < lw_ir_fixed_arguments(call); i++)
        if (lw_ir_copied_size(unit->layout, call, i))
            lw_stream_append_bytes(writer, LLVMGetOperand(call, i),
                                   lw_emit_word(unit, lw_ir_copied_size(unit->layout, call, i)),
                                   call);
    if (planned->is_open_call)
        call_open(writer, call, planned->site);
    else
        call_twin(writer, call,
                  lw_map_get_pointer(&unit->twins, (uintptr_t)LLVMGetCalledValue(call)));
}
