/* What may run, or touch a whole program's data, besides `main` and before it. */
#ifndef LINEWISE_SPECIALIZE_SURROUNDINGS_H
#define LINEWISE_SPECIALIZE_SURROUNDINGS_H

#include <llvm-c/Types.h>
#include <stdbool.h>

/* Whether the inputs have the definition, and not just a copy of a library's. */
bool lw_is_defined(LLVMValueRef global);

/* Whether the C library that we run with has a symbol. */
bool lw_is_in_c_library(const char *name);

/* Whether a definition other than `main` is visible to the linker. The lists of constructors and of
 * what is marked as used are. */
bool lw_is_used_outside(LLVMValueRef global, LLVMValueRef main);

/* Whether a constructor takes `argv`, which it may then give to a thread. */
bool lw_shares_arguments(LLVMModuleRef module);

#endif
