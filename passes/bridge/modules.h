/* Reading modules without LLVM printing or exiting, whatever they hold. A `*problem` is set on
 * failure, and the caller frees it. */
#ifndef LINEWISE_BRIDGE_MODULES_H
#define LINEWISE_BRIDGE_MODULES_H

#include <llvm-c/ExternC.h>
#include <llvm-c/Types.h>
#include <stdbool.h>

LLVM_C_EXTERN_C_BEGIN

/* Parses and verifies text whole. Of bitcode it reads only the globals, and keeps using `bytes`. A
 * zero byte must follow them. The context owns the module. */
LLVMModuleRef lw_llvm_read(LLVMContextRef context, const char *bytes, size_t size, char **problem);

/* Reads and verifies what lw_llvm_read() put off, but for the bodies of functions. */
bool lw_llvm_finish_module(LLVMModuleRef module, char **problem);

/* Reads and verifies all that lw_llvm_read() put off. */
bool lw_llvm_read_all(LLVMModuleRef module, char **problem);

bool lw_llvm_read_function(LLVMValueRef function, char **problem);

/* Drops a function's debug info first: with it, the verifier would go over the whole module's. */
bool lw_llvm_strip_and_verify(LLVMValueRef function, char **problem);

/* Runs `action`, surviving the crashes and fatal errors that damaged bitcode causes in LLVM. After
 * one, whatever the action was using must be left alone. Not for use inside a compiler. */
bool lw_llvm_run_guarded(void (*action)(void *context), void *context, char **problem);

/* The layouts of `va_list` that we know. */
typedef enum lw_llvm_abi {
    LW_LLVM_ABI_OTHER,
    LW_LLVM_ABI_X86_64,
    LW_LLVM_ABI_AARCH64,
} lw_llvm_abi;

typedef struct lw_llvm_target {
    const char *architecture;
    bool is_little_endian_64;
    lw_llvm_abi abi;
} lw_llvm_target;

/* A module without a triple counts as one for x86-64 Linux. */
lw_llvm_target lw_llvm_target_of(LLVMModuleRef module);

LLVM_C_EXTERN_C_END

#endif
