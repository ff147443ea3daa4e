/* Specialising the user's files, and the module that does it. This header needs no LLVM. */
#ifndef LINEWISE_LOAD_SPECIALIZE_H
#define LINEWISE_LOAD_SPECIALIZE_H

#include "lift/ir/module.h"
#include "specialize/report.h"

#define LW_SPECIALIZE_MODULE "specialize.so"
#define LW_SPECIALIZE_MODULE_SYMBOL "lw_specializer"

typedef LW_VECTOR(const char *) lw_texts;

typedef struct lw_stage lw_stage;

/* Running the program, to see what its interpreter does. */
typedef struct lw_rehearsal {
    const char *interpreter; /* NULL for no rehearsal */
    const char *input;       /* a file; NULL for none */
    const char *libraries;   /* flags for the link; may be NULL */
    /* lw_specialize_files() sets these. The table lasts until the next run. */
    const struct lw_rehearsal_step *(*run)(lw_stage *stage, const void *bitcode, size_t size,
                                           lw_error *error);
    lw_stage *stage;
} lw_rehearsal;

/* What the user asks for, in the words of the options. */
typedef struct lw_specialization {
    const char *function;
    lw_texts known;                         /* NAME=VALUE */
    lw_texts opaque, pure, private, bounds; /* names, and FUNCTION=TRIPS */
    lw_texts setups, allocators, zeroing_allocators;
    bool prunes; /* instead of making new code */
    lw_specialize_budgets budgets;
    lw_configuration configuration;
    lw_rehearsal rehearsal;
    /* For analysis: the function takes what is known for granted, and so is wrong for the rest. */
    bool is_unguarded;
} lw_specialization;

typedef struct lw_specialized {
    uint8_t *bytes; /* to be passed to free() */
    size_t size;
    const char *symbol, *signature; /* of the function; in the report's arena */
    const char *triple;             /* likewise; NULL if the inputs name no target */
    bool needs_guards;              /* it calls functions of runtime/guard */
    bool lacks_function;            /* on failure: that is why */
    lw_specialize_report report;
} lw_specialized;

typedef struct lw_specialize_module {
    /* Links the buffers and specialises the function. The result is bitcode, not yet optimised. */
    bool (*specialize)(const lw_ir_buffer *buffers, size_t count, const lw_specialization *wanted,
                       lw_specialized *result, lw_error *error);
} lw_specialize_module;

typedef enum lw_output_kind {
    LW_OUTPUT_OBJECT,
    LW_OUTPUT_BITCODE,
    LW_OUTPUT_TEXT,
} lw_output_kind;

/* Compiles sources with `cflags`, which may be NULL, and optimises the result with them too.
 * `result` is zeroed, and to be freed even on failure. */
bool lw_specialize_files(const char *const *inputs, size_t count, const char *cflags,
                         const lw_specialization *wanted, lw_output_kind kind,
                         lw_specialized *result, lw_error *error);

void lw_specialized_free(lw_specialized *result);

#endif
