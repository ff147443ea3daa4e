/* A distillate: the tree of a function's paths, and the instructions and accesses along each.
 *
 * Terms speak of the state on entry. A path is exact for the inputs that meet its branch conditions
 * and its preconditions, provided that
 *  - every symbol is in its range, and every access but a prefetch is in the address space;
 *  - no byte that is written through one base is later read through another, unless an alias event
 *    for those two bases comes before the read. A base that a repeat moves, such as the node of a
 *    list, is another base on each trip. */
#ifndef LINEWISE_DISTILLATE_DISTILLATE_H
#define LINEWISE_DISTILLATE_DISTILLATE_H

#include "distillate/repeat.h"
#include "distillate/witness.h"
#include "program/program.h"
#include "support/arena.h"
#include "support/error.h"
#include "term/walk.h"

enum {
    LW_LARGEST_ACCESS = 1 << 26 /* bytes, of a copy or a fill */
};

/* What accesses that differ only by a constant offset share. */
typedef struct lw_access {
    lw_access_kind kind;
    uint32_t size;
    lw_term *part;   /* the address is this, or 0 if NULL, plus the event's offset */
    lw_term *base;   /* the pointer it is reached through: a region, the stack or an unknown */
    lw_term *object; /* where its object starts: a global's address, or else `base` */
} lw_access;

/* A call that was not followed, made by the latest instruction. */
typedef struct lw_stub_call {
    lw_term *callee;
    lw_term *results[LW_RESULT_WORDS]; /* NULL if it leaves the registers alone */
} lw_stub_call;

typedef struct lw_precondition {
    lw_assumption reason;
    lw_term *condition;
    lw_stub_call call; /* for the reasons of stubs only, whose condition is true */
} lw_precondition;

/* Two bases that may overlap from here on. */
typedef struct lw_alias {
    lw_term *bases[2];
} lw_alias;

static inline bool lw_is_stub(lw_assumption reason)
{
    return reason == LW_ASSUME_STUB || reason == LW_ASSUME_NO_RETURN;
}

/* A stretch of straight execution, and the fork or the end that follows it. */
typedef struct lw_node {
    lw_trace trace;
    uint32_t parent;      /* 0 for the root, too */
    lw_term *condition;   /* NULL for a leaf */
    uint32_t children[2]; /* where the condition is false, and true */

    /* Leaves only. */
    lw_end end;
    const char *detail; /* such as the missing function's name; may be NULL */
    lw_term *target;    /* for LW_END_UNKNOWN_TARGET, the pointer; may be NULL */
    unsigned effects;   /* lw_effect, over the whole path */
    /* Complete paths have one. A path without may turn out to be infeasible. */
    const lw_stored_witness *witness;
    uint64_t count; /* the recorded calls that took it */
} lw_node;

static inline bool lw_node_is_path(const lw_node *node)
{
    return !node->condition && node->end != LW_END_NOT_TAKEN;
}

/* Which paths a distillate sets out to hold. Only the first kind can support a proof. */
typedef enum lw_coverage {
    LW_COVERAGE_EXHAUSTIVE,
    LW_COVERAGE_FOLLOWED, /* those of given states */
    LW_COVERAGE_COUNTED,  /* those of recorded runs, with their counts */
} lw_coverage;

typedef struct lw_distillate {
    lw_arena arena; /* owns all that the vectors point to, unless that is the program's */
    lw_bytes file;  /* what it was loaded from, if anything: its strings and traces are in here */
    lw_terms *terms;

    const char *function;
    lw_level level;
    const char *build_id;
    lw_coverage coverage;
    const char *loss; /* why some of the paths that were asked for are not here, or NULL */
    uint64_t dropped; /* recorded calls whose paths are not here */
    LW_VECTOR(lw_origin) origins;
    LW_VECTOR(const char *) notes;
    LW_VECTOR(const char *) enabled; /* what the program's `enable` method was given */
    LW_VECTOR(lw_input) inputs;
    lw_term *stack_pointer;
    LW_VECTOR(lw_global) globals; /* those accessed, run or pointed to; by region and offset */
    /* Every region of the program, but only those that terms or instructions use have a name. */
    LW_VECTOR(lw_region) regions;

    LW_VECTOR(lw_instruction) instructions;
    LW_VECTOR(lw_access) accesses;
    LW_VECTOR(lw_precondition) preconditions;
    LW_VECTOR(lw_alias) aliases;
    LW_VECTOR(lw_repeat) repeats;
    LW_VECTOR(const char *) gaps; /* code that ran, and whose accesses are not known */
    LW_VECTOR(lw_node) nodes;     /* the root first, and a parent before its children */
} lw_distillate;

lw_distillate *lw_distillate_new(void);
void lw_distillate_free(lw_distillate *distillate);

/* Whether no path is lost, and every path ends in the code's own way. */
bool lw_distillate_is_complete(const lw_distillate *distillate);

/* Whether it is complete and exhaustive, and so speaks of every input. */
bool lw_distillate_covers_all(const lw_distillate *distillate);

/* The last of its globals that starts at or before `offset` in `region`, or NULL. */
const lw_global *lw_distillate_global(const lw_distillate *distillate, uint32_t region,
                                      uint64_t offset);

/* Whether `table` is a global's contents. A file keeps a global's `bytes` only in that case. */
static inline bool lw_global_holds(const lw_global *global, const lw_table *table)
{
    return global->bytes && global->size == table->size &&
           memcmp(global->bytes, table->bytes, table->size) == 0;
}

/* What has happened from the function's entry to the end of a node. */
typedef struct lw_progress {
    uint64_t instructions, accesses; /* outside the repeats */
    uint64_t repeats;
    const lw_instruction *latest; /* NULL if none has run */
} lw_progress;

/* The progress at each node. The caller frees the array. */
lw_progress *lw_distillate_progress(const lw_distillate *distillate);

typedef LW_VECTOR(uint32_t) lw_node_list;

/* For each fork, the child that comes first: the one with less below it. A listing that indents
 * only that child nests no deeper than the logarithm of the paths. The caller frees the array. */
uint8_t *lw_distillate_first_sides(const lw_distillate *distillate);

/* Sets `leaves` to the paths, in the order in which they are numbered, from 1, and shown. */
void lw_distillate_paths(const lw_distillate *distillate, lw_node_list *leaves);

/* Sets `route` to the nodes from the root to `leaf`. */
void lw_distillate_route(const lw_distillate *distillate, uint32_t leaf, lw_node_list *route);

/* The condition that leads to a node, other than the root, from its parent. */
lw_term *lw_distillate_branch_to(const lw_distillate *distillate, uint32_t node);

/* Appends the branch conditions and preconditions on the way to `leaf`, outside its repeats. */
void lw_distillate_conditions(const lw_distillate *distillate, uint32_t leaf,
                              lw_term_list *conditions);

/* The file is written whole or not at all. */
bool lw_distillate_save(const lw_distillate *distillate, const char *path, lw_error *error);
lw_distillate *lw_distillate_load(const char *path, lw_error *error);

/* The same from a copy of the bytes that were at `path`. */
lw_distillate *lw_distillate_decode(lw_trace file, const char *path, lw_error *error);

#endif
