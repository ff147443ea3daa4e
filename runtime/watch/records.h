/* Records in the log that all threads count in, found by a key. */
#ifndef LINEWISE_RUNTIME_WATCH_RECORDS_H
#define LINEWISE_RUNTIME_WATCH_RECORDS_H

#include "log/log.h"
#include "support/hash.h"

/* A new one is a copy of `initial`, and adds to `*made`. NULL if there is no room. */
void *lw_record_for(uint64_t key, lw_log_type type, const void *initial, size_t size,
                    uint32_t *made);

#endif
