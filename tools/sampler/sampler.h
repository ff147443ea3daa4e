/* `run --sample`: finds false sharing in a program that has not been built for it. */
#ifndef LINEWISE_SAMPLER_SAMPLER_H
#define LINEWISE_SAMPLER_SAMPLER_H

#include "sharing/sharing.h"

typedef struct lw_collector lw_collector;

/* Samples the programs that this thread starts from now on, into a new log. NULL on failure. */
lw_collector *lw_collector_start(const char *path, lw_error *error);

/* Completes the log, and frees the collector. */
void lw_collector_stop(lw_collector *collector);

/* Adds the findings in a log of samples, and what they leave open. Any other log adds nothing. */
void lw_sharing_add_samples(lw_sharing *sharing, const lw_run_log *log);

#endif
