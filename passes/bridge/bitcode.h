/* What llvm-c lacks for embedding a module: bitcode without what only linkers or passes need. */
#ifndef LINEWISE_BRIDGE_BITCODE_H
#define LINEWISE_BRIDGE_BITCODE_H

#include <llvm-c/ExternC.h>
#include <llvm-c/Types.h>

LLVM_C_EXTERN_C_BEGIN

/* As LLVMWriteBitcodeToMemoryBuffer(), without the table of symbols that is there for linkers. */
LLVMMemoryBufferRef lw_llvm_write_bitcode(LLVMModuleRef module);

void lw_llvm_erase_named_metadata(LLVMNamedMDNodeRef metadata);

LLVM_C_EXTERN_C_END

#endif
