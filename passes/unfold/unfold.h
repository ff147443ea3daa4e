/* Unfolds an interpreter over the program that it runs: each instruction of that program gets its
 * own copy of the interpreter's code for it. docs/architecture.md explains how. */
#ifndef LINEWISE_UNFOLD_UNFOLD_H
#define LINEWISE_UNFOLD_UNFOLD_H

#include "runtime/rehearsal/format.h"
#include "specialize/specialize.h"
#include "support/error.h"

typedef struct lw_unfold_request {
    LLVMValueRef interpreter;
    const lw_specialize_request *specialization; /* for its directives and its budgets */
    const char *sources;                         /* for the report: what a rehearsal is given */
    /* Builds the module and runs it. The table has LW_REHEARSAL_STEPS, and lasts until the next. */
    const lw_rehearsal_step *(*rehearse)(void *context, lw_error *error);
    void *context;
} lw_unfold_request;

/* The module must have been through lw_specialize_prepare(). */
bool lw_unfold_interpreter(const lw_unfold_request *request, lw_specialize_report *report,
                           lw_error *error);

#endif
