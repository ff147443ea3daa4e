/* --mode=record. Every function keeps its code, and gains a twin that also records what it does.
 * Only an entry function calls twins, so the rest of the program runs as it would without us. */
#ifndef LINEWISE_INSTRUMENT_RECORD_H
#define LINEWISE_INSTRUMENT_RECORD_H

#include <llvm-c/ExternC.h>
#include <llvm-c/Types.h>
#include <stdbool.h>

LLVM_C_EXTERN_C_BEGIN

/* What `__attribute__((annotate(...)))` says of an entry function. */
#define LW_ENTRY_ANNOTATION "linewise.entry"

/* Before the optimiser: keeps it from inlining, merging or removing calls of entry functions. */
void lw_record_protect_entries(LLVMModuleRef module);

/* After the optimiser: embeds the IR, and instruments it. `refuse` hears of what cannot be. */
void lw_record_instrument(LLVMModuleRef module, void (*refuse)(LLVMModuleRef, const char *why));

LLVM_C_EXTERN_C_END

#endif
