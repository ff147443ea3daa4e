/* One contended line, or a pair of them, on its way to a finding. Private to this folder. */
#ifndef LINEWISE_SHARING_LINE_H
#define LINEWISE_SHARING_LINE_H

#include "runtime/watch/abi.h"
#include "sharing/sharing.h"

enum {
    /* Processors fetch lines in pairs, and some have lines of this size. */
    LW_SAFE_DISTANCE = 2 * LW_LINE_SIZE
};

/* A field that a party has touched. */
typedef struct lw_field_use {
    const lw_party *party;
    lw_run_object object;
    lw_field_path field;
    const char *place;
    uint64_t address, size;
} lw_field_use;

typedef struct lw_contention {
    lw_sharing_kind kind;
    uint64_t line; /* its address */
    uint64_t transfers;
    const char *condition;
    LW_VECTOR(const lw_party *) parties;
    LW_VECTOR(lw_field_use) touches; /* by address */
} lw_contention;

static inline uint64_t lw_line_of(const lw_party *party)
{
    return party->counts.address - party->counts.address % LW_LINE_SIZE;
}

/* finding.c: counts it in the finding of its objects. */
void lw_add_contention(lw_sharing *sharing, lw_watched_run *run, lw_contention *contention);

/* fix.c */
const char *lw_suggest_fix(const lw_contention *contention, bool *is_by_turns, lw_arena *arena);

/* Adds a copy of a name, unless the set has it. */
void lw_add_name(lw_name_set *set, const char *name, lw_arena *arena);

/* `a, b, c and 5 more` */
const char *lw_list_names(const lw_name_set *set, size_t most, lw_arena *arena);

#endif
