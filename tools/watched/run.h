/* The log of a whole program's run, with the program's files: what its sites are, and what the
 * source calls its addresses. Names live as long as the run does. */
#ifndef LINEWISE_WATCHED_RUN_H
#define LINEWISE_WATCHED_RUN_H

#include "log/reader.h"
#include "program/program.h"
#include "runtime/watch/format.h"
#include "support/arena.h"

typedef struct lw_watched_run {
    const lw_run_log *log;
    lw_log_watched_process process;
    LW_VECTOR(struct lw_watched_function *) functions; /* by id */
    LW_VECTOR(struct lw_watched_module *) modules;
    LW_VECTOR(const char *) warnings;
    bool is_damaged;
    lw_arena arena;
} lw_watched_run;

typedef struct lw_watched_function {
    uint32_t id;
    const lw_watch_function *description; /* all of which is inside its record */
    struct lw_watched_module *module;     /* may be NULL */
    const char *name;                     /* demangled, once it has been asked for */
} lw_watched_function;

/* False if the log is of neither whole-program mode. Either way, the run is to be closed. */
bool lw_watched_open(lw_watched_run *run, const lw_run_log *log);
void lw_watched_close(lw_watched_run *run);

/* Warns, once, that a record has been left out. */
void lw_watched_note_damage(lw_watched_run *run);

/* NULL if there is none with that id. */
lw_watched_function *lw_watched_function_at(const lw_watched_run *run, uint32_t id);
const char *lw_watched_function_name(lw_watched_run *run, lw_watched_function *function);

/* A site that the log does not have is all zero, but for its strings, which are empty. */
typedef struct lw_named_site {
    lw_watch_site raw;
    lw_watched_function *function;
    const char *path;
    const char *name; /* of a variable or an allocator */
} lw_named_site;

lw_named_site lw_watched_site(const lw_watched_run *run, uint32_t id);

/* `file.c:12`, or the function if it was built without debug info. */
const char *lw_site_source(lw_watched_run *run, const lw_named_site *site);

/* NULL if it is not known. */
const lw_type *lw_site_type(lw_watched_run *run, const lw_named_site *site);

/* The module that has `address`, and what its file calls that address; or NULL. */
lw_program *lw_watched_module_at(lw_watched_run *run, uint64_t address, uint64_t *in_file);

/* The variable of a module that has `address`, and where that starts; or NULL. */
const lw_global *lw_watched_global(lw_watched_run *run, uint64_t address, uint64_t *start);

#endif
