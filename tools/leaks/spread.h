/* Which bits of an operation's result can depend on a secret. */
#ifndef LINEWISE_LEAKS_SPREAD_H
#define LINEWISE_LEAKS_SPREAD_H

#include "term/op.h"

/* What holds of a value in any two runs that differ only in the secret. */
typedef struct leak_bits {
    uint64_t possible, ones; /* the bits that may be 1, and that must be */
    uint64_t secret;         /* those in which the two runs may differ; none of these is known */
} leak_bits;

static inline leak_bits leak_bits_exactly(uint64_t value)
{
    return (leak_bits){value, value, 0};
}

/* For any operation from LW_OP_ADD on. An operand that it lacks is a copy of the first. */
leak_bits leak_spread(lw_operation operation, const leak_bits operands[LW_MAX_OPERANDS]);

leak_bits leak_spread_sum(leak_bits a, leak_bits b, unsigned width);

#endif
