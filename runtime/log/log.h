/* Writing the run log. It is a shared mapping of its file, so a record is safe from a crash or a
 * SIGKILL as soon as it is finished, and a mode may go on counting in a finished record. Records
 * never move. Nothing here changes errno.
 *
 * After fork() the child has a log of its own: a copy, at the same address, less any paths and
 * their counts at its end. A mode clears what the child must not count twice in a pthread_atfork()
 * handler that it adds after lw_log_open(). */
#ifndef LINEWISE_RUNTIME_LOG_LOG_H
#define LINEWISE_RUNTIME_LOG_LOG_H

#include "format.h"

#include <stdbool.h>
#include <stddef.h>

/* Marks what instrumented code refers to. All else in the runtime is hidden. */
#define LW_EXPORT __attribute__((visibility("default")))

/* Each mode calls this before the rest, from the constructor of an instrumented module; only the
 * first call does anything. False if the log is only in memory: none was asked for, or it could
 * not be made, which is said on stderr. */
bool lw_log_open(void);

/* The record of the module that holds `address`, added if it is new; NULL if there is no room.
 * This takes the dynamic linker's lock, so it is not for signal handlers. */
const lw_log_module *lw_log_add_module(const void *address);

/* The rest takes no lock and may be called from a signal handler. */

/* A zeroed payload of `size` bytes, or NULL if the log is full. */
void *lw_log_reserve(size_t size);

/* Lets readers see the record. */
void lw_log_finish(void *payload, lw_log_type type);

/* What other records call this one. */
uint64_t lw_log_offset(const void *payload);

/* The finished record of `type` that follows `payload`, or the first if that is NULL. */
void *lw_log_next(const void *payload, lw_log_type type);

#endif
