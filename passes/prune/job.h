/* One analysis. It has two ways of running code, which share the meaning of every operation.
 *
 * Start-up is *followed*: path by path, through calls and around loops, each path with a *state* of
 * its own in which a store replaces what was there. The rest is *summarised*: there is one memory,
 * to which stores only add, and each operation is run until it adds nothing. A path that cannot be
 * followed further is *handed over*: its state is added to the summary, which goes on from there.
 *
 * What is allocated while following is *fresh*, and is only in states. In the summary it has an
 * *aged* twin. So set-up can run again and again, and tell its objects from the last time's. */
#ifndef LINEWISE_PRUNE_JOB_H
#define LINEWISE_PRUNE_JOB_H

#include "ir/ir.h"
#include "prune/code.h"
#include "prune/prune.h"
#include "specialize/abi.h"
#include "specialize/declared.h"
#include "specialize/shared.h"
#include "specialize/surroundings.h"
#include "support/hash.h"

typedef enum pr_object_kind {
    PR_OUTSIDE_MEMORY,
    PR_FUNCTION,
    PR_CONSTANT,
    PR_GLOBAL,
    PR_LOCAL,
    PR_HEAP,
    PR_STREAM, /* an open file that is known; it holds its position */
} pr_object_kind;

/* The first objects. */
enum {
    PR_OUTSIDE, /* all that is not the program's, and all that has escaped to there */
    PR_SENT,    /* what has been written to a descriptor, which may be a pipe to ourselves */
    PR_WATCHED, /* what the kernel keeps to give back with an event */
    PR_FAR,     /* no memory: it marks a distance whose ends cannot be in one object */
};

enum {
    PR_HANDLE = 1 << 20 /* the offset that stands for a stream's descriptor or FILE */
};

typedef struct pr_object {
    pr_object_kind kind;
    uint32_t size; /* or PR_ENDLESS */
    uint32_t alignment;
    bool is_fresh;
    bool is_carved; /* a declared allocator gave it out, so its address may be in... */
    bool is_arena;  /* ...one of these */
    bool is_read_concurrently, is_written_concurrently;
    bool is_initialised; /* a constant's summary */
    LLVMValueRef origin;
    const pr_usage *usage; /* what it is sure to be, or NULL */
    uint64_t maker;        /* the context that made it, and that alone */
    const lw_known_file *file;
    pr_contents summary;
    pr_value copied;  /* points into objects whose pointers may be anywhere in this; see copy.c */
    uint64_t changed; /* when the summary or a flag last did */
    uint64_t touched; /* by which run of set-up last */
} pr_object;

typedef struct pr_state {
    LW_VECTOR(struct pr_chunk *) chunks;
} pr_state;

/* Where an operation is run. */
typedef struct pr_machine {
    pr_job *job;
    pr_state *state; /* NULL in the summary */
    pr_function *function;
    pr_value *registers;
    const pr_op *op;
    uint64_t context;   /* names what it allocates */
    bool is_concurrent; /* in a thread, a signal handler or another callback */
    bool is_in_allocator;
    pr_value failure;     /* what a call of the library may give instead, on a path of its own */
    const char *obstacle; /* why the operation cannot be followed */
} pr_machine;

/* The contexts that are not those of one call. */
enum {
    PR_ANY_CALL,
    PR_HANDED_OVER,
    PR_IN_ALLOCATOR,
};

/* A function in the summary. There are several if it is worth telling its callers apart. */
typedef struct pr_instance {
    pr_machine machine;
    unsigned depth;    /* of the calls that its context stands for */
    uint64_t *changed; /* by register, when it last did */
    uint64_t *done;    /* by operation, when it last ran; 0 if it is not reached */
    pr_value result;
    uint64_t returned; /* when its result last changed; 0 if it does not return */
    bool has_news;
} pr_instance;

/* A call in the summary. */
typedef struct pr_site {
    pr_instance *instance; /* NULL if the caller is outside the program */
    const pr_op *op;
} pr_site;

/* A call of set-up from the summary. */
typedef struct pr_rerun {
    pr_site site;
    pr_function *callee;
} pr_rerun;

/* A call that was being followed when its callee was handed over. */
typedef struct pr_link {
    pr_site site;
    pr_instance *callee;
} pr_link;

/* A call whose result was taken as known, and so must be checked. */
typedef struct pr_guarded {
    LLVMValueRef call;
    const lw_known_file *file; /* NULL for a variable of the environment */
    const char *name;          /* the path as the program gave it, or the variable's entry */
} pr_guarded;

struct pr_job {
    const lw_specialize_request *request;
    lw_specialize_report *report;
    LLVMModuleRef module;     /* a copy */
    lw_map copies, originals; /* of functions; of blocks and calls */
    LLVMTargetDataRef layout;
    lw_terms *terms;
    lw_arena arena;
    pr_sets sets;

