/* An open-addressed table that only grows, and so needs no lock. */
#include "records.h"

#include "thread.h"

#include <string.h>

enum {
    FIRST_BITS = 11,
    LAST_BITS = 19,
    MOST_PROBES = 8,
};

typedef struct place {
    uint64_t key;
    void *record; /* NULL for a moment, or for good if the log is full */
} place;

/* A series of tables, each four times the last, so that a few records touch a few pages. */
static place places[2 << LAST_BITS];

static void *add_record(lw_log_type type, const void *initial, size_t size)
{
    void *record = lw_log_reserve(size);
    if (record) {
        memcpy(record, initial, size);
        lw_log_finish(record, type);
    }
    return record;
}

void *lw_record_for(uint64_t key, lw_log_type type, const void *initial, size_t size,
                    uint32_t *made)
{
    key |= 1;
    for (unsigned bits = FIRST_BITS; bits <= LAST_BITS; bits += 2) {
        for (uint64_t probe = 0; probe < MOST_PROBES; probe++) {
            place *at = &places[(1U << bits) + ((key >> (64 - bits)) + probe) % (1U << bits)];
            uint64_t present = __atomic_load_n(&at->key, __ATOMIC_RELAXED);
            if (!present && __atomic_compare_exchange_n(&at->key, &present, key, false,
                                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
                __atomic_store_n(&at->record, add_record(type, initial, size), __ATOMIC_RELEASE);
                __atomic_fetch_add(made, 1, __ATOMIC_RELAXED);
            }
            if (!present || present == key)
                return __atomic_load_n(&at->record, __ATOMIC_ACQUIRE);
        }
    }
    lw_count_loss();
    return NULL;
}
