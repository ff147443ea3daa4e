/* Each thread has a few recorders: an entry function may be called again, from a signal handler or
 * a callback, while an earlier call is under way.
 *
 * A call that is left by longjmp() or an exception never gives its recorder back, and looks like
 * one that is under way. It is known to be over when another call has the same stack pointer, or
 * the thread ends. Its path is kept then, up to the gap that it was left from. If a signal handler
 * jumped out of recorded code, nothing says how far that had got, and the call is dropped. */
#include "recorder.h"

#include "log/log.h"
#include "paths.h"
#include "support/hash.h"
#include "support/pages.h"

#include <errno.h>
#include <pthread.h>
#include <stdalign.h>
#include <string.h>
#include <sys/mman.h>

enum {
    MOST_PER_THREAD = 64,
    MOST_INNER_CALLS = 16,
};

/* An entry function that was called on the path of another. */
typedef struct inner_call {
    lw_log_entry *entry;
    uintptr_t frame;
    const uint8_t *start;
    uint64_t outer_hash;
} inner_call;

/* What instrumented code does not see. It lies after the recorder's stream. */
typedef struct keeper {
    lw_recorder *recorder;
    struct keeper *next, *next_in_thread;
    const void *thread; /* NULL if any may take it */
    size_t inner_count;
    inner_call inner[MOST_INNER_CALLS];
    alignas(LW_RECORD_TABLE_ALIGNMENT) lw_record_counter counters[LW_RECORD_TABLE_SIZE];
} keeper;

static const size_t keeper_offset = LW_RECORD_FULL + LW_RECORD_SLACK;

static uintptr_t always_taken = 1; /* all that is read of a thread's first preferred recorder */

LW_EXPORT _Thread_local lw_recorder *lw_record_preferred = (lw_recorder *)&always_taken;
static _Thread_local keeper *own;

static keeper *all;
static pthread_key_t thread_key;
static bool is_started;

static keeper *keeper_of(lw_recorder *recorder)
{
    return (keeper *)((char *)recorder + keeper_offset);
}

/* Pages that a path never reaches cost nothing. */
static keeper *map_recorder(void)
{
    const size_t alignment = 2 * (size_t)LW_RECORD_FULL;
    char *room = lw_reserve_pages(2 * alignment);
    if (!room)
        return NULL;
    size_t before = -(uintptr_t)room % alignment;
    munmap(room, before);
    munmap(room + before + alignment, alignment - before);
    lw_recorder *recorder = (lw_recorder *)(room + before);
    madvise(recorder, alignment, MADV_NOHUGEPAGE);
    keeper *made = keeper_of(recorder);
    made->recorder = recorder;
    made->thread = &own;
    made->next = __atomic_load_n(&all, __ATOMIC_ACQUIRE);
    while (!__atomic_compare_exchange_n(&all, &made->next, made, false, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE))
        continue;
    return made;
}

static keeper *take_spare(void)
{
    for (keeper *next = __atomic_load_n(&all, __ATOMIC_ACQUIRE); next; next = next->next) {
        const void *nobody = NULL;
        if (__atomic_compare_exchange_n(&next->thread, &nobody, &own, false, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE))
            return next;
    }
    return map_recorder();
}

