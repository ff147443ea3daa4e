/* What an operation means, in gates. Private to this folder. */
#ifndef LINEWISE_SOLVER_GATES_H
#define LINEWISE_SOLVER_GATES_H

#include "solver/circuit.h"

/* False for unknowns, large tables and floating-point arithmetic. */
bool lw_has_gates(lw_term *term);

/* May change the operands. */
lw_word lw_gates_for(lw_circuit *circuit, lw_term *term, lw_word operands[LW_MAX_OPERANDS]);

#endif
