/* The state of a task as it runs, and what its parts offer each other. Private to this folder.
 *
 * The run follows one witness. Where the facts do not decide a condition it forks: it saves its
 * state, takes the witness's side, and starts the operation again, which the facts now decide. So a
 * function here that returns "no result" has either forked or ended the path, and its caller
 * returns at once. An operation changes nothing before its last fork that it cannot do twice. */
#ifndef LINEWISE_EXPLORE_RUN_H
#define LINEWISE_EXPLORE_RUN_H

#include "explore/follow/follow.h"
#include "explore/memory/store.h"
#include "explore/memory/value.h"
#include "explore/task.h"
#include "support/bits.h"

enum {
    LW_STACK_SIZE = 8 << 20
};

/* A path's time in its innermost loop. */
typedef struct lw_stay {
    const lw_loop *loop;
    uint32_t trips; /* that forked */
    uint32_t depth; /* at the start of this trip */
    lw_refusal refusal;
    bool is_due; /* for an attempt to summarise it */
    bool is_endless;
} lw_stay;

/* An operation, with what this run remembers about it. */
typedef struct lw_step {
    lw_uop uop;
    union {
        struct lw_code *target;
        lw_lane *lane; /* of its latest access */
        lw_term *region;
    };
    uint32_t index; /* of its instruction or its latest access, in the outcome */
    uint32_t trips;
    uint64_t last_trip; /* the time of its latest fork */
} lw_step;

typedef struct lw_code {
    const lw_block *block;
    uint64_t instruction_count;
    lw_location first;        /* of its instructions */
    const lw_loop *loop;      /* that it is a head of, if that may be summarised */
    struct lw_rounds *rounds; /* of a loop that starts here and is bounded by a line of its body */
    unsigned wide_failures;   /* to summarise the loop around that from here */
    uint64_t entries;         /* into that loop */
    uint64_t verdict;         /* of the latest failure */
    unsigned failures;        /* to summarise it, in a row */
    lw_step steps[];
} lw_code;

typedef struct lw_call {
    size_t window;
    lw_location resume;
} lw_call;

typedef struct lw_stack_frame {
    int64_t top; /* from the stack pointer on entry */
    const lw_frame *frame;
} lw_stack_frame;

/* What a fork saves by copying. */
typedef struct lw_cursor {
    lw_code *code;
    lw_step *step;
    size_t window; /* where slot 0 is */
    lw_lane *lane; /* of the latest access; NULL if its guard was false */
    int64_t offset;
    uint64_t time;  /* blocks entered */
    uint64_t steps; /* instructions */
    uint32_t depth, occasions, fresh_count, system_calls;
    unsigned effects;

    lw_stay stay;
    bool is_open_ended;                 /* see lw_outcome */
    const struct lw_summary *summaries; /* the latest on the path */
    struct lw_summary *summary;         /* the same, until it has been applied */
    uint32_t lost_count;
} lw_cursor;

typedef struct lw_checkpoint {
    lw_cursor cursor;
    lw_open_fork fork;
    lw_term *condition; /* of the other side */
    lw_path_mark path;
    size_t trail, facts, writes, choices, trace;
    size_t saved; /* where its registers are in the run's `saved` */
    bool pinned;
} lw_checkpoint;

typedef struct lw_run {
    lw_campaign *campaign;
    lw_library *library;
    const lw_program *program;
    const lw_task *task;
    lw_outcome *outcome;
    lw_terms *terms;
    lw_arena arena;

    lw_cursor at;
    LW_VECTOR(lw_value) slots, temporaries;
    LW_VECTOR(lw_call) calls;
    LW_VECTOR(lw_stack_frame) frames; /* the outermost first */
    lw_trail trail;
    lw_facts facts;
    lw_space space;
    lw_store store;
    lw_term *stack_pointer, *return_address;

    LW_VECTOR(lw_checkpoint) checkpoints;
    lw_bytes saved;
    LW_VECTOR(lw_choice) choices;
    bool replaying; /* on the way to the task's forks */
    bool following; /* on the path of the task's lead */
    bool ended;
    const lw_state *state;              /* the lead's, if it has one; see steer.h */
    lw_walk heeded;                     /* terms whose values that state holds */
    struct lw_trial *trial;             /* see summary.h */
    int64_t attempt_limit;              /* of lw_work, if not 0: see brief_attempt() */
    bool is_hurried;                    /* as its task is, or as the one was that it is replaying */
    size_t twig_start;                  /* in the outcome's trace */
    uint64_t work, next_check, quantum; /* in instructions */
    uint64_t closed_work, seen_work;    /* on paths that were not open-ended, and in all, so far */
    int64_t counted;                    /* how much of the solver's and the terms' is in `work` */

    lw_lane *latest_lane;       /* that was looked for */
    lw_map codes;               /* by location */
    lw_map instructions;        /* location → 1 + its index in the outcome */
    lw_map lanes;               /* by part and object */
    lw_map siblings;            /* the id of a part → its latest lane */
    lw_map accesses;            /* lane, size and kind → 1 + an index in the outcome */
    lw_map provenance;          /* by the id of a part */
    lw_map unfolded;            /* by term id */
    lw_map tables;              /* by global */
    LW_VECTOR(uint32_t) taints; /* by term id */
    lw_map bounded;             /* by location: an instruction's loop bound and trips */
    lw_map synonyms;            /* the term that the guide says an unknown is, by its id */
} lw_run;

