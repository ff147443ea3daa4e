/* Gives each memory access in a module a site id and a symbolic address, and changes no code. */
#ifndef LINEWISE_ANNOTATE_ANNOTATE_H
#define LINEWISE_ANNOTATE_ANNOTATE_H

#include <llvm-c/ExternC.h>
#include <llvm-c/Types.h>
#include <stdbool.h>

LLVM_C_EXTERN_C_BEGIN

/* Attaches `!linewise.site !{!"function", i32 number, !"access", !"address", !"size"}` to each
 * instruction that accesses memory. A copy has the last four twice, for its read and its write. */
void lw_attach_sites(LLVMModuleRef module);

/* Puts the IR and the site table of `source` into the object file of `target`, which is the same
 * module or an earlier state of it. Returns the hash of the bitcode. */
uint64_t lw_embed_module(LLVMModuleRef source, LLVMModuleRef target);

/* Has the module's frame go into LW_EMBED_KERNEL_SECTION. */
void lw_mark_as_kernel(LLVMModuleRef module);

/* Lets the module's frame reach the assembler through the empty `file`, which is faster. Only for a
 * module that this process will assemble while the file is open, and will not write as IR. */
void lw_lend_file(LLVMModuleRef module, int file);

bool lw_has_embedded_module(LLVMModuleRef module);

LLVM_C_EXTERN_C_END

#endif
