/* --with: the ready-made call-site wrappers, as flags for the compiler. */
#ifndef LINEWISE_CLI_WITH_H
#define LINEWISE_CLI_WITH_H

#include "support/arena.h"
#include "support/vector.h"

#include <argp.h>

typedef LW_VECTOR(char *) lw_word_list;

/* Exits through argp_error() unless `value` is one that --with takes. */
void lw_with_check(struct argp_state *state, const char *value);

/* Adds the flags for all the values that were given. */
void lw_with_add_flags(const lw_word_list *values, lw_word_list *flags, lw_arena *arena);

#endif
