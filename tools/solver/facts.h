/* What a path's conditions say about the ranges of terms. Most branches that are not forks are
 * decided here, without the solver. */
#ifndef LINEWISE_SOLVER_FACTS_H
#define LINEWISE_SOLVER_FACTS_H

#include "support/vector.h"
#include "term/term.h"

typedef struct lw_fact {
    lw_term *term;
    lw_range range;
    uint32_t previous; /* what `latest` was for the term */
} lw_fact;

/* Set `terms` in a zeroed lw_facts. */
typedef struct lw_facts {
    lw_terms *terms;
    LW_VECTOR(lw_fact) learned;
    LW_VECTOR(uint32_t) latest; /* by term id: 1 + an index in `learned` */
    bool is_contradicted;       /* set when a term is left with no value */
    bool pinned;                /* set when a term of several bits is left with one value */
} lw_facts;

void lw_facts_learn(lw_facts *facts, lw_term *condition);

/* Forgets all but the first `count` of `learned`. */
void lw_facts_undo(lw_facts *facts, size_t count);
void lw_facts_free(lw_facts *facts);

lw_range lw_facts_range(lw_facts *facts, lw_term *term);

/* What has been learned about `term` itself, without looking at its operands. */
static inline const lw_range *lw_facts_about(const lw_facts *facts, lw_term *term)
{
    uint32_t number = term->id < facts->latest.count ? facts->latest.items[term->id] : 0;
    return number ? &facts->learned.items[number - 1].range : &term->range;
}

#endif
