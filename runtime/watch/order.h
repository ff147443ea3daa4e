/* Which threads could run at the same time, whatever the scheduler happened to do. A thread's life
 * is a series of epochs, and vector clocks order those by the waits that a program cannot do
 * without: for a thread's start and end, at barriers, and for a signal. A mutex itself orders
 * nothing, since threads may take it in any order. */
#ifndef LINEWISE_RUNTIME_WATCH_ORDER_H
#define LINEWISE_RUNTIME_WATCH_ORDER_H

#include "thread.h"

/* Where the current thread comes from. */
typedef struct lw_thread_origin {
    const uint32_t *clock; /* NULL if code that is not watched created it */
    uint32_t number;
} lw_thread_origin;

lw_thread_origin lw_find_origin(void);
void lw_order_begin(lw_thread *thread, lw_thread_origin origin);
void lw_order_end(lw_thread *thread);
void lw_order_after_fork(void);

void lw_order_notice(lw_thread *thread, lw_watch_event event, uint64_t object);

/* Lists up to `most` of the flags that a thread has written since its last flush. */
typedef size_t lw_flag_lister(lw_thread *thread, uint64_t *flags, size_t most);

/* From now on, what is stored under a lock can hand over a turn. That costs flushes, so it is only
 * for a program that has a loop to poll with. */
void lw_expect_polls(lw_flag_lister *list_written);

/* Whether what another seat did in an epoch could be happening while `thread` does what it does. */
static inline bool lw_is_concurrent(const lw_thread *thread, uint32_t seat, uint32_t epoch)
{
    return thread->clock[seat] < epoch;
}

/* The threads, besides the first, that have been created and not yet waited for. */
extern LW_HIDDEN int32_t lw_companions;

/* Then all that any other thread does comes before or after what this one does now. */
static inline bool lw_is_alone(void)
{
    return __atomic_load_n(&lw_companions, __ATOMIC_RELAXED) <= 0;
}

#endif
