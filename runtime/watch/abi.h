/* What code that is built in --mode=cache or --mode=sharing reads, writes and calls. */
#ifndef LINEWISE_RUNTIME_WATCH_ABI_H
#define LINEWISE_RUNTIME_WATCH_ABI_H

#include "../cache/model.h"
#include "format.h"

#include <stdbool.h>

enum {
    LW_LINE_BITS = 6,
    LW_LINE_SIZE = 1 << LW_LINE_BITS,
    LW_NAMED_VARIABLES = 1024
};

/* How many of `size` bytes at `address` are in its line. */
static inline uint64_t lw_size_in_line(uint64_t address, uint64_t size)
{
    uint64_t rest = LW_LINE_SIZE - address % LW_LINE_SIZE;
    return size < rest ? size : rest;
}

/* What the runtime knows of a function. It starts as zero. */
typedef struct lw_watch_state {
    uint32_t id;        /* of its first byte in the log, as if that were a site */
    uint32_t number;    /* its place in lw_cache_view's `counters` */
    uint32_t variables; /* how many it has announced; it stops at LW_NAMED_VARIABLES */
} lw_watch_state;

/* What the program is about to do, or in the past tense what it has just done. */
typedef enum lw_watch_event {
    LW_EVENT_NONE,
    LW_EVENT_SPAWN,
    LW_EVENT_SPAWNED, /* the object is the new thread's pthread_t */
    LW_EVENT_JOIN,    /* the same, of the thread that is waited for */
    LW_EVENT_JOINED,
    LW_EVENT_ARRIVE, /* at a barrier; the object is 0 for that of the thread's OpenMP team */
    LW_EVENT_PASSED,
    LW_EVENT_WAIT, /* on a condition variable */
    LW_EVENT_WOKE,
    LW_EVENT_SIGNAL,
    LW_EVENT_BROADCAST,
    LW_EVENT_POST, /* to a semaphore */
    LW_EVENT_TOOK,
    LW_EVENT_LOCKED,
    LW_EVENT_UNLOCK,
    LW_EVENT_RELEASE, /* an atomic store or update */
    LW_EVENT_POLLED,  /* an atomic load */
    LW_EVENT_FORK,    /* the object is the function that is an OpenMP parallel region */
    LW_EVENT_FORKED,
    LW_EVENT_ENTERED, /* that function */
    LW_EVENT_LEAVE,
    LW_EVENT_MAY_WAIT,  /* on a condition variable, unless what it is for has happened */
    LW_EVENT_EXCHANGED, /* a compare-and-swap */
    LW_EVENT_READ_LOCKED,
    LW_EVENT_LOOK, /* at a variable, in a loop that polls it under a lock */
} lw_watch_event;

void lw_watch_notice(lw_watch_event event, uint64_t object);
uint64_t lw_watch_string_size(const char *text);
void lw_watch_object(uint64_t address, uint64_t size, const lw_watch_site *site);
void lw_watch_unload(const void *module);

/* --mode=sharing. A thread gathers its accesses to each line in a direct-mapped table, which grows
 * if too many of them miss. */

enum {
    LW_FEWEST_ENTRY_BITS = 11,
    LW_MOST_ENTRIES = 1 << 15,
    LW_TAG_SHIFT = LW_LINE_BITS + LW_FEWEST_ENTRY_BITS,
    LW_TAG_SKEW = 4 /* keeps arrays that are a power of two apart out of each other's entries */
};

/* A line's entry is number line + LW_TAG_SKEW * tag, modulo how many are in use. */
typedef struct lw_sharing_entry {
    uint64_t bytes;
    uint32_t tag;    /* address >> LW_TAG_SHIFT */
    int16_t budget;  /* each access takes one */
    int16_t granted; /* what the budget was at first */
} lw_sharing_entry;

typedef struct lw_sharing_view {
    uint32_t last_word; /* twice the number of the last entry in use, and so a mask */
    _Alignas(LW_LINE_SIZE) lw_sharing_entry entries[2][LW_MOST_ENTRIES]; /* for reads and writes */
} lw_sharing_view;

