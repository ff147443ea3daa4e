/* Where `distill` and `merge` put their distillates. */
#ifndef LINEWISE_CLI_SAVE_H
#define LINEWISE_CLI_SAVE_H

#include "functions.h"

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
