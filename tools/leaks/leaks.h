/* Finds the branches, addresses and divisions of machine code that depend on a secret.
 *
 * There are two sides, and neither trusts the other. A prover covers every input, and says where it
 * cannot rule a dependence out. Pairs of inputs that differ only in the secret then run, in the end
 * on the processor, and a site is a leak only if one of them shows it. See docs/leaks.md. */
#ifndef LINEWISE_LEAKS_LEAKS_H
#define LINEWISE_LEAKS_LEAKS_H

#include "explore/explore.h"
#include "guide/guide.h"
#include "support/map.h"

typedef enum lw_leak_kind {
    LW_LEAK_BRANCH,
    LW_LEAK_ADDRESS,
    LW_LEAK_DIVISION,
    LW_LEAK_KIND_COUNT
} lw_leak_kind;

/* From the sharpest. What one of them cannot see, the later ones cannot either. */
typedef enum lw_observer {
    LW_OBSERVER_BYTE,
    LW_OBSERVER_LINE,
    LW_OBSERVER_PAGE,
    LW_OBSERVER_COUNT
} lw_observer;

/* The low bits of an address that an observer does not see. */
static inline unsigned lw_observer_shift(lw_observer observer)
{
    return 6 * observer;
}

/* How many of the observers can tell apart two addresses that differ in these bits. */
static inline unsigned lw_observers_of(uint64_t bits)
{
    unsigned count = 0;
    while (count < LW_OBSERVER_COUNT && bits >> lw_observer_shift(count))
        count++;
    return count;
}

/* What is secret, and from whom. A zeroed lw_policy is empty. */
typedef struct lw_policy {
    lw_observer observer; /* of data addresses */
    LW_VECTOR(lw_datum) secrets, publics;
    LW_VECTOR(struct lw_public_result {
        lw_location function;
        unsigned size;
    })
    results;
    LW_VECTOR(struct lw_public_line {
        const char *file;
        uint32_t line;
    })
    lines;
    LW_VECTOR(const char *) declared; /* each of the three kinds of public thing, in words */
    lw_arena arena;
} lw_policy;

/* These borrow `text`. The second takes memory, `function()` or `file.c:LINE`. */
bool lw_policy_add_secret(lw_policy *policy, lw_guide *guide, const char *text, lw_error *error);
bool lw_policy_add_public(lw_policy *policy, lw_guide *guide, lw_program *program, const char *text,
                          lw_error *error);
void lw_policy_free(lw_policy *policy);

/* A public symbol's value, or that of the public memory at `address`. */
typedef struct lw_setting {
    lw_term *unknown;
    uint64_t address, value;
} lw_setting;

/* One of the policy's secrets in each run. A parameter's bytes are little-endian. */
typedef struct lw_secret_bytes {
    uint64_t address;
    size_t size;
    uint8_t *bytes[2];
} lw_secret_bytes;

/* Two states on entry that differ only in the secret. Memory that is not set is zero. */
typedef struct lw_pair {
    lw_setting *settings;
    size_t setting_count;
    lw_secret_bytes *secrets;
} lw_pair;

/* What a native run did at a site: where it went, what it accessed, or an operand. */
typedef struct lw_native_sight {
    uint64_t step; /* how many instructions had run */
    uint64_t value;
    lw_location location; /* if the value is an address in the program; otherwise LW_NOWHERE */
} lw_native_sight;

typedef struct lw_site_report {
    lw_leak_kind kind;
    lw_instruction instruction;
    unsigned shown;    /* how many observers tell the runs of `pair` apart */
    unsigned possible; /* how many are not proved blind to it */
    const lw_pair *pair;
    lw_native_sight sights[2];
    const char *doubt; /* why it is neither a leak nor proved to be none */
} lw_site_report;

/* Where the prover could not go on. */
typedef struct lw_gap {
    lw_end end;
    const char *detail;        /* may be NULL */
    lw_term *target;           /* of LW_END_UNKNOWN_TARGET; may be NULL */
    const char *reason, *hint; /* if not NULL, in place of the words for `end` */
    lw_instruction instruction;
} lw_gap;

typedef LW_VECTOR(lw_site_report) lw_site_reports;

/* It borrows from the program, the guidance and the policy. */
typedef struct lw_leaks {
    lw_arena arena;
    lw_program *program;
    const lw_policy *policy;
    lw_guidance guidance;            /* the one given, with assumptions of its own */
    lw_site_reports leaks, unproved; /* by file and line */
    LW_VECTOR(lw_gap) gaps;
    LW_VECTOR(const char *) preconditions;   /* beside the guidance's assumptions */
    uint64_t instructions, questions, pairs; /* interpreted, put to the solver, and run */
} lw_leaks;

/* The assumptions must not contradict each other. Fails if no child process can be made. */
bool lw_find_leaks(lw_program *program, const lw_policy *policy, const lw_explore_options *options,
                   lw_leaks *leaks, lw_error *error);
void lw_leaks_free(lw_leaks *leaks);

/* Whether no input that meets the preconditions has any leak but those found. */
static inline bool lw_leaks_is_complete(const lw_leaks *leaks)
{
    return !leaks->unproved.count && !leaks->gaps.count;
}

#endif
