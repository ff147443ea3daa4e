/* Finds the sites of a function, and gives each its symbolic address and size. */
#ifndef LINEWISE_ANNOTATE_SITES_H
#define LINEWISE_ANNOTATE_SITES_H

#include "embed/embed.h"

#include <llvm-c/Types.h>

/* `sites` are those of one instruction. Their text lasts until the visitor returns. */
typedef void lw_site_visitor(void *context, LLVMValueRef instruction, const lw_embed_site *sites,
                             unsigned count);

/* Visits each instruction that accesses memory, in the order of the module's code. */
void lw_each_site(LLVMModuleRef module, lw_site_visitor *visit, void *context);

#endif
