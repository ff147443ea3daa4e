/* What a module still says about its source: the names of parameters, and annotations. */
#ifndef LINEWISE_IR_SOURCE_H
#define LINEWISE_IR_SOURCE_H

#include "bridge/debug.h"

/* Fills in, for each argument, the parameter of the source that it carries, or a piece of one. The
 * array is zeroed, and stays so for an argument that debug info says nothing about. */
void lw_ir_bind_arguments(LLVMValueRef function, lw_llvm_binding *arguments);

/* Visits each global that has `__attribute__((annotate(text)))`. */
void lw_ir_each_annotation(LLVMModuleRef module,
                           void (*visit)(void *context, LLVMValueRef global, const char *text),
                           void *context);

#endif
