/* Gathers labelled runs from one of three sources of events. */
#ifndef LINEWISE_TRAIN_GATHER_H
#define LINEWISE_TRAIN_GATHER_H

#include "classify/dataset.h"

typedef struct lw_gathering {
    size_t every;          /* of the runs that are planned, one in so many is made */
    lw_event_names events; /* to count live; if there are none, all that this processor has */
    void (*progress)(size_t done, size_t total); /* may be NULL */
} lw_gathering;

/* Runs the mini-programs in --mode=cache, with caches of several sizes. */
bool lw_gather_simulated(lw_dataset *dataset, const lw_gathering *how, lw_error *error);

/* Runs them as they are, and reads the processor's counters. */
bool lw_gather_counted(lw_dataset *dataset, const lw_gathering *how, lw_error *error);

/* Builds them in `folder`, with a list of runs for the user to put `perf stat` around. */
bool lw_prepare_for_perf(const char *folder, const lw_gathering *how, lw_error *error);

/* folder.c: reads FOLDER/CLASS/PROGRAM-ANYTHING, which are files from `perf stat -x`. */
bool lw_gather_perf_stat(lw_dataset *dataset, const char *folder, const char *source,
                         lw_error *error);

#endif
