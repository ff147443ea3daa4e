/* The memory of a stopped process. A page is read once, so it stays the same even if it is shared
 * with a process that runs on. */
#ifndef LINEWISE_SNAPSHOT_MEMORY_H
#define LINEWISE_SNAPSHOT_MEMORY_H

#include "snapshot/maps.h"
#include "support/map.h"

typedef struct lw_process_memory {
    lw_maps maps;
    int descriptor;
    lw_map pages; /* by number */
} lw_process_memory;

/* It is to be closed even on failure. */
bool lw_process_memory_open(lw_process_memory *memory, pid_t thread, lw_error *error);
void lw_process_memory_close(lw_process_memory *memory);

/* Reads what it has not read yet from another process, which has the same memory. */
bool lw_process_memory_move(lw_process_memory *memory, pid_t thread, lw_error *error);

/* False unless the process could read all of these bytes. */
bool lw_process_read(lw_process_memory *memory, uint64_t address, void *bytes, size_t size);

#endif
