/* The bit patterns of binary32 and binary64, and the floating-point operations on them. */
#ifndef LINEWISE_TERM_FLOAT_H
#define LINEWISE_TERM_FLOAT_H

#include "support/bits.h"
#include "term/op.h"

static inline unsigned lw_fraction_bits(unsigned width)
{
    return width == 32 ? 23 : 52;
}

static inline uint64_t lw_infinity(unsigned width)
{
    return lw_mask(width - 1) & ~lw_mask(lw_fraction_bits(width));
}

static inline uint64_t lw_quiet_bit(unsigned width)
{
    return lw_sign_bit(lw_fraction_bits(width));
}

/* What an invalid operation gives. */
static inline uint64_t lw_default_nan(unsigned width)
{
    return lw_sign_bit(width) | lw_infinity(width) | lw_quiet_bit(width);
}

double lw_float_value(uint64_t bits, unsigned width);
uint64_t lw_float_bits(double value, unsigned width);

/* lw_op_compute() from LW_OP_FADD on. */
uint64_t lw_float_compute(lw_operation operation, uint64_t a, uint64_t b, uint64_t c);

#endif