void lw_sharing_start(const void *module);

/* The same, for a module that has LW_EVENT_LOOK. */
void lw_sharing_start_polling(const void *module);

/* For a thread whose lw_sharing_self is still NULL. */
lw_sharing_view *lw_sharing_enter(void);

/* For an aligned access that found another tag, or that spent its entry's budget. */
void lw_sharing_read(uint64_t address, const lw_watch_site *site);
void lw_sharing_write(uint64_t address, const lw_watch_site *site);

/* The same for any other, which may also have crossed into the next line. */
void lw_sharing_unaligned(uint64_t address, const lw_watch_site *site);

/* For an access of any size. */
void lw_sharing_range(uint64_t address, uint64_t size, const lw_watch_site *site);

/* Before a block is freed, so that what is kept about it can go too. It need not be called. */
void lw_sharing_release(uint64_t address);

/* --mode=cache. Inline code deals with most hits in L1d, and the other accesses are queued for the
 * model. */

enum {
    LW_FILTER_SIZE = 4096,
    LW_MOST_SLOTS = 4096,
    LW_CLOCK_STEP = 64, /* leaves room in a time for the number of a way */
    LW_QUEUE_SIZE = 2 * LW_MOST_SIFTED,
    LW_MAX_FUNCTIONS = 1 << 20,

    /* A request's `detail` is its size, these, and the address of its site's counts. */
    LW_REQUEST_WRITES = 1 << 8,
    LW_REQUEST_HITS = 1 << 9, /* in L1d */
    LW_REQUEST_COUNTS_SHIFT = LW_REQUEST_CALLERS_SHIFT,
};

/* Only code that Clang compiles calls or defines such a function. */
#ifdef __clang__
#define LW_KEEPS_REGISTERS __attribute__((preserve_most))
#else
#define LW_KEEPS_REGISTERS
#endif

struct lw_cache_view;

/* Makes an access at the time `now`. Returns the time to go on from. */
typedef LW_KEEPS_REGISTERS uint64_t lw_cache_fetch(struct lw_cache_view *view, uint64_t address,
                                                   uint64_t detail, uint64_t now);

/* The same for an access of any size. The size in `detail` is 0. */
typedef LW_KEEPS_REGISTERS uint64_t lw_cache_range(struct lw_cache_view *view, uint64_t address,
                                                   uint64_t detail, uint64_t now, uint64_t size);

typedef struct lw_cache_view {
    lw_cache_fetch *fetch; /* for an access whose filter does not lead to its line */
    lw_cache_range *range; /* not called by name, since lazy binding would change registers */
    uint64_t clock;        /* the time of the latest access, as of each call and return */
    uint64_t granted; /* LW_REQUEST_WRITES while the thread has every line to itself, or else 0 */
    uint64_t count, limit;
    uint32_t set_mask, ways;
    /* By the low bits of a line's number, the slot that may have it; and the same again if the
     * thread may write to it. Slot 0 has no line. */
    _Alignas(LW_LINE_SIZE) uint16_t filters[2][LW_FILTER_SIZE];
    /* L1d by slot, with `ways` for each set: its line, and when that was last used. */
    uint64_t lines[LW_MOST_SLOTS], times[LW_MOST_SLOTS];
    lw_cache_request queue[LW_QUEUE_SIZE]; /* `count` is taken modulo that */
    /* By function, or NULL: a counter for each block, from which each run takes one. */
    int64_t *counters[LW_MAX_FUNCTIONS];
} lw_cache_view;

void lw_cache_start(const void *module);

/* For a function that has no counters in this thread. It may change lw_cache_self. */
int64_t *lw_cache_enter(const lw_watch_function *function);

/* For an entry block or a loop's head whose counter has gone below zero. */
void lw_cache_tick(int64_t *left, uint64_t block);

#endif
