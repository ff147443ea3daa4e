/* One unfolding: the interpreter's shape, what a rehearsal saw it do, and the plan of its copies.
 *
 * Every copy of a block does what the block does, and goes on to the block's successor or to a copy
 * of that. So the rehearsal and the plan decide how fast the result is, and never what it does. */
#ifndef LINEWISE_UNFOLD_JOB_H
#define LINEWISE_UNFOLD_JOB_H

#include "ir/each.h"
#include "support/map.h"
#include "unfold/unfold.h"

#include <llvm-c/Core.h>

typedef LW_VECTOR(LLVMValueRef) uf_values;

typedef struct uf_block {
    LLVMBasicBlockRef origin;
    LLVMValueRef fetch; /* the load of a word of the program, if that is all that it does */
    lw_rehearsal_role role;
    struct uf_block **successors; /* each once */
    unsigned successor_count, size;
    bool has_effects;
    unsigned loop;  /* the same for the blocks of a cycle with no opcode in it; otherwise 0 */
    bool is_search; /* that cycle is small and has no effects */
    uint64_t count; /* in the rehearsal */
} uf_block;

typedef struct uf_arm {
    struct uf_copy *to;
    uint64_t count;
    uint64_t word; /* that must have been fetched, if the arm follows a fetch */
} uf_arm;

typedef struct uf_arms {
    uf_arm *items;
    size_t count;
} uf_arms;

/* A block, for the contexts that the code so far has not told apart. */
typedef struct uf_copy {
    const uf_block *block;
    const uint64_t *contexts; /* sorted */
    size_t context_count;
    struct uf_copy *restart; /* the dispatch before it, if nothing has had an effect since */
    uf_arms arms;            /* any other way out leads to the original code */
    uint64_t count;
    LLVMBasicBlockRef built, built_restart;
} uf_copy;

typedef struct uf_plan {
    lw_arena arena;
    LW_VECTOR(uf_copy *) copies;
    uf_arms *entries; /* for each block, the ways from the original into the copies */
    uint64_t size;
} uf_plan;

typedef struct uf_job {
    const lw_unfold_request *request;
    lw_specialize_report *report;
    LLVMValueRef function;
    LLVMModuleRef module;
    LLVMContextRef context;
    LLVMBuilderRef builder;
    lw_arena arena;

    uf_values dispatches;
    LW_VECTOR(uf_block) blocks; /* the first has the locals and nothing else */
    lw_map block_of;
    uf_values calls;     /* the indirect ones, which a rehearsal numbers after the blocks */
    uf_values functions; /* that they may go to */

    LW_VECTOR(lw_rehearsal_step) steps; /* by context, then by block */
    LW_VECTOR(lw_rehearsal_step) call_steps;
    uint64_t instructions; /* that the rehearsal ran */
    uint64_t inlined_size;
    uf_plan plan;
} uf_job;

static inline uf_block *uf_block_of(const uf_job *job, LLVMBasicBlockRef origin)
{
    return &job->blocks.items[lw_map_get(&job->block_of, (uintptr_t)origin)];
}

static inline size_t uf_index_of(const uf_job *job, const uf_block *block)
{
    return block - job->blocks.items;
}

/* The loads with which the interpreter reads its program. */
typedef struct uf_fetches {
    uf_values opcodes, operands;
    uf_values steering;  /* the phis that decide where the next opcode is */
    LLVMValueRef helper; /* a call that may hide one */
} uf_fetches;

/* fetches.c */
void uf_find_dispatches(uf_job *job);
uf_fetches uf_find_fetches(const uf_job *job);
void uf_fetches_free(uf_fetches *fetches);

/* shape.c: gives each fetch and dispatch a block of its own, and describes all the blocks. */
void uf_find_shape(uf_job *job, const uf_fetches *fetches);

/* Leaves no phi at the end of an `invoke`. It goes first, since it removes some. */
void uf_isolate_results(const uf_job *job);

/* loops.c */
void uf_find_loops(uf_job *job);

/* rehearse.c: sets the steps and the counts. */
bool uf_rehearse(uf_job *job, lw_error *error);

/* The first step from a block in a context, if there is one. The others follow it. */
size_t uf_first_step(const uf_job *job, uint64_t context, size_t block);

/* inline.c: each says whether it changed anything. */
bool uf_inline(uf_job *job, LLVMValueRef call);
bool uf_inline_hot_calls(uf_job *job);

/* plan.c */
void uf_make_plan(uf_job *job);
void uf_plan_free(uf_plan *plan);

/* slots.c: while blocks are copied, each value that leaves its block is kept in a local. The
 * result of an `invoke` is left for the caller to store. */
typedef struct uf_slots {
    lw_map slot_of;
    uf_values values, slots;
} uf_slots;

uf_slots uf_demote(uf_job *job);
void uf_promote(uf_slots *slots);

/* exits.c: a block that leads from a copy to the original code. */
LLVMBasicBlockRef uf_add_exit(const uf_job *job, LLVMBasicBlockRef original);

/* Once the constants have been folded. */
void uf_thin_exits(const uf_job *job);

/* copy.c */
void uf_build_plan(uf_job *job);

#endif