typedef enum lw_answer {
    LW_NO,
    LW_YES,
    LW_NO_RESULT,
} lw_answer;

/* Whether the witness has to stay as it is, since it is what says where to go. */
static inline bool lw_is_steered(const lw_run *run)
{
    return run->replaying || run->following;
}

/* fork.c */
lw_answer lw_decide(lw_run *run, lw_term *condition);

/* Makes `condition` a precondition, unless it cannot hold. */
lw_answer lw_assume(lw_run *run, lw_term *condition, lw_assumption reason);

/* The same as lw_assume(), for a condition that needs no saying. */
lw_answer lw_imply(lw_run *run, lw_term *condition);

/* Adds a condition that the path implies, unless it cannot hold. */
lw_answer lw_insist(lw_run *run, lw_term *condition);

/* Forks until `term` has one value. */
bool lw_enumerate(lw_run *run, lw_term *term, uint64_t *value);

/* Returns `value`, or when replaying what it was the first time. */
uint64_t lw_choose(lw_run *run, uint64_t value);

/* Ends the path. Returns false, for `return lw_end_path(...);`. */
bool lw_end_path(lw_run *run, lw_end end, const char *detail);

/* Goes back to the latest open fork, and takes its other side. False if there is no such path. */
bool lw_backtrack(lw_run *run);

/* Saves the state, and goes back to the latest that was saved. */
void lw_save(lw_run *run, lw_open_fork fork, lw_term *other_side);
lw_checkpoint lw_restore(lw_run *run);

/* summary.c: the operation at a loop's head. */
bool lw_do_loop(lw_run *run);

/* For the end of a path that spends its budget in the loop. NULL if there is nothing to say. */
const char *lw_name_refusal(lw_refusal refusal);

/* kin.c: gives a summary up if this read shows that it assumes too much. */
void lw_check_kin(lw_run *run, lw_lane *lane, int64_t offset, unsigned size);

/* trial.c: what a running trial is told. */
bool lw_trial_at_head(lw_run *run);
void lw_trial_enter(lw_run *run);
void lw_trial_ask(lw_run *run);
void lw_trial_fork(lw_run *run, lw_term *taken);

/* taint.c: a lost value, if a summarised loop may have written these bytes; otherwise NULL. */
lw_term *lw_smeared(lw_run *run, lw_lane *lane, int64_t offset, unsigned size);

/* budget.c */
void lw_count_work(lw_run *run);
void lw_check_budgets(lw_run *run);
lw_verdict lw_solve(lw_run *run, lw_term *condition);

/* The same without adding the condition. */
lw_verdict lw_consider(lw_run *run, lw_term *condition);

/* How a path ends when the solver could not tell. */
lw_end lw_undecided_end(lw_run *run);

/* step.c: runs until the path ends. */
void lw_execute(lw_run *run);

/* jump.c */
lw_code *lw_code_at(lw_run *run, lw_location location);
lw_code *lw_code_for(lw_run *run, lw_value address);

/* `term` with each choice in it made, as far down as a jump table's arithmetic goes. */
lw_term *lw_settle(lw_run *run, lw_term *term);

/* guidance.c */
void lw_guide_entry(lw_run *run, lw_copier *entry);

/* What the guide says that a value is, or else the value. */
lw_value lw_meaning_of(const lw_run *run, lw_value value);

