/* Finds a function among the modules that a process has loaded so far. The executable's comes
 * first, then one that a library exports, and then a library's static one. */
#ifndef LINEWISE_SNAPSHOT_FINDER_H
#define LINEWISE_SNAPSHOT_FINDER_H

#include "image/process.h"
#include "snapshot/maps.h"

/* Set `function` in a zeroed lw_finder. It remembers what each file holds. */
typedef struct lw_finder {
    const char *function;
    lw_arena arena;
    LW_VECTOR(struct lw_searched_file {
        const char *path;
        lw_visibility visibility;
        uint64_t offset; /* of the function; 0 until it is needed */
        bool loops_to_start;
    })
    files;
} lw_finder;

typedef struct lw_whereabouts {
    uint64_t address;    /* 0 if no module has the function */
    const char *path;    /* of the module; it lasts as long as the finder */
    bool is_final;       /* no library that is loaded later can come before it */
    bool loops_to_start; /* so running its first instruction is not always a call */
} lw_whereabouts;

/* Fails if the name could mean several functions of the module, or that cannot be explored. */
bool lw_finder_locate(lw_finder *finder, const lw_maps *maps, lw_whereabouts *site,
                      lw_error *error);

/* Why an executable has no such function, with the names that come near. */
void lw_explain_absence(const lw_finder *finder, const char *executable, lw_error *error);

void lw_finder_free(lw_finder *finder);

#endif
