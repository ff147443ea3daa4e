/* The entry functions of a joined log. */
#ifndef LINEWISE_RECORD_ENTRIES_H
#define LINEWISE_RECORD_ENTRIES_H

#include "log/reader.h"
#include "runtime/record/format.h"
#include "support/arena.h"

typedef struct lw_entry {
    uint64_t offset;
    const lw_log_entry *record;
    const char *file;
    const char *name; /* one that tells it from the others that were called */
    uint64_t calls;   /* whose paths were kept */
} lw_entry;

typedef LW_VECTOR(lw_entry) lw_entries;

/* The names are in `arena`, and the caller frees the vector. */
lw_entries lw_entries_of(const lw_run_log *log, lw_arena *arena);

/* The one that the user means, if it has paths. */
const lw_entry *lw_entries_find(const lw_entries *entries, const lw_run_log *log,
                                const char *wanted, lw_error *error);

#endif
