/* Defines a case for oracle.c, and NAME_spoilt, which goes on to leak the result. */
#ifndef LINEWISE_TEST_CASE_H
#define LINEWISE_TEST_CASE_H

#include <stdint.h>

__attribute__((weak, noinline)) void spoil(const uint8_t *result)
{
    static volatile uint8_t table[256];
    table[result[1]] = 1;
}

#define CASE(name)                                                                                 \
    __attribute__((noinline)) void name(uint8_t *out, const uint8_t *in, const uint8_t *secret);   \
    void name##_spoilt(uint8_t *out, const uint8_t *in, const uint8_t *secret)                     \
    {                                                                                              \
        name(out, in, secret);                                                                     \
        spoil(out);                                                                                \
    }                                                                                              \
    void name(uint8_t *out, const uint8_t *in, const uint8_t *secret)

#endif
