/* The live mappings of wrapped calls of mmap(), any part of which can be unmapped or mapped over.
 * They are in an array by falling address, since that is the order in which Linux hands them out.
 */
#include "counters.h"

#include <linewise/with/alloc.h>

#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MAX_MAPPINGS = 1 << 20 /* 16 times what Linux allows by default */
};

typedef struct mapping {
    uintptr_t start, end;
    unsigned site;
} mapping;

static mapping *mappings;
static size_t count;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local unsigned depth; /* other handlers of fork() may map while we hold the lock */
static _Thread_local sigset_t signals_before;

/* Signals wait, since their handlers may map too. */
static void lock(void)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (depth++)
        return;
    signals_before = before;
    pthread_mutex_lock(&mutex);
}

static void unlock(void)
{
    if (--depth)
        return;
    pthread_mutex_unlock(&mutex);
    pthread_sigmask(SIG_SETMASK, &signals_before, NULL);
}

void lw_mappings_start(void)
{
    pthread_atfork(lock, unlock, unlock);
}

/* The first mapping that starts below `address`. */
static size_t first_below(uintptr_t address)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (mappings[middle].start < address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static void insert(mapping added)
{
    if (!mappings)
        mappings = lw_reserve_pages(MAX_MAPPINGS * sizeof *mappings);
    if (!mappings || count == MAX_MAPPINGS) {
        lw_count_release(added.site, added.end - added.start, 1);
        return;
    }
    size_t place = first_below(added.start);
    memmove(&mappings[place + 1], &mappings[place], (count - place) * sizeof *mappings);
    mappings[place] = added;
    __atomic_store_n(&count, count + 1, __ATOMIC_RELAXED);
}

/* Takes out the pages from `start` on, and returns the site of the lowest mapping in them. */
static unsigned cut(uintptr_t start, size_t size)
{
    uintptr_t page = (uintptr_t)getpagesize(), end = (start + size + page - 1) & -page;
    unsigned site = 0;
    for (size_t place; (place = first_below(end)) < count && mappings[place].end > start;) {
        mapping old = mappings[place];
        __atomic_store_n(&count, count - 1, __ATOMIC_RELAXED);
        memmove(&mappings[place], &mappings[place + 1], (count - place) * sizeof *mappings);
        bool has_head = old.start < start;
        bool has_tail = old.end > end;
        lw_count_release(old.site, (has_tail ? end : old.end) - (has_head ? start : old.start),
                         1 - has_head - has_tail);
        if (has_head)
            insert((mapping){old.start, start, old.site});
        if (has_tail)
            insert((mapping){end, old.end, old.site});
        site = old.site;
    }
    return site;
}

void lw_alloc_map(const void *start, size_t size, lw_site *site)
{
    unsigned id = lw_charged_site(site);
    if (start == MAP_FAILED || !id)
        return;
    lw_note_view(id, lw_alloc_sees_frees());
    lock();
    cut((uintptr_t)start, size);
    lw_count_allocation(lw_counter_of(id), size);
    insert((mapping){(uintptr_t)start, (uintptr_t)start + size, id});
    unlock();
}

unsigned lw_alloc_unmap(const void *start, size_t size)
{
    bool will_fail = (uintptr_t)start % (uintptr_t)getpagesize() || !size || size > PTRDIFF_MAX;
    if (will_fail || !__atomic_load_n(&count, __ATOMIC_RELAXED))
        return 0;
    lock();
    unsigned site = cut((uintptr_t)start, size);
    unlock();
    return site;
}

void lw_alloc_restore_map(const void *start, size_t size, unsigned id)
{
    if (!id)
        return;
    lock();
    lw_count_return(id, size);
    insert((mapping){(uintptr_t)start, (uintptr_t)start + size, id});
    unlock();
}
