/* Turns the files that the user names into the program to explore: C and C++ sources, objects,
 * archives, shared libraries, executables, and LLVM IR as text or bitcode. */
#ifndef LINEWISE_LOAD_LOAD_H
#define LINEWISE_LOAD_LOAD_H

#include "load/specialize.h"
#include "support/error.h"
#include "support/map.h"

typedef enum lw_load_level {
    LW_LOAD_ANY_LEVEL, /* machine code, unless an input is IR */
    LW_LOAD_MACHINE,
    LW_LOAD_IR,
} lw_load_level;

/* What sources have compiled to, for loads that differ only in their function. It starts zeroed. */
typedef struct lw_compiled {
    lw_map by_path;
    lw_arena arena;
} lw_compiled;

void lw_compiled_free(lw_compiled *compiled);

typedef struct lw_load_options {
    const char *const *inputs; /* paths */
    size_t input_count;
    const char *function; /* a symbol, a C++ name, or `file.c:name` */
    lw_load_level level;
    const char *cflags;         /* for sources; NULL means compile_commands.json, or else -O2 -g */
    lw_ir_recording *recording; /* optional: load at the IR level, to follow its paths */
    lw_texts known;             /* NAME=VALUE: specialise the function first, at the IR level */
    lw_compiled *compiled;      /* optional */
} lw_load_options;

/* The same inputs give the same program on every run. Clang's diagnostics go to stderr. */
lw_program *lw_program_load(const lw_load_options *options, lw_error *error);

/* The same, with what can be kept of a program that was loaded for another function, and with the
 * same options otherwise. It takes over `earlier`, which may be NULL. */
lw_program *lw_program_load_next(lw_program *earlier, const lw_load_options *options,
                                 lw_error *error);

/* The machine-level program that had these `origins` and this `function`, identical in every name
 * and number. Fails, naming the file, if one has changed or is gone. */
lw_program *lw_program_reload(const lw_origin *origins, size_t count, const char *function,
                              lw_error *error);

#endif
