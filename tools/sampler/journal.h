/* A run log that is written as the run goes, so that it is sound whenever that ends. */
#ifndef LINEWISE_SAMPLER_JOURNAL_H
#define LINEWISE_SAMPLER_JOURNAL_H

#include "runtime/log/format.h"
#include "support/error.h"
#include "support/vector.h"

typedef struct lw_journal {
    int file;
    lw_log_header header; /* as it is on disk */
    uint64_t limit;
    LW_VECTOR(char) pending;
} lw_journal;

/* Only its owner may read the file: registers hold the program's data. */
bool lw_journal_open(lw_journal *journal, const char *path, lw_error *error);

/* Returns the offset by which other records know this one. */
uint64_t lw_journal_add(lw_journal *journal, lw_log_type type, const void *payload, size_t size);

/* Once the file is full, its header says so, and it takes nothing more. */
void lw_journal_flush(lw_journal *journal);

void lw_journal_close(lw_journal *journal);

#endif
