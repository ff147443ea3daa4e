/* The accesses around a sample. A timer stops a thread near an access, often just after one that
 * stalled, so a sample stands for the straight-line code on both sides of it. */
#ifndef LINEWISE_SAMPLER_VICINITY_H
#define LINEWISE_SAMPLER_VICINITY_H

#include "sampler/format.h"
#include "support/arena.h"

#include <stdbool.h>

enum {
    LW_NO_REGISTER = -1
};

/* A value, as what a register has at the sample plus a constant. */
typedef struct lw_sampled_value {
    int from; /* may be LW_NO_REGISTER */
    uint64_t plus;
} lw_sampled_value;

typedef struct lw_near_access {
    uint64_t instruction;
    lw_sampled_value base, index;
    uint64_t scale, displacement;
    uint32_t size;
    bool writes;
    int base_register; /* as the instruction itself has it; may be LW_NO_REGISTER */
    int64_t base_slot; /* where that was loaded from, counted from %rbp; or 0 */
} lw_near_access;

typedef struct lw_vicinity {
    const lw_near_access *accesses; /* those whose addresses follow from the registers */
    size_t count;
    bool is_waiting; /* it spins, or makes a system call */
    /* The instruction just before the sample, if it loaded through a pointer from the frame and
     * overwrote that pointer, as unoptimised code does; or 0. */
    uint64_t lost_load;
} lw_vicinity;

/* Code as a process had it. */
typedef struct lw_code_span {
    const uint8_t *bytes;
    uint64_t start, size;
} lw_code_span;

/* NULL if there is no instruction at `next`, which is inside the span. */
const lw_vicinity *lw_decode_vicinity(lw_code_span code, uint64_t next, lw_arena *arena);

static inline uint64_t lw_value_at(lw_sampled_value value, const lw_log_sample *sample)
{
    return (value.from == LW_NO_REGISTER ? 0 : sample->registers[value.from]) + value.plus;
}

static inline uint64_t lw_address_at(const lw_near_access *access, const lw_log_sample *sample)
{
    return lw_value_at(access->base, sample) + lw_value_at(access->index, sample) * access->scale +
           access->displacement;
}

#endif
