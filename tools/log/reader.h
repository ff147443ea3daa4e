/* Reading a run log, which may be truncated, damaged or still being written. The frames, the
 * modules and the records of --mode=record are checked here. Whoever knows another type of payload
 * checks it against its size, and says so if it has to leave one out. */
#ifndef LINEWISE_LOG_READER_H
#define LINEWISE_LOG_READER_H

#include "runtime/log/format.h"
#include "support/error.h"
#include "support/vector.h"

typedef struct lw_log_record {
    uint32_t type;       /* lw_log_type */
    uint32_t size;       /* of the payload, with its padding */
    uint64_t offset;     /* what other records call it */
    const void *payload; /* aligned to LW_LOG_ALIGNMENT */
} lw_log_record;

typedef struct lw_run_log {
    char *path;
    lw_log_header header;
    LW_VECTOR(lw_log_record) records; /* the whole ones, in order */
    LW_VECTOR(char *) warnings;       /* what is missing, as sentences for the user */
    char *bytes;
} lw_run_log;

/* Whether the file begins as a run log does. */
bool lw_is_run_log(const char *path);

/* Either way, the log is to be freed. */
bool lw_run_log_read(lw_run_log *log, const char *path, lw_error *error);
bool lw_run_log_parse(lw_run_log *log, const char *name, const void *bytes, size_t size,
                      lw_error *error);
void lw_run_log_free(lw_run_log *log);

/* What a LW_LOG_PART holds, as a log that borrows from `log`. The caller frees `records.items`. */
lw_run_log lw_run_log_part(const lw_run_log *log, const lw_log_record *part);

/* The record that `offset` names, if it is of `type` and has at least `size` bytes. */
const lw_log_record *lw_run_log_find(const lw_run_log *log, uint64_t offset, lw_log_type type,
                                     size_t size);

/* The module that `offset` names, or NULL. */
const lw_log_module *lw_run_log_module(const lw_run_log *log, uint64_t offset);

/* The string that starts `start` bytes into a payload, or NULL if it does not end there. */
const char *lw_log_record_string(const lw_log_record *record, size_t start);

/* In hexadecimal; empty if the module has none. */
typedef struct lw_build_id_text {
    char digits[2 * LW_LOG_MAX_BUILD_ID + 1];
} lw_build_id_text;

lw_build_id_text lw_log_module_build_id(const lw_log_module *module);

#endif
