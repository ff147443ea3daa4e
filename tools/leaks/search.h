/* What the prover and the runs of pairs share. Private to this folder. */
#ifndef LINEWISE_LEAKS_SEARCH_H
#define LINEWISE_LEAKS_SEARCH_H

#include "leaks/code.h"

enum {
    LEAK_MOST_PUBLISHED =
        1 << 20 /* bytes of one declaration; the prover and the pairs must agree */
};

typedef struct leak_site {
    lw_site_report report;

    /* In the present pass of the prover. */
    unsigned suspected; /* how many observers it has not found blind */
    unsigned questions;
    const struct leak_guard *guard; /* of the first path that was suspected */
    const char *doubt;

    bool is_tainted;      /* a secret's bits reached it in some run */
    const char *obstacle; /* to the native run of a pair that would have shown it */
} leak_site;

typedef struct leak_search {
    lw_leaks *result;
    lw_program *program;
    const lw_policy *policy;
    const lw_explore_options *options;
    leak_codes codes;
    LW_VECTOR(leak_site *) sites;
    lw_map site_at; /* by location and kind */
    size_t leak_count;
    uint64_t pair_steps;
    double deadline;
    lw_error *error;
    bool has_failed;
} leak_search;

static inline uint64_t leak_site_key(lw_location location, lw_leak_kind kind)
{
    return location * LW_LEAK_KIND_COUNT + kind;
}

/* Whether it is a finding that this many observers see it. */
static inline bool leak_counts(const lw_policy *policy, lw_leak_kind kind, unsigned observers)
{
    return observers > (kind == LW_LEAK_ADDRESS ? policy->observer : 0);
}

static inline bool leak_is_shown(const leak_search *search, const leak_site *site)
{
    return leak_counts(search->policy, site->report.kind, site->report.shown);
}

/* trial.c */
leak_site *leak_site_at(leak_search *search, lw_location location, lw_leak_kind kind);

/* Whether the search has failed, is out of time or was interrupted. */
bool leak_is_over(const leak_search *search);

/* Whether there is any budget left for pairs. */
bool leak_may_try(const leak_search *search);

/* Runs a pair, and records the sites that it shows. With `taints`, also those that the secret's
 * bits reach. */
void leak_try(leak_search *search, const lw_pair *pair, bool taints);

/* The symbol for what call number `call` of a stub returns. */
lw_term *leak_stub_result(const leak_search *search, size_t stub, uint32_t call);

#endif
