/* The paths that a projector takes together, and how often each is taken. */
#ifndef LINEWISE_PROJECT_MIX_H
#define LINEWISE_PROJECT_MIX_H

#include "distillate/distillate.h"

typedef struct lw_share {
    uint32_t leaf;
    uint32_t number; /* as `show` counts */
    double weight;   /* its part of all calls */
} lw_share;

typedef enum lw_weighting {
    LW_WEIGHTS_EQUAL,
    LW_WEIGHTS_RECORDED,
    LW_WEIGHTS_GIVEN,
} lw_weighting;

typedef struct lw_mix {
    const lw_distillate *distillate;
    LW_VECTOR(lw_share) paths; /* by number */
    size_t all_paths;          /* in the distillate */
    lw_weighting weighting;
} lw_mix;

/* `list` is such as "2,5-7" or "3=9,4=1", or NULL for every path. Where it gives no weights, they
 * are the recorded counts, or else equal. The caller frees `paths` either way. */
bool lw_mix_of(const lw_distillate *distillate, const char *list, lw_mix *mix, lw_error *error);

/* Scales the weights to a sum of 1. If all are 0, they become equal. */
void lw_mix_normalise(lw_mix *mix);

/* A mix of about `size` paths at the most that stands for a larger one. It has every heavy path,
 * and none of weight 0. The caller frees its `paths`. */
lw_mix lw_mix_sample(const lw_mix *mix, size_t size);

/* The weight in such a sample of one of `count` things, whose weights make `total`: 0 if it is left
 * out. */
double lw_sampled_weight(double weight, double total, size_t count, size_t size, uint64_t *seed);

static inline bool lw_share_is_complete(const lw_mix *mix, const lw_share *share)
{
    return lw_end_is_complete(mix->distillate->nodes.items[share->leaf].end);
}

/* Whether all of its paths are, and none was lost. */
bool lw_mix_is_complete(const lw_mix *mix);

#endif
