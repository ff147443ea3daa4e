/* One group of conditions, laid out flat so that trying other values for its unknowns is cheap,
 * and the four ways to solve it. Private to this folder. */
#ifndef LINEWISE_SOLVER_PROBLEM_H
#define LINEWISE_SOLVER_PROBLEM_H

#include "solver/facts.h"
#include "solver/query.h"

typedef struct lw_vertex {
    lw_term *term;
    uint32_t operands[LW_MAX_OPERANDS]; /* earlier vertices; its own number where there is none */
    bool required;                      /* it is one of the conditions */
    bool contested;                     /* a condition that has been seen to fail */
    bool changed;
    uint32_t weight; /* of a condition, in the search */
    uint64_t value;
    lw_range range; /* holds its value in every solution */
} lw_vertex;

typedef struct lw_vertex_change {
    uint32_t vertex;
    uint64_t before;
} lw_vertex_change;

/* A zeroed lw_problem is ready for lw_problem_set(). */
typedef struct lw_problem {
    LW_VECTOR(lw_vertex) vertices;
    LW_VECTOR(uint32_t) unknowns, conditions;
    size_t failing; /* conditions that are false */

    LW_VECTOR(lw_vertex_change) changes; /* of the latest assignment */
    lw_walk walk;
    LW_VECTOR(uint32_t) vertex_of; /* by term id */
} lw_problem;

/* The unknowns start with the query's values. */
void lw_problem_set(lw_problem *problem, const lw_term_list *conditions, lw_query *query);
void lw_problem_free(lw_problem *problem);

/* Narrows the ranges by all that the conditions say together. False if they contradict. */
bool lw_problem_tighten(lw_problem *problem, lw_facts *facts);

/* Sets `near` to the conditions that have no unknown but those of the latest contested one. */
void lw_problem_focus(lw_problem *problem, lw_term_list *near);

/* Gives one unknown a value, and updates what depends on it. */
void lw_problem_assign(lw_problem *problem, uint32_t unknown, uint64_t value);
void lw_problem_unassign(lw_problem *problem);

/* Updates everything after the unknowns' values were written directly. */
void lw_problem_evaluate(lw_problem *problem);

enum {
    LW_QUICK_MOVES = 12
};

/* Local search, which can only find solutions. It also stops when lw_work reaches `limit`. */
bool lw_problem_search(lw_problem *problem, uint64_t moves, int64_t limit);

/* The same from many fresh starts. */
bool lw_problem_sample(lw_problem *problem, int64_t limit);

/* How many combinations of values the unknowns have, or UINT64_MAX; and trying them all. */
uint64_t lw_problem_domain(const lw_problem *problem);
bool lw_problem_enumerate(lw_problem *problem);

/* As a circuit, from the unknowns' values, until lw_work reaches `limit`; then it can go on. After
 * a refutation, the contested conditions are those that it used. */
typedef struct lw_blaster lw_blaster;
lw_blaster *lw_blaster_new(void);
void lw_blaster_free(lw_blaster *blaster);
void lw_blaster_start(lw_blaster *blaster, lw_problem *problem);
lw_verdict lw_blast(lw_blaster *blaster, int64_t limit);

/* Z3, on the contested conditions alone. It leaves a solution of those in the unknowns. */
typedef struct lw_smt lw_smt;
lw_smt *lw_smt_new(void);
void lw_smt_free(lw_smt *smt);
lw_verdict lw_smt_solve(lw_smt *smt, lw_problem *problem, int64_t limit, double wall_seconds);

#endif
