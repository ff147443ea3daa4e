/* Shares a run's counts among its functions, by sampling where each event happens. */
#ifndef LINEWISE_COUNTERS_SAMPLER_H
#define LINEWISE_COUNTERS_SAMPLER_H

#include "classify/profile.h"
#include "support/error.h"

typedef struct lw_sampler lw_sampler;

/* Samples the profile's events in the programs that this thread starts. NULL on failure. */
lw_sampler *lw_sampler_new(lw_profile *profile, lw_error *error);

/* Call it several times a second. */
void lw_sampler_collect(lw_sampler *sampler);

/* Adds the functions to the profile, once that has its whole run. */
void lw_sampler_finish(lw_sampler *sampler);

void lw_sampler_free(lw_sampler *sampler);

#endif
