/* What llvm-c lacks for changing a module: copies of functions, new blocks, and SSA form. */
#ifndef LINEWISE_BRIDGE_REWRITE_H
#define LINEWISE_BRIDGE_REWRITE_H

#include <llvm-c/ExternC.h>
#include <llvm-c/Types.h>
#include <stdbool.h>

LLVM_C_EXTERN_C_BEGIN

/* Whether no other definition can take this one's place, when linking or when loading. */
bool lw_llvm_is_final(LLVMValueRef global);

/* On the call, or on the function that it names. */
bool lw_llvm_has_call_attribute(LLVMValueRef call, const char *name);

/* Whether a call may touch memory that the program can. */
bool lw_llvm_may_access_memory(LLVMValueRef call);

/* The type that is passed by value behind a pointer parameter; otherwise NULL. */
LLVMTypeRef lw_llvm_parameter_by_value(LLVMValueRef parameter);

/* A static copy in the same module, named with `suffix`. */
LLVMValueRef lw_llvm_copy_function(LLVMValueRef function, const char *suffix);

/* The same with the C convention and another `type`, which has new parameters before the old ones.
 * The caller makes the returns fit. */
LLVMValueRef lw_llvm_widen_function(LLVMValueRef function, const char *suffix, LLVMTypeRef type);

/* Replaces a call by one of such a function, whose result is a struct that ends with the old one.
 * `added` are the new arguments. An invoke returns to a block of its own. */
LLVMValueRef lw_llvm_widen_call(LLVMValueRef call, LLVMTypeRef type, LLVMValueRef callee,
                                LLVMValueRef *added);

/* Returns a copy of a call that runs in its place, rarely, if `condition` holds. */
LLVMValueRef lw_llvm_fork_call(LLVMValueRef call, LLVMValueRef condition);

/* Replaces a direct call by the body of its callee, unless LLVM finds that it cannot. */
bool lw_llvm_inline(LLVMValueRef call);

/* Whether it matters how many times an instruction runs. */
bool lw_llvm_has_effects(LLVMValueRef instruction);

/* Takes back what a function or a call promises about its effects. */
void lw_llvm_forget_effects(LLVMValueRef value);

/* Moves `instruction` and all after it to a new block, and leaves the old one with no terminator.
 */
LLVMBasicBlockRef lw_llvm_split_before(LLVMValueRef instruction);

/* A block that runs exactly when control goes from `from` to `to`. */
LLVMBasicBlockRef lw_llvm_edge_block(LLVMBasicBlockRef from, LLVMBasicBlockRef to);

/* The instruction that runs just before this one every time, or NULL. */
LLVMValueRef lw_llvm_always_before(LLVMValueRef instruction);

/* The first instruction after a block's phis and landing pad. */
LLVMValueRef lw_llvm_insertion_point(LLVMBasicBlockRef block);

LLVMValueRef lw_llvm_landing_pad(LLVMBasicBlockRef block);

/* Visits each block that has a choice, with the successor that it is likeliest to go to. */
void lw_llvm_each_likely_edge(LLVMValueRef function,
                              void (*visit)(void *context, LLVMBasicBlockRef from,
                                            LLVMBasicBlockRef to),
                              void *context);

/* Says that a conditional branch almost never goes to its first successor. */
void lw_llvm_mark_unlikely(LLVMValueRef branch);

/* Ends the builder's block by calling `callee` with the function's own arguments. */
void lw_llvm_forward_call(LLVMBuilderRef builder, LLVMValueRef callee);

/* Turns allocas that are only loaded and stored into values. */
void lw_llvm_promote(LLVMValueRef *allocas, unsigned count);

/* Puts a zeroed variable in a section of this name, which takes no room in the file. */
void lw_llvm_set_zeroed_section(LLVMValueRef variable, const char *name);

/* Has the module call these with `argument`: before its other constructors, and after its other
 * destructors. */
void lw_llvm_call_on_load(LLVMValueRef on_load, LLVMValueRef on_unload, LLVMValueRef argument);

LLVM_C_EXTERN_C_END

#endif
