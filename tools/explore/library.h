/* The program as all workers share it: each block is lifted once, and calls take turns. */
#ifndef LINEWISE_EXPLORE_LIBRARY_H
#define LINEWISE_EXPLORE_LIBRARY_H

#include "explore/loops/loops.h"
#include "lift/uop.h"
#include "program/guidance.h"
#include "support/map.h"

#include <pthread.h>

typedef struct lw_library {
    lw_program *program;
    const lw_guidance *guidance;
    bool has_fixed_region;
    uint32_t fixed_region;

    pthread_mutex_t lock;
    lw_arena arena;
    lw_map blocks; /* by location */
    bool finds_loops;
    lw_map loops;  /* by function */
    lw_map tables; /* by user and place: 1 + the size */
} lw_library;

void lw_library_open(lw_library *library, lw_program *program);
void lw_library_close(lw_library *library);

/* Where there is no code, a block that stops the path and says so. */
const lw_block *lw_library_block(lw_library *library, lw_location location);

/* The loop that has its head there, or NULL. */
const lw_loop *lw_library_loop(lw_library *library, lw_location location);

/* Where the block for a stub is: its function, or for a pointer a place in no region. */
lw_location lw_library_stub_location(const lw_library *library, size_t index);

/* NULL if nothing is mapped there. */
const lw_global *lw_library_global(lw_library *library, uint32_t region, int64_t offset);

/* Those of the function at `location`, even if they are not to be summarised. */
lw_loops lw_library_loops(lw_library *library, lw_location location);

/* The caller frees the list. */
lw_jump_list lw_library_jumps(lw_library *library, const lw_global *function);

/* The bytes of the table of jumps that the code at `user` reads at `table`, or 0 if it is none. */
uint64_t lw_library_table_size(lw_library *library, lw_location user, lw_location table,
                               unsigned entry_size);

lw_instruction lw_library_describe(lw_library *library, lw_location location);

/* The offset just after a global. One of unknown size gets the room that a layout gives it. */
int64_t lw_library_end_of(const lw_library *library, const lw_global *global);

/* Whether `part`, the unknown part of an address, is the start of a region. */
bool lw_library_region_at(const lw_library *library, lw_term *part, uint32_t *region);

#endif
