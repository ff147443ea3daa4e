/* The instructions that a test cannot run, with what the manual says that they do. */
#ifndef LINEWISE_TEST_SYSTEM_CASES_H
#define LINEWISE_TEST_SYSTEM_CASES_H

#include "machine.h"

typedef struct system_case {
    const char *code;     /* with any memory operand at [rbx] */
    const char *accesses; /* as in `machine` */
    const char *unknowns; /* the slots that get unknown values, and "memory" */
    unsigned effects;
} system_case;

/* The last has no code. */
extern const system_case system_cases[];

/* The cases stand for all forms of their mnemonics, but only for some of mov. */
bool has_system_case(ZydisMnemonic mnemonic);
bool is_system_move(const x86_instruction *instruction);

#endif
