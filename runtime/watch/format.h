/* What the two whole-program modes, cache and sharing, both keep in the run log. */
#ifndef LINEWISE_RUNTIME_WATCH_FORMAT_H
#define LINEWISE_RUNTIME_WATCH_FORMAT_H

#include <stdint.h>

typedef enum lw_watch_kind {
    LW_WATCH_READ,
    LW_WATCH_WRITE,
    LW_WATCH_UPDATE, /* reads, then writes */
    LW_WATCH_HEAP,   /* allocates a block */
    LW_WATCH_STACK,  /* starts the life of a variable */
} lw_watch_kind;

/* Enough to find a struct, class or union in the program's debug info. All zero for none. */
typedef struct lw_watch_type {
    uint32_t name, line, size;
} lw_watch_type;

enum {
    LW_OFFSET_VARIES = 1 << 30 /* added to an offset that takes an unknown index for 0 */
};

/* An instruction that accesses memory or makes an object. A name is the offset of a string in the
 * site's lw_watch_function, or 0. */
typedef struct lw_watch_site {
    uint32_t place; /* its own offset in that */
    uint32_t file, line;
    uint32_t block;
    uint32_t size;   /* of an access, if that is fixed; of an object's elements, if that is known */
    uint32_t detail; /* an access's offset in `type`; the name of a variable or an allocator */
    lw_watch_type type; /* the outermost that the access is known to be in, or of the elements */
    uint16_t kind;
    uint16_t is_atomic; /* of a load or a store */
} lw_watch_site;

/* The plugin makes one for each function, as a constant without relocations. The sites are followed
 * by each block's number of instructions, as a uint32_t, and then by the strings. */
typedef struct lw_watch_function {
    int64_t state; /* the distance to its lw_watch_state, which is of no use to a reader */
    uint32_t size; /* with all that follows */
    uint32_t symbol;
    uint32_t site_count, block_count;
    lw_watch_site sites[];
} lw_watch_function;

/* LW_LOG_WATCHED_FUNCTION: the address that a function's constant had, and then a copy of it. Other
 * records know a site by its id: its offset in the log, over LW_SITE_ID_UNIT. */
typedef struct lw_log_watched_function {
    uint64_t address;
} lw_log_watched_function;

enum {
    LW_SITE_ID_UNIT = 8
};

/* A heap block or a variable on a stack. All zero for a global, or for memory that is not known. */
typedef struct lw_log_object {
    uint64_t start, size;
    uint32_t site, unused;
} lw_log_object;

/* LW_LOG_WATCHED_PROCESS */
typedef struct lw_log_watched_process {
    uint32_t watches_sharing; /* or else the cache */
    uint32_t threads;
    /* In --mode=sharing. Spins are loads in a loop that does nothing else, and are not accesses.
     * The time leaves out an estimate of what the misses of the threads' tables took. */
    uint64_t accesses, spins, user_microseconds;
    uint64_t losses; /* threads, lines and findings that there was no room for */
} lw_log_watched_process;

_Static_assert(sizeof(lw_watch_site) == 40 && sizeof(lw_watch_function) == 24 &&
                   sizeof(lw_log_object) == 24 && sizeof(lw_log_watched_process) == 40,
               "a change of layout needs a new LW_LOG_VERSION");

#endif
