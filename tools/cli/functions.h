/* The functions that one `distill` works on. */
#ifndef LINEWISE_CLI_FUNCTIONS_H
#define LINEWISE_CLI_FUNCTIONS_H

#include "subject.h"

typedef struct lw_functions {
    const char *file;       /* with a name on each line */
    uint64_t shard, shards; /* `shards` is 0 without --shard */

    lw_arena arena;
    LW_VECTOR(const char *) names; /* this shard's */
    bool are_many;                 /* the results go in a folder, however many this shard has */
} lw_functions;

/* A child parser whose input is a zeroed lw_functions. */
extern const struct argp lw_functions_parser;

/* Lists those that were named, or else every entry function that a run log has calls of. */
bool lw_functions_list(lw_functions *functions, lw_subject *subject, lw_error *error);
void lw_functions_free(lw_functions *functions);

#endif
