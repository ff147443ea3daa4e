/* What instrumented code and the runtime share.
 *
 * A call of an entry function takes a recorder for as long as it lasts. It appends to the
 * recorder's stream and folds the way that it takes into a hash. The cursor and the hash stay in
 * registers: a twin takes them as its first two arguments, and returns them before its result. Only
 * while other code runs are they in the recorder, for an exception or a longjmp() to find. When the
 * entry function returns, a hash that the cache knows costs one increment. */
#ifndef LINEWISE_RUNTIME_RECORD_ABI_H
#define LINEWISE_RUNTIME_RECORD_ABI_H

#include "format.h"

enum {
    LW_RECORD_CACHE_BITS = 12,
    /* A recorder is aligned to twice this, so the high bits of a cursor are its recorder, and one
     * bit says that it has got here. */
    LW_RECORD_FULL = 1 << 24,
    /* How much a function and one callee may append between two tests of that bit. */
    LW_RECORD_SLACK = 1 << 21,
    LW_RECORD_TWIN_SLOTS = 1 << 20,
};

typedef struct lw_record_counter {
    uint64_t hash;
    uint64_t *count; /* in the log; nobody else writes it */
} lw_record_counter;

typedef struct lw_recorder {
    uintptr_t frame; /* the stack pointer of the call that has it; 0 if none does */
    lw_log_entry *entry;
    uint8_t *cursor; /* NULL while it is in a register */
    uint64_t hash;
    uint64_t has_overflowed; /* and the cursor has gone back to the start */
    uint64_t spare[3];       /* never read */
    lw_record_counter cache[1 << LW_RECORD_CACHE_BITS]; /* by the top bits of the hash */
    uint8_t stream[];
} lw_recorder;

/* What a compiled file tells the runtime about itself. Every field is 8 bytes. */
typedef struct lw_record_unit {
    uint64_t hash;
    uint64_t global_count;
    const void *const *globals;
    uint64_t twin_count;
    const struct lw_record_twin {
        const void *function, *twin; /* the twin does the same, and records it */
        uint64_t signature;          /* a hash of how it is called */
    } *twins;
    uint64_t entry_count;
    const struct lw_record_entry {
        const char *symbol, *file;
        lw_log_entry **record; /* which the runtime sets */
    } *entries;
} lw_record_unit;

/* The recorder that this thread's next call tries first. */
extern _Thread_local lw_recorder *lw_record_preferred;

void lw_record_add_unit(const lw_record_unit *unit);
void lw_record_remove_unit(const lw_record_unit *unit);

/* An open-addressed table, in which a search starts at the function's address, in bytes and modulo
 * the size. Neighbours in the code are neighbours here, so few of its pages are ever touched. */
typedef struct lw_record_slot {
    uint64_t key; /* the function plus the signature; 0 if the slot is empty */
    const void *twin;
} lw_record_slot;

extern lw_record_slot lw_record_twins[LW_RECORD_TWIN_SLOTS];

/* The twin of a function, if it has one with that signature, or else LW_RECORD_NO_TWIN. */
const void *lw_record_find(const void *function, uint64_t signature);

/* A free recorder, when the preferred one is taken. NULL if the call is not to be recorded. */
lw_recorder *lw_record_acquire(lw_log_entry *entry, uintptr_t frame);

/* Counts a path that the cache does not know. */
void lw_record_commit(lw_recorder *recorder, const uint8_t *cursor, uint64_t hash);

/* Around an entry function that another one calls: it counts for both. */
void lw_record_enter(lw_recorder *recorder, lw_log_entry *entry, uintptr_t frame);
void lw_record_leave(lw_recorder *recorder, lw_log_entry *entry, uintptr_t frame);

/* At a landing pad, and after setjmp(): the calls below `frame` are over. */
void lw_record_arrive(lw_recorder *recorder, uintptr_t frame);

#endif
