/* The distillate that a command works on: a file, or the arguments of `distill`. */
#ifndef LINEWISE_CLI_SUBJECT_H
#define LINEWISE_CLI_SUBJECT_H

#include "cli.h"
#include "explore/explore.h"
#include "guide/guide.h"
#include "load/load.h"
#include "record/recording.h"
#include "snapshot/snapshot.h"

#include <signal.h>

typedef struct lw_subject {
    lw_words inputs;
    lw_arena arena;                    /* of their names */
    LW_VECTOR(const char *) functions; /* each --function; `load` has the one to open */
    LW_VECTOR(const char *) assumptions;
    LW_VECTOR(const char *) guides;
    lw_load_options load;
    bool is_recorded; /* some of the inputs are run logs */
    bool is_snapshot; /* the inputs are a command */
    uint64_t call;    /* to take the snapshot at; 0 if none was named */
    LW_VECTOR(const char *) freed;
    bool takes_many; /* set by a command that takes any number of functions */
    lw_explore_options explore;
    const char *shaping_option; /* one that was given, and could not change a finished distillate */

    lw_run_log log; /* those inputs, joined, once it has been read */
    lw_recording recording;
    lw_snapshot *snapshot; /* only while it is explored */
    lw_data freed_data;
    lw_program *program; /* NULL for a distillate from a file */
    lw_guide *guide;     /* likewise */
    lw_distillate *distillate;
} lw_subject;

/* A child parser whose input is a zeroed lw_subject. It takes the positional arguments too. */
extern const struct argp lw_subject_parser;

/* Sets `distillate`: with --function by exploring the inputs, and otherwise by loading the file. */
bool lw_subject_open(lw_subject *subject, lw_error *error);

/* Frees what lw_subject_open() made for this function only, so that it can be called for another.
 */
void lw_subject_reset(lw_subject *subject);

/* Sets `log`, once, and takes the logs out of `inputs`. */
bool lw_subject_read_logs(lw_subject *subject, lw_error *error);

/* The first Ctrl-C then sets the flag, and a second one ends the process. Restore `old` after. */
const atomic_bool *lw_subject_catch_interrupt(struct sigaction *old);

/* For a subject with no function: objects to the inputs and options that need one. */
void lw_subject_check_unexplored(const lw_subject *subject, struct argp_state *state);

bool lw_subject_was_interrupted(void);
void lw_subject_close(lw_subject *subject);

#endif
