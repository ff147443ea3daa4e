/* Guesses at the operand that would give an operation a wanted result. Private to this folder. */
#ifndef LINEWISE_SOLVER_INVERT_H
#define LINEWISE_SOLVER_INVERT_H

#include "term/term.h"

typedef struct lw_inversion {
    lw_term *term;
    uint64_t values[LW_MAX_OPERANDS]; /* of its operands now */
    uint64_t target;
    unsigned index; /* of the operand to change */
    lw_range range; /* of that operand */
    uint64_t *seed;
} lw_inversion;

/* A value for the operand, which gives the target if there is a simple way to. */
uint64_t lw_invert(const lw_inversion *goal);

#endif
