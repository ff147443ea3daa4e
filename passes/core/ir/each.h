/* Loops over the blocks and instructions of a function. The body must not erase the current one. */
#ifndef LINEWISE_IR_EACH_H
#define LINEWISE_IR_EACH_H

#include <llvm-c/Core.h>

#define LW_EACH_BLOCK(block, function)                                                             \
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;                        \
         (block) = LLVMGetNextBasicBlock(block))

#define LW_EACH_IN_BLOCK(instruction, block)                                                       \
    for (LLVMValueRef instruction = LLVMGetFirstInstruction(block); instruction;                   \
         (instruction) = LLVMGetNextInstruction(instruction))

#define LW_EACH_INSTRUCTION(instruction, function)                                                 \
    LW_EACH_BLOCK (block_, function)                                                               \
        LW_EACH_IN_BLOCK (instruction, block_)

#endif
