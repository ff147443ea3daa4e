/* Instrumenting one function: what its parts share. Private to this folder. */
#ifndef LINEWISE_WATCH_WATCHER_H
#define LINEWISE_WATCH_WATCHER_H

#include "annotate/access.h"
#include "bridge/variables.h"
#include "instrument/emit.h"
#include "ir/recorded.h"
#include "runtime/watch/abi.h"
#include "support/arena.h"
#include "support/mode.h"

#include <stddef.h>

typedef struct lw_watcher {
    const lw_unit_writer *unit;
    LLVMBuilderRef builder;
    lw_mode mode;
    lw_map *callees; /* of the module: one more than whether calls.c knows each */
    lw_map *polls;   /* of the module: the loads by which a thread polls under a lock */
    LLVMValueRef function;
    lw_map variables; /* lw_llvm_variable, by value: the most telling one */
    lw_map escapes;   /* by alloca: one more than whether it does */
    lw_arena arena;

    /* What becomes the lw_watch_function. Until then, `description` stands in for it. */
    LW_VECTOR(lw_watch_site) sites;
    LW_VECTOR(uint32_t) block_sizes;
    LW_VECTOR(char) strings;
    lw_map string_places; /* by hash */
    LLVMValueRef description, state;

    size_t block_count;
    uint32_t block;        /* the number of the one at hand */
    LLVMValueRef view;     /* the thread's lw_sharing_view or lw_cache_view */
    LLVMValueRef counters; /* in --mode=cache */
    LLVMValueRef clock;    /* there too: an alloca, until lw_share_clock() */
} lw_watcher;

/* describe.c */

void lw_begin_description(lw_watcher *watcher);
void lw_end_description(lw_watcher *watcher);

/* These add a site, and return its address. */
LLVMValueRef lw_access_site(lw_watcher *watcher, LLVMValueRef instruction, lw_watch_kind kind,
                            LLVMValueRef address, uint32_t size);
LLVMValueRef lw_heap_site(lw_watcher *watcher, LLVMValueRef call);
LLVMValueRef lw_stack_site(lw_watcher *watcher, LLVMValueRef alloca);

/* types.c */

typedef struct lw_typed_place {
    LLVMMetadataRef type; /* neither an array nor a typedef; NULL if it is not known */
    uint64_t offset;      /* in one of that type, taking every unknown index for 0 */
    bool varies;          /* an unknown index moves it inside the type */
} lw_typed_place;

void lw_find_variables(lw_watcher *watcher);

/* What the debug info says that a pointer points into. */
lw_typed_place lw_place_of(const lw_watcher *watcher, LLVMValueRef pointer);

/* The pointer without the arithmetic on it. */
LLVMValueRef lw_base_of(LLVMValueRef pointer);

/* probe.c: the inline code. */

/* Finds the thread's view, and the function's counters. */
void lw_probe_entry(lw_watcher *watcher, LLVMValueRef before);
void lw_probe_block(const lw_watcher *watcher, LLVMValueRef before, bool is_head);

/* Comes last. The clock stays in a register, and goes through the view at calls and returns. */
void lw_share_clock(lw_watcher *watcher, const lw_value_list *instructions);

/* An access of a fixed size that is no longer than a line. Its site is the latest. */
typedef struct lw_probed_access {
    LLVMValueRef address, site;
    bool writes;
    unsigned size;
    bool may_cross; /* into another line */
} lw_probed_access;

void lw_probe_access(const lw_watcher *watcher, LLVMValueRef before, const lw_probed_access *probe);

/* These call the runtime at the builder's position. */

/* An access of any size. Its site is the latest. */
void lw_probe_range(const lw_watcher *watcher, LLVMValueRef address, LLVMValueRef size,
                    LLVMValueRef site);

LLVMValueRef lw_as_word(const lw_watcher *watcher, LLVMValueRef value);
void lw_call_with_range(const lw_watcher *watcher, const char *name, LLVMValueRef address,
                        LLVMValueRef size, LLVMValueRef site);
void lw_call_notice(const lw_watcher *watcher, lw_watch_event event, LLVMValueRef object);

/* accesses.c */
void lw_watch_accesses(lw_watcher *watcher, LLVMValueRef instruction);

/* objects.c */

/* Whether another function can come to have an alloca's address. */
bool lw_escapes(lw_watcher *watcher, LLVMValueRef alloca);

void lw_watch_free(lw_watcher *watcher, LLVMValueRef call, LLVMValueRef block);

/* `body` is the first instruction after the function's allocas. */
void lw_watch_objects(lw_watcher *watcher, LLVMValueRef instruction, LLVMValueRef body);

/* calls.c */

/* The callee's name; empty if it has none, or this is no call. */
const char *lw_callee_name(LLVMValueRef instruction);

/* The pattern is an extended one of fnmatch(). */
bool lw_calls(LLVMValueRef call, const char *pattern);

/* Whether it calls a function of a library's whose accesses or waits are known. */
bool lw_is_known_call(const lw_watcher *watcher, LLVMValueRef call);

bool lw_is_parallel_region(LLVMValueRef function);
bool lw_causes(const lw_watcher *watcher, LLVMValueRef instruction, lw_watch_event event);
void lw_watch_call(lw_watcher *watcher, LLVMValueRef call);

/* polls.c: fills `polls`, before any of the functions is instrumented. */
void lw_find_polls(lw_watcher *watcher, const lw_value_list *functions);

/* skips.c */
void lw_announce_wait(lw_watcher *watcher, LLVMValueRef wait, LLVMValueRef condition);

#endif
