/* Changes to a module and entries in a report, as the evaluator, pruning and unfolding make them.
 */
#ifndef LINEWISE_SPECIALIZE_SHARED_H
#define LINEWISE_SPECIALIZE_SHARED_H

#include "specialize/report.h"

#include <llvm-c/Core.h>

/* The pipeline is written as for `opt`. */
void lw_run_passes(LLVMModuleRef module, const char *passes);

/* A private global, which may be merged with an equal one. */
LLVMValueRef lw_add_constant(LLVMModuleRef module, LLVMValueRef contents);

/* A call of a function of runtime/guard. */
LLVMValueRef lw_build_runtime_call(LLVMBuilderRef builder, const char *name, LLVMTypeRef result,
                                   LLVMValueRef *arguments, unsigned count);

/* The reason must last as long as the report. */
void lw_add_loss(lw_specialize_report *report, LLVMValueRef instruction, const char *reason,
                 lw_remedy remedy, const char *subject);

double lw_processor_seconds(void);

#endif
