/* Records in the log that all threads count in, found by a key. */
#ifndef LINEWISE_RUNTIME_WATCH_RECORDS_H
#define LINEWISE_RUNTIME_WATCH_RECORDS_H

#include "log/log.h"

static inline uint64_t lw_mix_key(uint64_t key, uint64_t part)
{
    key = (key ^ part) * UINT64_C(0x9e3779b97f4a7c15);
    return key ^ key >> 32;
}

/* A new one is a copy of `initial`, and adds to `*made`. NULL if there is no room. */
void *lw_record_for(uint64_t key, lw_log_type type, const void *initial, size_t size,
                    uint32_t *made);

#endif
