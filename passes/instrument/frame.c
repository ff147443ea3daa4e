/* How a recording function starts and ends. An entry function takes a recorder and counts its path;
 * a twin carries on with its caller's. */
#include "instrument/writer.h"

static LLVMValueRef load_pointer(const lw_writer *writer, LLVMValueRef address, const char *name)
{
    return LLVMBuildLoad2(writer->builder, writer->unit->pointer, address, name);
}

static LLVMValueRef load_word(const lw_writer *writer, LLVMValueRef address, const char *name)
{
    return LLVMBuildLoad2(writer->builder, writer->unit->word, address, name);
}

/* A signal handler sees what came before this, and nothing of what comes after. */
static void order_for_signals(const lw_writer *writer)
{
    LLVMBuildFence(writer->builder, LLVMAtomicOrderingSequentiallyConsistent, true, "");
}

/* Returns where the stream starts. */
static LLVMValueRef take_recorder(const lw_writer *writer, LLVMValueRef first)
{
    const lw_unit_writer *unit = writer->unit;
    LLVMBuilderRef builder = writer->builder;
    LLVMValueRef entry = load_pointer(writer, writer->record, "entry");
    LLVMValueRef recorder =
        load_pointer(writer, lw_emit_thread_local(unit, "lw_record_preferred"), "");
    LLVMValueRef holder = load_word(writer, LW_FIELD(writer, recorder, frame), "");
    lw_detour taken = lw_emit_detour(unit, LLVMBuildIsNotNull(builder, holder, "taken"), first);
    LLVMValueRef other = lw_emit_runtime_call(unit, "lw_record_acquire", unit->pointer,
                                              (LLVMValueRef[]){entry, writer->frame}, 2);
    LLVMBasicBlockRef none = LLVMInsertBasicBlockInContext(unit->context, taken.rest, "");
    LLVMBasicBlockRef some = LLVMInsertBasicBlockInContext(unit->context, taken.rest, "");
    LLVMBuildCondBr(builder, LLVMBuildIsNull(builder, other, ""), none, some);
    LLVMPositionBuilderAtEnd(builder, none);
    lw_llvm_forward_call(builder, writer->plain);
    LLVMPositionBuilderAtEnd(builder, some);
    recorder = lw_emit_rejoin(unit, taken, recorder, other);

    LLVMBuildStore(builder, writer->frame, LW_FIELD(writer, recorder, frame));
    order_for_signals(writer);
    LLVMBuildStore(builder, entry, LW_FIELD(writer, recorder, entry));
    return LW_FIELD(writer, recorder, stream);
}

/* For the twin of an entry function: unless this is recursion, the call counts on its own too. */
static void tell_of_inner_call(const lw_writer *writer, const char *runtime_function,
                               LLVMValueRef before)
{
    LLVMValueRef entry = load_pointer(writer, writer->record, "entry");
    LLVMValueRef recorder = lw_stream_recorder(writer, lw_stream_cursor(writer));
    LLVMValueRef outermost = load_pointer(writer, LW_FIELD(writer, recorder, entry), "");
    lw_detour inner = lw_emit_detour(
        writer->unit, LLVMBuildICmp(writer->builder, LLVMIntNE, entry, outermost, ""), before);
    recorder = lw_stream_save(writer);
    lw_emit_runtime_call(writer->unit, runtime_function, NULL,
                         (LLVMValueRef[]){recorder, entry, writer->frame}, 3);
    lw_stream_load(writer, recorder);
    lw_emit_rejoin(writer->unit, inner, NULL, NULL);
}

static void append_parameters(lw_writer *writer)
{
    for (unsigned i = writer->plain ? 0 : LW_TWIN_EXTRAS; i < LLVMCountParams(writer->function);
         i++) {
        LLVMValueRef parameter = LLVMGetParam(writer->function, i);
        if (writer->record || lw_llvm_parameter_by_value(parameter)) {
            lw_stream_append(writer, parameter);
            writer->appends = true;
        }
    }
}

/* A twin that appends checks the cursor as it returns, and as it starts if it may go deeper. */
void lw_write_prologue(lw_writer *writer, LLVMValueRef first)
{
    LLVMPositionBuilderBefore(writer->builder, first);
    uint64_t seed = lw_stream_constant(writer);
    if (writer->record)
        writer->frame = lw_emit_stack_pointer(writer->unit);
    if (writer->plain) {
        writer->first_cursor = take_recorder(writer, first);
        lw_stream_set(writer, writer->first_cursor, lw_emit_word(writer->unit, seed));
    } else {
        writer->first_cursor = LLVMGetParam(writer->function, 0);
        lw_stream_set(writer, writer->first_cursor, LLVMGetParam(writer->function, 1));
        if (writer->record)
            tell_of_inner_call(writer, "lw_record_enter", first);
        lw_stream_add(writer, writer->record ? seed : (uint64_t)(int32_t)seed);
    }
    append_parameters(writer);
    if (!writer->plain && writer->appends && writer->makes_calls)
        lw_stream_check(writer, first);
}

static void count_path(const lw_writer *writer, LLVMValueRef exit)
{
    const lw_unit_writer *unit = writer->unit;
    LLVMBuilderRef builder = writer->builder;
    LLVMValueRef hash = lw_stream_hash(writer), cursor = lw_stream_cursor(writer);
    LLVMValueRef recorder = lw_stream_recorder(writer, cursor);
    LLVMValueRef index =
        LLVMBuildLShr(builder, hash, lw_emit_word(unit, 64 - LW_RECORD_CACHE_BITS), "");
    LLVMTypeRef type = LLVMStructTypeInContext(
        unit->context, (LLVMTypeRef[]){unit->word, unit->pointer}, 2, false);
    LLVMValueRef counter =
        LLVMBuildGEP2(builder, type, LW_FIELD(writer, recorder, cache), &index, 1, "counter");
    LLVMValueRef is_new =
        LLVMBuildICmp(builder, LLVMIntNE, load_word(writer, counter, ""), hash, "new");
    LLVMValueRef count =
        load_pointer(writer, LLVMBuildStructGEP2(builder, type, counter, 1, ""), "");

    /* The runtime counts a new path itself, so the increment then goes to a spare word. */
    lw_detour unknown = lw_emit_detour(unit, is_new, exit);
    lw_emit_runtime_call(unit, "lw_record_commit", NULL, (LLVMValueRef[]){recorder, cursor, hash},
                         3);
    count = lw_emit_rejoin(unit, unknown, count, LW_FIELD(writer, recorder, spare));
    LLVMBuildStore(
        builder,
        LLVMBuildAdd(builder, load_word(writer, count, "count"), lw_emit_word(unit, 1), ""), count);
    order_for_signals(writer);
    LLVMBuildStore(builder, lw_emit_word(unit, 0), LW_FIELD(writer, recorder, frame));
}

void lw_write_epilogue(const lw_writer *writer, LLVMValueRef exit)
{
    if (writer->plain) {
        count_path(writer, exit);
        return;
    }
    if (writer->appends)
        lw_stream_check(writer, exit);
    if (writer->record)
        tell_of_inner_call(writer, "lw_record_leave", exit);
    bool has_result = LLVMGetNumOperands(exit);
    LLVMValueRef results[] = {lw_stream_cursor(writer), lw_stream_hash(writer),
                              has_result ? LLVMGetOperand(exit, 0) : NULL};
    LLVMBuildAggregateRet(writer->builder, results, LW_TWIN_EXTRAS + has_result);
    LLVMInstructionEraseFromParent(exit);
}
