/* Two open-addressed tables by hash: the process's, of path records, and a recorder's, of counters.
 * Neither is ever more than half full. */
#include "paths.h"

#include "log/log.h"

#include <stdalign.h>
#include <string.h>
#include <sys/mman.h>

enum {
    /* No record with a counter is smaller, so no two counters share a cache line. */
    LEAST_RECORD = 64 - sizeof(lw_log_frame)
};

static alignas(LW_RECORD_TABLE_ALIGNMENT) lw_log_path *paths[LW_RECORD_TABLE_SIZE];
static uint64_t path_count;

static size_t first_slot(uint64_t hash)
{
    return (hash ^ hash >> 32) % LW_RECORD_TABLE_SIZE;
}

static size_t next_slot(size_t slot)
{
    return (slot + 1) % LW_RECORD_TABLE_SIZE;
}

static lw_log_path *write_path(const lw_record_call *call)
{
    if (!call->start || __atomic_load_n(&path_count, __ATOMIC_RELAXED) >= LW_RECORD_MOST_PATHS)
        return NULL;
    size_t size = (size_t)(call->end - call->start), whole = sizeof(lw_log_path) + size;
    lw_log_path *path = lw_log_reserve(whole < LEAST_RECORD ? LEAST_RECORD : whole);
    if (!path)
        return NULL;
    __atomic_fetch_add(&path_count, 1, __ATOMIC_RELAXED);
    *path = (lw_log_path){lw_log_offset(call->entry), call->hash, 0, (uint32_t)size, call->is_left};
    memcpy(path->stream, call->start, size);
    lw_log_finish(path, LW_LOG_PATH);
    return path;
}

static uint64_t *add_counter(const lw_log_path *path)
{
    lw_log_count *counter = lw_log_reserve(LEAST_RECORD);
    if (!counter)
        return NULL;
    counter->path = lw_log_offset(path);
    lw_log_finish(counter, LW_LOG_COUNT);
    return &counter->count;
}

/* If two threads write one path at once, the loser's record stays in the log with no count. */
static uint64_t *new_counter(const lw_record_call *call)
{
    lw_log_path *mine = NULL;
    for (size_t slot = first_slot(call->hash);; slot = next_slot(slot)) {
        lw_log_path *held = __atomic_load_n(&paths[slot], __ATOMIC_ACQUIRE);
        if (!held) {
            if (!mine && !(mine = write_path(call)))
                return NULL;
            if (__atomic_compare_exchange_n(&paths[slot], &held, mine, false, __ATOMIC_ACQ_REL,
                                            __ATOMIC_ACQUIRE))
                return &mine->count;
        }
        if (held->hash == call->hash)
            return add_counter(held);
    }
}

void lw_record_drop(lw_log_entry *entry)
{
    if (entry)
        __atomic_fetch_add(&entry->dropped, 1, __ATOMIC_RELAXED);
}

const lw_record_counter *lw_record_count(lw_record_counter counters[LW_RECORD_TABLE_SIZE],
                                         const lw_record_call *call)
{
    size_t slot = first_slot(call->hash);
    while (counters[slot].count && counters[slot].hash != call->hash)
        slot = next_slot(slot);
    lw_record_counter *counter = &counters[slot];
    if (!counter->count && call->entry)
        *counter = (lw_record_counter){call->hash, new_counter(call)};
    if (!counter->count) {
        lw_record_drop(call->entry);
        return NULL;
    }
    ++*counter->count;
    return counter;
}

/* Most of a table's pages have never been touched. */
static void clear_table(void *table, size_t size)
{
    if (madvise(table, size, MADV_DONTNEED) != 0)
        memset(table, 0, size);
}

void lw_record_forget_counters(lw_record_counter counters[LW_RECORD_TABLE_SIZE])
{
    clear_table(counters, LW_RECORD_TABLE_SIZE * sizeof *counters);
}

void lw_record_forget_paths(void)
{
    clear_table((void *)paths, sizeof paths);
    path_count = 0;
    for (lw_log_path *path = NULL; (path = lw_log_next(path, LW_LOG_PATH));)
        path->count = 0;
    for (lw_log_count *counter = NULL; (counter = lw_log_next(counter, LW_LOG_COUNT));)
        counter->count = 0;
    for (lw_log_entry *entry = NULL; (entry = lw_log_next(entry, LW_LOG_ENTRY));)
        entry->dropped = 0;
}
