/* A function made ready for lowering: its instructions numbered, and its values given slots and
 * places in its frame.
 *
 * An offset in a function's region is first the number of an instruction. After those comes one
 * place that passes an exception to the caller, and then the edges: the ways out of instructions
 * that have work to do before the next one, such as setting phis or taking a call's result. */
#ifndef LINEWISE_LIFT_IR_BODY_H
#define LINEWISE_LIFT_IR_BODY_H

#include "lift/ir/program.h"

/* The calling convention. These slots, and those of arguments and results, are 64 bits wide. */
enum {
    LW_IR_SLOT_STACK,     /* the lowest address in use */
    LW_IR_SLOT_COUNT,     /* of the parts of the arguments or the result, or LW_IR_UNWINDING */
    LW_IR_SLOT_TOP,       /* of the frame */
    LW_IR_SLOT_VARARGS,   /* the variadic arguments on the stack; those in registers lie below */
    LW_IR_SLOT_REGISTERS, /* how many the named arguments took: general, and vector << 32 */
    LW_IR_SLOT_AWAITED,   /* 1 if some caller has a landing pad */
    LW_IR_SLOT_EXCEPTION,
    LW_IR_SLOT_VALUES, /* the arguments, and on return the result */
};

#define LW_IR_UNWINDING UINT64_MAX
#define LW_IR_ALL_REGISTERS UINT64_MAX

enum {
    LW_IR_STACK_ALIGNMENT = 16
};

/* An instruction. */
typedef struct lw_ir_step {
    LLVMValueRef instruction;
    const char *file;
    uint32_t line;
    uint32_t segment;    /* steps of one segment are always lowered together */
    uint32_t slot;       /* of its value's first part; 0 if no other segment needs it */
    uint32_t first_edge; /* its edges are those of a call, if it is one, and then its successors */
} lw_ir_step;

/* The edges of a call. */
enum {
    LW_IR_EDGE_ENDED, /* by returning or by throwing */
    LW_IR_EDGE_RETURNED,
    LW_IR_CALL_EDGES
};

typedef struct lw_ir_body {
    LW_VECTOR(lw_ir_step) steps;
    LW_VECTOR(uint32_t) edges; /* the step that each leaves */
    uint32_t argument_parts, slot_count;
    LW_VECTOR(struct lw_frame_variable) variables;
    lw_frame frame;
    uint64_t frame_size, frame_alignment;
    lw_map depth_of; /* an alloca, or the use of a byval argument → its distance below the top */
} lw_ir_body;

/* Sets the symbol's `body`, unless it has one. The function's debug info does not outlast this:
 * `inspect`, if given, is the last to see it. */
bool lw_ir_read_body(lw_ir_program *program, lw_ir_symbol *symbol, void (*inspect)(void *context),
                     void *context, lw_error *error);
void lw_ir_body_free(lw_ir_body *body);

/* The number of an instruction's step, or the first slot of an argument. */
static inline uint32_t lw_ir_number(const lw_ir_program *program, LLVMValueRef value)
{
    return (uint32_t)lw_map_get(&program->number_of, (uintptr_t)value);
}

static inline uint32_t lw_ir_block_start(const lw_ir_program *program, LLVMBasicBlockRef block)
{
    return lw_ir_number(program, LLVMGetFirstInstruction(block));
}

#endif
