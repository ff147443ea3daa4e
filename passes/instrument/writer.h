/* Instrumenting one module for recording: what its parts share. Private to this folder. */
#ifndef LINEWISE_INSTRUMENT_WRITER_H
#define LINEWISE_INSTRUMENT_WRITER_H

#include "bridge/rewrite.h"
#include "ir/recorded.h"
#include "runtime/record/abi.h"
#include "support/map.h"
#include "support/vector.h"

#include <stddef.h>

typedef LW_VECTOR(LLVMValueRef) lw_value_list;

typedef struct lw_unit_writer {
    LLVMModuleRef module;
    LLVMContextRef context;
    LLVMTargetDataRef layout;
    LLVMBuilderRef builder;
    LLVMTypeRef byte, word, pointer;
    uint64_t hash;  /* of the embedded IR */
    lw_map twins;   /* by function */
    lw_map targets; /* a function → the variable that remembers its twin, or that it has none */
} lw_unit_writer;

/* One function that is being made to record. */
typedef struct lw_writer {
    lw_unit_writer *unit;
    LLVMBuilderRef builder;
    LLVMValueRef function;
    LLVMValueRef original; /* of which it is the twin; or itself, for the outermost call */
    LLVMValueRef plain;    /* for the outermost call: what to run if there is no recorder */
    LLVMValueRef record;   /* for an entry: the variable that points at its lw_log_entry */

    LLVMValueRef recorder, frame, outer_recorder;
    LLVMValueRef cursor, hash; /* allocas, until the end */
    uint64_t constants;        /* for the hash, so far */
    bool makes_calls;
} lw_writer;

/* emit.c: these build at the builder's position. */

LLVMValueRef lw_emit_word(const lw_unit_writer *unit, uint64_t value);
LLVMValueRef lw_emit_global(const lw_unit_writer *unit, LLVMValueRef value, const char *name);
LLVMValueRef lw_emit_intrinsic(const lw_unit_writer *unit, const char *name, LLVMTypeRef overload,
                               LLVMValueRef *arguments, unsigned count);

/* The address of one of the runtime's thread-local pointers. */
LLVMValueRef lw_emit_thread_local(const lw_unit_writer *unit, const char *name);

/* Calls the runtime, in a way that costs the code around it no registers. */
LLVMValueRef lw_emit_runtime_call(const lw_unit_writer *unit, const char *name, LLVMTypeRef result,
                                  LLVMValueRef *arguments, unsigned count);

/* Goes on in a block that runs, rarely, if `condition` holds. lw_emit_rejoin() ends it. */
typedef struct lw_detour {
    LLVMBasicBlockRef from, rest;
} lw_detour;

lw_detour lw_emit_detour(const lw_unit_writer *unit, LLVMValueRef condition, LLVMValueRef before);

/* Returns `usual`, or `unusual` if the detour was taken. Both may be NULL. */
LLVMValueRef lw_emit_rejoin(const lw_unit_writer *unit, lw_detour detour, LLVMValueRef usual,
                            LLVMValueRef unusual);

/* stream.c: the same. */

#define LW_FIELD(writer, field) lw_stream_field(writer, offsetof(lw_recorder, field))
LLVMValueRef lw_stream_field(const lw_writer *writer, uint64_t offset);

void lw_stream_append(const lw_writer *writer, LLVMValueRef value);
void lw_stream_append_bytes(const lw_writer *writer, LLVMValueRef source, LLVMValueRef length);

/* Starts the stream again if it is full. `before` is where the builder is. */
void lw_stream_check(const lw_writer *writer, LLVMValueRef before);

/* Checks, and puts the cursor and the hash in the recorder; and takes them out again. */
void lw_stream_save(const lw_writer *writer, LLVMValueRef before);
void lw_stream_load(const lw_writer *writer);

/* A constant that no other place in the program has. */
uint64_t lw_stream_constant(lw_writer *writer);
void lw_stream_add(const lw_writer *writer, uint64_t step);
void lw_stream_mix(const lw_writer *writer, LLVMValueRef value);

/* frame.c */

/* Starts the function's body, just before `first`. */
void lw_write_prologue(lw_writer *writer, LLVMValueRef first);
void lw_write_epilogue(const lw_writer *writer, LLVMValueRef exit);

/* body.c */

/* Why a function can have no twin, or NULL if it can. */
const char *lw_twin_obstacle(LLVMValueRef function);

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

/* No less than the bytes that an instruction appends, and 0 if it appends none. */
uint64_t lw_appended_bound(LLVMTargetDataRef layout, LLVMValueRef instruction);

void lw_write_instruction(lw_writer *writer, const lw_planned *planned);

#endif
