/* Gates, and arithmetic on words of them, as clauses. Private to this folder. */
#ifndef LINEWISE_SOLVER_CIRCUIT_H
#define LINEWISE_SOLVER_CIRCUIT_H

#include "solver/sat.h"
#include "support/map.h"

typedef struct lw_circuit {
    lw_sat *sat;
    lw_map gates; /* by kind and inputs, so that each is made once */
} lw_circuit;

/* The lowest bit first. It is wide enough for a whole product. */
typedef struct lw_word {
    unsigned width;
    lw_literal bits[128];
} lw_word;

lw_literal lw_gate_and(lw_circuit *circuit, lw_literal a, lw_literal b);
lw_literal lw_gate_or(lw_circuit *circuit, lw_literal a, lw_literal b);
lw_literal lw_gate_xor(lw_circuit *circuit, lw_literal a, lw_literal b);
lw_literal lw_gate_majority(lw_circuit *circuit, lw_literal a, lw_literal b, lw_literal c);
lw_literal lw_gate_choice(lw_circuit *circuit, lw_literal test, lw_literal then,
                          lw_literal otherwise);

lw_word lw_word_of(uint64_t value, unsigned width);

/* `width` bits of `a` from bit `first`, with zeros below its first bit and `fill` above its last.
 */
lw_word lw_word_slice(const lw_word *a, int first, unsigned width, lw_literal fill);

/* The operands of the rest have one width, but for a divisor. */
lw_literal lw_word_equal(lw_circuit *circuit, const lw_word *a, const lw_word *b);
lw_literal lw_word_below(lw_circuit *circuit, const lw_word *a, const lw_word *b);

/* Sets `a` to `b` if `test` is true. */
void lw_word_replace(lw_circuit *circuit, lw_word *a, lw_literal test, const lw_word *b);

/* Adds `b` to `sum`, or subtracts it if `minus` is true. Returns the carry. */
lw_literal lw_word_add(lw_circuit *circuit, lw_word *sum, const lw_word *b, lw_literal minus);

/* Adds `a` times `b` to `sum`. */
void lw_word_add_product(lw_circuit *circuit, lw_word *sum, const lw_word *a, const lw_word *b);

/* Unsigned. The results have the dividend's width; by zero, they are zero and the dividend. */
void lw_word_divide(lw_circuit *circuit, const lw_word *dividend, const lw_word *divisor,
                    lw_word *quotient, lw_word *remainder);

#endif
