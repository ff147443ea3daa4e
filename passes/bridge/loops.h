/* Peeling of loops, which llvm-c has no way to ask for. */
#ifndef LINEWISE_BRIDGE_LOOPS_H
#define LINEWISE_BRIDGE_LOOPS_H

#include <llvm-c/ExternC.h>
#include <llvm-c/Types.h>
#include <stdbool.h>

LLVM_C_EXTERN_C_BEGIN

/* Peels the first `trips` off each innermost loop of a function that `is_wanted`, unless its number
 * of trips is a constant. The header is the first of a loop's blocks. */
void lw_llvm_peel_loops(LLVMValueRef function, unsigned trips,
                        bool (*is_wanted)(void *context, const LLVMBasicBlockRef *blocks,
                                          unsigned count),
                        void *context);

LLVM_C_EXTERN_C_END

#endif
