/* What every unit test includes: cmocka, and seeded random operands. */
#ifndef LINEWISE_TEST_UNIT_H
#define LINEWISE_TEST_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* A number below `limit`. */
unsigned random_below(uint64_t *seed, unsigned limit);

/* A value of `width` bits, more often than not one near a boundary. */
uint64_t random_operand(uint64_t *seed, unsigned width);

#endif
