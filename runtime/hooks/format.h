/* What the call-site applications keep in the run log. They go on counting in these records. */
#ifndef LINEWISE_RUNTIME_HOOKS_FORMAT_H
#define LINEWISE_RUNTIME_HOOKS_FORMAT_H

#define LW_BUILDING_RUNTIME
#include "../include/linewise/with/site.h"

#include <stdbool.h>
#include <stdint.h>

#define LW_FAULT_VARIABLE "LINEWISE_FAULT"

enum {
    LW_SITE_ID_BITS = 18,
    LW_ALLOC_MAX_SLACK = 16 << 10,
    LW_LATENCY_STEP_BITS = 5, /* each power of two has 32 buckets */
    LW_LATENCY_BUCKETS = 40 << LW_LATENCY_STEP_BITS,
    LW_ERROR_PATH_LENGTH = 10,
    LW_ERRORS_HELD = 8,
};

/* LW_LOG_SITE: a place in the source. All the tags of one place and module share it. */
typedef struct lw_log_site {
    uint64_t module;
    uint16_t kind;
    uint16_t may_miss_frees; /* LW_SITE_ALLOC: only the frees that are wrapped are seen */
    uint32_t id;             /* those of a kind count up from 1 */
    uint32_t line, column;
    union {
        uint64_t peak;  /* LW_SITE_ALLOC: see lw_alloc_counter */
        uint64_t calls; /* LW_SITE_FAULT, while it was armed; LW_SITE_ERRORS */
    };
    uint64_t faults;
    char names[]; /* the file, the function and the callee, each ended by a zero */
} lw_log_site;

/* One thread's share of a site. Its live bytes, which are negative if it frees what others
 * allocate, are `high - slack`. `high` follows them up at once, and comes down only when the slack
 * passes LW_ALLOC_MAX_SLACK. Just before that, the site's peak is raised to the sum of all threads'
 * `high`. So threads seldom share a write, and the peak is exact for one thread. */
typedef struct lw_alloc_counter {
    uint64_t calls, bytes;
    int64_t slack;
    uint64_t frees; /* the live blocks are `calls - frees` */
    int64_t high;
} lw_alloc_counter;

/* LW_LOG_ALLOC_COUNTERS: used by one thread at a time. */
typedef struct lw_log_alloc_counters {
    uint32_t count, is_taken;
    struct lw_log_alloc_counters *next; /* of no use to a reader */
    lw_alloc_counter sites[];           /* by id */
} lw_log_alloc_counters;

/* LW_LOG_LATENCY, in nanoseconds. */
typedef struct lw_log_latency {
    uint64_t site, total, shortest, longest;
    uint64_t buckets[LW_LATENCY_BUCKETS];
} lw_log_latency;

static inline unsigned lw_latency_bucket(uint64_t time)
{
    unsigned shift =
        63 - LW_LATENCY_STEP_BITS - (unsigned)__builtin_clzll(time | 1 << LW_LATENCY_STEP_BITS);
    uint64_t bucket = (shift << LW_LATENCY_STEP_BITS) + (time >> shift);
    return bucket < LW_LATENCY_BUCKETS ? (unsigned)bucket : LW_LATENCY_BUCKETS - 1;
}

static inline uint64_t lw_latency_bucket_start(unsigned bucket)
{
    unsigned octave = bucket >> LW_LATENCY_STEP_BITS, shift = octave ? octave - 1 : 0;
    return (uint64_t)(bucket - (shift << LW_LATENCY_STEP_BITS)) << shift;
}

typedef struct lw_error_code {
    int64_t value;
    int32_t number;       /* errno, if `is_sentinel` */
    uint32_t is_sentinel; /* -1, a null pointer or false, which leave the cause to errno */
} lw_error_code;

static inline bool lw_is_same_error(lw_error_code a, lw_error_code b)
{
    return a.value == b.value && a.number == b.number && a.is_sentinel == b.is_sentinel;
}

/* LW_LOG_ERROR_COUNT: how often `site` returned `code`, which began at `origin`. */
typedef struct lw_log_error_count {
    uint32_t site, origin;
    lw_error_code code;
    uint64_t count;
    struct lw_log_error_count *next; /* of no use to a reader */
} lw_log_error_count;

typedef struct lw_held_error {
    lw_error_code code;
    uint64_t serial;
    uint64_t length; /* of the path; past its room, the last place has the latest site */
    uint32_t path[LW_ERROR_PATH_LENGTH]; /* the sites that returned it, from its origin on */
} lw_held_error;

/* LW_LOG_HELD_ERRORS: the errors that a thread may still pass on, the latest last. */
typedef struct lw_log_held_errors {
    uint32_t thread, count;
    lw_held_error errors[LW_ERRORS_HELD];
} lw_log_held_errors;

_Static_assert(sizeof(lw_log_site) == 40 && sizeof(lw_alloc_counter) == 40 &&
                   sizeof(lw_log_error_count) == 40 && sizeof(lw_held_error) == 72,
               "a change of layout needs a new LW_LOG_VERSION");

#endif