/* The stub for calls through a pointer, or NULL. */
lw_code *lw_stub_through(lw_run *run, lw_value pointer);
bool lw_do_stub(lw_run *run, size_t index);

/* The guide's bound for an instruction, or NULL. */
const lw_loop_bound *lw_bound_at(lw_run *run, lw_location location);

/* Whether the guide has a bound for some instruction of the loop. */
bool lw_is_bounded(lw_run *run, const lw_loop *loop);

/* The guide's bound for the present instruction, or NULL. With one, counts a trip in `*trips`. */
const lw_loop_bound *lw_count_bounded(lw_run *run, uint32_t *trips);

/* rounds.c: NULL unless a loop starts at `head` and the guide bounds it by a line of its body. */
struct lw_rounds *lw_find_rounds(lw_run *run, lw_location head);

/* For a jump to that head. False if it is one too many, and ends the path. */
bool lw_may_go_round(lw_run *run, struct lw_rounds *rounds);

/* pointer.c: `term` with the masks and choices that keep a pointer in its object made explicit. */
lw_term *lw_unfold(lw_run *run, lw_term *term);

/* The pointer that `*address` is reached through. Forks if that is a choice, and then puts what was
 * chosen in `*address`. */
lw_term *lw_find_base(lw_run *run, lw_term **address);

/* The same without forking: it may be a choice. */
lw_term *lw_guess_base(lw_run *run, lw_term *address);

/* provenance.c */
typedef struct lw_pointer_link {
    int64_t offset; /* in its region */
    const struct lw_pointer_link *next;
} lw_pointer_link;

void lw_note_sum(lw_run *run, const lw_value summands[2], lw_value sum);

/* The addresses of globals from which this path has made `part`, by adding an index. */
const lw_pointer_link *lw_pointers_in(const lw_run *run, lw_term *part);

/* bounds.c */
typedef struct lw_bounds {
    lw_interval bytes; /* from the base */
    const lw_global *global;
} lw_bounds;

/* The object in a region or the stack that `size` bytes at `address` are in. */
bool lw_find_bounds(lw_run *run, const lw_area *area, lw_value address, uint64_t size,
                    lw_bounds *bounds);

/* lane.c: finds the lane of an access, and sets the cursor's `lane` and `offset`. */
bool lw_aim(lw_run *run, lw_value address, uint64_t size, bool writes);
void lw_aim_low(lw_run *run, uint64_t address); /* at memory that only a kernel has */
lw_lane *lw_lane_for(lw_run *run, lw_area *area, lw_term *part, const lw_global *global);

/* Lets two areas overlap from here on, and says so in the trace. */
void lw_record_alias(lw_run *run, lw_area *a, lw_area *b);

/* constant.c */
lw_value lw_read_constant(lw_run *run, lw_lane *lane, int64_t offset, unsigned size);

/* A lookup as a choice among its distinct entries. */
lw_term *lw_expand_lookup(lw_run *run, lw_term *lookup);

/* access.c */
bool lw_do_access(lw_run *run, lw_step *step, lw_value address, lw_value guard);
bool lw_do_transfer(lw_run *run, const lw_uop *uop, lw_value to, lw_value source, lw_value size);
lw_value lw_read_lane(lw_run *run, lw_lane *lane, int64_t offset, unsigned size);

static inline void lw_record(lw_run *run, lw_event_kind kind, size_t index, int64_t offset)
{
    lw_event_put(&run->outcome->trace, (lw_event){kind, (uint32_t)index, offset});
}

static inline bool lw_is_read_only(const lw_global *global)
{
    return global && (global->kind == LW_GLOBAL_CONSTANT || global->kind == LW_GLOBAL_CODE);
}

/* A function in IR has none. */
static inline bool lw_has_known_bytes(const lw_global *global)
{
    return lw_is_read_only(global) && global->bytes;
}

/* Whether the lane has made such an access on this path already, so that it needs no checks. */
static inline bool lw_lane_covers(const lw_lane *lane, lw_interval bytes, bool writes)
{
    return lw_interval_holds(writes ? lane->span.written : lane->span.touched, bytes) &&
           bytes.low < lane->limit;
}

/* `value`, or the number that the facts say it is. */
static inline lw_value lw_pin(const lw_run *run, lw_value value)
{
    if (!value.part)
        return value;
    const lw_range *range = lw_facts_about(&run->facts, value.part);
    return range->span
               ? value
               : (lw_value){NULL, (range->low + value.constant) & lw_mask(value.part->width)};
}

#endif
