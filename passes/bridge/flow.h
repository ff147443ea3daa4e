/* A function's control-flow graph: an order of its blocks, and dominance. */
#ifndef LINEWISE_BRIDGE_FLOW_H
#define LINEWISE_BRIDGE_FLOW_H

#include <llvm-c/ExternC.h>
#include <llvm-c/Types.h>
#include <stdbool.h>

LLVM_C_EXTERN_C_BEGIN

/* Visits the blocks in reverse postorder, so each after those that dominate it, and then the
 * unreachable ones. */
void lw_llvm_each_block(LLVMValueRef function,
                        void (*visit)(void *context, LLVMBasicBlockRef block), void *context);

typedef struct lw_llvm_dominators lw_llvm_dominators;

lw_llvm_dominators *lw_llvm_dominators_new(LLVMValueRef function);
void lw_llvm_dominators_free(lw_llvm_dominators *dominators);

/* Whether every path from the entry to `later` goes through `earlier`. */
bool lw_llvm_dominates(const lw_llvm_dominators *dominators, LLVMBasicBlockRef earlier,
                       LLVMBasicBlockRef later);

LLVM_C_EXTERN_C_END

#endif
