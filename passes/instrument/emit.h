/* Small pieces of IR, for every mode that instruments. */
#ifndef LINEWISE_INSTRUMENT_EMIT_H
#define LINEWISE_INSTRUMENT_EMIT_H

#include "bridge/rewrite.h"
#include "support/map.h"
#include "support/vector.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

typedef LW_VECTOR(LLVMValueRef) lw_value_list;

typedef struct lw_unit_writer {
    LLVMModuleRef module;
    LLVMContextRef context;
    LLVMTargetDataRef layout;
    LLVMBuilderRef builder;
    LLVMTypeRef byte, word, pointer;
    uint64_t hash;  /* of the embedded IR */
    lw_map twins;   /* by function */
    lw_map targets; /* by function and signature: the variable that remembers the twin */
} lw_unit_writer;

/* Embeds the module's IR, which is then free to change. */
lw_unit_writer lw_begin_unit(LLVMModuleRef module);
void lw_end_unit(lw_unit_writer *unit);

/* A declaration of one of the runtime's functions. It takes no slot in the PLT, whose table lies
 * just before the program's variables. */
LLVMValueRef lw_runtime_function(const lw_unit_writer *unit, const char *name, LLVMTypeRef type);

/* These build at the builder's position. */

LLVMValueRef lw_emit_call(LLVMBuilderRef builder, LLVMValueRef function, LLVMValueRef *arguments,
                          unsigned count);

LLVMValueRef lw_emit_word(const lw_unit_writer *unit, uint64_t value);
LLVMValueRef lw_emit_global(const lw_unit_writer *unit, LLVMValueRef value, const char *name);
LLVMValueRef lw_emit_intrinsic(const lw_unit_writer *unit, const char *name, LLVMTypeRef overload,
                               LLVMValueRef *arguments, unsigned count);

/* The address of one of the runtime's variables, and of a thread-local one. */
LLVMValueRef lw_emit_import(const lw_unit_writer *unit, const char *name);
LLVMValueRef lw_emit_thread_local(const lw_unit_writer *unit, const char *name);
LLVMValueRef lw_emit_stack_pointer(const lw_unit_writer *unit);

/* Calls the runtime, in a way that costs the code around it no registers. */
LLVMValueRef lw_emit_runtime_call(const lw_unit_writer *unit, const char *name, LLVMTypeRef result,
                                  LLVMValueRef *arguments, unsigned count);

/* What a call's result can first be used by, or NULL if nothing may follow it. */
LLVMValueRef lw_after_call(LLVMValueRef call);

/* Goes on in a block that runs, rarely, if `condition` holds. lw_emit_rejoin() ends it. */
typedef struct lw_detour {
    LLVMBasicBlockRef from, rest;
} lw_detour;

lw_detour lw_emit_detour(const lw_unit_writer *unit, LLVMValueRef condition, LLVMValueRef before);

/* Returns `usual`, or `unusual` if the detour was taken. Both may be NULL. */
LLVMValueRef lw_emit_rejoin(const lw_unit_writer *unit, lw_detour detour, LLVMValueRef usual,
                            LLVMValueRef unusual);

#endif