static keeper *add_to_thread(void)
{
    int saved = errno;
    keeper *added = take_spare();
    if (added) {
        pthread_setspecific(thread_key, added);
        added->next_in_thread = own;
        while (!__atomic_compare_exchange_n(&own, &added->next_in_thread, added, false,
                                            __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
            continue;
    }
    errno = saved;
    return added;
}

static uint64_t mix(uint64_t hash, uint64_t value)
{
    return lw_scatter(lw_mix_key(hash, value));
}

/* Counts the call whose stream starts at `start` and ends at the recorder's cursor. */
static const lw_record_counter *count_call(lw_recorder *recorder, lw_log_entry *entry,
                                           const uint8_t *start, bool is_left)
{
    if (!recorder->cursor) {
        lw_record_drop(entry);
        return NULL;
    }
    lw_record_call call = {entry, recorder->hash, start, recorder->cursor, is_left};
    if (is_left)
        call.hash = mix(call.hash, (uint64_t)(call.end - start) + 1);
    if (recorder->has_overflowed || (is_left && call.end == start))
        call.start = NULL;
    return lw_record_count(keeper_of(recorder)->counters, &call);
}

static void end_inner_call(lw_recorder *recorder, bool is_left)
{
    keeper *kept = keeper_of(recorder);
    const inner_call *inner = &kept->inner[kept->inner_count - 1];
    count_call(recorder, inner->entry, inner->start, is_left);
    recorder->hash = mix(inner->outer_hash * 3, recorder->hash);
    kept->inner_count--;
}

static void leave_inner_calls(lw_recorder *recorder, uintptr_t frame)
{
    const keeper *kept = keeper_of(recorder);
    while (kept->inner_count && kept->inner[kept->inner_count - 1].frame < frame)
        end_inner_call(recorder, true);
}

LW_EXPORT void lw_record_arrive(lw_recorder *recorder, uintptr_t frame)
{
    leave_inner_calls(recorder, frame);
    if (recorder->cursor && !((uintptr_t)recorder->cursor & LW_RECORD_FULL))
        return;
    recorder->cursor = recorder->stream;
    recorder->hash = 0; /* the one that is there may be the start of a known path */
    recorder->has_overflowed = true;
}

LW_EXPORT void lw_record_enter(lw_recorder *recorder, lw_log_entry *entry, uintptr_t frame)
{
    keeper *kept = keeper_of(recorder);
    for (size_t i = 0; i < kept->inner_count; i++)
        if (kept->inner[i].entry == entry)
            return;
    if (kept->inner_count == MOST_INNER_CALLS) {
        lw_record_drop(entry);
        return;
    }
    kept->inner[kept->inner_count++] = (inner_call){entry, frame, recorder->cursor, recorder->hash};
    recorder->hash = 0;
}

LW_EXPORT void lw_record_leave(lw_recorder *recorder, lw_log_entry *entry, uintptr_t frame)
{
    const keeper *kept = keeper_of(recorder);
    const inner_call *inner = kept->inner_count ? &kept->inner[kept->inner_count - 1] : NULL;
    if (inner && inner->entry == entry && inner->frame == frame)
        end_inner_call(recorder, false);
}

LW_EXPORT void lw_record_commit(lw_recorder *recorder, const uint8_t *cursor, uint64_t hash)
{
    recorder->cursor = (uint8_t *)cursor;
    recorder->hash = hash;
    const lw_record_counter *counter =
        count_call(recorder, recorder->entry, recorder->stream, false);
    if (counter && !recorder->has_overflowed)
        recorder->cache[counter->hash >> (64 - LW_RECORD_CACHE_BITS)] = *counter;
    recorder->cursor = NULL;
    recorder->has_overflowed = false;
}

/* Ends the call that has the recorder at `frame`, unless a signal handler has come first. */
static void reclaim(lw_recorder *recorder, uintptr_t frame)
{
    const uintptr_t busy = UINTPTR_MAX;
    if (!frame || frame == busy ||
        !__atomic_compare_exchange_n(&recorder->frame, &frame, busy, false, __ATOMIC_SEQ_CST,
                                     __ATOMIC_SEQ_CST))
        return;
    leave_inner_calls(recorder, UINTPTR_MAX);
    count_call(recorder, recorder->entry, recorder->stream, true);
    recorder->cursor = NULL;
    recorder->has_overflowed = false;
    __atomic_store_n(&recorder->frame, 0, __ATOMIC_RELEASE);
}

/* Only the preferred recorder has been taken since the last choice, so its call is the latest. With
 * every recorder taken, those of deeper calls than this one are taken for abandoned. */
static lw_recorder *choose(uintptr_t frame)
{
    lw_recorder *idle = NULL, *deeper = NULL;
    const lw_recorder *latest = lw_record_preferred;
    uintptr_t latest_frame = latest->frame;
    size_t count = 0;
    for (keeper *next = own; next; next = next->next_in_thread, count++) {
        lw_recorder *recorder = next->recorder;
        uintptr_t holder = recorder->frame;
        if (holder == frame || (holder == latest_frame && recorder != latest))
            reclaim(recorder, holder);
        idle = recorder->frame ? idle : recorder;
        if (holder < frame && (!deeper || holder < deeper->frame))
            deeper = recorder;
    }
    if (idle)
        return idle;
    if (count < MOST_PER_THREAD) {
        keeper *added = add_to_thread();
        return added ? added->recorder : NULL;
    }
    if (deeper)
        reclaim(deeper, deeper->frame);
    return deeper;
}

LW_EXPORT lw_recorder *lw_record_acquire(lw_log_entry *entry, uintptr_t frame)
{
    if (!entry || !__atomic_load_n(&is_started, __ATOMIC_ACQUIRE))
        return NULL;
    lw_recorder *recorder = choose(frame);
    if (recorder)
        lw_record_preferred = recorder;
    else
        lw_record_drop(entry);
    return recorder;
}

static void end_thread(void *unused)
{
    (void)unused;
    lw_record_preferred = (lw_recorder *)&always_taken;
    for (keeper *next = __atomic_exchange_n(&own, NULL, __ATOMIC_SEQ_CST); next;) {
        keeper *done = next;
        next = done->next_in_thread;
        reclaim(done->recorder, done->recorder->frame);
        __atomic_store_n(&done->thread, NULL, __ATOMIC_RELEASE);
    }
}

/* The thread that calls exit() runs no destructors of keys. */
__attribute__((destructor(101))) static void end_process(void)
{
    end_thread(NULL);
}

static void after_fork_in_child(void)
{
    int saved = errno;
    lw_record_forget_paths();
    for (keeper *next = all; next; next = next->next) {
        lw_record_forget_counters(next->counters);
        memset(next->recorder->cache, 0, sizeof next->recorder->cache);
    }
    errno = saved;
}

static void start_once(void)
{
    if (pthread_key_create(&thread_key, end_thread) == 0 &&
        pthread_atfork(NULL, NULL, after_fork_in_child) == 0)
        __atomic_store_n(&is_started, true, __ATOMIC_RELEASE);
}

void lw_record_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_once);
}
