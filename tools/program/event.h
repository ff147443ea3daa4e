/* The vocabulary that lifters, the explorer and distillates share: what can happen on a path, and
 * how it can end. The numbers are stored in distillates: add new ones at the end. */
#ifndef LINEWISE_PROGRAM_EVENT_H
#define LINEWISE_PROGRAM_EVENT_H

#include <stdbool.h>

typedef enum lw_level {
    LW_LEVEL_MACHINE,
    LW_LEVEL_IR,
} lw_level;

typedef enum lw_access_kind {
    LW_ACCESS_READ,
    LW_ACCESS_WRITE,
    LW_ACCESS_RMW,
    LW_ACCESS_PREFETCH, /* never faults, so its address can be anything */
    LW_ACCESS_HIDDEN,   /* a lifter's own bookkeeping; not in distillates */
} lw_access_kind;

/* Why a condition is a precondition. */
typedef enum lw_assumption {
    LW_ASSUME_USER,          /* --assume, or a guide */
    LW_ASSUME_VALID_POINTER, /* a pointer that is followed is in the address space */
    LW_ASSUME_IN_BOUNDS,     /* an index stays inside its object */
    LW_ASSUME_ALIGNED,       /* an instruction that needs alignment has it */
    LW_ASSUME_DISJOINT,      /* otherwise two objects would overlap, or leave the address space */
    LW_ASSUME_FEW_TRIPS,     /* a summarised loop makes at most LW_MOST_TRIPS trips */
    LW_ASSUME_STUB,          /* a call returns as the guide says */
    LW_ASSUME_NO_RETURN,     /* a call does not return, says the guide */
    LW_ASSUMPTION_COUNT
} lw_assumption;

/* What keeps a path from being replayed in a user process. A bit mask. */
typedef enum lw_effect {
    LW_EFFECT_SYSTEM_CALL = 1,
    LW_EFFECT_PRIVILEGED = 2,
} lw_effect;

typedef enum lw_end {
    /* Complete: the code itself stops here. */
    LW_END_RETURN,
    LW_END_TRAP,  /* ud2, int3, hlt, a division error; `unreachable` or a trap in IR */
    LW_END_FAULT, /* the last instruction's next access, which is not listed, cannot succeed */
    LW_END_EXIT,  /* the process exits, an exception leaves the function, or a stub does not return
                   */

    /* Incomplete: we do not know what comes next. */
    LW_END_UNKNOWN_INSTRUCTION,
    LW_END_MISSING_CODE,   /* a call to code that was not given */
    LW_END_UNKNOWN_TARGET, /* a jump or call through a pointer that is an input */
    LW_END_OUT_OF_BOUNDS,
    LW_END_TRIP_BUDGET,
    LW_END_STEP_BUDGET,
    LW_END_PATH_BUDGET,
    LW_END_TIME_BUDGET,
    LW_END_SOLVER_BUDGET,
    LW_END_MEMORY_BUDGET,
    LW_END_INTERRUPTED,
    LW_END_STACK_BUDGET,
    LW_END_ENDLESS,
    LW_END_DIVERGED, /* the run that was followed did something else than the code says */

    /* Not a path: the side of a fork that no run took, and that may be infeasible. */
    LW_END_NOT_TAKEN,
    LW_END_RULED_OUT, /* by a loop bound or a stub's condition, and so is every other path */

    /* Incomplete, on the path of a snapshot. */
    LW_END_UNFORESEEN, /* it depends on a value from outside, which the snapshot does not hold */
    LW_END_CRASH,      /* the process lacks the memory, though another state might have it */
    LW_END_LEFT,       /* the stack is unwound past the function */

    /* Incomplete, though no budget is spent. */
    LW_END_GIVEN_UP,    /* since another path is incomplete anyway */
    LW_END_UNPROMISING, /* since the loops showed no sign of an end */
    LW_END_COUNT
} lw_end;

static inline bool lw_end_is_complete(lw_end end)
{
    return end < LW_END_UNKNOWN_INSTRUCTION;
}

/* The addresses that a user process can map on x86-64 Linux. */
#define LW_ADDRESS_LOW 0x10000ull
#define LW_ADDRESS_END 0x800000000000ull

#endif
