/* Exploring from a whole state that a real process was in. Terms stay symbolic: the state only says
 * which side of each fork to take, and where each function pointer leads. */
#ifndef LINEWISE_EXPLORE_STATE_H
#define LINEWISE_EXPLORE_STATE_H

#include "explore/explore.h"
#include "support/map.h"

/* What a process has at an address. */
typedef struct lw_memory_rights {
    bool is_readable, is_writable, is_executable;
    const char *name; /* of its mapping, such as [vdso] */
} lw_memory_rights;

/* A process at the function's entry. Only one thread at a time calls the methods. */
typedef struct lw_real {
    const uint64_t *regions; /* the address of each; 0 if the process does not have it */
    const uint64_t *inputs;  /* the value of each */
    uint64_t stack_pointer;
    bool (*read)(void *context, uint64_t address, void *bytes, size_t size);
    lw_memory_rights (*rights)(void *context, uint64_t address);
    /* The result of the call's system call number `index`, from 0. False if it does not come. */
    bool (*system_call)(void *context, size_t index, uint64_t *result);
    void *context;
    lw_map *outside; /* for the explorer: which of those each symbol is, by its hash, from 1 */
} lw_real;

/* A value in place of the real one. */
typedef struct lw_change {
    uint64_t place; /* an address, or the index of an input */
    unsigned size;  /* in bytes; 0 for an input */
    uint64_t value;
} lw_change;

typedef struct lw_state {
    const lw_real *real;
    const lw_change *changes;
    size_t change_count;
} lw_state;

/* The value of a symbol, or of a read at `address`. False, and 0, if the state does not hold it. */
bool lw_state_value(const lw_state *state, lw_term *unknown, uint64_t address, uint64_t *value);

/* The same as an lw_evaluator's `unknown`, whose context is the state. */
uint64_t lw_state_unknown(void *state, lw_term *unknown, uint64_t address);

/* The paths that the process would take with any values in the `freed` places, and all else as it
 * is. A pointer among them is null or keeps its value. With none, that is one path. The options'
 * assumptions must hold in the process: if not, NULL, and `*untrue` is the first that does not. */
lw_distillate *lw_explore_from(lw_program *program, const lw_explore_options *options,
                               const lw_real *real, const lw_data *freed, size_t *untrue);

#endif
