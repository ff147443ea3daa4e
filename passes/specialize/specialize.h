/* The partial evaluator: makes a copy of a function in which all that follows from some known
 * inputs is done already. docs/architecture.md explains how. */
#ifndef LINEWISE_SPECIALIZE_SPECIALIZE_H
#define LINEWISE_SPECIALIZE_SPECIALIZE_H

#include "specialize/report.h"

#include <llvm-c/Types.h>

typedef struct lw_known {
    LLVMValueRef subject; /* a parameter, or a global variable */
    LLVMValueRef value;   /* a constant */
    bool is_contents;     /* it is what the subject points at; always so for a global */
} lw_known;

typedef enum lw_directive_kind {
    LW_DIRECTIVE_OPAQUE,  /* calls of the function stay calls */
    LW_DIRECTIVE_PURE,    /* the function writes nothing that the caller reads */
    LW_DIRECTIVE_PRIVATE, /* no other thread or signal handler writes the variable */
    LW_DIRECTIVE_BOUND,   /* the function's loops are worth peeling for up to `number` trips */
    /* For pruning. */
    LW_DIRECTIVE_SETUP,     /* every call of the function is followed */
    LW_DIRECTIVE_ALLOCATOR, /* the function gives new memory, as malloc() does */
    LW_DIRECTIVE_ZEROING_ALLOCATOR,
} lw_directive_kind;

typedef struct lw_directive {
    lw_directive_kind kind;
    LLVMValueRef subject;
    uint64_t number;
} lw_directive;

typedef struct lw_specialize_request {
    LLVMValueRef function;
    LW_VECTOR(lw_known) known;
    LW_VECTOR(lw_directive) directives;
    lw_specialize_budgets budgets;
    bool knows_initializers; /* of the variables that the known values point at */
    lw_configuration configuration;
    /* Optional, for lw_specialize(): called once the functions' bodies are no longer needed. */
    void (*before_guarding)(void *context);
    void *context;
} lw_specialize_request;

/* Makes the function check on entry for what is known, and go to a specialised copy if it holds.
 * Returns that copy. If there can be none it changes nothing, and the report says why. */
LLVMValueRef lw_specialize(const lw_specialize_request *request, lw_specialize_report *report);

/* Only makes the copy, for callers that pass the known values for certain. */
LLVMValueRef lw_specialize_unguarded(const lw_specialize_request *request,
                                     lw_specialize_report *report);

/* Adds the directives that the source gives, as <linewise/specialize.h> has them. */
void lw_read_directives(LLVMModuleRef module, lw_specialize_request *request);

/* Puts a module fresh from a front end in the form that specialises best. */
void lw_specialize_prepare(LLVMModuleRef module);

#endif
