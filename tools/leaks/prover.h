/* The prover: an abstract interpreter over the blocks that the explorer runs. Private.
 *
 * A state stands for pairs of runs that differ only in the secret, and have got to the same place
 * on the same occasion. States that meet become one, so there are never many. Each value says in
 * which bits the two runs may differ, and a site is suspect if it observes such a bit. */
#ifndef LINEWISE_LEAKS_PROVER_H
#define LINEWISE_LEAKS_PROVER_H

#include "explore/memory/space.h"
#include "leaks/schedule.h"
#include "leaks/search.h"
#include "leaks/spread.h"
#include "lift/probe.h"
#include "solver/facts.h"
#include "support/bits.h"
#include "term/linear.h"
#include "x86/registers.h"

/* No offset of a valid address from another is further than this. */
#define LEAK_FAR ((int64_t)LW_ADDRESS_END)

/* `part` + `constant` + a blur: some number with no bits but those of `blur`, of which those of
 * `secret` may differ between the runs. A blur takes no memory and has no identity, which is all
 * that a cipher's rounds need. Beside a blur, `part` is a pointer or NULL. */
typedef struct leak_value {
    lw_term *part;
    uint64_t constant;
    uint64_t blur, secret;
} leak_value;

/* How sure it is that a summand is the pointer in its sum. */
typedef enum leak_evidence {
    LEAK_NO_POINTER,
    LEAK_INTEGER, /* an unknown, which is one by its type */
    LEAK_UNTYPED, /* an unknown that could be anything */
    LEAK_OPAQUE,  /* it may be a pointer, and there is no telling to what */
    LEAK_POINTER,
} leak_evidence;

typedef struct leak_note {
    uint64_t secret;
    const lw_type *type; /* of an unknown */
    uint32_t depth;
    uint8_t evidence;
    bool is_stack_only; /* it has no unknown but the stack pointer */
} leak_note;

/* All that is reached through one base. */
typedef struct leak_object {
    enum leak_object_kind {
        LEAK_STACK,
        LEAK_REGION,
        LEAK_ARGUMENT, /* what an input points at */
        LEAK_INDIRECT, /* what a pointer at a fixed place in memory does, or a stub's result */
        LEAK_HEAP,     /* any of the indirect ones; there is one such object */
    } kind;
    lw_term *base;
    uint32_t number, region;
    uint32_t family; /* objects with the same one, if not 0, may overlap */
} leak_object;

/* Where an access can start: from `low` to `high` inclusive, in steps of `stride`. */
typedef struct leak_place {
    leak_object *object;
    lw_term *index; /* the offset less the address's constant; NULL if that is nothing */
    int64_t low, high;
    uint64_t stride;
} leak_place;

/* The bytes that a datum of the policy may cover. */
typedef struct leak_extent {
    const lw_datum *datum;
    const leak_object *object;
    lw_interval bytes;
    bool is_exact;
} leak_extent;

/* A path's conditions, the latest first. NULL is none. */
typedef struct leak_guard {
    const struct leak_guard *parent;
    const struct leak_guard *choice; /* the latest that has a selector, from this one on */
    lw_term *condition;
    lw_term *selector; /* what tells it from the other paths; NULL if it only defines a symbol */
    uint64_t share;    /* of its parent, if each fork halves that; rounded down */
    uint32_t depth;
} leak_guard;

/* A write to somewhere in `bytes` of an object, and to anywhere in those that may overlap it. */
typedef struct leak_smear {
    const leak_object *object;
    lw_interval bytes;
    bool is_secret;
    uint64_t time;
} leak_smear;

typedef struct leak_state {
    leak_runner runner;
    const leak_guard *guard;
    leak_value slots[LW_X86_SLOT_COUNT];
    LW_VECTOR(struct leak_chunk *) chunks; /* by key, and shared between states */
    LW_VECTOR(leak_smear) smears;
} leak_state;

