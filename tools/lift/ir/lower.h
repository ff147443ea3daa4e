/* Lowering a stretch of a function to a block: what the families of instructions share. */
#ifndef LINEWISE_LIFT_IR_LOWER_H
#define LINEWISE_LIFT_IR_LOWER_H

#include "lift/block.h"
#include "lift/ir/body.h"

typedef struct lw_ir_lowering {
    lw_ir_program *program;
    lw_ir_symbol *function;
    lw_block_builder *block;
    lw_terms *terms;
    lw_ir_reader reader;
    lw_map values;            /* an instruction lowered in this block → its lw_ir_value */
    const lw_ir_step *step;   /* the one being lowered */
    LLVMValueRef instruction; /* of that step */
} lw_ir_lowering;

typedef enum lw_ir_outcome {
    LW_IR_GOES_ON,
    LW_IR_ENDS_BLOCK,
    LW_IR_NOT_KNOWN, /* the path ends as incomplete, at this instruction */
} lw_ir_outcome;

/* What lowers an operation that has an effect. It is called only if we can express every operand
 * that is a value, and the result. */
typedef struct lw_ir_effect {
    const char *name; /* as lw_llvm_operation() gives it; NULL ends a table */
    lw_ir_outcome (*lower)(lw_ir_lowering *lowering);
} lw_ir_effect;

extern const lw_ir_effect lw_ir_control_effects[], lw_ir_memory_effects[], lw_ir_call_effects[],
    lw_ir_vararg_effects[], lw_ir_exception_effects[], lw_ir_intrinsic_effects[];

/* lower.c */

void lw_ir_lift(lw_program *program, lw_location location, lw_block_builder *block);

/* Lowers the current instruction as the code alone says. */
lw_ir_outcome lw_ir_lower_instruction(lw_ir_lowering *lowering);

/* An operand of the current instruction, and one that is a scalar. */
lw_ir_value lw_ir_value_at(lw_ir_lowering *lowering, unsigned operand);
lw_term *lw_ir_term_at(lw_ir_lowering *lowering, unsigned operand);
LLVMTypeRef lw_ir_type_at(const lw_ir_lowering *lowering, unsigned operand);

/* Gives the current instruction its value. */
lw_ir_outcome lw_ir_define(lw_ir_lowering *lowering, lw_ir_value value);
lw_ir_outcome lw_ir_define_term(lw_ir_lowering *lowering, lw_term *value);

/* Makes a step the current one. */
void lw_ir_seek(lw_ir_lowering *lowering, uint32_t step);
lw_location lw_ir_location(const lw_ir_lowering *lowering, uint64_t offset);

/* The location of the step after the current one, and of one of the current one's edges. */
lw_location lw_ir_next(const lw_ir_lowering *lowering);
lw_location lw_ir_edge(const lw_ir_lowering *lowering, unsigned edge);

/* The location that passes the exception in LW_IR_SLOT_EXCEPTION to the caller. */
lw_location lw_ir_unwinding(const lw_ir_lowering *lowering);

static inline lw_term *lw_ir_word(const lw_ir_lowering *lowering, uint64_t value)
{
    return lw_const(lowering->terms, value, 64);
}

static inline lw_term *lw_ir_slot(const lw_ir_lowering *lowering, uint32_t slot)
{
    return lw_block_get(lowering->block, slot, 64);
}

static inline lw_term *lw_ir_plus(const lw_ir_lowering *lowering, lw_term *address, uint64_t offset)
{
    return lw_binary_const(lowering->terms, LW_OP_ADD, address, offset);
}

/* control.c */

lw_term *lw_ir_code_address(const lw_ir_lowering *lowering, lw_location location);

/* Where a terminator goes to reach a successor. */
lw_location lw_ir_successor(const lw_ir_lowering *lowering, unsigned successor);

/* Sets the phis of a successor, and makes the last of them the current step. */
lw_ir_outcome lw_ir_set_phis(lw_ir_lowering *lowering, unsigned successor);

/* memory.c */

/* The address `distance` below another, rounded down to `alignment`. */
lw_term *lw_ir_below(const lw_ir_lowering *lowering, lw_term *address, lw_term *distance,
                     uint64_t alignment);

/* The address of what has a place in the frame; otherwise NULL. */
lw_term *lw_ir_frame_address(const lw_ir_lowering *lowering, const void *key);

/* Stores a value by an access of its own. */
void lw_ir_write(lw_ir_lowering *lowering, lw_access_kind kind, lw_term *address, LLVMTypeRef type,
                 lw_ir_value value);

/* call.c */

void lw_ir_prologue(lw_ir_lowering *lowering);

/* A value that was passed in the slots from `first` up. */
lw_ir_value lw_ir_receive(lw_ir_lowering *lowering, uint32_t first, LLVMTypeRef type);

/* Returns from the function. */
void lw_ir_return(lw_ir_lowering *lowering, lw_ir_value result);

/* Lowers one of a call's own edges. */
lw_ir_outcome lw_ir_after_call(lw_ir_lowering *lowering, unsigned edge);

/* varargs.c: lays out the current call's variadic arguments, and gives the stack below them. */
lw_term *lw_ir_pass_varargs(lw_ir_lowering *lowering, uint32_t window);

/* assembly.c: lowers a call to inline assembly. */
lw_ir_outcome lw_ir_assembly(lw_ir_lowering *lowering);

/* The same, if it is assembly that we know. */
bool lw_ir_pass_through(lw_ir_lowering *lowering);

/* intrinsics.c: if the current instruction becomes a call to libm, ends the path for that code. */
bool lw_ir_stop_at_library(lw_ir_lowering *lowering);

/* recorded.c: for a program that is for recordings, what takes the place of the usual. */

void lw_ir_recorded_prologue(lw_ir_lowering *lowering);
lw_ir_outcome lw_ir_recorded_instruction(lw_ir_lowering *lowering);
lw_ir_value lw_ir_recorded_load(lw_ir_lowering *lowering, lw_term *address, LLVMTypeRef type,
                                lw_ir_value value);

/* Where the current call goes, and what happens when it has ended, and when it has returned. */
lw_term *lw_ir_recorded_callee(lw_ir_lowering *lowering, lw_term *callee);
void lw_ir_recorded_ending(lw_ir_lowering *lowering);
lw_ir_value lw_ir_recorded_result(lw_ir_lowering *lowering, lw_ir_value result);

/* Lowers an offset that is neither an instruction nor an edge. */
void lw_ir_recorded_place(lw_ir_lowering *lowering, uint64_t offset);

/* runtime.c */

/* Stands in for the functions that throw and catch, unless the program defines them. */
void lw_ir_model_runtime(lw_ir_program *program);
void lw_ir_lower_model(lw_ir_lowering *lowering, uint64_t offset);

/* Passes the exception to the caller. */
void lw_ir_unwind(lw_ir_lowering *lowering, lw_term *exception);

/* The words that we keep in front of an exception. */
typedef enum lw_ir_header {
    LW_IR_HEADER_TYPE = 1,
    LW_IR_HEADER_DESTRUCTOR,
    LW_IR_HEADER_CAUGHT_AS, /* what the handler receives */
    LW_IR_HEADER_HANDLERS,  /* how many are running; negated by a rethrow */
    LW_IR_HEADER_OUTER,     /* the exception that was being handled before */
} lw_ir_header;

lw_term *lw_ir_header_get(lw_ir_lowering *lowering, lw_term *exception, lw_ir_header word);
void lw_ir_header_set(lw_ir_lowering *lowering, lw_term *exception, lw_ir_header word,
                      lw_term *value);

#endif
