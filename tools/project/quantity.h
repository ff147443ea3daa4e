/* What a name that the user asks about stands for in a distillate, and what depends on it. */
#ifndef LINEWISE_PROJECT_QUANTITY_H
#define LINEWISE_PROJECT_QUANTITY_H

#include "show/names.h"

typedef enum lw_dependence {
    LW_INDEPENDENT,
    LW_DEPENDENT, /* it is computed from the quantity, or read at an address that is */
    LW_ITSELF,    /* one of the symbols or reads that make up the quantity */
} lw_dependence;

typedef struct lw_quantity {
    const char *name;
    const lw_global *aggregate;    /* an array or a struct, which stands for its address too */
    LW_VECTOR(uint8_t) dependence; /* by term id, for the terms there were when it was found */
} lw_quantity;

/* Finds a parameter, a register, a global, or a value in memory as `show` prints it. The error
 * lists the names that there are. */
bool lw_quantity_find(const lw_distillate *distillate, lw_names *names, const char *name,
                      lw_quantity *quantity, lw_error *error);
void lw_quantity_free(lw_quantity *quantity);

/* Whether it decides how many trips a repeat makes, or which laps they take. */
bool lw_quantity_steers(const lw_quantity *quantity, const lw_repeat *repeat);

/* A copy on which the symbols of such repeats depend too: the node that a search finds depends on
 * the key. */
lw_quantity lw_quantity_through_trips(const lw_distillate *distillate, const lw_quantity *quantity);

/* Takes in the terms that have been made since it was found. */
void lw_quantity_catch_up(const lw_distillate *distillate, lw_quantity *quantity);

static inline lw_dependence lw_dependence_of(const lw_quantity *quantity, lw_term *term)
{
    return quantity->dependence.items[term->id];
}

/* The global that starts at the address `object`, or NULL. */
const lw_global *lw_global_of(const lw_distillate *distillate, lw_term *object);

#endif
