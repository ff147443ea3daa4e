/* Names the function at an address of a process, from the mappings that perf has told of. */
#ifndef LINEWISE_COUNTERS_SYMBOLS_H
#define LINEWISE_COUNTERS_SYMBOLS_H

#include "support/arena.h"
#include "support/vector.h"

#include <linux/perf_event.h>
#include <stdint.h>

typedef struct lw_code_mapping {
    uint32_t process;
    uint64_t start, size, offset;
    const char *path;
    struct Dwfl *session; /* once it is needed */
    struct Dwfl_Module *module;
} lw_code_mapping;

/* Zeroed, it knows of no mapping. */
typedef struct lw_symbols {
    LW_VECTOR(lw_code_mapping) mappings;
    lw_arena arena;
} lw_symbols;

/* Takes a PERF_RECORD_MMAP. */
void lw_symbols_add_mapping(lw_symbols *symbols, const struct perf_event_header *record);

/* The function's symbol, or else the name of its file, or "[unknown]". */
const char *lw_symbols_find(lw_symbols *symbols, uint32_t process, uint64_t address);

void lw_symbols_free(lw_symbols *symbols);

#endif
