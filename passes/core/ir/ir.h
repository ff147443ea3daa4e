/* What LLVM IR means, as terms: constants, and the instructions and intrinsics that have no effect.
 *
 * Where LLVM allows several results we give one of them: undef and poison are zero, `freeze` is its
 * operand, and flags such as `nsw` and `fast` change nothing. */
#ifndef LINEWISE_IR_IR_H
#define LINEWISE_IR_IR_H

#include "support/arena.h"
#include "term/term.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

/* A value of any type, in parts of at most 64 bits: the limbs of a number from the lowest, all but
 * the last 64 bits wide; the lanes of a vector; the fields of an aggregate. */
typedef struct lw_ir_value {
    lw_term **parts; /* NULL if we cannot express the value */
    unsigned count;
} lw_ir_value;

typedef struct lw_ir_reader {
    lw_terms *terms;
    lw_arena *arena; /* holds the values' lists of parts */
    LLVMTargetDataRef layout;
    /* The value of an operand that is an argument, an instruction, a global or a block address. */
    lw_ir_value (*leaf)(void *context, LLVMValueRef operand);
    void *context;
} lw_ir_reader;

/* The value of an operand: a constant is worked out, and the rest come from `leaf`. */
lw_ir_value lw_ir_operand(const lw_ir_reader *reader, LLVMValueRef operand);

/* What an instruction computes from its operands. It has no parts if the instruction is a phi, or
 * has an effect, or is one that we do not know. */
lw_ir_value lw_ir_result(const lw_ir_reader *reader, LLVMValueRef instruction);

/* The condition under which an instruction is undefined behaviour, as a division by zero is.
 * NULL if that depends on an operand that we cannot express. */
lw_term *lw_ir_trap_condition(const lw_ir_reader *reader, LLVMValueRef instruction);

/* What an `atomicrmw` stores, given what it loaded. */
lw_ir_value lw_ir_atomic_update(const lw_ir_reader *reader, LLVMValueRef instruction,
                                lw_ir_value loaded);

/* For callers that only deal in scalars: the term of an instruction or a constant, or NULL if it
 * has none of one part. `leaf` is as above, and may give NULL; it is not asked about wider values.
 */
lw_term *lw_ir_scalar(lw_terms *terms, LLVMTargetDataRef layout, LLVMValueRef value,
                      lw_term *(*leaf)(void *context, LLVMValueRef operand), void *context);

/* The width of an integer, pointer or floating-point type of at most 64 bits; otherwise 0. */
unsigned lw_ir_scalar_width(LLVMTargetDataRef layout, LLVMTypeRef type);

/* The name of the intrinsic that an instruction calls, without "llvm." and the types: "memcpy",
 * "masked.load". NULL for any other instruction. */
const char *lw_ir_intrinsic(LLVMValueRef instruction);

#endif
