/* One specialisation: what lasts through all its attempts, and the machine that runs the traces of
 * one. See policy.c for why there are several. */
#ifndef LINEWISE_SPECIALIZE_JOB_H
#define LINEWISE_SPECIALIZE_JOB_H

#include "ir/ir.h"
#include "specialize/declared.h"
#include "specialize/graph.h"
#include "specialize/shared.h"
#include "specialize/specialize.h"
#include "support/map.h"

/* Without a directive, peeling a loop stops at this many steps, or trips with unknown branches. */
enum {
    PE_PEELED_SIZE = 1024,
    PE_PEELED_TRIPS = 64,
};

/* A join that the current trace has passed in a frame that no other has seen. */
typedef struct pe_visit {
    pe_block *block;
    size_t frame;
} pe_visit;

/* The state that is being run. */
typedef struct pe_machine {
    pe_trace *trace;
    pe_block *block;
    pe_op *op;
    bool is_generic;
    uint32_t spared;   /* an object that the current call is known to leave as it is */
    bool is_contained; /* it is known to write only through its arguments */
    bool is_resuming;  /* on the way to a landing pad with `exception` */
    pe_value exception;
    LW_VECTOR(pe_frame) frames;
    size_t old_frames; /* those that were there when the trace began */
    LW_VECTOR(pe_value) saved;
    LW_VECTOR(uint32_t) locals;
    LW_VECTOR(pe_visit) visits;

    uint64_t epoch, allocations;
    LW_VECTOR(const pe_chunk *) chunks; /* as last seen; NULL for an empty one */
    LW_VECTOR(bool) chunk_changed;
    uint32_t writer;   /* the alias class that was written last, so the others are forgotten */
    uint8_t flushed;   /* a bit for each pe_reach that has nothing dirty */
    uint8_t forgotten; /* and for each that has nothing to forget */
} pe_machine;

/* What is made afresh in each attempt. */
typedef struct pe_attempt {
    lw_arena arena;
    pe_variant *root;
    lw_map variant_of, points, shared_frames, key_values;
    pe_trace_list reached;      /* once it is finished; each arm is after its parent */
    pe_trace_list arms, merges; /* to be run: a queue, and a heap by age */
    size_t next_arm;
    uint64_t traces, steps, next_check;
    uint64_t size, own_size; /* of the residual code, and of the part that is not generic */
    const char *exhausted;   /* the budget that ran out, after which all is generic */
    bool is_stale;           /* a decision has changed, so there will be another attempt */
    bool is_invalid;         /* this one relies on something false, so there must be */
    bool is_abandoned;
    bool has_closed_standard; /* a descriptor, which a file may then take the place of */
    bool has_forgotten;       /* something that was known */
} pe_attempt;

struct pe_job {
    pe_machine machine;
    LW_VECTOR(pe_object) objects;
    pe_attempt attempt;

    const lw_specialize_request *request;
    lw_specialize_budgets budgets;
    bool takes_literals; /* the known strings are literals, which cannot change */
    bool is_wary;        /* of other threads, so that nothing is read on entry */
    bool doubts_globals; /* since code may have changed them before main(), which is no cause to
                            refuse */
    LLVMValueRef residual;
    const char *refusal;
    LLVMModuleRef module;
    LLVMContextRef context;
    LLVMTargetDataRef layout;
    lw_terms *terms;
    lw_arena arena;
    pe_function *root;
    pe_value *arguments; /* of the root */
    bool is_x86_64;

    LW_VECTOR(pe_function *) functions;
    lw_map function_of, object_of, named_objects, constants, layouts;
    LW_VECTOR(uint32_t) presumed; /* the objects that have an `initial` but are not constant */
    LW_VECTOR(uint32_t) passed;   /* those of them that are parameters, which variants need too */

    uint32_t argv;

    lw_map variable_names;

    lw_map cells, real_sites;
    LW_VECTOR(pe_variable *) keys, key_cells;
    uint64_t attempts, spent_steps, size_limit, serial;
    double started;
    bool is_scouting, has_scouted;
    bool is_settled; /* no more keys are added */
    bool is_heap_real, has_bounds;

    LW_VECTOR(pe_value) scratch;
    LW_VECTOR(pe_register *) listed;
};

static inline pe_object *pe_object_at(const pe_job *job, uint32_t object)
{
    return &job->objects.items[object];
}

static inline pe_frame *pe_top(const pe_job *job)
{
    return &LW_LAST(job->machine.frames);
}

static inline pe_value pe_operand(const pe_job *job, unsigned index)
{
    return job->machine.op->operands.items[index]->value;
}

static inline bool pe_is_handle(const pe_job *job, pe_value value)
{
    return pe_object_at(job, value.object)->kind == PE_STREAM;
}

