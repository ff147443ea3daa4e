/* The clocks that threads leave for each other at a barrier, a semaphore and the like. */
#ifndef LINEWISE_RUNTIME_WATCH_MEETING_H
#define LINEWISE_RUNTIME_WATCH_MEETING_H

#include "thread.h"

typedef struct lw_meeting {
    uint64_t key;
    uint32_t last_use;
    uint32_t count;     /* a barrier's generation, the waiters, or a new thread's number */
    uint32_t *gathered; /* from those who wait */
    uint32_t *released; /* for those who go on */
} lw_meeting;

/* Locks the meeting with this key, which is not 0. A new one may take the place of one that has not
 * been used for long. NULL if there is no memory. */
lw_meeting *lw_open_meeting(uint64_t key);

/* NULL if there is none. */
lw_meeting *lw_reopen_meeting(uint64_t key);

void lw_close_meeting(lw_meeting *meeting);
void lw_forget_meetings(void);

/* Raises each of `clock`'s epochs to `other`'s. */
void lw_join_clocks(uint32_t *clock, const uint32_t *other);
void lw_clear_clock(uint32_t *clock);

#endif
