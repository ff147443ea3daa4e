/* The residual code, before it is LLVM's: a graph of traces.
 *
 * A *trace* runs from a state for as long as control is known, through calls and around loops. It
 * ends at an unknown branch, whose *arms* are new traces, or by jumping to a *merge*: a trace whose
 * state is the join of all that reach it. A trace is run again whenever its state changes, and that
 * discards its arms. */
#ifndef LINEWISE_SPECIALIZE_GRAPH_H
#define LINEWISE_SPECIALIZE_GRAPH_H

#include "specialize/abi.h"
#include "specialize/memory.h"
#include "specialize/report.h"

typedef struct pe_frame {
    pe_function *function;
    pe_block *caller; /* the block that ends with the call; NULL for the outermost frame */
    size_t first_saved, first_local, first_visit;
    uint64_t path; /* a hash of the calls that lead here */
    uint64_t keys; /* and of the keys in their frames */
    uint64_t serial;
    uint64_t signature;        /* a hash of the arguments that point into known data */
    uint32_t varargs;          /* the object that holds the variadic arguments */
    lw_argument_cursor cursor; /* at the first of them */
    bool is_caught;            /* it or an outer frame was made by an `invoke` */
    bool is_shared;            /* other traces may have been in the same call */
} pe_frame;

typedef struct pe_state {
    pe_block *block;
    pe_op *op;
    pe_frame *frames;
    size_t frame_count;
    pe_value *values; /* the callers' saved registers, then the live ones */
    size_t saved_count, value_count;
    uint32_t *locals;
    size_t local_count;
    pe_snapshot memory;
    /* We have stopped specialising: no loop is peeled, no call followed and nothing guarded, so
     * what follows is a copy of the original code. */
    bool is_generic;
} pe_state;

typedef enum pe_step_kind {
    PE_STEP_COPY,        /* the instruction of `op`, on other operands */
    PE_STEP_CALL,        /* the same for a call; the callee is the last operand */
    PE_STEP_STORE,       /* address, scalar */
    PE_STEP_FILL,        /* address, byte */
    PE_STEP_DATA,        /* address */
    PE_STEP_MOVE,        /* to, from */
    PE_STEP_BIND,        /* the start of a heap object, the pointer that was allocated */
    PE_STEP_BIND_LOADED, /* an address in an object with a slot, where a pointer to that is */
    PE_STEP_HOLDS,       /* a guard that the scalar at an address is the second operand */
    PE_STEP_WITHIN,      /* a guard that a pointer is at most `size` past an address */
    PE_STEP_IS,          /* a guard that the result of the call before is the second operand */
    PE_STEP_IS_TEXT,     /* a guard that a pointer is to the string in `data` */
    PE_STEP_IS_FILE,     /* a guard that a descriptor or FILE is open on a stream's known file */
    PE_STEP_IS_NOT,      /* a guard that a pointer is not the second operand */
} pe_step_kind;

typedef struct pe_step {
    pe_step_kind kind;
    unsigned operand_count;
    const pe_op *op;
    pe_value *operands;
    bool is_batched; /* a guard that has been built with earlier ones */
    pe_unknown *result;
    uint64_t size, offset;
    const uint8_t *data;
    LLVMValueRef *outer_pads;   /* `size` of them, whose clauses a landing pad takes on */
    struct pe_variant *variant; /* what a call goes to instead */
    struct pe_trace *exit;      /* where a failed guard or an exception goes */
    pe_function *function;
    struct pe_step *next;
} pe_step;

typedef enum pe_note_kind {
    PE_NOTE_UNDECIDED, /* a branch or a callee is unknown for a `cause` */
    PE_NOTE_UNKNOWN_WRITE,
    PE_NOTE_UNKNOWN_CALL,
    PE_NOTE_SYNCHRONISATION,
    PE_NOTE_ROLLED,
    PE_NOTE_EXHAUSTED,
} pe_note_kind;

