/* Joins run logs into one, which gives the paths and the report that they give together. */
#ifndef LINEWISE_LOG_JOIN_H
#define LINEWISE_LOG_JOIN_H

#include "log/reader.h"

/* Reads the files. A path that several have is kept once, with the sum of its counts. The result
 * has their warnings too, and is to be freed either way. */
bool lw_run_log_join(lw_run_log *joined, const char *const *paths, size_t count, lw_error *error);

/* Whole or not at all, and private to its owner. */
bool lw_run_log_save(const lw_run_log *log, const char *path, lw_error *error);

#endif
