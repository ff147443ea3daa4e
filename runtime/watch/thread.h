/* The threads of a watched program, and the mode that it is watched in. */
#ifndef LINEWISE_RUNTIME_WATCH_THREAD_H
#define LINEWISE_RUNTIME_WATCH_THREAD_H

#include "abi.h"
#include "log/log.h"

#define LW_HIDDEN __attribute__((visibility("hidden")))

enum {
    LW_SEAT_BITS = 12,
    LW_SEATS = 1 << LW_SEAT_BITS,
    LW_TEAM_DEPTH = 8,
    LW_FLAG_CLASSES = 256,
    LW_LOCK_CLASSES = 64,
    LW_FLAG_SIZE =
        4, /* variables that are polled under a lock are told apart by words of this size */
    LW_DEEPEST_STACK = 8 << 20
};

/* A thread sits in a seat, which the next one can take after it ends. Seats are never freed, so a
 * coroutine that moves to another thread still has memory to count in. */
typedef struct lw_thread {
    void *view; /* the mode's, and it stays with the seat */
    uint32_t seat;
    uint32_t number; /* in the order of creation, from 0 */
    bool is_busy;    /* in the runtime, so a signal handler's accesses must pass by */
    bool has_ended;

    uint64_t accesses; /* so far, roughly */
    uint64_t random;
    uint64_t lowest_frame;

    uint32_t lock;     /* a hash of the outermost that it holds, or 0 */
    uint32_t depth;    /* how many it holds */
    uint32_t sections; /* how often it has taken an outermost lock */

    /* For order.c. */
    uint64_t joining;
    uint32_t generation;
    uint64_t teams[LW_TEAM_DEPTH];
    uint32_t team_depth;
    uint64_t accesses_at_poll, accesses_at_release, releases;
    uint64_t accesses_at_signal, accesses_at_offer;
    uint32_t relays; /* atomic stores that may still pass on a turn */
    uint64_t handoffs_seen[LW_FLAG_CLASSES];
    uint64_t accesses_at_unlock[LW_LOCK_CLASSES];
    bool has_worked;    /* since it last held the lock that it holds now */
    uint64_t looked_at; /* since then, or 0 */

    /* By seat, the latest epoch that is known to come before what this thread does now. Its own is
     * the one that it is in. */
    uint32_t clock[LW_SEATS];
} lw_thread;

typedef struct lw_watch_mode {
    bool is_sharing;
    bool (*begin)(lw_thread *thread); /* gives the thread its view */
    void (*end)(lw_thread *thread);
    void (*flush)(lw_thread *thread); /* before its clock changes */
    /* The memory is `owner`'s now, or nobody's. */
    void (*forget)(const lw_thread *owner, uint64_t address, uint64_t size);
    void (*after_fork)(void);
} lw_watch_mode;

extern LW_HIDDEN _Thread_local lw_thread *lw_current_thread;

/* A record in the log, or failing that a variable. */
extern LW_HIDDEN lw_log_watched_process *lw_process;

/* The first mode to start has the process. Returns whether that is `mode`. */
bool lw_watch_start(const lw_watch_mode *mode, const void *module);
const lw_watch_mode *lw_watch_mode_in_use(void);

/* How many seats have ever been taken, and who is or was in one. */
extern LW_HIDDEN uint32_t lw_seats_taken;

static inline uint32_t lw_seat_count(void)
{
    return __atomic_load_n(&lw_seats_taken, __ATOMIC_ACQUIRE);
}

lw_thread *lw_thread_in(uint32_t seat);

/* NULL if there is no room for the thread, or no mode has started. */
lw_thread *lw_adopt_thread(void);

/* The current thread, which is then busy; or NULL if it cannot enter the runtime now. */
static inline lw_thread *lw_enter_runtime(void)
{
    lw_thread *thread = lw_current_thread;
    if (__builtin_expect(!thread, 0))
        thread = lw_adopt_thread();
    if (__builtin_expect(!thread || thread->is_busy, 0))
        return NULL;
    thread->is_busy = true;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return thread;
}

static inline void lw_leave_runtime(lw_thread *thread)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    thread->is_busy = false;
}

/* From `limit` to just under twice that. A fixed period would fall in step with a loop. */
static inline uint32_t lw_jitter(lw_thread *thread, uint32_t limit)
{
    thread->random = thread->random * UINT64_C(6364136223846793005) + 1;
    return limit + (uint32_t)((thread->random >> 32) * limit >> 32);
}

static inline void lw_count_loss(void)
{
    __atomic_fetch_add(&lw_process->losses, 1, __ATOMIC_RELAXED);
}

#endif