/* What a pass spends. Each is sound. */
typedef struct leak_effort {
    uint32_t depth;                  /* of a term, beyond which it becomes a blur */
    uint32_t positions;              /* that an index may have and still be a choice among them */
    uint64_t undecided_trips, trips; /* after which a loop is widened */
    bool solves;
    uint64_t work; /* operations, once a branch is suspect */
} leak_effort;

typedef struct leak_prover {
    leak_schedule schedule; /* first, so that its methods can find the rest */
    leak_search *search;
    lw_library *library;
    lw_terms *terms;
    lw_arena arena;

    lw_walk noted;
    LW_VECTOR(leak_note) notes;   /* by term id */
    LW_VECTOR(leak_note) symbols; /* the prover's own, by index */
    lw_map objects;               /* by the id of a pointer that has been followed */
    uint32_t object_count;
    leak_object *heap;
    LW_VECTOR(leak_extent) secrets, publics;
    lw_map tables;     /* by global */
    lw_term_list data; /* some of the reads of initial memory */
    lw_map is_data;
    struct leak_solver *solver;
    lw_term **regions; /* the address of each */
    uint8_t slot_widths[LW_X86_SLOT_COUNT];

    lw_facts facts; /* of the guard that has the focus */
    LW_VECTOR(struct leak_learned {
        const leak_guard *guard;
        size_t facts; /* how many there were before it */
    })
    learned;
    const leak_guard *assumed;

    /* The present pass. */
    leak_effort effort;
    size_t most_terms;
    uint64_t stack_mask; /* the bits of the stack pointer that are known */
    lw_location instruction;
    LW_VECTOR(leak_value) temporaries;
    LW_VECTOR(struct leak_frame {
        int64_t top;
        const lw_frame *frame;
    })
    frames; /* the outermost first */
    LW_VECTOR(uint32_t) stub_calls;
    LW_VECTOR(struct leak_gap {
        lw_gap report;
        const leak_guard *guard;
    })
    gaps;
    LW_VECTOR(const char *) provisos;
    lw_map confined; /* the instructions that have one of those */
    uint64_t steps, work, most_work, next_check, time;
    size_t chunk_count;
    bool is_exhausted, has_widened;
    bool is_outdated; /* by what it has learnt of the code, so that it must start again */
} leak_prover;

static inline leak_value leak_number(uint64_t number)
{
    return (leak_value){.constant = number};
}

static inline bool leak_is_number(leak_value value)
{
    return !value.part && !value.blur;
}

static inline bool leak_is_zero(leak_value value)
{
    return leak_is_number(value) && !value.constant;
}

/* Two blurs that look the same need not be. */
static inline bool leak_looks_same(leak_value a, leak_value b)
{
    return a.part == b.part && a.constant == b.constant && a.blur == b.blur && a.secret == b.secret;
}

static inline leak_value leak_value_of(lw_term *term)
{
    leak_value value = {0};
    value.part = lw_split_constant(term, &value.constant);
    return value;
}

static inline leak_value leak_anything(unsigned width, bool is_secret)
{
    return (leak_value){.blur = lw_mask(width), .secret = is_secret ? lw_mask(width) : 0};
}

/* note.c */
leak_note leak_note_of(leak_prover *prover, lw_term *term);
lw_term *leak_symbol(leak_prover *prover, lw_range range, unsigned width, leak_note note);
bool leak_is_own_symbol(lw_term *term);

/* value.c */
leak_bits leak_bits_of(leak_prover *prover, leak_value value, unsigned width);
lw_range leak_range_of(leak_prover *prover, leak_value value, unsigned width);

/* A blur becomes a new symbol. */
lw_term *leak_term_of(leak_prover *prover, leak_value value, unsigned width);
leak_value leak_compute(leak_prover *prover, lw_operation operation, leak_value a, leak_value b,
                        leak_value c);
leak_value leak_choose(leak_prover *prover, leak_value condition, leak_value then,
                       leak_value otherwise, unsigned width);
leak_value leak_look_up(leak_prover *prover, const lw_table *table, leak_value offset,
                        unsigned width);
leak_value leak_extract(leak_prover *prover, leak_value value, unsigned value_width, unsigned low,
                        unsigned width);

