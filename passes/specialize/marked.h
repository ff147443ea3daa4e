/* The pass linewise-specialize. */
#ifndef LINEWISE_SPECIALIZE_MARKED_H
#define LINEWISE_SPECIALIZE_MARKED_H

#include <llvm-c/ExternC.h>
#include <llvm-c/Types.h>
#include <stdbool.h>

LLVM_C_EXTERN_C_BEGIN

/* The marks of <linewise/specialize.h>, for source that does not include it. */
#define LW_SPECIALIZE_MACROS                                                                       \
    "#ifndef LINEWISE_SPECIALIZE\n"                                                                \
    "#define LINEWISE_SPECIALIZE __attribute__((annotate(\"linewise-specialize\")))\n"             \
    "#endif\n"                                                                                     \
    "#define LINEWISE_OPAQUE __attribute__((annotate(\"linewise-opaque\")))\n"                     \
    "#define LINEWISE_PURE __attribute__((annotate(\"linewise-pure\")))\n"                         \
    "#define LINEWISE_BOUND(trips) __attribute__((annotate(\"linewise-bound=\" #trips)))\n"        \
    "#define LINEWISE_PRIVATE __attribute__((annotate(\"linewise-private\")))\n"

/* Redirects each call of a LINEWISE_SPECIALIZE function that has constant arguments to a copy for
 * them, and says in remarks what came of it. Returns whether the module has changed. */
bool lw_specialize_marked(LLVMModuleRef module);

LLVM_C_EXTERN_C_END

#endif
