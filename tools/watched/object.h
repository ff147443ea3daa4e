/* The object that an address of a run is in, and the way from that to a field. */
#ifndef LINEWISE_WATCHED_OBJECT_H
#define LINEWISE_WATCHED_OBJECT_H

#include "watched/run.h"

typedef enum lw_storage {
    LW_STORAGE_UNKNOWN,
    LW_STORAGE_GLOBAL,
    LW_STORAGE_STACK,
    LW_STORAGE_HEAP,
} lw_storage;

const char *lw_storage_name(lw_storage storage);

typedef struct lw_run_object {
    lw_storage storage;
    const char *name;     /* `counts`, `sums in main`, `malloc at table.c:12` */
    const char *variable; /* NULL for a block */
    const char *source;   /* where it is made; NULL for a global */
    uint64_t start, size;
    uint64_t alignment; /* that its start is sure to have */

    /* It is taken for an array of these, from its start. */
    const lw_type
        *element;          /* NULL unless it is a struct, class or union, or the debug info tells */
    uint64_t element_size; /* 0 if not known */
} lw_run_object;

/* `logged` is what the runtime knew of the address. */
lw_run_object lw_run_object_of(lw_watched_run *run, const lw_log_object *logged, uint64_t address);

/* Lets an access to `address` tell what the object is made of, if it knows better. */
void lw_learn_elements(lw_watched_run *run, lw_run_object *object, const lw_named_site *access,
                       uint64_t address);

enum {
    LW_FIELD_DEPTH = 16
};

/* `.member` of `outer`; or if `member` is NULL, `[index]` of an array of `inner`. */
typedef struct lw_field_step {
    const lw_type *outer, *inner;
    const lw_member *member;
    uint64_t index;
} lw_field_step;

/* The innermost member or element that has a byte. The library's own members, such as those inside
 * a std::atomic or a pthread_mutex_t, are no steps. */
typedef struct lw_field_path {
    lw_field_step steps[LW_FIELD_DEPTH];
    unsigned depth;
    bool is_padding;
} lw_field_path;

lw_field_path lw_field_at(const lw_run_object *object, uint64_t offset);

/* `slots[3].stats.hits` */
const char *lw_field_place(const lw_run_object *object, const lw_field_path *field,
                           lw_arena *arena);

/* `stats.hits`: its members alone. NULL if it has none. */
const char *lw_field_members(const lw_field_path *field, lw_arena *arena);

#endif
