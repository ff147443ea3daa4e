/* A stopped thread's registers, as the slots of the x86-64 lifter. */
#ifndef LINEWISE_SNAPSHOT_REGISTERS_H
#define LINEWISE_SNAPSHOT_REGISTERS_H

#include "support/error.h"
#include "x86/registers.h"

#include <sys/types.h>

typedef struct lw_thread_registers {
    uint64_t slots[LW_X86_SLOT_COUNT];
    bool has_default_floats; /* it rounds to nearest, keeps subnormals and traps on nothing */
} lw_thread_registers;

bool lw_thread_registers_read(lw_thread_registers *registers, pid_t thread, lw_error *error);

#endif
