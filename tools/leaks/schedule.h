/* Runs paths in step, so that those that part at a branch meet again as early as they can.
 *
 * The path that is furthest behind goes first. A loop is run one trip at a time, and a call to its
 * end, for all the paths in it. So paths meet only on the same occasion: under the same calls, and
 * in the same trip of every loop. What a path holds is up to the methods. */
#ifndef LINEWISE_LEAKS_SCHEDULE_H
#define LINEWISE_LEAKS_SCHEDULE_H

#include "leaks/code.h"

enum {
    LEAK_MOST_DEPTH = 64 /* of calls; a `step` must not go deeper */
};

/* The start of a path's own struct. */
typedef struct leak_runner {
    const leak_code *code; /* what it runs next */
    bool has_returned;
    uint64_t publishing; /* a bit for each depth whose result is declared public */
} leak_runner;

/* What the methods keep about one run of a loop. It starts as zero. */
typedef struct leak_trips {
    uint64_t count, undecided;
    const void *guard;
    leak_runner *entry, *invariant;
    uint32_t attempts, first_symbol, first_term;
    bool is_secret;
} leak_trips;

typedef enum leak_lap {
    LEAK_LAP_NEXT,   /* one more trip */
    LEAK_LAP_TRIAL,  /* a trip that stands for all the rest, in place of any such before it */
    LEAK_LAP_FINISH, /* the path at the head adds nothing */
} leak_lap;

typedef struct leak_schedule leak_schedule;

typedef struct leak_methods {
    /* Runs a block, and passes each path that comes out of it to leak_go(). */
    void (*step)(leak_schedule *schedule, leak_runner *runner);
    /* Makes one path of several that are at the same place. */
    leak_runner *(*join)(leak_schedule *schedule, leak_runner **runners, size_t count);
    void (*publish)(leak_schedule *schedule, leak_runner *runner, unsigned result_size);
    void (*drop)(leak_schedule *schedule, leak_runner *runner);
    /* Optional: at the head of a loop, and with the paths that left it since the latest trial. */
    leak_lap (*lap)(leak_schedule *schedule, leak_trips *trips, leak_runner **runner);
    void (*leave)(leak_schedule *schedule, leak_trips *trips, leak_runner **runners, size_t count);
} leak_methods;

/* Set `methods` and `codes` in a zeroed leak_schedule. */
struct leak_schedule {
    const leak_methods *methods;
    leak_codes *codes;
    bool is_stopped; /* once set, the paths are dropped */
    unsigned depth;
    unsigned result_sizes[LEAK_MOST_DEPTH];
    LW_VECTOR(leak_runner *) pending;
};

void leak_go(leak_schedule *schedule, leak_runner *runner, lw_location location);

/* Runs the paths that have been passed to leak_go(), until none is left. */
void leak_schedule_run(leak_schedule *schedule);

#endif
