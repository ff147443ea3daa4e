/* What the printer's files share. print.c decides when a term is printed, print_value.c words
 * arithmetic, and print_condition.c words what is 1 bit wide. */
#ifndef LINEWISE_TERM_PHRASE_H
#define LINEWISE_TERM_PHRASE_H

#include "term/print.h"

/* The phrase for any term, from those of its operands. */
lw_phrase lw_phrase_value(lw_printer *printer, lw_term *term);

/* The phrase for a comparison or a logical operation, or for its opposite. False for other terms.
 */
bool lw_phrase_condition(lw_printer *printer, lw_term *term, bool holds, lw_phrase *phrase);

lw_phrase lw_phrase_number(lw_printer *printer, uint64_t value, unsigned width, lw_reading reading);
lw_phrase lw_phrase_mask(lw_printer *printer, uint64_t value, unsigned width);
lw_phrase lw_phrase_cast(lw_printer *printer, lw_phrase operand, unsigned width,
                         lw_reading reading);

/* An operand whose sign does not matter. */
lw_phrase lw_phrase_integer(lw_printer *printer, lw_term *term);

/* The bit-field that `term` is, shifted left by `*shift`. False if it is none. */
bool lw_phrase_bit_field(lw_printer *printer, lw_term *term, lw_phrase *phrase, unsigned *shift);

/* `left symbol right`, with the parentheses that C needs, or that compilers warn for. */
lw_phrase lw_phrase_infix(lw_printer *printer, lw_phrase left, const char *symbol, lw_phrase right,
                          lw_binding_power power);

/* Whether `value` reads better as a negative number, when nothing says which it is. */
bool lw_looks_negative(uint64_t value, unsigned width);

bool lw_may_be_negative(lw_term *term);

#endif
