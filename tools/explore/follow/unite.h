/* Joins distillates of one function that were made by following runs of one build. */
#ifndef LINEWISE_EXPLORE_UNITE_H
#define LINEWISE_EXPLORE_UNITE_H

#include "distillate/distillate.h"

/* Why `other` cannot be joined to `first`, or NULL if it can. */
const char *lw_unite_obstacle(const lw_distillate *first, const lw_distillate *other);

/* Has every path of the parts, with the sum of its counts. It borrows from them. */
lw_distillate *lw_unite(lw_distillate *const *parts, size_t count);

#endif
