/* --mode=cache and --mode=sharing, which watch a whole program: its accesses, the objects that it
 * makes, and how its threads wait for each other. */
#ifndef LINEWISE_WATCH_WATCH_H
#define LINEWISE_WATCH_WATCH_H

#include "support/mode.h"

#include <llvm-c/ExternC.h>
#include <llvm-c/Types.h>

LLVM_C_EXTERN_C_BEGIN

/* After the optimiser: embeds the IR, and instruments it. */
void lw_watch_instrument(LLVMModuleRef module, lw_mode mode);

LLVM_C_EXTERN_C_END

#endif
