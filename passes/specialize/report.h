/* What a specialisation is for and may spend, and what came of it. This header needs no LLVM. */
#ifndef LINEWISE_SPECIALIZE_REPORT_H
#define LINEWISE_SPECIALIZE_REPORT_H

#include "support/arena.h"
#include "support/vector.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    LW_DEFAULT_GROWTH = 30000
};

/* Running out of one means less specialisation. Zero stands for the default. */
typedef struct lw_specialize_budgets {
    uint64_t steps;  /* instructions evaluated */
    uint64_t growth; /* instructions in the residual code */
    uint64_t memory; /* bytes */
    double seconds;  /* no limit by default, so that the result is the same on every run */
} lw_specialize_budgets;

typedef struct lw_known_file {
    const char *path; /* as the program names it */
    const uint8_t *bytes;
    size_t size;
} lw_known_file;

/* What a program finds outside itself. Nothing but this is ever taken as known. */
typedef struct lw_configuration {
    bool is_of_program; /* the function is `main`, and globals have their initial values */
    bool is_exclusive;  /* the result refuses any other configuration */
    LW_VECTOR(const char *) arguments;   /* none, or all of argv; the first is not relied on */
    LW_VECTOR(const char *) environment; /* NAME=VALUE, or NAME for one that is not set */
    LW_VECTOR(lw_known_file) files;
} lw_configuration;

typedef enum lw_remedy {
    LW_REMEDY_NONE,
    LW_REMEDY_PURE,
    LW_REMEDY_PRIVATE,
    LW_REMEDY_BOUND,
    LW_REMEDY_CONSTANT,
    LW_REMEDY_BUDGET,
    LW_REMEDY_TIME,
} lw_remedy;

/* A place where knowledge was lost. */
typedef struct lw_loss {
    const char *function;
    const char *file; /* NULL without debug info */
    unsigned line;
    const char *reason;
    lw_remedy remedy;
    const char *subject; /* of the remedy: a function, a variable or a budget */
    void *instruction;   /* lasts only until the module is next changed */
} lw_loss;

/* Known data that is not constant, and so is checked on entry. */
typedef struct lw_checked_data {
    const char *name;
    uint64_t bytes;
} lw_checked_data;

/* What evaluation did away with. */
typedef struct lw_removals {
    uint64_t instructions, branches, calls, allocations;
} lw_removals;

/* What came of unfolding an interpreter. */
typedef struct lw_unfolded {
    uint64_t instructions;       /* of the interpreted program, that have code of their own */
    uint64_t rehearsed, covered; /* the runs of all its instructions, and of those */
    uint64_t inlined_calls;
} lw_unfolded;

typedef struct lw_specialize_report {
    const char *refusal; /* why the function was left as it was, or NULL */
    lw_removals removed;
    lw_unfolded unfolded;
    uint64_t residual_instructions, residual_functions, guards;
    uint64_t removed_functions;     /* by pruning */
    uint64_t literal_instructions;  /* in a second copy, for strings that are literals */
    uint64_t threaded_instructions; /* in another, for a process that has threads */
    uint64_t attempts, steps;
    double seconds; /* of processor time, for the analysis */
    LW_VECTOR(lw_checked_data) checked;
    LW_VECTOR(lw_checked_data) included; /* the files and variables whose values the result holds */
    LW_VECTOR(lw_loss) losses;
    lw_arena arena;
} lw_specialize_report;

static inline void lw_specialize_report_free(lw_specialize_report *report)
{
    free(report->checked.items);
    free(report->included.items);
    free(report->losses.items);
    lw_arena_free(&report->arena);
    *report = (lw_specialize_report){0};
}

#endif
