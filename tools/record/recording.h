/* The recorded calls of one function, and the program that made them, ready to be followed. */
#ifndef LINEWISE_RECORD_RECORDING_H
#define LINEWISE_RECORD_RECORDING_H

#include "explore/follow/recorded.h"
#include "log/join.h"

typedef struct lw_recording {
    lw_program *program;               /* the caller's to free */
    LW_VECTOR(lw_recorded_path) paths; /* the commonest first; they point into the log */
    LW_VECTOR(lw_recorded_layout *) layouts;
    uint64_t dropped;
    bool is_cut_short; /* the log lacks records */
} lw_recording;

/* `log` was joined. `files` are where the program is now, if it has moved. The recording is to be
 * freed either way. */
bool lw_recording_open(lw_recording *recording, const lw_run_log *log, const char *function,
                       const char *const *files, size_t file_count, lw_error *error);

/* The distillate borrows from the program. */
lw_distillate *lw_recording_follow(const lw_recording *recording,
                                   const lw_explore_options *options);

void lw_recording_free(lw_recording *recording);

#endif
