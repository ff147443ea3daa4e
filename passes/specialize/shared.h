/* What the partial evaluator shares with pruning. */
#ifndef LINEWISE_SPECIALIZE_SHARED_H
#define LINEWISE_SPECIALIZE_SHARED_H

#include "specialize/report.h"

#include <llvm-c/Core.h>

/* NULL unless the user has declared it. A variable's entry is NAME=VALUE or NAME. */
const lw_known_file *lw_declared_file(const lw_configuration *configuration, const char *path);
const char *lw_declared_variable(const lw_configuration *configuration, const char *name);

/* Whether open() and fopen() give the file as it is, from its start. */
bool lw_flags_only_read(uint64_t flags);
bool lw_mode_only_reads(const char *mode);

/* A call of a function of runtime/guard. */
LLVMValueRef lw_build_runtime_call(LLVMBuilderRef builder, const char *name, LLVMTypeRef result,
                                   LLVMValueRef *arguments, unsigned count);

/* The reason must last as long as the report. */
void lw_add_loss(lw_specialize_report *report, LLVMValueRef instruction, const char *reason,
                 lw_remedy remedy, const char *subject);

double pe_processor_seconds(void);

#endif