/* The same value, taken to be the same in both runs. */
leak_value leak_publish(leak_prover *prover, leak_state *state, leak_value value, unsigned width);

/* pointer.c */
typedef struct leak_base {
    lw_term *term; /* a choice, an opaque term, an unknown, or 0 for an absolute address; or NULL */
    leak_evidence evidence;
} leak_base;

leak_base leak_base_of(leak_prover *prover, leak_value address);

/* That of the object which a read of initial memory is in. */
leak_base leak_base_of_read(leak_prover *prover, lw_term *read);

/* What an address is where the condition of `choice`, one of its summands, is as given. */
leak_value leak_in_arm(leak_prover *prover, leak_value address, lw_term *choice, bool holds);

/* NULL unless the base is an unknown that may be a pointer, or an absolute address. */
leak_object *leak_object_of(leak_prover *prover, leak_base base);

/* The same, but it makes no object: whether the base would be one that the heap overlaps. */
bool leak_is_indirect(leak_prover *prover, leak_base base);
bool leak_may_overlap(const leak_object *a, const leak_object *b);

/* With the facts, or without: by what holds on every path. */
leak_place leak_place_of(leak_prover *prover, leak_value address, leak_base base, lw_facts *facts);

/* bounds.c: the stack variable or the global that has this offset from a base, if that is known. */
lw_interval leak_variable_at(leak_prover *prover, lw_term *base, int64_t offset);

/* Assumes that an index stays inside its variable, if it could otherwise stray far. */
void leak_confine(leak_prover *prover, leak_value address, uint64_t size, leak_place *place);

/* secret.c: the policy, and the state on entry. */
bool leak_declare(leak_prover *prover);
leak_state *leak_enter(leak_prover *prover);
bool leak_may_be_declared(const leak_prover *prover, const leak_object *object, lw_interval bytes);
uint64_t leak_declared_bits(leak_prover *prover, lw_term *read);

/* guard.c */
const leak_guard *leak_guard_with(leak_prover *prover, const leak_guard *guard, lw_term *condition);

/* Gives the facts those of `guard`. False if that shows that it cannot hold. */
bool leak_focus(leak_prover *prover, const leak_guard *guard);

/* `state` goes on where `condition` holds, and the result where it does not. */
leak_state *leak_fork(leak_prover *prover, leak_state *state, lw_term *condition);

/* Replaces the states' guards by the sides of a fork after `guard`, which some secret decides. */
void leak_part_by_secret(leak_prover *prover, const leak_guard *guard, leak_state **states,
                         size_t count);

/* Whether a secret has had a say in the way from `ancestor` to `guard`. */
bool leak_is_secret_way(leak_prover *prover, const leak_guard *ancestor, const leak_guard *guard);
leak_runner *leak_join(leak_schedule *schedule, leak_runner **runners, size_t count);

/* memory.c */
leak_state *leak_state_copy(const leak_state *state);
void leak_state_free(leak_prover *prover, leak_state *state);

/* The bytes that the memories of all the states take. */
size_t leak_memory_used(const leak_prover *prover);

/* 1 to 8 bytes at a known offset. */
leak_value leak_read(leak_prover *prover, const leak_state *state, const leak_object *object,
                     int64_t offset, unsigned size);
void leak_write(leak_prover *prover, leak_state *state, const leak_object *object, int64_t offset,
                unsigned size, leak_value value);

/* Puts a value where it is on entry anyway, so that nothing else is affected. */
void leak_put(leak_prover *prover, leak_state *state, const leak_object *object, int64_t offset,
              unsigned size, leak_value value);

/* What has been written to some bytes. */
typedef struct leak_history {
    bool is_written, is_secret;
} leak_history;

leak_history leak_history_of(leak_prover *prover, const leak_state *state,
                             const leak_object *object, lw_interval bytes);

/* Writes to some unknown part of these bytes. */
void leak_write_somewhere(leak_prover *prover, leak_state *state, const leak_object *object,
                          lw_interval bytes, bool is_secret);

