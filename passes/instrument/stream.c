/* The code that appends to a recorder's stream and updates its hash. */
#include "instrument/writer.h"

#include "support/hash.h"

/* The multiplier fits an instruction's immediate, and so needs no register. */
enum {
    ROTATION = 29,
    MULTIPLIER = 0x6c8e9cf5,
};

static LLVMValueRef plus(const lw_writer *writer, LLVMValueRef pointer, LLVMValueRef offset)
{
    return LLVMBuildGEP2(writer->builder, writer->unit->byte, pointer, &offset, 1, "");
}

LLVMValueRef lw_stream_cursor(const lw_writer *writer)
{
    return LLVMBuildLoad2(writer->builder, writer->unit->pointer, writer->cursor, "");
}

LLVMValueRef lw_stream_hash(const lw_writer *writer)
{
    return LLVMBuildLoad2(writer->builder, writer->unit->word, writer->hash, "");
}

void lw_stream_set(const lw_writer *writer, LLVMValueRef cursor, LLVMValueRef hash)
{
    LLVMBuildStore(writer->builder, cursor, writer->cursor);
    LLVMBuildStore(writer->builder, hash, writer->hash);
}

LLVMValueRef lw_stream_recorder(const lw_writer *writer, LLVMValueRef cursor)
{
    LLVMValueRef operands[] = {cursor, lw_emit_word(writer->unit, -2 * (uint64_t)LW_RECORD_FULL)};
    return lw_emit_intrinsic(writer->unit, "llvm.ptrmask", writer->unit->pointer, operands, 2);
}

LLVMValueRef lw_stream_field(const lw_writer *writer, LLVMValueRef recorder, uint64_t offset)
{
    return offset ? plus(writer, recorder, lw_emit_word(writer->unit, offset)) : recorder;
}

void lw_stream_append(const lw_writer *writer, LLVMValueRef value)
{
    uint64_t size = lw_ir_recorded_size(writer->unit->layout, LLVMTypeOf(value));
    if (!size)
        return;
    LLVMValueRef at = lw_stream_cursor(writer);
    LLVMSetAlignment(LLVMBuildStore(writer->builder, value, at), 1);
    LLVMBuildStore(writer->builder, plus(writer, at, lw_emit_word(writer->unit, size)),
                   writer->cursor);
}

void lw_stream_append_bytes(const lw_writer *writer, LLVMValueRef source, LLVMValueRef length,
                            LLVMValueRef before)
{
    bool is_short =
        LLVMIsAConstantInt(length) && LLVMConstIntGetZExtValue(length) <= LW_UNCHECKED_COPY;
    LLVMBuilderRef builder = writer->builder;
    LLVMValueRef most = lw_emit_word(writer->unit, LW_IR_MOST_COPIED),
                 at = lw_stream_cursor(writer);
    length = LLVMBuildZExtOrBitCast(builder, length, writer->unit->word, "");
    length = LLVMBuildSelect(builder, LLVMBuildICmp(builder, LLVMIntULT, length, most, ""), length,
                             most, "");
    LLVMBuildMemCpy(builder, at, 1, source, 1, length);
    LLVMBuildStore(builder, plus(writer, at, length), writer->cursor);
    if (!is_short)
        lw_stream_check(writer, before);
}

void lw_stream_check(const lw_writer *writer, LLVMValueRef before)
{
    const lw_unit_writer *unit = writer->unit;
    LLVMBuilderRef builder = writer->builder;
    LLVMValueRef bit =
        LLVMBuildAnd(builder, LLVMBuildPtrToInt(builder, lw_stream_cursor(writer), unit->word, ""),
                     lw_emit_word(unit, LW_RECORD_FULL), "");
    lw_detour full = lw_emit_detour(unit, LLVMBuildIsNotNull(builder, bit, "full"), before);
    LLVMValueRef recorder = lw_stream_recorder(writer, lw_stream_cursor(writer));
    LLVMBuildStore(builder, lw_emit_word(unit, 1), LW_FIELD(writer, recorder, has_overflowed));
    LLVMBuildStore(builder, LW_FIELD(writer, recorder, stream), writer->cursor);
    lw_emit_rejoin(unit, full, NULL, NULL);
}

LLVMValueRef lw_stream_save(const lw_writer *writer)
{
    LLVMValueRef cursor = lw_stream_cursor(writer), hash = lw_stream_hash(writer);
    LLVMValueRef recorder = lw_stream_recorder(writer, cursor);
    LLVMBuildStore(writer->builder, hash, LW_FIELD(writer, recorder, hash));
    LLVMBuildStore(writer->builder, cursor, LW_FIELD(writer, recorder, cursor));
    return recorder;
}

void lw_stream_load(const lw_writer *writer, LLVMValueRef recorder)
{
    const lw_unit_writer *unit = writer->unit;
    LLVMValueRef field = LW_FIELD(writer, recorder, cursor);
    LLVMValueRef cursor = LLVMBuildLoad2(writer->builder, unit->pointer, field, "cursor");
    lw_stream_set(
        writer, cursor,
        LLVMBuildLoad2(writer->builder, unit->word, LW_FIELD(writer, recorder, hash), "hash"));
    /* Volatile, or a signal handler might not see it: the next save overwrites it unread. */
    LLVMSetVolatile(LLVMBuildStore(writer->builder, LLVMConstNull(unit->pointer), field), true);
}

/* A function and its twin have the same constants, and so give a path the same hash. */
uint64_t lw_stream_constant(lw_writer *writer)
{
    const char *name = lw_ir_name_of(writer->original);
    return lw_hash_mix(writer->unit->hash ^ lw_hash_bytes(name, strlen(name)), writer->constants++);
}

void lw_stream_add(const lw_writer *writer, uint64_t step)
{
    LLVMBuildStore(
        writer->builder,
        LLVMBuildAdd(writer->builder, lw_stream_hash(writer), lw_emit_word(writer->unit, step), ""),
        writer->hash);
}

void lw_stream_mix(const lw_writer *writer, LLVMValueRef value)
{
    const lw_unit_writer *unit = writer->unit;
    LLVMBuilderRef builder = writer->builder;
    if (LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind)
        value = LLVMBuildPtrToInt(builder, value, unit->word, "");
    value = LLVMBuildIntCast2(builder, value, unit->word, false, "");
    if (!LLVMIsConstant(value))
        value = LLVMBuildFreeze(builder, value, "");
    LLVMValueRef old = lw_stream_hash(writer),
                 operands[] = {old, old, lw_emit_word(unit, ROTATION)};
    LLVMValueRef turned = lw_emit_intrinsic(unit, "llvm.fshl", unit->word, operands, 3);
    LLVMBuildStore(builder,
                   LLVMBuildMul(builder, LLVMBuildXor(builder, turned, value, ""),
                                lw_emit_word(unit, MULTIPLIER), ""),
                   writer->hash);
}