/* Cheaper than lw_hash_mix(), for the paths that run at every call. */
static inline uint64_t pe_mix(uint64_t hash, uint64_t value)
{
    __uint128_t product = (__uint128_t)(hash ^ 0x9e3779b97f4a7c15) * (value ^ 0xd1b54a32d192ed03);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* run.c */
void pe_run(pe_job *job, pe_trace *trace);

/* Sets the result of an operation without effects, if its operands decide it. */
bool pe_fold(pe_job *job, pe_op *op);

/* recipe.c: the same for any instruction that core/ir has a meaning for. */
bool pe_has_recipe(pe_job *job, pe_op *op);
bool pe_follow_recipe(pe_job *job, pe_op *op);
bool pe_evaluate_constant(pe_job *job, LLVMValueRef constant, pe_value *value);
pe_bundle *pe_new_bundle(lw_arena *arena, unsigned count);

/* address.c: an operation on known scalars, of which some may be addresses. */
bool pe_compute(const pe_job *job, lw_operation operation, const pe_value operands[3],
                pe_value *result);

/* unknown.c */
pe_value pe_new_unknown(pe_job *job, uint32_t object, pe_cause cause);

/* Folds the current operation, which has no effects, or keeps it. False if the trace ends. */
bool pe_evaluate(pe_job *job);

/* An unknown that stands for both. It is `a` itself if that is an unknown that already does. */
pe_value pe_widen(pe_job *job, pe_value a, pe_value b, pe_variable *variable, bool keeps_choices);

/* The values that something can have, while they are few and known. */
typedef struct pe_choices {
    pe_value items[PE_MOST_CHOICES];
    unsigned count;
    bool is_open; /* it can have others */
} pe_choices;

void pe_add_choices(const pe_job *job, pe_choices *choices, pe_value value);
void pe_set_choices(pe_job *job, pe_value unknown, const pe_choices *choices);

/* access.c: the current operation, whatever its operands. */
void pe_access(pe_job *job);
void pe_move_bytes(pe_job *job, pe_value to, pe_value from, uint64_t size);
void pe_keep_opaque(pe_job *job);

/* Stores a scalar, at an offset from any pointer. */
void pe_store(pe_job *job, pe_value pointer, uint64_t offset, unsigned size, pe_value value);

/* The size of the object if it is data that we know, such as a bytecode program; otherwise 0. */
uint32_t pe_table_size(pe_job *job, uint32_t object);

/* call.c: these return the edge to take, or NULL if the trace ends. */
const pe_edge *pe_call(pe_job *job);
const pe_edge *pe_return(pe_job *job);
void pe_call_intrinsic(pe_job *job);

/* Adds an argument to a frame's signature, if it points into known data. */
uint64_t pe_sign(const pe_job *job, uint64_t signature, pe_value argument);

/* The current operation as a residual call, with what it does to memory. */
pe_step *pe_keep_call(pe_job *job);

/* exceptions.c: to the nearest landing pad from a kept call, and from a `resume`. */
const pe_edge *pe_unwind(pe_job *job);
const pe_edge *pe_resume_unwinding(pe_job *job);
void pe_land(pe_job *job);

/* frame.c */
void pe_enter(pe_job *job, pe_function *callee, uint64_t signature);

/* Returns the call that made the frame, or NULL for the outermost. */
pe_op *pe_pop_frame(pe_job *job);
void pe_allocate_local(pe_job *job);
void pe_end_lifetime(pe_job *job);
pe_value pe_add_local(pe_job *job, pe_function *owner, LLVMValueRef site, uint64_t size,
                      uint64_t alignment);

/* varargs.c */
bool pe_can_pass_varargs(pe_job *job, const pe_function *callee);
void pe_pass_varargs(pe_job *job, pe_function *callee, pe_frame *frame);

/* variant.c */
pe_variant *pe_root_variant(pe_job *job);
pe_variant *pe_variant_for_call(pe_job *job, pe_function *callee);

/* Gives the machine the state on entry to a variant. */
void pe_start_variant(pe_job *job, pe_variant *variant);

/* files.c: folds a test of whether opening a known file has failed. */
bool pe_compare_handle(const pe_job *job, const pe_op *op);

/* Before a call that is kept, which may start a process that shares the descriptors. The callee is
 * NULL if it is not known. */
void pe_share_streams(pe_job *job, LLVMValueRef callee);

/* program.c: the value of `argv`, and where the residual code finds its strings. */
pe_value pe_know_arguments(pe_job *job, LLVMValueRef parameter);
void pe_bind_arguments(pe_job *job);
pe_value pe_argument_place(const pe_job *job, uint32_t string);
void pe_know_globals(pe_job *job);

/* known.c: takes in what the request says. */
void pe_read_request(pe_job *job);

/* Takes it that an object holds a constant on entry. */
void pe_presume(pe_job *job, uint32_t object, LLVMValueRef initial);
void pe_know_global(pe_job *job, LLVMValueRef global, LLVMValueRef value);
bool pe_is_string(LLVMValueRef constant);

/* policy.c */
pe_variable *pe_cell_variable(pe_job *job, pe_value address, unsigned size);
uint64_t pe_hash_keys(pe_job *job, pe_registers live);
uint64_t pe_hash_key_cells(pe_job *job);
uint64_t pe_hash_key(pe_job *job, pe_variable *variable, pe_value value);
void pe_make_real(pe_job *job, uint32_t object);

/* Called now and then. False if the attempt is abandoned. */
bool pe_check_budgets(pe_job *job);

/* Learns from a finished attempt. False if it is the last. */
bool pe_review(pe_job *job);

/* emit.c: builds the variants, and returns the first. */
LLVMValueRef pe_emit(pe_job *job);

/* peel.c: after that, for code that is to be compiled and not explored. */
void pe_peel_small_loops(const pe_job *job);

/* guard.c. The others are NULL, or jobs to prefer for string literals and among threads. */
void pe_guard_entry(pe_job *job, pe_job *for_literals, pe_job *for_threads);

/* Whether the guard on entry would read something that another thread can write. */
bool pe_relies_on_shared_data(const pe_job *job);

/* losses.c */
void pe_write_report(pe_job *job, lw_specialize_report *report);

#endif
