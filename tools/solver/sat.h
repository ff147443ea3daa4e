/* Satisfiability of clauses. It starts from given values and stays near them, and costs nothing to
 * set up: that, and not its search, is what it has over Z3. Private to this folder. */
#ifndef LINEWISE_SOLVER_SAT_H
#define LINEWISE_SOLVER_SAT_H

#include "solver/query.h"

/* Twice a variable's number, plus 1 for its opposite. Variable 0 is true. */
typedef uint32_t lw_literal;

enum {
    LW_TRUE,
    LW_FALSE
};

typedef struct lw_sat lw_sat;

lw_sat *lw_sat_new(void);
void lw_sat_free(lw_sat *sat);

/* Drops every variable and clause, and keeps their memory. */
void lw_sat_clear(lw_sat *sat);

/* A new variable, which has this value until the clauses want another. */
lw_literal lw_sat_variable(lw_sat *sat, bool value);

/* Requires one of three literals. They are of different variables, or else LW_FALSE. */
void lw_sat_add(lw_sat *sat, lw_literal a, lw_literal b, lw_literal c);

/* Gives up when lw_work reaches `limit`. More clauses may be added afterwards. */
lw_verdict lw_sat_solve(lw_sat *sat, int64_t limit);

/* The latest value that a literal has had: after LW_SATISFIABLE, that in the solution. */
bool lw_sat_value(const lw_sat *sat, lw_literal literal);

#endif
