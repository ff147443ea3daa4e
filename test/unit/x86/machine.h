/* One small machine, run in two ways: on this processor, and by interpreting what the lifter makes
 * of its code. It has a page of code, and a page of data between two that are not mapped. */
#ifndef LINEWISE_TEST_MACHINE_H
#define LINEWISE_TEST_MACHINE_H

#include "lift/uop.h"
#include "unit.h"
#include "x86/decode.h"
#include "x86/registers.h"

enum {
    PAGE = 4096,
    CODE_ADDRESS = 0x20000000,
    DATA_ADDRESS = CODE_ADDRESS + 2 * PAGE,
    MAX_CODE = 128,
    X87_IN_USE = 6, /* registers that hold a value at the start */
};

typedef struct snippet {
    uint8_t bytes[MAX_CODE];
    size_t size;
} snippet;

typedef enum outcome {
    COMPLETED,
    READ_FAULTED,
    WRITE_FAULTED,
    REFUSED, /* a general-protection fault, as for an operand that is not aligned */
    TRAPPED,
    ILLEGAL,    /* only on the processor */
    STOPPED,    /* only in the model: the path ends for another reason than a trap */
    WENT_ASTRAY /* only in the model: it reaches for memory that may be the test's own */
} outcome;

typedef struct machine {
    uint64_t slots[LW_X86_SLOT_COUNT];
    uint64_t rip;
    uint8_t data[PAGE];
    outcome outcome;

    unsigned x87_depth; /* only from the processor */
    lw_end end;         /* this and the rest only from the model */
    const char *detail;
    unsigned effects;
    uint64_t frame_top;
    char accesses[256]; /* such as "r8@0 w8@-8 ", by offsets from the middle of the data */
} machine;

/* native.c */
void native_set_up(void);
uint64_t native_segment_base(lw_x86_slot slot);
void native_run(machine *state, const snippet *code, unsigned steps);

/* model.c. Region 0 is fixed, and holds `function`; anywhere else is code that may read any flag.
 * Region 1 starts at DATA_ADDRESS. */
typedef struct model {
    lw_program program;
    lw_region regions[2];
    lw_global function, elsewhere;
    lw_arena arena;
    const lw_block *block;
} model;

void model_load(model *lifted, const snippet *code);
void model_lift(model *lifted);
void model_run(const model *lifted, machine *state, uint64_t fresh_value);
void model_free(model *lifted);

/* operands.c: a random state in which the memory operands of `instruction` are at the data. */
void random_machine(uint64_t *seed, machine *state, const x86_instruction *instruction);

/* An address in the data, often at its very edge, or else just outside it. */
uint64_t random_address(uint64_t *seed, unsigned size);

/* The bytes that pairs of hexadecimal digits spell. */
snippet parse_snippet(const char *text);

#endif
