/* The diff projector: what a change did to the footprint, by path, by field and by function. */
#ifndef LINEWISE_DIFF_DIFF_H
#define LINEWISE_DIFF_DIFF_H

#include "diff/budget.h"
#include "project/report.h"
#include "support/map.h"

typedef enum lw_diff_side {
    LW_SIDE_OLD,
    LW_SIDE_NEW,
    LW_DIFF_SIDES
} lw_diff_side;

typedef struct lw_diff_question {
    const lw_mix *mixes[LW_DIFF_SIDES]; /* the new one has all of its paths */
    lw_names *names[LW_DIFF_SIDES];
    uint64_t trips; /* as for lw_examples_new() */
    lw_budget budget;
} lw_diff_question;

/* An old path and a new one that the same input takes. */
typedef struct lw_path_pair {
    const lw_share *paths[LW_DIFF_SIDES];
    double weight;
    uint64_t counts[LW_DIFF_SIDES][LW_MEASURES];
    bool is_nearest; /* no path was found that the input does take, so each has its own input */
    unsigned excess; /* as lw_budget_excess() gives it */
    /* The fields that only this side touches. */
    const uint32_t *own_fields[LW_DIFF_SIDES];
    uint32_t own_field_counts[LW_DIFF_SIDES];
} lw_path_pair;

/* Something that is counted on both sides, for an average call. */
typedef struct lw_account {
    const char *name;
    double counts[LW_DIFF_SIDES];
} lw_account;

typedef struct lw_field_account {
    lw_account accesses; /* named with its owner */
    uint32_t owner;
    const char *member; /* NULL if it is all of its owner */
    bool is_touched[LW_DIFF_SIDES];
    uint64_t offsets[LW_DIFF_SIDES], sizes[LW_DIFF_SIDES];
    const lw_instruction *first_uses[LW_DIFF_SIDES];
} lw_field_account;

typedef struct lw_diff {
    const lw_diff_question *question;
    LW_VECTOR(lw_path_pair) pairs;
    double means[LW_DIFF_SIDES][LW_MEASURES];
    LW_VECTOR(lw_account) owners;    /* their lines */
    LW_VECTOR(lw_account) functions; /* their instructions */
    LW_VECTOR(lw_field_account) fields;
    size_t over_budget, nearest; /* of the pairs */
    size_t unsolved;             /* paths for which no input was found */
    bool has_incomplete_pair;
    lw_arena arena;
} lw_diff;

/* Adds terms to both distillates' tables. The diff is to be freed either way. */
bool lw_diff_of(const lw_diff_question *question, lw_diff *diff, lw_error *error);
void lw_diff_free(lw_diff *diff);

bool lw_diff_is_complete(const lw_diff *diff);
bool lw_pair_differs(const lw_path_pair *pair);

/* Whether the two counts differ by more than rounding. */
bool lw_account_differs(const lw_account *account);

/* diff_map.c: one for each side, if the owner is a struct whose count of lines has changed. */
void lw_diff_add_maps(const lw_diff *diff, uint32_t owner, lw_line_maps *maps);

/* There is a report for each side, both to one page. */
void lw_diff_write_text(const lw_diff *diff, lw_printout *reports[LW_DIFF_SIDES]);
void lw_diff_write_json(const lw_diff *diff, lw_printout *reports[LW_DIFF_SIDES]);
void lw_diff_write_html(const lw_diff *diff, lw_printout *reports[LW_DIFF_SIDES]);

#endif
