/* What a recorded call appends to its stream. The pass that writes the stream and the lifter that
 * reads it both ask here, about the same IR. Everything is packed, as memory would hold it:
 *
 *   a function starts    the address of each `byval` parameter; if it is an entry, its arguments
 *   before an access     its addresses, but for those that are a constant away from a known one
 *   before a copy        also the first LW_IR_MOST_COPIED bytes of its source
 *   after an instruction its value, if the code alone does not tell it: a load's, an alloca's
 *   before an open call  the address of the callee's twin, or LW_RECORD_NO_TWIN if it has none
 *   after a gap          its site, in four bytes, and then its result
 *   at a landing pad     the same
 *
 * Branches append nothing: the values decide them. */
#ifndef LINEWISE_IR_RECORDED_H
#define LINEWISE_IR_RECORDED_H

#include "ir/value.h"

/* Attributes of functions in the embedded IR. */
#define LW_IR_ENTRY_ATTRIBUTE "linewise-entry"
#define LW_IR_TWIN_ATTRIBUTE "linewise-twin" /* it has a twin that records what it does */

enum {
    LW_IR_MOST_COPIED = 1 << 17
};

bool lw_ir_has_attribute(LLVMValueRef function, const char *name);

/* Whether an instruction calls a function, and not an intrinsic or inline assembly. */
bool lw_ir_is_call(LLVMValueRef instruction);

/* Whether it is not known until the program runs which code a call reaches. */
bool lw_ir_is_open_call(LLVMValueRef instruction);

/* Whether every definition of a global means the same, as with a C++ inline function. */
bool lw_ir_is_one_definition(LLVMValueRef global);

/* Names the instruction that has `index` others before it in its function. */
uint32_t lw_ir_site(LLVMValueRef function, uint32_t index);

/* Sets `operands` to those whose addresses an instruction appends, and returns how many. */
unsigned lw_ir_recorded_addresses(LLVMValueRef instruction, unsigned operands[2]);

/* Whether the instruction copies memory from operand 1 to operand 0, by the length in operand 2. */
bool lw_ir_is_copy(LLVMValueRef instruction);

/* The arguments of a call that are not variadic, and the bytes that it copies for one of them. */
unsigned lw_ir_fixed_arguments(LLVMValueRef instruction);
uint64_t lw_ir_copied_size(LLVMTargetDataRef layout, LLVMValueRef call, unsigned argument);

/* Whether a load, an `atomicrmw` or a `cmpxchg` appends what it read. */
bool lw_ir_records_load(LLVMValueRef instruction);

/* Whether it is assembly or an intrinsic whose result, if it has one, is appended. */
bool lw_ir_is_opaque(LLVMValueRef instruction);

/* The bytes that a value of `type` takes in a stream; 0 if such values are not appended. */
uint64_t lw_ir_recorded_size(LLVMTargetDataRef layout, LLVMTypeRef type);

/* Visits a module's functions, variables, aliases and ifuncs: start with NULL. A unit's table of
 * addresses is in this order, without the reserved ones, and ends with the twins. */
LLVMValueRef lw_ir_global_after(LLVMModuleRef module, LLVMValueRef previous);

/* Intrinsics, and lists such as llvm.used. */
bool lw_ir_is_reserved(LLVMValueRef global);

const char *lw_ir_name_of(LLVMValueRef value);

#endif
