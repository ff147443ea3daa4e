/* The terms of one function's integers and pointers, whichever path leads to them.
 *
 * A symbol stands for the latest value of an argument, a global, a load or another instruction, or
 * for the trips that a loop has finished. Blocks are given in reverse postorder, so that only phis
 * meet an operand that has no term yet. Only what an address or a size needs is evaluated. */
#ifndef LINEWISE_ANNOTATE_VALUES_H
#define LINEWISE_ANNOTATE_VALUES_H

#include "annotate/symbols.h"
#include "bridge/flow.h"
#include "embed/embed.h"

#include <llvm-c/Target.h>

typedef struct lw_values {
    lw_symbols symbols;
    LLVMTargetDataRef layout;
    lw_map needed;                      /* the instructions to evaluate */
    LW_VECTOR(LLVMValueRef) unexplored; /* those of them whose inputs are not yet marked */
    lw_map term_of;                     /* by value */
    lw_map finished;                    /* the blocks that have been evaluated */
    LW_VECTOR(uint32_t) weights; /* by term id: how many operations the term takes to write */
    lw_map slot_of;              /* from an alloca to its place in `slots`, plus 1 */
    LW_VECTOR(struct lw_slot) slots;
    lw_llvm_dominators *dominators; /* made on first use */
} lw_values;

/* `values` must not move afterwards. */
void lw_values_init(lw_values *values, LLVMValueRef function);
void lw_values_free(lw_values *values);

/* Says, before any block is evaluated, that the term of `operand` will be asked for. */
void lw_values_need(lw_values *values, LLVMValueRef operand);
bool lw_values_is_needed(const lw_values *values, LLVMValueRef instruction);

/* The term of an operand, or NULL if it is neither an integer of up to 64 bits nor a pointer. */
lw_term *lw_values_get(lw_values *values, LLVMValueRef operand);

/* Gives `instruction` a term, unless that is NULL or too long to read: then it is an unknown. */
void lw_values_set(lw_values *values, LLVMValueRef instruction, lw_term *term);

/* For an instruction that does not access memory. */
void lw_values_compute(lw_values *values, LLVMValueRef instruction);

/* The width of the term of `value`, or 0 if it has none. */
unsigned lw_values_width(const lw_values *values, LLVMValueRef value);

/* phis.c: gives terms to the phis of a block. */
void lw_values_enter(lw_values *values, LLVMBasicBlockRef block);
void lw_values_leave(lw_values *values, LLVMBasicBlockRef block);

/* memory.c: for an instruction that accesses memory, whose first site is `site`. */
void lw_values_access(lw_values *values, LLVMValueRef instruction, const lw_embed_site *site);

/* Marks as needed the values that `load` may give back from a local variable. */
void lw_values_need_stored(lw_values *values, LLVMValueRef load);

#endif