/* Changes `*mine` if it needs to, and says whether it did. */
typedef bool leak_combiner(void *context, leak_value *mine, leak_value theirs, unsigned width);

/* Calls `combine` on each register and piece of memory that may differ, and adds the smears of
 * `other`. With `is_secret`, those that the two do not share become secret. True if any changed. */
bool leak_combine(leak_prover *prover, leak_state *state, const leak_state *other,
                  leak_combiner *combine, void *context, bool is_secret);

/* initial.c: what nothing has written. It may give fewer than `*size` bytes. */
leak_value leak_read_initial(leak_prover *prover, const leak_object *object, int64_t offset,
                             unsigned *size);
const lw_global *leak_constant_at(leak_prover *prover, const leak_object *object, int64_t offset);

/* The read of `address`, whose least offset in the object is given. */
lw_term *leak_unknown_at(leak_prover *prover, const leak_object *object, lw_term *address,
                         int64_t offset, unsigned size);

/* access.c: at any address. A store happens if `guard` holds, and fails if it could be anywhere. */
leak_value leak_load(leak_prover *prover, const leak_state *state, leak_value address,
                     unsigned size);
bool leak_store(leak_prover *prover, leak_state *state, leak_value guard, leak_value address,
                unsigned size, leak_value value);
void leak_publish_memory(leak_prover *prover, leak_state *state, leak_value address,
                         leak_value size);

/* widen.c: makes the invariant cover `state`, and returns whether that changed it. */
bool leak_widen(leak_prover *prover, const leak_trips *trips, const leak_state *state);

/* Makes secret all that the loop's trips may have changed. */
void leak_conceal(leak_prover *prover, const leak_trips *trips, leak_state *state);

/* loop.c */
leak_lap leak_at_head(leak_schedule *schedule, leak_trips *trips, leak_runner **runner);
void leak_leave_loop(leak_schedule *schedule, leak_trips *trips, leak_runner **runners,
                     size_t count);

/* observe.c: the present instruction shows `value`. True if that is a secret's, and yet no leak. */
bool leak_observe(leak_prover *prover, leak_state *state, lw_leak_kind kind, leak_value value,
                  unsigned width);
void leak_observe_access(leak_prover *prover, leak_state *state, leak_value guard,
                         leak_value address, uint32_t size);
void leak_note_gap(leak_prover *prover, const leak_state *state, lw_gap gap);

/* control.c: these pass the state on, or free it. */
void leak_branch(leak_prover *prover, leak_state *state, leak_value condition, lw_location taken,
                 lw_location not_taken);
void leak_jump_to(leak_prover *prover, leak_state *state, leak_value target);

/* These two return whether the path goes on. */
bool leak_stop_if(leak_prover *prover, leak_state *state, const lw_uop *uop, leak_value condition);
bool leak_call_stub(leak_prover *prover, leak_state *state, size_t index);

/* prove.c: sets the gaps, the provisos and what each site is suspected of. */
void leak_prove(leak_prover *prover, leak_effort effort);

/* question.c */
void leak_solver_free(struct leak_solver *solver);

/* Whether two runs can both meet `guard`, and if `term` is not NULL differ in that. */
lw_verdict leak_ask(leak_prover *prover, const leak_guard *guard, lw_term *term);
bool leak_is_feasible(leak_prover *prover, const leak_guard *guard);

/* How to choose what a question left open. */
typedef enum leak_fill {
    LEAK_ZEROS,
    LEAK_ONES,
    LEAK_RANDOM,
    LEAK_SMALL, /* at random, and fit to be a count */
    LEAK_NEAR,  /* the other run's, with one byte changed */
} leak_fill;

typedef struct leak_recipe {
    leak_fill data, secrets[2];
    bool is_free; /* it sets even the secret bytes that the answer has values for */
    bool is_long; /* it likes counts that are large */
} leak_recipe;

/* inputs.c: inputs from the latest answer that was LW_SATISFIABLE, in the result's arena. */
const lw_pair *leak_make_pair(leak_prover *prover, leak_recipe recipe);

#endif
