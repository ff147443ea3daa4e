/* Compiles sources with the Clang that Linewise was built for. */
#ifndef LINEWISE_LOAD_COMPILE_H
#define LINEWISE_LOAD_COMPILE_H

#include "load/input.h"
#include "load/specialize.h"
#include "load/words.h"

typedef struct lw_compilation {
    const char *cflags;       /* NULL to look for compile_commands.json */
    lw_level level;           /* an object, or bitcode */
    const char *keep;         /* a function to emit even if it is inlined or unused; may be NULL */
    bool is_for_specializing; /* bitcode that has not been optimised yet */
} lw_compilation;

/* Makes the input's bytes what its source compiles to. */
bool lw_compile(lw_input_file *source, const lw_compilation *compilation, lw_arena *arena,
                lw_error *error);

/* Replaces the result's bitcode by what Clang makes of it. */
bool lw_compile_specialized(lw_specialized *result, const char *cflags, lw_output_kind kind,
                            lw_error *error);

/* Links bitcode into a program, quickly, with `flags` and the runtime. */
bool lw_link_bitcode(const void *bitcode, size_t size, const char *flags, const char *program,
                     lw_error *error);

/* stage.c: sets up the rehearsal that `wanted` asks for, if any, and takes it down again. */
bool lw_stage_open(lw_specialization *wanted, const char *cflags, lw_error *error);
void lw_stage_close(lw_stage *stage);

/* database.c: appends the flags that the nearest compile_commands.json has for a source, and sets
 * the directory that they are meant for. Leaves that NULL if there are none. */
bool lw_database_flags(const char *source, lw_arena *arena, lw_words *flags, const char **directory,
                       lw_error *error);

/* allowed.c: appends those flags of a compiler's command that are safe to take from anybody. */
bool lw_allowed_flags(const lw_words *command, lw_arena *arena, lw_words *flags, lw_error *error);

#endif
