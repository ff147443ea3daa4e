/* The status flags as terms. A flag that the manual leaves undefined gets whatever is cheapest. */
#ifndef LINEWISE_X86_FLAGS_H
#define LINEWISE_X86_FLAGS_H

#include "x86/lifter.h"

/* New values for the slots of the same names. NULL leaves one as it is. */
typedef struct x86_flags {
    lw_term *carry, *zero, *sign, *less, *parity, *adjust;
} x86_flags;

lw_term *x86_flag(x86_lifter *x, lw_x86_slot slot);
lw_term *x86_overflow(x86_lifter *x);

/* The condition that the low four bits of a jcc, setcc or cmovcc opcode name. */
lw_term *x86_condition(x86_lifter *x, unsigned code);

/* Those of a logical operation: ZF, SF and PF from `result`, with CF and OF clear. */
x86_flags x86_result_flags(lw_terms *terms, lw_term *result);

/* Those of a - b - borrow, and of a + b + carry. The last operand is 1 bit wide. */
x86_flags x86_difference_flags(lw_terms *terms, lw_term *a, lw_term *b, lw_term *borrow);
x86_flags x86_sum_flags(lw_terms *terms, lw_term *a, lw_term *b, lw_term *carry);

/* CF and ZF as given, and the rest clear. */
x86_flags x86_plain_flags(lw_terms *terms, lw_term *carry, lw_term *zero);

/* Those of a floating-point comparison. */
x86_flags x86_ordering_flags(x86_lifter *x, lw_term *less, lw_term *equal, lw_term *greater);

void x86_set_flags(x86_lifter *x, x86_flags flags);
void x86_set_flags_if(x86_lifter *x, lw_term *condition, x86_flags flags);

/* The low byte of RFLAGS. Setting it keeps OF. */
lw_term *x86_flag_byte(x86_lifter *x);
void x86_set_flag_byte(x86_lifter *x, lw_term *byte);

/* The `less` that gives OF this value while SF stays as it is. */
lw_term *x86_less_for_overflow(x86_lifter *x, lw_term *overflow);

#endif
