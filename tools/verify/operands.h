/* The accesses that an instruction is about to make, from Zydis's operands and the real registers.
 * This shares nothing with the lifter, which it is there to check. */
#ifndef LINEWISE_VERIFY_OPERANDS_H
#define LINEWISE_VERIFY_OPERANDS_H

#include "program/event.h"
#include "verify/stub.h"

typedef struct lw_native_access {
    lw_access_kind kind;
    uint32_t size;
    uint64_t address;
} lw_native_access;

typedef struct lw_native_accesses {
    size_t count;
    lw_native_access items[16]; /* maskmovdqu makes the most */
} lw_native_accesses;

/* Those of the instruction at lw_cpu.rip, reads first. Of one iteration, if it repeats. */
void lw_operands_accesses(const lw_stub *stub, lw_native_accesses *accesses);

#endif
