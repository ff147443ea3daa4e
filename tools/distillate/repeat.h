/* A summarised loop. It means
 *
 *     counter = 0; each variable = its initial value;
 *     while (one of the laps has all its conditions true, tested in order) {
 *         the lap's trace happens;
 *         all at once, each variable = the lap's next value for it; counter++;
 *     }
 *
 * The counter and the variables are LW_SYMBOL_LOOP symbols. After the repeat they keep their last
 * values, so the counter is then the number of trips. The trip that leaves the loop is not part of
 * the repeat: it follows it, with a fork for each way out. No two repeats on a path share a symbol,
 * and none is inside another. A repeat that would make over LW_MOST_TRIPS trips is outside the
 * distillate's preconditions. */
#ifndef LINEWISE_DISTILLATE_REPEAT_H
#define LINEWISE_DISTILLATE_REPEAT_H

#include "distillate/trace.h"
#include "term/term.h"

enum {
    LW_MOST_TRIPS = 1 << 30
};

/* One way round the loop. The conditions of two laps never hold together. */
typedef struct lw_lap {
    lw_term **conditions;
    size_t condition_count;
    lw_trace trace; /* instructions, accesses and preconditions */
    lw_term **next; /* for each variable */
} lw_lap;

/* A value that does not just move by a stride: those are sums over the counter. */
typedef struct lw_loop_variable {
    lw_term *symbol, *initial;
} lw_loop_variable;

typedef struct lw_repeat {
    lw_term *counter; /* 64 bits */
    lw_loop_variable *variables;
    size_t variable_count;
    lw_lap *laps;
    size_t lap_count;

    /* For a counted loop: the most trips that it makes, and the condition that it made them all.
     * That is either the constant 1, or the condition of a fork that follows the repeat at once.
     * Where it holds, later terms use `bound` for the counter. Both are NULL for other loops. */
    lw_term *bound, *exhausted;
} lw_repeat;

static inline bool lw_is_loop_symbol(lw_term *term)
{
    return term->op == LW_OP_SYMBOL && term->symbol->kind == LW_SYMBOL_LOOP;
}

/* Whether it always makes `bound` trips. */
static inline bool lw_repeat_is_counted(const lw_repeat *repeat)
{
    return repeat->exhausted && lw_is_value(repeat->exhausted, 1);
}

/* What a variable is after a lap, or with no lap at first. */
static inline lw_term *lw_variable_value(const lw_repeat *repeat, const lw_lap *lap, size_t index)
{
    return lap ? lap->next[index] : repeat->variables[index].initial;
}

#endif
