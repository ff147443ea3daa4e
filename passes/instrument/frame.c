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

static void take_recorder(lw_writer *writer, LLVMValueRef first)
{
    const lw_unit_writer *unit = writer->unit;
    LLVMBuilderRef builder = writer->builder;
    LLVMValueRef entry = load_pointer(writer, writer->record, "entry");
    writer->recorder = load_pointer(writer, lw_emit_thread_local(unit, "lw_record_preferred"), "");
    LLVMValueRef holder = load_word(writer, LW_FIELD(writer, frame), "");
    lw_detour taken = lw_emit_detour(unit, LLVMBuildIsNotNull(builder, holder, "taken"), first);
    LLVMValueRef other = lw_emit_runtime_call(unit, "lw_record_acquire", unit->pointer,
                                              (LLVMValueRef[]){entry, writer->frame}, 2);
    LLVMBasicBlockRef none = LLVMInsertBasicBlockInContext(unit->context, taken.rest, "");
    LLVMBasicBlockRef some = LLVMInsertBasicBlockInContext(unit->context, taken.rest, "");
    LLVMBuildCondBr(builder, LLVMBuildIsNull(builder, other, ""), none, some);
    LLVMPositionBuilderAtEnd(builder, none);
    lw_llvm_forward_call(builder, writer->plain);
    LLVMPositionBuilderAtEnd(builder, some);
    writer->recorder = lw_emit_rejoin(unit, taken, writer->recorder, other);

    LLVMBuildStore(builder, writer->frame, LW_FIELD(writer, frame));
    order_for_signals(writer);
    LLVMBuildStore(builder, entry, LW_FIELD(writer, entry));
    LLVMValueRef start = LW_FIELD(writer, stream);
    LLVMBuildStore(builder, start, LW_FIELD(writer, cursor));
    LLVMBuildStore(builder, start, writer->cursor);
    /* This may be a signal handler that came between another call's store and its twin's load. */
    if (writer->makes_calls)
        writer->outer_recorder =
            load_pointer(writer, lw_emit_thread_local(unit, "lw_record_active"), "outer");
}

/* For the twin of an entry function: unless this is recursion, the call counts on its own too. */
static lw_detour unless_recursive(const lw_writer *writer, LLVMValueRef *entry, LLVMValueRef before)
{
    *entry = load_pointer(writer, writer->record, "entry");
    LLVMValueRef outermost = load_pointer(writer, LW_FIELD(writer, entry), "");
    return lw_emit_detour(writer->unit,
                          LLVMBuildICmp(writer->builder, LLVMIntNE, *entry, outermost, ""), before);
}

static void join_recorder(lw_writer *writer, LLVMValueRef first)
{
    const lw_unit_writer *unit = writer->unit;
    writer->recorder =
        load_pointer(writer, lw_emit_thread_local(unit, "lw_record_active"), "recorder");
    if (writer->record) {
        LLVMValueRef entry;
        lw_detour inner = unless_recursive(writer, &entry, first);
        lw_emit_runtime_call(unit, "lw_record_enter", NULL,
                             (LLVMValueRef[]){writer->recorder, entry, writer->frame}, 3);
        lw_emit_rejoin(unit, inner, NULL, NULL);
    }
    lw_stream_load(writer);
}

void lw_write_prologue(lw_writer *writer, LLVMValueRef first)
{
    const lw_unit_writer *unit = writer->unit;
    LLVMPositionBuilderBefore(writer->builder, first);
    uint64_t seed = lw_stream_constant(writer);
    if (writer->record)
        writer->frame = lw_emit_intrinsic(unit, "llvm.stacksave", unit->pointer, NULL, 0);
    if (writer->plain) {
        take_recorder(writer, first);
        LLVMBuildStore(writer->builder, lw_emit_word(unit, seed), writer->hash);
    } else {
        join_recorder(writer, first);
        lw_stream_add(writer, writer->record ? seed : (uint64_t)(int32_t)seed);
    }
    LLVMValueRef function = writer->function;
    for (LLVMValueRef next = LLVMGetFirstParam(function); next; next = LLVMGetNextParam(next))
        if (writer->record || lw_llvm_parameter_by_value(next))
            lw_stream_append(writer, next);
}

static void count_path(const lw_writer *writer, LLVMValueRef exit)
{
    const lw_unit_writer *unit = writer->unit;
    LLVMBuilderRef builder = writer->builder;
    LLVMValueRef hash = load_word(writer, writer->hash, "path");
    LLVMValueRef index =
        LLVMBuildLShr(builder, hash, lw_emit_word(unit, 64 - LW_RECORD_CACHE_BITS), "");
    LLVMTypeRef type = LLVMStructTypeInContext(
        unit->context, (LLVMTypeRef[]){unit->word, unit->pointer}, 2, false);
    LLVMValueRef counter =
        LLVMBuildGEP2(builder, type, LW_FIELD(writer, cache), &index, 1, "counter");
    LLVMValueRef is_new =
        LLVMBuildICmp(builder, LLVMIntNE, load_word(writer, counter, ""), hash, "new");
    LLVMValueRef count =
        load_pointer(writer, LLVMBuildStructGEP2(builder, type, counter, 1, ""), "");

    /* The runtime counts a new path itself, so the increment then goes to a spare word. */
    lw_detour unknown = lw_emit_detour(unit, is_new, exit);
    LLVMValueRef arguments[] = {writer->recorder, load_pointer(writer, writer->cursor, ""), hash};
    lw_emit_runtime_call(unit, "lw_record_commit", NULL, arguments, 3);
    count = lw_emit_rejoin(unit, unknown, count, LW_FIELD(writer, spare));
    LLVMBuildStore(
        builder,
        LLVMBuildAdd(builder, load_word(writer, count, "count"), lw_emit_word(unit, 1), ""), count);

    if (writer->outer_recorder)
        LLVMBuildStore(builder, writer->outer_recorder,
                       lw_emit_thread_local(unit, "lw_record_active"));
    order_for_signals(writer);
    LLVMBuildStore(builder, lw_emit_word(unit, 0), LW_FIELD(writer, frame));
}

void lw_write_epilogue(const lw_writer *writer, LLVMValueRef exit)
{
    if (writer->plain) {
        count_path(writer, exit);
        return;
    }
    lw_stream_save(writer, exit);
    if (!writer->record)
        return;
    LLVMValueRef entry;
    lw_detour inner = unless_recursive(writer, &entry, exit);
    lw_emit_runtime_call(writer->unit, "lw_record_leave", NULL,
                         (LLVMValueRef[]){writer->recorder, writer->frame}, 2);
    lw_emit_rejoin(writer->unit, inner, NULL, NULL);
}
