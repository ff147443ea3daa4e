/* The sites of the call-site applications, by id. They outlive the modules that they are in. */
#ifndef LINEWISE_RUNTIME_HOOKS_SITE_H
#define LINEWISE_RUNTIME_HOOKS_SITE_H

#include "format.h"
#include "log/log.h"
#include "support/pages.h"

#define LW_LIKELY(condition) __builtin_expect(!!(condition), 1)

typedef struct lw_site_state {
    lw_log_site *record;
    struct lw_site_state *next; /* with the same hash */
    union {
        uint64_t settlements;       /* LW_SITE_ALLOC: how often a thread has lowered its `high` */
        uint64_t turn;              /* LW_SITE_FAULT: calls since it was armed */
        lw_log_latency *latency;    /* LW_SITE_LATENCY */
        lw_log_error_count *errors; /* LW_SITE_ERRORS */
    };
} lw_site_state;

lw_site_state *lw_site_at(enum lw_site_kind kind, unsigned id);

/* For a site that runs before its module's constructors, as when a library's constructor calls the
 * executable's copy of an inline function. */
unsigned lw_site_add_early(lw_site *site);

/* 0 if the site cannot be counted. */
static inline unsigned lw_site_id(lw_site *site)
{
    return LW_LIKELY(site->id != LW_NO_ID_YET) ? site->id : lw_site_add_early(site);
}

/* The highest id so far. */
unsigned lw_site_count(enum lw_site_kind kind);

typedef struct lw_site_names {
    const char *file, *function, *callee;
} lw_site_names;

lw_site_names lw_site_names_of(const lw_log_site *record);

/* Sets `*maximum` to `value` if that is greater, among threads. */
static inline void lw_raise(uint64_t *maximum, uint64_t value)
{
    uint64_t seen = __atomic_load_n(maximum, __ATOMIC_RELAXED);
    while (value > seen && !__atomic_compare_exchange_n(maximum, &seen, value, true,
                                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        ;
}

/* What each application does once the log is open, and in a forked child so that it counts
 * nothing twice. */
void lw_counters_start(void);
void lw_mappings_start(void);
void lw_fault_start(void);
void lw_counters_after_fork(void);
void lw_latency_after_fork(void);
void lw_errors_after_fork(void);

/* Arranges to see the frees of the modules that are loaded. It is not in the archive. */
__attribute__((weak, visibility("hidden"))) void lw_interpose(void);

/* Applies the fault rules to a site that has its id. */
void lw_fault_arm(lw_site *site);

#endif
