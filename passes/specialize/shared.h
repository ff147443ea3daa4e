/* What the partial evaluator shares with pruning and unfolding. */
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

/* Where the next variadic argument of each kind goes on x86-64: offsets into the ABI's register
 * save area, which we follow with the stack. */
typedef struct lw_argument_cursor {
    uint64_t integers, floats, stack;
} lw_argument_cursor;

enum {
    LW_FLOAT_REGISTERS = 6 * 8,
    LW_STACK_ARGUMENTS = LW_FLOAT_REGISTERS + 8 * 16,
};

#define LW_FIRST_ARGUMENT ((lw_argument_cursor){0, LW_FLOAT_REGISTERS, LW_STACK_ARGUMENTS})

/* The type is NULL for an argument that is copied to the stack. */
uint64_t lw_place_argument(lw_argument_cursor *cursor, LLVMTypeRef type, uint64_t size,
                           uint64_t alignment);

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

double pe_processor_seconds(void);

#endif
