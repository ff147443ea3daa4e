/* The little decoding that loading needs: of PLT entries, ifunc resolvers and prologues. */
#ifndef LINEWISE_IMAGE_CODE_H
#define LINEWISE_IMAGE_CODE_H

#include "x86/decode.h"

/* Loops over the instructions of `size` bytes of `code`, with `at` the offset of each. */
#define IMAGE_EACH_INSTRUCTION(instruction, at, code, size)                                        \
    for (uint64_t at = 0; at < (size) && x86_decode((code) + at, (size) - at, instruction);        \
         at += (instruction)->info.length)

static inline bool image_is_rip_relative(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.base == ZYDIS_REGISTER_RIP;
}

#endif
