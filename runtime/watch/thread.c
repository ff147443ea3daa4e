/* A thread is adopted when it first runs watched code, and is let go by a key's destructor. */
#include "thread.h"

#include "objects.h"
#include "order.h"
#include "support/pages.h"
#include "support/spin.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

enum {
    /* Up to here, a thread takes over a seat only from one that is known to come before it. */
    SEATS_OF_CHOICE = 1024
};

_Thread_local lw_thread *lw_current_thread;
static _Thread_local bool is_being_adopted;

static lw_log_watched_process unlogged_process;
lw_log_watched_process *lw_process = &unlogged_process;

static const lw_watch_mode *mode_in_use;
static pthread_key_t ending;

static struct {
    lw_spin lock;
    lw_thread *threads[LW_SEATS];
} seats;
uint32_t lw_seats_taken;

const lw_watch_mode *lw_watch_mode_in_use(void)
{
    return __atomic_load_n(&mode_in_use, __ATOMIC_ACQUIRE);
}

lw_thread *lw_thread_in(uint32_t seat)
{
    return seats.threads[seat];
}

static lw_thread *find_free_seat(const uint32_t *creator)
{
    for (uint32_t seat = 0; seat < lw_seats_taken; seat++) {
        lw_thread *thread = seats.threads[seat];
        if (thread->has_ended && (lw_seats_taken >= SEATS_OF_CHOICE ||
                                  (creator && creator[seat] + 1 >= thread->clock[seat])))
            return thread;
    }
    return NULL;
}

static lw_thread *add_seat(void)
{
    lw_thread *thread = lw_seats_taken < LW_SEATS ? lw_reserve_pages(sizeof *thread) : NULL;
    if (!thread)
        return NULL;
    thread->seat = lw_seats_taken;
    thread->clock[thread->seat] = 1;
    seats.threads[lw_seats_taken] = thread;
    __atomic_store_n(&lw_seats_taken, lw_seats_taken + 1, __ATOMIC_RELEASE);
    return thread;
}

static lw_thread *take_seat(const uint32_t *creator)
{
    lw_spin_lock(&seats.lock);
    lw_thread *thread = find_free_seat(creator);
    thread = thread ? thread : add_seat();
    if (thread)
        thread->has_ended = false;
    lw_spin_unlock(&seats.lock);
    return thread;
}

lw_thread *lw_adopt_thread(void)
{
    if (is_being_adopted || !lw_watch_mode_in_use())
        return NULL;
    is_being_adopted = true;
    lw_thread_origin origin = lw_find_origin();
    lw_thread *thread = take_seat(origin.clock);
    if (!thread || !mode_in_use->begin(thread)) {
        lw_count_loss();
        return NULL; /* and never tries again */
    }
    thread->lock = thread->depth = thread->team_depth = 0;
    thread->lowest_frame = (uintptr_t)__builtin_frame_address(0);
    lw_order_begin(thread, origin);
    thread->random = thread->number;
    pthread_setspecific(ending, thread);
    lw_current_thread = thread;
    is_being_adopted = false;
    return thread;
}

/* Another thread may get this stack, and the thread-local variables at its top. */
static void end_thread(lw_thread *thread)
{
    thread->is_busy = true;
    lw_order_end(thread);
    uint64_t top = (uintptr_t)pthread_self();
    if (top > thread->lowest_frame && gettid() != getpid())
        mode_in_use->forget(NULL, thread->lowest_frame, top - thread->lowest_frame);
    mode_in_use->end(thread);
    lw_current_thread = NULL;
    thread->is_busy = false;
    __atomic_store_n(&thread->has_ended, true, __ATOMIC_RELEASE);
}

/* The destructors of the program's own keys come after ours, and are still this thread's work. So
 * it ends in their second round. */
static void destroy_key(void *seated)
{
    static _Thread_local bool has_waited;
    if (has_waited)
        end_thread(seated);
    else
        pthread_setspecific(ending, seated);
    has_waited = true;
}

static void after_fork(void)
{
    seats.lock = (lw_spin){0};
    for (uint32_t seat = 0; seat < lw_seats_taken; seat++) {
        seats.threads[seat]->has_ended = seats.threads[seat] != lw_current_thread;
        seats.threads[seat]->is_busy = false;
    }
    *lw_process = (lw_log_watched_process){lw_process->watches_sharing, .threads = 1};
    lw_order_after_fork();
    mode_in_use->after_fork();
}

static void start_process(const lw_watch_mode *mode)
{
    lw_log_open();
    lw_log_watched_process *record = lw_log_reserve(sizeof *record);
    if (record) {
        lw_process = record;
        lw_log_finish(record, LW_LOG_WATCHED_PROCESS);
    }
    lw_process->watches_sharing = mode->is_sharing;
    pthread_key_create(&ending, destroy_key);
    pthread_atfork(NULL, NULL, after_fork);
    __atomic_store_n(&mode_in_use, mode, __ATOMIC_RELEASE);
}

/* Starting can call the program's own malloc(), which is watched. */
bool lw_watch_start(const lw_watch_mode *mode, const void *module)
{
    static bool has_begun, has_complained;
    if (!__atomic_test_and_set(&has_begun, __ATOMIC_ACQ_REL))
        start_process(mode);
    const lw_watch_mode *used = lw_watch_mode_in_use();
    if (used && used != mode && !__atomic_test_and_set(&has_complained, __ATOMIC_RELAXED)) {
        lw_count_loss();
        dprintf(STDERR_FILENO, "linewise: this program mixes --mode=cache and --mode=sharing, and "
                               "only one can be watched; build all of it in one mode\n");
    }
    if (used != mode)
        return false;
    if (module) {
        lw_log_add_module(module);
        if (!lw_current_thread)
            lw_adopt_thread();
    }
    return true;
}

LW_EXPORT void lw_watch_unload(const void *module)
{
    (void)module;
    lw_thread *thread = lw_current_thread ? lw_enter_runtime() : NULL;
    if (thread) {
        mode_in_use->flush(thread);
        lw_leave_runtime(thread);
    }
}
