/* A process's address space, as /proc has it. A thread's id will do for its process. */
#ifndef LINEWISE_SNAPSHOT_MAPS_H
#define LINEWISE_SNAPSHOT_MAPS_H

#include "support/arena.h"
#include "support/error.h"
#include "support/vector.h"

#include <stdint.h>
#include <sys/types.h>

typedef struct lw_mapping {
    uint64_t start, end;
    uint64_t offset; /* in its file */
    bool is_readable, is_writable, is_executable;
    const char *name; /* a path, something like [heap], or "" */
} lw_mapping;

/* An ELF file whose code is mapped. */
typedef struct lw_loaded_module {
    const char *path;
    uint64_t bias; /* what was added to its addresses */
} lw_loaded_module;

typedef struct lw_maps {
    lw_arena arena;
    LW_VECTOR(lw_mapping) mappings;      /* by address */
    LW_VECTOR(lw_loaded_module) modules; /* the executable first */
} lw_maps;

/* `maps` is zeroed, and to be freed even on failure. A file that has been deleted is no module. */
bool lw_maps_read(lw_maps *maps, pid_t thread, lw_error *error);
void lw_maps_free(lw_maps *maps);

/* NULL if nothing is mapped there. */
const lw_mapping *lw_mapping_at(const lw_maps *maps, uint64_t address);

#endif
