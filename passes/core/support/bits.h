/* Arithmetic on values of 1 to 64 bits that are held zero-extended in a uint64_t. */
#ifndef LINEWISE_SUPPORT_BITS_H
#define LINEWISE_SUPPORT_BITS_H

#include <stdbool.h>
#include <stdint.h>

/* The low `width` bits; `width` may be 0. */
static inline uint64_t lw_mask(unsigned width)
{
    return width >= 64 ? UINT64_MAX : (UINT64_C(1) << width) - 1;
}

static inline uint64_t lw_sign_bit(unsigned width)
{
    return UINT64_C(1) << ((width - 1) & 63);
}

static inline int64_t lw_signed(uint64_t value, unsigned width)
{
    return (int64_t)((value ^ lw_sign_bit(width)) - lw_sign_bit(width));
}

/* 64 for zero. */
static inline unsigned lw_trailing_zeros(uint64_t value)
{
    return value ? (unsigned)__builtin_ctzll(value) : 64;
}

/* The number of bits that `value` needs. */
static inline unsigned lw_bit_length(uint64_t value)
{
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

static inline bool lw_is_power_of_two(uint64_t value)
{
    return value && !(value & (value - 1));
}

/* The greatest; that of 0 and `b` is `b`. */
static inline uint64_t lw_common_divisor(uint64_t a, uint64_t b)
{
    return b ? lw_common_divisor(b, a % b) : a;
}

/* The number whose product with `odd` is 1, by Newton's iteration. */
static inline uint64_t lw_odd_inverse(uint64_t odd)
{
    uint64_t inverse = odd;
    for (unsigned right_bits = 3; right_bits < 64; right_bits *= 2)
        inverse *= 2 - odd * inverse;
    return inverse;
}

/* `alignment` is a power of two. */
static inline uint64_t lw_align_up(uint64_t value, uint64_t alignment)
{
    return (value + alignment - 1) & -alignment;
}

#endif
