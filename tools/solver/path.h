/* The conditions of one path, and values for its unknowns that meet them: a witness in the making.
 *
 * Reads are unknowns, but they share one flat memory, so two that overlap must agree. That rule,
 * and the caller's own rules about addresses, become conditions only once some values break them.
 */
#ifndef LINEWISE_SOLVER_PATH_H
#define LINEWISE_SOLVER_PATH_H

#include "solver/query.h"

typedef struct lw_path lw_path;

typedef struct lw_path_hooks {
    /* An unknown has joined the path. This may give it a value with lw_query_set(). */
    void (*meet)(void *context, lw_term *unknown);
    /* The values have changed. This calls lw_path_restrict() with each rule that they break. */
    void (*check)(void *context);
    void *context;
} lw_path_hooks;

typedef struct lw_path_mark {
    size_t conditions, terms;
} lw_path_mark;

/* Only the path may ask the query to solve. */
lw_path *lw_path_new(lw_terms *terms, lw_query *query, lw_path_hooks hooks);
void lw_path_free(lw_path *path);

/* Going back keeps the values: they suit every shorter path. */
lw_path_mark lw_path_now(const lw_path *path);
void lw_path_undo(lw_path *path, lw_path_mark mark);

/* The value of `term`, whose unknowns join the path. */
uint64_t lw_path_value(lw_path *path, lw_term *term);

/* The terms that have joined, each after its operands. */
const lw_term_list *lw_path_terms(const lw_path *path);

/* How many of those, from the first, have stayed and kept their values since the last such call. */
size_t lw_path_take_unchanged(lw_path *path);

/* These add a condition without solving. A restriction is one that the caller chooses to impose. */
void lw_path_add(lw_path *path, lw_term *condition);
void lw_path_restrict(lw_path *path, lw_term *condition);

/* Adds a condition and finds values. If it finds none, it changes nothing. */
lw_verdict lw_path_require(lw_path *path, lw_term *condition);

/* After LW_UNSATISFIABLE: whether it might have been satisfiable but for the restrictions. */
bool lw_path_was_restricted(const lw_path *path);

/* Moves to values that meet `condition` if that is easy, without adding it. */
bool lw_path_prefer(lw_path *path, lw_term *condition);

#endif
