/* An instruction, decoded, and a copy of it that does the same wherever it runs. */
#ifndef LINEWISE_VERIFY_STUB_H
#define LINEWISE_VERIFY_STUB_H

#include <Zydis/Zydis.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    LW_STUB_CODE_SIZE = 64, /* at most */
    LW_NO_SCRATCH = -1,
};

typedef struct lw_stub {
    uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];

    const char *refusal; /* why it must not run, or NULL */
    bool extended;       /* it may use x87 or vector registers */
    int scratch;         /* the general register that stands for rip in `code` */
    uint8_t *code;       /* not for jumps, calls and returns, but for conditional branches */
} lw_stub;

/* Decodes the instruction at the front of `bytes`, and writes its copy to `code`. False if there
 * is no whole one. */
bool lw_stub_make(lw_stub *stub, const uint8_t *bytes, size_t size, uint8_t *code);

/* The number of the general register that `name` is, or is the low part of; otherwise -1. */
int lw_general_number(ZydisRegister name);

#endif
