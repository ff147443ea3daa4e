/* The records that --mode=record adds to the run log. */
#ifndef LINEWISE_RUNTIME_RECORD_FORMAT_H
#define LINEWISE_RUNTIME_RECORD_FORMAT_H

#include <stdint.h>

enum {
    LW_RECORD_NO_TWIN = 1 /* in place of a twin's address: the callee is a gap */
};

/* LW_LOG_UNIT: a compiled file, as it was loaded. It holds for the paths that follow it in the log,
 * until there is another with its hash. */
typedef struct lw_log_unit {
    uint64_t module;
    uint64_t hash; /* of its embedded bitcode */
    uint64_t global_count;
    uint64_t globals[]; /* their addresses, in the order of ir/recorded.h; 0 if not known */
} lw_log_unit;

/* LW_LOG_ENTRY: a function whose calls are recorded. */
typedef struct lw_log_entry {
    uint64_t unit_hash;
    uint64_t dropped; /* calls whose paths were not kept */
    char names[];     /* its symbol, and then its source file: each ends with a zero */
} lw_log_entry;

/* LW_LOG_PATH: the first call that took a path. */
typedef struct lw_log_path {
    uint64_t entry;
    uint64_t hash;  /* of the way that it took */
    uint64_t count; /* by the thread that was first; LW_LOG_COUNT records have the rest */
    uint32_t size;
    uint32_t is_left; /* it never returned, and the stream ends at its last call */
    uint8_t stream[];
} lw_log_path;

/* LW_LOG_COUNT */
typedef struct lw_log_count {
    uint64_t path;
    uint64_t count;
} lw_log_count;

#endif
