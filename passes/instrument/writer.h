/* Instrumenting one module for recording: what its parts share. Private to this folder. */
#ifndef LINEWISE_INSTRUMENT_WRITER_H
#define LINEWISE_INSTRUMENT_WRITER_H

#include "instrument/emit.h"
#include "ir/each.h"
#include "ir/recorded.h"
#include "runtime/record/abi.h"

#include <stddef.h>

/* One function that is being made to record. */
typedef struct lw_writer {
    lw_unit_writer *unit;
    LLVMBuilderRef builder;
    LLVMValueRef function;
    LLVMValueRef original; /* of which it is the twin; or itself, for the outermost call */
    LLVMValueRef plain;    /* for the outermost call: what to run if there is no recorder */
    LLVMValueRef record;   /* for an entry: the variable that points at its lw_log_entry */

    LLVMValueRef frame;
    LLVMValueRef first_cursor; /* which leads to the recorder wherever control comes from */
    LLVMValueRef cursor, hash; /* allocas, until the end */
    uint64_t constants;        /* for the hash, so far */
    bool makes_calls, appends;
} lw_writer;

/* stream.c: these build at the builder's position. */

LLVMValueRef lw_stream_cursor(const lw_writer *writer);
LLVMValueRef lw_stream_hash(const lw_writer *writer);
void lw_stream_set(const lw_writer *writer, LLVMValueRef cursor, LLVMValueRef hash);
LLVMValueRef lw_stream_recorder(const lw_writer *writer, LLVMValueRef cursor);

#define LW_FIELD(writer, recorder, field)                                                          \
    lw_stream_field(writer, recorder, offsetof(lw_recorder, field))
LLVMValueRef lw_stream_field(const lw_writer *writer, LLVMValueRef recorder, uint64_t offset);

void lw_stream_append(const lw_writer *writer, LLVMValueRef value);

/* What may be longer than this is followed by a check, just before `before`. */
enum {
    LW_UNCHECKED_COPY = 256
};

void lw_stream_append_bytes(const lw_writer *writer, LLVMValueRef source, LLVMValueRef length,
                            LLVMValueRef before);

/* Starts the stream again if it is full. `before` is where the builder is. */
void lw_stream_check(const lw_writer *writer, LLVMValueRef before);

/* Puts the cursor and the hash in the recorder, which it returns; and takes them out again. */
LLVMValueRef lw_stream_save(const lw_writer *writer);
void lw_stream_load(const lw_writer *writer, LLVMValueRef recorder);

/* A constant that no other place in the program has. */
uint64_t lw_stream_constant(lw_writer *writer);
void lw_stream_add(const lw_writer *writer, uint64_t step);
void lw_stream_mix(const lw_writer *writer, LLVMValueRef value);

/* twin.c */

enum {
    LW_TWIN_EXTRAS = 2 /* the cursor and the hash, before the parameters and before the result */
};

/* Of the twin that a function has, or that a call needs. */
LLVMTypeRef lw_twin_type(const lw_unit_writer *unit, LLVMTypeRef plain);
uint64_t lw_twin_signature(const lw_unit_writer *unit, LLVMValueRef function_or_call);

/* Why a function can have no twin, or NULL if it can. */
const char *lw_twin_obstacle(LLVMValueRef function);

/* A copy with the twin's type, whose body is yet to be written. */
LLVMValueRef lw_make_twin(const lw_unit_writer *unit, LLVMValueRef function);

/* frame.c */

/* Starts the function's body, just before `first`. */
void lw_write_prologue(lw_writer *writer, LLVMValueRef first);
void lw_write_epilogue(const lw_writer *writer, LLVMValueRef exit);

/* body.c */

void lw_write_body(lw_writer *writer);

/* way.c: makes the hash tell the function's paths apart, and keeps its loops inside the stream.
 * The plan is made while the blocks are as the optimiser left them, and writing frees it. */
typedef struct lw_way lw_way;
lw_way *lw_plan_way(const lw_writer *writer);
void lw_write_way(lw_writer *writer, lw_way *plan);

/* instruction.c */

/* An instruction of the body as the optimiser left it, and what the rules said of it then. */
typedef struct lw_planned {
    LLVMValueRef instruction;
    uint32_t site;
    unsigned addresses[2], address_count;
    bool is_open_call, appends_value;
} lw_planned;

lw_planned lw_plan_instruction(LLVMValueRef original, LLVMValueRef instruction, uint32_t index);

/* No less than the bytes that an instruction appends and does not check, and 0 if it appends none.
 */
uint64_t lw_appended_bound(LLVMTargetDataRef layout, LLVMValueRef instruction);

void lw_write_instruction(lw_writer *writer, const lw_planned *planned);

/* call.c */

void lw_write_call(lw_writer *writer, const lw_planned *planned);

/* Just after the landing pad, where the builder is. */
void lw_write_landing(const lw_writer *writer, const lw_planned *planned);

#endif
