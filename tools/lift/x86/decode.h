/* Decoded instructions, with the fixups that stand in for their displacements and immediates. */
#ifndef LINEWISE_X86_DECODE_H
#define LINEWISE_X86_DECODE_H

#include "program/program.h"

#include <Zydis/Zydis.h>

typedef struct x86_instruction {
    ZydisDecodedInstruction info;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    const uint8_t *bytes;

    /* Only x86_fetch() fills these in. */
    lw_location location, next;
    const lw_fixup *displacement_fixup, *immediate_fixup;
} x86_instruction;

/* Decodes the first instruction of `code`. */
bool x86_decode(const uint8_t *code, size_t size, x86_instruction *instruction);

/* The function at `location`, or NULL unless we have its bytes. */
const lw_global *x86_code_at(lw_program *program, lw_location location);

/* False if there is no code there, if it is no instruction, or if a fixup changes which it is. */
bool x86_fetch(lw_program *program, lw_location location, x86_instruction *instruction);

/* Where a jump, branch or call goes, if the instruction itself says. */
bool x86_direct_target(const x86_instruction *instruction, lw_location *target);

/* Whether it has a `rep` prefix that it heeds, and so is a loop of its own. */
static inline bool x86_repeats(const x86_instruction *instruction)
{
    return instruction->info.attributes &
           (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE);
}

/* The instruction in Intel syntax. */
void x86_disassemble(const x86_instruction *instruction, char *text, size_t size);

#endif
