/* Terms as Z3's bit-vectors. Private to this folder. */
#ifndef LINEWISE_SOLVER_ENCODE_H
#define LINEWISE_SOLVER_ENCODE_H

#include "term/term.h"

#include <z3.h>

/* `term`, given the encodings of its operands. NULL for a lookup in a table that is too large. */
Z3_ast lw_encode(Z3_context z3, lw_term *term, const Z3_ast operands[LW_MAX_OPERANDS]);

/* The same from LW_OP_FADD on. */
Z3_ast lw_encode_float(Z3_context z3, lw_term *term, const Z3_ast operands[LW_MAX_OPERANDS]);

Z3_ast lw_encode_number(Z3_context z3, uint64_t value, unsigned width);

/* Between Z3's Booleans and 1-bit values. */
Z3_ast lw_encode_bit(Z3_context z3, Z3_ast truth);
Z3_ast lw_encode_truth(Z3_context z3, Z3_ast bit);

#endif
