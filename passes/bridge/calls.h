/* What llvm-c lacks for moving code between functions: the effects of calls, and their copies. */
#ifndef LINEWISE_BRIDGE_CALLS_H
#define LINEWISE_BRIDGE_CALLS_H

#include <llvm-c/ExternC.h>
#include <llvm-c/Types.h>
#include <stdbool.h>

LLVM_C_EXTERN_C_BEGIN

typedef struct lw_llvm_effects {
    bool reads, writes;
    bool captures; /* keeps or returns a pointer */
} lw_llvm_effects;

/* What a call may do through one of its arguments, and to the memory that it finds by itself. */
lw_llvm_effects lw_llvm_argument_effects(LLVMValueRef call, unsigned argument);
lw_llvm_effects lw_llvm_other_effects(LLVMValueRef call);

/* Whether the linker may replace the definition with one that means something else. */
bool lw_llvm_is_interposable(LLVMValueRef global);

bool lw_llvm_has_labels(LLVMValueRef function);

/* A call like `original`, to `callee`. With an `unwind` block it is an invoke. Arguments beyond the
 * original's are for a callee with more parameters. */
LLVMValueRef lw_llvm_build_call_like(LLVMBuilderRef builder, LLVMValueRef original,
                                     LLVMValueRef callee, LLVMValueRef *arguments, unsigned count,
                                     LLVMBasicBlockRef normal, LLVMBasicBlockRef unwind);

/* A static function with no body, named with `suffix`, that is called and compiled as `function` is
 * but for `pointers` more parameters. It has a debug scope of its own. */
LLVMValueRef lw_llvm_declare_like(LLVMValueRef function, const char *suffix, unsigned pointers);

/* Drops the metadata that would be wrong on one of several copies of an instruction. */
void lw_llvm_drop_scoped_metadata(LLVMValueRef instruction);

/* An optimisation remark of the pass linewise-specialize, for -Rpass or else -Rpass-missed. */
void lw_llvm_remark(LLVMValueRef instruction, const char *text);
void lw_llvm_remark_missed(LLVMValueRef instruction, const char *text);

/* Keeps the optimiser from removing a global, or assuming that it sees every use. */
void lw_llvm_pin(LLVMValueRef global);

/* Lets the module's code go into a shared library, however it was compiled. */
void lw_llvm_make_position_independent(LLVMModuleRef module);

LLVM_C_EXTERN_C_END

#endif