    LW_VECTOR(pr_function *) functions, stack; /* all, and those that are being followed */
    LW_VECTOR(pr_object *) objects;
    lw_map function_of, object_of, tags, narrowed;

    bool is_first_run; /* globals are only in states, as the summary has nothing yet */
    bool knows_arguments;
    bool has_given_up;
    bool is_settled; /* the summary is at a fixed point */
    bool is_rerun;   /* set-up is being followed for a call from the summary */
    uint64_t steps, last_step, forks, escapes, most_effort, most_memory;
    uint64_t now, last_news, last_upheaval; /* of the summary's memory, and of anything at all */
    LW_VECTOR(pr_instance *) instances;
    LW_VECTOR(pr_rerun) reruns;
    LW_VECTOR(pr_link) links;
    LW_VECTOR(pr_guarded) guarded;
    lw_map instance_of, noted, runs, searches;
    uint64_t run;       /* counts those of set-up */
    pr_indices touched; /* in the summary, by this one */
};

static inline pr_object *pr_object_at(const pr_job *job, uint32_t object)
{
    return job->objects.items[object];
}

static inline LLVMModuleRef pr_original_module(const pr_job *job)
{
    return LLVMGetGlobalParent(job->request->function);
}

static inline pr_value pr_value_at(const pr_machine *machine, uint32_t operand)
{
    uint32_t count = machine->function->register_count;
    return operand < count ? machine->registers[operand]
                           : machine->function->constants.items[operand - count];
}

static inline pr_value pr_value_used(const pr_machine *machine, uint32_t operand,
                                     const pr_usage *usage)
{
    pr_value value = pr_value_at(machine, operand);
    return usage && value.set && value.set->count > (machine->state != NULL)
               ? pr_narrowed(machine->job, value, usage)
               : value;
}

static inline pr_value pr_operand(const pr_machine *machine, unsigned index)
{
    return pr_value_used(machine, machine->op->operands[index], machine->op->usages[index]);
}

static inline unsigned pr_operand_width(const pr_machine *machine, unsigned index)
{
    return machine->function->widths.items[machine->op->operands[index]];
}

static inline bool pr_known_operand(const pr_machine *machine, unsigned index, uint64_t *number)
{
    *number = pr_operand(machine, index).ones;
    return pr_operand_width(machine, index) &&
           pr_is_known(pr_operand(machine, index), pr_operand_width(machine, index));
}

/* A value that is not a scalar is any number, and each pointer that is somewhere in it. */
static inline pr_value pr_any_result(const pr_op *op)
{
    return pr_any_number(op->width ? op->width : 64);
}

/* If so the analysis stops, and nothing is dropped. */
static inline bool pr_is_exhausted(const pr_job *job)
{
    return job->sets.effort > job->most_effort ||
           job->sets.arena.size + job->arena.size > job->most_memory;
}

/* Whether something has not been noted before. */
static inline bool pr_is_news(pr_job *job, const void *what, uint64_t about)
{
    return !(*lw_map_at(&job->noted, lw_hash_mix((uintptr_t)what, about)))++;
}

/* prepare.c */
void pr_prepare(pr_job *job);
pr_function *pr_copy_of(pr_job *job, LLVMValueRef original);

/* objects.c */
uint32_t pr_named_object(pr_job *job, uint64_t name, pr_object model);
uint32_t pr_global_object(pr_job *job, LLVMValueRef global);
unsigned pr_width_of(const pr_job *job, LLVMValueRef value);
pr_value pr_constant(pr_job *job, LLVMValueRef constant);
pr_value pr_outside(pr_job *job);

/* Gives `contents` a global's initial value, as a state would hold it. */
void pr_initialise(pr_job *job, LLVMValueRef global, pr_contents *contents);
pr_contents *pr_summary_of(pr_job *job, uint32_t object);

/* A new object for the current operation, whose bytes are all `filling`. */
pr_value pr_allocate(pr_machine *machine, uint64_t name, pr_object model, pr_value filling);

/* state.c. Contents are NULL for an object that the state says nothing about. */
pr_state *pr_copy_state(const pr_state *state);
void pr_state_free(pr_state *state);
const pr_contents *pr_contents_in(const pr_state *state, uint32_t object);
pr_contents *pr_own_contents(pr_state *state, uint32_t object);
void pr_drop_contents(pr_state *state, uint32_t object);

/* Weakens a state until it describes another too. Returns whether that changed it. */
bool pr_join_states(pr_job *job, pr_state *state, const pr_state *other);

/* publish.c: adds a state to the summary. Fresh objects get the twins of a `generation`. */
typedef struct pr_publication {
    pr_job *job;
    const pr_state *state;
    uint64_t generation;
    lw_map twins;
    pr_indices pending;
} pr_publication;

pr_value pr_aged(pr_publication *publication, pr_value value);
void pr_publish(pr_publication *publication);

/* memory.c */
bool pr_is_only_in_states(const pr_job *job, uint32_t object);
bool pr_is_single(const pr_machine *machine, uint32_t object);

