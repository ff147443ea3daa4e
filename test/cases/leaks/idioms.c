/* Constant-time idioms that compilers are known to undo, at some levels and not at others. */
#include "case.h"

#include <string.h>
#include <valgrind/memcheck.h>

#define APART __attribute__((noinline))

/* Kyber's poly_frommsg. */
APART void expand_bits(int16_t *out, const uint8_t *message)
{
    for (unsigned i = 0; i < 32; i++)
        for (unsigned j = 0; j < 8; j++)
            out[8 * i + j] = (int16_t)(-(int16_t)((message[i] >> j) & 1) & 1665);
}

APART uint32_t masked_lookup(const uint32_t *table, uint32_t index)
{
    uint32_t found = 0;
    for (uint32_t i = 0; i < 16; i++)
        found |= table[i] & -(uint32_t)(i == index);
    return found;
}

/* Kyber's poly_tomsg. */
APART uint32_t divide_by_constant(uint32_t coefficient)
{
    return ((coefficient << 1) + 3329 / 2) / 3329 & 1;
}

volatile int rejections;

APART int check_tag(const uint8_t *tag, const uint8_t *given)
{
    uint8_t difference = 0;
    for (unsigned i = 0; i < 16; i++)
        difference |= tag[i] ^ given[i];
    int is_wrong = (0U - difference) >> 31;
    VALGRIND_MAKE_MEM_DEFINED(&is_wrong, sizeof is_wrong);
    if (is_wrong)
        rejections++;
    return is_wrong;
}

/* The same as cases for oracle.c. */
/* Vectorised code has another loop for arrays that overlap. */
CASE(expand_bits_case)
{
    memcpy(out + 480, secret, 32);
    expand_bits((int16_t *)out, out + 480);
    expand_bits((int16_t *)out, secret);
}

CASE(masked_lookup_case)
{
    *(uint32_t *)out = masked_lookup((const uint32_t *)in, *(const uint32_t *)secret % 16);
}

CASE(divide_by_constant_case)
{
    *(uint32_t *)out = divide_by_constant(*(const uint32_t *)secret);
}

CASE(check_tag_case)
{
    *out = (uint8_t)check_tag(secret, in);
}

/* 131,072 paths, by the secret and by a public input. */
static volatile uint32_t counts[17];

#define COUNT(i)                                                                                   \
    if (bytes[i] & 1)                                                                              \
        counts[i] += step;
#define COUNT_4(i) COUNT(i) COUNT((i) + 1) COUNT((i) + 2) COUNT((i) + 3)

APART void count_odd(const uint8_t *bytes,
                     uint32_t step){COUNT_4(0) COUNT_4(4) COUNT_4(8) COUNT_4(12) COUNT(16)}

CASE(secret_paths)
{
    count_odd(secret, 1);
}

CASE(public_paths)
{
    count_odd(in, *secret);
}
