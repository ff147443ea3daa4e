/* What is known about a value without solving: some of its bits, and an interval that may wrap
 * around. A wrapping interval serves signed and unsigned comparisons alike. */
#ifndef LINEWISE_TERM_RANGE_H
#define LINEWISE_TERM_RANGE_H

#include "term/op.h"

typedef struct lw_range {
    uint64_t zeros, ones; /* the bits known to be 0, and 1 */
    uint64_t low, span;   /* value - low <= span, modulo 2 to the width */
} lw_range;

lw_range lw_range_any(unsigned width);
lw_range lw_range_exactly(uint64_t value, unsigned width);

/* From `low` up to `high` inclusive, wrapping if `high` is the smaller. */
lw_range lw_range_between(uint64_t low, uint64_t high, unsigned width);

/* The values whose bits under `mask` are `bits`. */
lw_range lw_range_with_bits(uint64_t mask, uint64_t bits, unsigned width);

bool lw_range_contains(lw_range range, uint64_t value, unsigned width);
uint64_t lw_range_umin(lw_range range, unsigned width);
uint64_t lw_range_umax(lw_range range, unsigned width);
int64_t lw_range_smin(lw_range range, unsigned width);
int64_t lw_range_smax(lw_range range, unsigned width);

/* A power of two that divides the distance between any two of its values. */
uint64_t lw_range_stride(lw_range range);

/* `value` with the known bits put right, if that is in the range; otherwise some value that is. */
uint64_t lw_range_fit(lw_range range, uint64_t value, unsigned width);

/* Narrows `*range` towards `other`. False if they certainly share no value. */
bool lw_range_meet(lw_range *range, lw_range other, unsigned width);
lw_range lw_range_join(lw_range a, lw_range b, unsigned width);

/* Holds every result of an operation, from LW_OP_ADD on, whose operands are in these ranges. */
lw_range lw_range_compute(lw_operation operation, const lw_range operands[LW_MAX_OPERANDS]);

#endif
