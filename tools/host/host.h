/* What the tools need from the system that they run on. */
#ifndef LINEWISE_HOST_HOST_H
#define LINEWISE_HOST_HOST_H

#include "support/error.h"

#include <pthread.h>
#include <stdio.h>

/* The path of a file in lib/linewise beside this executable's folder. The caller frees it. */
char *lw_install_path(const char *name);

/* Loads lib/linewise/`name` and finds `symbol` in it. LLVM is behind such a module because
 * loading it takes longer than most commands do. A module stays loaded. */
const void *lw_module_open(const char *name, const char *symbol, lw_error *error);

/* A text file or a pipe, without its byte order mark. The caller frees it. `what`, such as
 * "a guide", is for the refusal of one that is too large or is not text. */
char *lw_read_text(const char *path, unsigned mebibytes, const char *what, lw_error *error);

/* Has `writer` fill a file that replaces `path` only once it is whole. */
bool lw_write_whole(const char *path, void (*writer)(FILE *file, const void *context),
                    const void *context, lw_error *error);

/* The same for a file that only its owner may read: one that holds what a process had in memory. */
bool lw_write_private(const char *path, void (*writer)(FILE *file, const void *context),
                      const void *context, lw_error *error);

/* Whether both names exist, and are one file. */
bool lw_is_same_file(const char *a, const char *b);

bool lw_is_folder(const char *path);

/* For finding out before long work, and not after it, that its result has nowhere to go. */
bool lw_can_write(const char *path, lw_error *error);

/* The absolute path of a new, private folder in $TMPDIR. Freeing it removes it, with its files. */
char *lw_scratch_folder_new(lw_error *error);
void lw_scratch_folder_free(char *folder);

/* Starts a thread that takes no signals: those are for the thread that waits for a program. */
bool lw_start_thread(pthread_t *thread, void *(*run)(void *), void *context, lw_error *error);

/* Seconds on a monotonic clock. */
double lw_now(void);

#endif
