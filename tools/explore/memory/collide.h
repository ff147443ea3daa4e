/* What the two halves of a space share. */
#ifndef LINEWISE_EXPLORE_COLLIDE_H
#define LINEWISE_EXPLORE_COLLIDE_H

#include "explore/memory/space.h"

#define LW_HOME_SIZE (UINT64_C(1) << 28)

/* Finds the strays under the path's new values, and restricts the path wherever one is trouble. */
void lw_collide_all(lw_space *space);

#endif
