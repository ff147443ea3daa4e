/* Whether a touch moves to another line when a quantity changes. */
#ifndef LINEWISE_PROJECT_CHANGE_H
#define LINEWISE_PROJECT_CHANGE_H

#include "project/digest.h"
#include "project/inquiry.h"
#include "project/quantity.h"

typedef struct lw_changes lw_changes;

/* Borrows both. It remembers its answers from path to path. */
lw_changes *lw_changes_new(lw_inquiry *inquiry, const lw_quantity *quantity);
void lw_changes_free(lw_changes *changes);

/* To be called whenever the inquiry has started on another path. */
void lw_changes_restart(lw_changes *changes);

/* Whether two inputs that take the path put it on other lines, though they agree on all else that
 * its address is made of. They may differ elsewhere: `pid == current` does not hold `current`
 * still. A loaded value counts as part of the quantity if its own address changes with it. */
lw_verdict lw_touch_can_move(lw_changes *changes, const lw_touch *touch);

#endif
