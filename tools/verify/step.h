/* Single-steps machine code on the real processor.
 *
 * The trap flag would do this at the price of a signal for each instruction. Here each runs out of
 * line instead, as a stub, a hundred times faster. The code is looked at before it runs, so it can
 * neither make a system call nor touch this process's own memory. */
#ifndef LINEWISE_VERIFY_STEP_H
#define LINEWISE_VERIFY_STEP_H

#include "verify/operands.h"
#include "verify/space.h"

typedef enum lw_step_outcome {
    LW_OUTCOME_ONWARD,
    LW_OUTCOME_RETURN,
    LW_OUTCOME_TRAP,
    LW_OUTCOME_FAULT,
    LW_OUTCOME_EXIT,     /* it called what the guide says does not return */
    LW_OUTCOME_ASTRAY,   /* it went where there is no code */
    LW_OUTCOME_OBSTACLE, /* the space's `obstacle` says why it could not run */
} lw_step_outcome;

typedef struct lw_native_step {
    uint64_t address;
    unsigned size;
    lw_native_accesses accesses; /* without one that faults, and any after that */
    lw_step_outcome outcome;
} lw_native_step;

/* A process has one, and it lasts as long. */
typedef struct lw_stepper {
    lw_native_space *space;
    uint64_t return_address;
    lw_stub *stubs;
    uint8_t *code;
    size_t stub_count;
    lw_map by_address; /* a stub's place in `stubs`, from 1 */
    const lw_stub *next;
} lw_stepper;

/* False if the system gives us no executable memory. */
bool lw_stepper_open(lw_stepper *stepper, lw_native_space *space);

/* Gets ready to run from lw_cpu.rip until control gets to `return_address`. */
lw_step_outcome lw_stepper_start(lw_stepper *stepper, uint64_t return_address);

/* Returns from the function that has just been called, without running any of it. */
lw_step_outcome lw_stepper_return(lw_stepper *stepper);

/* Runs one instruction, or one iteration of it. The outcome so far is LW_OUTCOME_ONWARD. */
void lw_stepper_step(lw_stepper *stepper, lw_native_step *step);

#endif
