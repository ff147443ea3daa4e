/* Names the function at an address of a process, from the mappings that perf has told of. */
#ifndef LINEWISE_COUNTERS_CODE_MAP_H
#define LINEWISE_COUNTERS_CODE_MAP_H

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
typedef struct lw_code_map {
    LW_VECTOR(lw_code_mapping) mappings;
    lw_arena arena;
} lw_code_map;

/* Takes a PERF_RECORD_MMAP. */
void lw_code_map_add(lw_code_map *map, const struct perf_event_header *record);

/* The function's symbol, or else the name of its file, or "[unknown]". */
const char *lw_code_map_name(lw_code_map *map, uint32_t process, uint64_t address);

void lw_code_map_free(lw_code_map *map);

#endif
