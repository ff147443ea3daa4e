/* The functions that one `distill` works on, and the files that their distillates go to. */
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

/* Checks that each has a file name of its own, and makes `folder` if there is one to make. */
bool lw_functions_make_room(const lw_functions *functions, const char *folder, lw_error *error);

/* `output`, or F.distillate if that is NULL or a folder. The caller frees it. */
char *lw_distillate_path(const char *output, bool is_folder, const char *function);

/* Whether a distillate can go there without the loss of a run log. */
bool lw_check_distillate_path(const char *path, lw_error *error);

/* Saves a distillate and sums it up, after others unless it `is_first`. */
lw_status lw_cli_save(const lw_distillate *distillate, const char *path, lw_output_format format,
                      bool is_first);

#endif
