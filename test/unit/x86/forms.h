/* Every form of instruction that the lifter accepts, found by trying the whole opcode space. */
#ifndef LINEWISE_TEST_FORMS_H
#define LINEWISE_TEST_FORMS_H

#include "machine.h"

/* One encoding of a mnemonic with operands of certain kinds and sizes. */
typedef struct form {
    ZydisMnemonic mnemonic;
    uint64_t key;
    bool vex, wide, long_vector;
    uint8_t prefixes; /* an index into a table, or VEX.pp */
    uint8_t map, opcode, modrm;
    uint8_t extra_prefix, register_bits, third_register;
    bool rex;
    uint8_t tail[10];
} form;

typedef LW_VECTOR(form) form_list;

form_list all_forms(void);

/* Appends the form with random registers, addressing and immediates. */
void append_instance(uint64_t *seed, const form *shape, snippet *code,
                     x86_instruction *instruction);

#endif
