/* The source variables that debug records tie to a function's values. */
#ifndef LINEWISE_BRIDGE_VARIABLES_H
#define LINEWISE_BRIDGE_VARIABLES_H

#include <llvm-c/ExternC.h>
#include <llvm-c/Types.h>
#include <stdbool.h>

LLVM_C_EXTERN_C_BEGIN

typedef struct lw_llvm_variable {
    LLVMValueRef value; /* an argument or an instruction */
    const char *name;   /* lives as long as the LLVM context */
    bool in_memory;     /* the value is the variable's address */
    bool is_signed;
    LLVMMetadataRef type, declaration;
} lw_llvm_variable;

/* Reports, in the order of the code, each value that is a whole variable or the address of one. */
void lw_llvm_each_variable(LLVMValueRef function,
                           void (*visit)(void *context, const lw_llvm_variable *variable),
                           void *context);

LLVM_C_EXTERN_C_END

#endif
