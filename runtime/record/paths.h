/* The distinct paths of the process, and each recorder's counters for them. Nothing here takes a
 * lock, so a signal handler may record while the code that it interrupted is in here. */
#ifndef LINEWISE_RUNTIME_RECORD_PATHS_H
#define LINEWISE_RUNTIME_RECORD_PATHS_H

#include "abi.h"

#include <stdbool.h>
#include <stddef.h>

enum {
    LW_RECORD_MOST_PATHS = 1 << 16,
    LW_RECORD_TABLE_SIZE = 2 * LW_RECORD_MOST_PATHS,
    LW_RECORD_TABLE_ALIGNMENT = 4096,
};

/* One call. */
typedef struct lw_record_call {
    lw_log_entry *entry;
    uint64_t hash;
    const uint8_t *start, *end; /* of its stream; `start` is NULL if that is lost */
    bool is_left;
} lw_record_call;

/* Counts the call in `counters`, a table that only the caller uses. Returns the counter, or NULL if
 * the call was dropped. */
const lw_record_counter *lw_record_count(lw_record_counter counters[LW_RECORD_TABLE_SIZE],
                                         const lw_record_call *call);

void lw_record_drop(lw_log_entry *entry);

/* For a forked child, whose log may lack its parent's paths: it writes those that it takes itself.
 * The first forgets the process's, and the second a recorder's. */
void lw_record_forget_paths(void);
void lw_record_forget_counters(lw_record_counter counters[LW_RECORD_TABLE_SIZE]);

#endif
