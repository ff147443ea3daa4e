/* `run --counters`: counts a tree's events while a program runs, and keeps them in a run log. */
#ifndef LINEWISE_COUNTERS_METER_H
#define LINEWISE_COUNTERS_METER_H

#include "classify/tree.h"
#include "log/reader.h"

typedef struct lw_run_meter lw_run_meter;

/* Meters the programs that this thread starts from now on. NULL on failure. */
lw_run_meter *lw_meter_start(const char *tree_path, lw_error *error);

/* Writes the log, unless `path` is NULL, and frees the meter. */
bool lw_meter_stop(lw_run_meter *meter, const char *path, lw_error *error);

/* log.c: LW_LOG_COUNTERS has the profile and its tree, as JSON. */
bool lw_counter_log_save(const char *path, const lw_decision_tree *tree, const lw_profile *profile,
                         lw_error *error);
bool lw_counter_log_read(const lw_run_log *log, const lw_log_record *record, lw_decision_tree *tree,
                         lw_profile *profile, lw_error *error);

#endif
