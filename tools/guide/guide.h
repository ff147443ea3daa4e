/* Guidance from the user: C expressions over the state on entry, such as `tp->rcv_nxt == skb->seq`.
 *
 * A name is a parameter, a global, an enumerator or a register, looked up in that order. The types
 * are those of x86-64 Linux, where `char` is signed and `long` has 64 bits. */
#ifndef LINEWISE_GUIDE_GUIDE_H
#define LINEWISE_GUIDE_GUIDE_H

#include "program/program.h"
#include "support/error.h"

/* Whether the expression is true, as a 1-bit term in `program->terms`. On failure, NULL and an
 * error that starts with the column and goes on to quote `text`. */
lw_term *lw_guide_condition(lw_program *program, const char *text, lw_error *error);

#endif