typedef struct pe_note {
    pe_note_kind kind;
    const pe_op *op;
    pe_cause cause;
    uint32_t object; /* one that was forgotten */
    struct pe_note *next;
} pe_note;

typedef struct pe_case {
    struct pe_trace *arm;
    pe_value label;
} pe_case;

typedef enum pe_ending {
    PE_UNFINISHED,
    PE_ENDS_IN_STEP, /* its last step leaves the function */
    PE_ENDS_IN_JUMP,
    PE_ENDS_IN_REFUSAL,
    PE_ENDS_IN_CHOICE, /* the first case is for any value that is not another's label */
} pe_ending;

/* What sets an arm apart from the state that it shares with the others. */
typedef struct pe_start {
    pe_register *assigned; /* gets `value`, if not NULL */
    pe_value value;
    bool skips_op;
    bool redoes_op; /* after a guard in the middle of it has failed */
    const pe_edge *edge;
    bool unwinds;
    const char *refusal; /* the program ends here, saying that this differs */
} pe_start;

typedef struct pe_trace {
    pe_state state;
    pe_start start;
    struct pe_variant *variant;
    uint64_t number, run; /* `run` changes when its steps are discarded */
    bool is_merge, is_queued, is_dead, is_reached;

    pe_step *first, *last;
    uint64_t size;
    pe_note *notes;
    lw_removals removed;

    pe_ending ending;
    struct pe_trace *target;
    pe_state exit;
    const pe_op *chooser;
    pe_value choice;
    LLVMTypeRef choice_type;
    struct pe_trace **arms;
    pe_case *cases;
    unsigned arm_count, case_count;

    LLVMBasicBlockRef built;
} pe_trace;

typedef LW_VECTOR(pe_trace *) pe_trace_list;

/* A residual function. The first is the one that was asked for; the others are for recursion. */
typedef struct pe_variant {
    pe_function *function;
    pe_value *arguments;
    bool trusts_entry; /* what was presumed on entry to the first still holds */
    pe_trace *entry;
    LLVMValueRef built;
    LLVMValueRef personality;
    uint64_t frame_size; /* beyond that of its function */
} pe_variant;

/* state.c */
pe_state pe_capture(pe_job *job);
void pe_resume(pe_job *job, const pe_state *state);

/* The register that holds each of a state's values. The list lasts until the next call. */
pe_register **pe_registers_of(pe_job *job, const pe_state *state);

/* trace.c */
pe_trace *pe_add_trace(pe_job *job, pe_variant *variant, pe_state state, bool is_merge);

/* An arm that goes on from the current state, generically. */
pe_trace *pe_add_exit(pe_job *job, pe_start start);
void pe_run_again(pe_job *job, pe_trace *trace);
pe_trace *pe_next_trace(pe_job *job);
void pe_find_reachable(pe_job *job);

/* Appends a step to the trace that is being run. It copies the operands. */
pe_step *pe_add_step(pe_job *job, pe_step_kind kind, const pe_value *operands, unsigned count);

/* Appends the current operation as it is, and gives its register an unknown. */
pe_step *pe_keep(pe_job *job, pe_step_kind kind);
pe_note *pe_add_note(pe_job *job, pe_note_kind kind);

/* merge.c: false if the trace ends at the join that it has come to. */
bool pe_arrive(pe_job *job);

/* Ends an exit where it starts, at a merge of all those that redo the same operation. */
void pe_share_exit(pe_job *job);

/* Ends the trace by making its loop's header a merge. */
void pe_roll_loop(pe_job *job);

/* Lets other traces see where this one has been. */
void pe_publish_visits(pe_job *job);

/* branch.c: each ends the trace. */
void pe_fork(pe_job *job);
void pe_fork_select(pe_job *job);
void pe_fork_choices(pe_job *job, pe_register *chosen);
void pe_leave(pe_job *job);

/* Where a switch or an indirect branch goes for a known value; NULL if nowhere. */
const pe_edge *pe_edge_for(const pe_op *op, pe_value value);

#endif
