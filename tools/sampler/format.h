/* What `run --sample` keeps in the run log. Records from different CPUs are not in order of time.
 */
#ifndef LINEWISE_SAMPLER_FORMAT_H
#define LINEWISE_SAMPLER_FORMAT_H

#include <stdint.h>

/* LW_LOG_SAMPLING: the first record. */
typedef struct lw_log_sampling {
    uint64_t sees_yields; /* or else a yield is logged as a preemption */
} lw_log_sampling;

typedef enum lw_moment_kind {
    LW_MOMENT_SAMPLE,  /* the detail is its timer's period, in nanoseconds of CPU time */
    LW_MOMENT_RESUME,  /* the thread got a CPU */
    LW_MOMENT_PREEMPT, /* it left the CPU, and could have gone on */
    LW_MOMENT_BLOCK,   /* it left the CPU to wait, or in a system call */
    LW_MOMENT_CREATE,  /* the detail is its creator's process */
    LW_MOMENT_EXECUTE, /* its process began another program */
    LW_MOMENT_MAP,     /* the detail is the offset of a module's record */
    LW_MOMENT_LOSS,    /* the kernel had no room for some records */
} lw_moment_kind;

/* LW_LOG_MOMENT */
typedef struct lw_log_moment {
    uint64_t time; /* in nanoseconds */
    uint32_t process, thread;
    uint32_t kind, detail;
} lw_log_moment;

enum {
    LW_SAMPLED_RSP = 4,
    LW_SAMPLED_REGISTERS = 16,
};

/* The whole of a moment that is a sample. */
typedef struct lw_log_sample {
    lw_log_moment moment;
    uint64_t next; /* the instruction that has yet to run; 0 if it is not 64-bit code */
    uint64_t registers[LW_SAMPLED_REGISTERS]; /* by their numbers in machine code */
} lw_log_sample;

/* LW_LOG_PROBE: how often a thread hit watchpoints on two bytes of one line. The samples had shown
 * it at the first, and another thread at the second. */
typedef struct lw_log_probe {
    uint32_t process, thread;
    uint64_t addresses[2], hits[2];
} lw_log_probe;

enum {
    LW_PROBE_HITS = 32 /* after which a watchpoint is switched off */
};

_Static_assert(sizeof(lw_log_moment) == 24 && sizeof(lw_log_sample) == 160 &&
                   sizeof(lw_log_probe) == 40,
               "a change of layout needs a new LW_LOG_VERSION");

#endif
