/* A module says itself in which mode it is to be instrumented, since under -save-temps another
 * process does that. */
#ifndef LINEWISE_INSTRUMENT_REQUEST_H
#define LINEWISE_INSTRUMENT_REQUEST_H

#include "support/mode.h"

#include <llvm-c/ExternC.h>
#include <llvm-c/Types.h>

LLVM_C_EXTERN_C_BEGIN

void lw_request_mode(LLVMModuleRef module, lw_mode mode);
lw_mode lw_requested_mode(LLVMModuleRef module);

/* Whether the runtime exists for the module's target. */
bool lw_can_instrument(LLVMModuleRef module);

LLVM_C_EXTERN_C_END

#endif
