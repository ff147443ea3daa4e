// Drives the bitcode writer step by step.
#include "bridge/bitcode.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/SmallVectorMemoryBuffer.h>

using namespace llvm;

LLVMMemoryBufferRef lw_llvm_write_bitcode(LLVMModuleRef module)
{
    SmallVector<char, 0> bytes;
    {
        BitcodeWriter writer(bytes);
        writer.writeModule(*unwrap(module));
        writer.writeStrtab();
    }
    return wrap(new SmallVectorMemoryBuffer(std::move(bytes), /*RequiresNullTerminator=*/false));
}

void lw_llvm_erase_named_metadata(LLVMNamedMDNodeRef metadata)
{
    unwrap(metadata)->eraseFromParent();
}
