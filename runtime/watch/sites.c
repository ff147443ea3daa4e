/* Copies a function's description into the log. Its place there is its id. */
#include "sites.h"

#include "log/log.h"

#include <string.h>

/* Threads that race here each make a copy, and all go on with the first. */
uint32_t lw_log_function(const lw_watch_function *function)
{
    lw_log_watched_function *record = lw_log_reserve(sizeof *record + function->size);
    uint32_t id = LW_NO_ROOM, present = 0;
    if (record) {
        record->address = (uintptr_t)function;
        memcpy(record + 1, function, function->size);
        lw_log_finish(record, LW_LOG_WATCHED_FUNCTION);
        if ((lw_log_offset(record + 1) + function->size) / LW_SITE_ID_UNIT >> LW_SITE_BITS == 0)
            id = (uint32_t)(lw_log_offset(record + 1) / LW_SITE_ID_UNIT);
    }
    __atomic_compare_exchange_n(&lw_state_of(function)->id, &present, id, false, __ATOMIC_RELAXED,
                                __ATOMIC_RELAXED);
    return present ? present : id;
}