/* Notes a read of an object. False if it has escaped, and so may hold whatever else has. */
bool pr_may_read(const pr_machine *machine, uint32_t object);
void pr_read_in(pr_job *job, const pr_state *state, uint32_t object, pr_place read,
                pr_gathering *found);
pr_value pr_load(pr_machine *machine, pr_value pointer, uint32_t size, const pr_tag *tag);
void pr_store(pr_machine *machine, pr_value pointer, uint32_t size, const pr_tag *tag,
              pr_value value);

/* A store that may not happen. The cell's offset is from the pointer. */
void pr_may_store(pr_machine *machine, pr_value pointer, pr_cell cell);
void pr_store_in_summary(pr_job *job, uint32_t object, pr_cell cell);
void pr_note_copy(pr_machine *machine, uint32_t object, pr_value sources);
void pr_escape(pr_machine *machine, pr_value value);

/* copy.c */
void pr_copy(pr_machine *machine, pr_value to, pr_value from, uint32_t size);

/* Beside a store of a byte that was loaded `from` somewhere. */
void pr_copy_piece(pr_machine *machine, pr_value to, pr_value from);
void pr_fill(pr_machine *machine, pr_value to, pr_value byte, uint32_t size);

/* What may have been copied into an object from anywhere in others. No gathering may be under way.
 */
pr_value pr_copied_pointers(pr_machine *machine, pr_value pointer, const pr_tag *tag);

/* The pointers among some bytes. */
pr_value pr_pointers_in(pr_machine *machine, pr_value start, uint32_t size);

/* arithmetic.c and compare.c */
pr_value pr_compute(const pr_machine *machine);

/* The numbers that a value may be, with its pointers as addresses. */
pr_value pr_bits_of(const pr_job *job, pr_value value, unsigned width);
bool pr_find_distance(const pr_machine *machine, pr_value a, pr_value b, int64_t *distance);
pr_value pr_compare(const pr_machine *machine, LLVMIntPredicate predicate, pr_value a, pr_value b,
                    unsigned width);

/* execute.c: runs an operation that is neither a call nor a terminator. False if it cannot end. */
bool pr_execute(pr_machine *machine, pr_value *result);
bool pr_may_take(const pr_machine *machine, unsigned edge);

/* Sets the first registers of a callee for the current call. */
void pr_pass_arguments(pr_machine *machine, const pr_function *callee, pr_value *parameters);

/* Says that a block which is carved may have the address of one of these. */
void pr_mark_arenas(pr_job *job, pr_value pointer);

/* What a call gives, if the callee has returned `result`. */
pr_value pr_result_of_call(pr_machine *machine, const pr_function *callee, pr_value result);

/* dispatch.c: visits what the current call may go to, with the registers as they then are. The
 * callee is NULL if it is outside the program. */
typedef void pr_callee_visitor(void *context, pr_function *callee);
void pr_each_callee(pr_machine *machine, pr_callee_visitor *visit, void *context);
void pr_find_dispatches(pr_job *job, pr_function *function);

/* types.c: what the callee in a context has made and returns is now the caller's own. */
void pr_pass_up(const pr_machine *caller, uint64_t callee, bool is_sole, pr_value result);

/* passing.c: the part of all a function's results that can be for the current call. */
uint64_t pr_passed_on(pr_job *job, pr_function *function);
pr_value pr_own_part(const pr_machine *call, pr_function *callee, pr_value result);

/* library.c: the current call, of a function that is not among the inputs or is not known. */
const struct pr_model *pr_find_model(LLVMValueRef function);

/* Whether the call may read more than what its arguments point at. */
bool pr_reads_far(const pr_function *callee);
pr_value pr_call_outside(pr_machine *machine, const pr_function *callee);

/* follow.c. The state is used up. */
void pr_follow(pr_job *job, pr_state *state, pr_function *function, const pr_value *parameters,
               pr_site site);

/* rerun.c */
void pr_rerun_setup(pr_job *job, pr_rerun wanted);

/* summary.c */
pr_instance *pr_instance_of(pr_job *job, pr_function *function, uint64_t context,
                            bool is_concurrent);
void pr_set_register(pr_instance *instance, uint32_t index, pr_value value);
void pr_reach(pr_instance *instance, const pr_op *op);
void pr_return_to(pr_job *job, pr_site site, const pr_function *callee, pr_value result);

/* Code outside may call it at any time, with this for each parameter that can be a pointer. */
void pr_call_back(pr_job *job, pr_function *function, pr_value argument, bool is_concurrent);
void pr_summarise(pr_job *job);

/* prune.c */
void pr_note_escape(pr_job *job, LLVMValueRef instruction);
void pr_note_end(pr_job *job, LLVMValueRef instruction, const char *reason);

/* cut.c */
void pr_cut(pr_job *job);

/* checks.c */
void pr_add_checks(pr_job *job);

#endif
