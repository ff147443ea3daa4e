/* Satisfiability of conditions over terms, by the cheapest means that can tell. Each read is an
 * unknown of its own here; solver/path.h knows that reads share memory. */
#ifndef LINEWISE_SOLVER_QUERY_H
#define LINEWISE_SOLVER_QUERY_H

#include "term/walk.h"

typedef enum lw_verdict {
    LW_SATISFIABLE,
    LW_UNSATISFIABLE,
    LW_UNDECIDED, /* out of work or time, which is never taken for unsatisfiable */
} lw_verdict;

typedef struct lw_query lw_query;

/* Each question gets `seconds` of work (see work.h). With none left, no question is decided. */
lw_query *lw_query_new(lw_terms *terms, double seconds);
void lw_query_free(lw_query *query);
void lw_query_allow(lw_query *query, double seconds);

/* Z3 is also stopped after this long by the wall clock, for a caller who has a deadline. */
void lw_query_cut_off(lw_query *query, double wall_seconds);

/* Looks for values that make all of the 1-bit `conditions` true, starting from the current ones.
 * The values change only if it finds some. It is quickest when few conditions are false, and when
 * the list begins as the previous one did. */
lw_verdict lw_query_solve(lw_query *query, lw_term *const *conditions, size_t count);

/* The same with a few microseconds' effort. */
lw_verdict lw_query_try(lw_query *query, lw_term *const *conditions, size_t count);

/* After LW_UNSATISFIABLE: whether the refutation may have needed `condition`. */
bool lw_query_blames(const lw_query *query, lw_term *condition);

/* For one caller that asks all the questions, and so can spare each a look at what is as it was.
 * It is told of each unknown whose value changes. It says with lw_query_retract() when its list of
 * conditions keeps only the first `count`; otherwise that may only grow. */
void lw_query_watch(lw_query *query, void (*changed)(void *context, lw_term *unknown),
                    void *context);
void lw_query_retract(lw_query *query, size_t count);

/* Where a region or the stack is, which is the last thing that a search changes. */
static inline bool lw_is_load_address(lw_term *term)
{
    return term->op == LW_OP_SYMBOL &&
           (term->symbol->kind == LW_SYMBOL_REGION || term->symbol->kind == LW_SYMBOL_STACK);
}

/* The current value of a symbol or read. */
uint64_t lw_query_get(lw_query *query, lw_term *unknown);
void lw_query_set(lw_query *query, lw_term *unknown, uint64_t value);

#endif
