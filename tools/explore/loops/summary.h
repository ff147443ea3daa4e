/* Loop summaries: what the parts that make one share.
 *
 * At a loop's head the run makes a trial: it explores one trip, and undoes it. Whatever the trip
 * changed is then replaced by a symbol, and the trip is explored again, until that changes nothing
 * new. By induction the last trial stands for every trip. Its ways round the loop are the laps of a
 * repeat, and the run goes on from its state, knowing that no lap is taken.
 *
 * What the loop writes at moving addresses is not tracked. Reading it gives a lost value, which may
 * be copied and computed with. If one ever decides a branch or an address, the exploration starts
 * again and unrolls that loop. */
#ifndef LINEWISE_EXPLORE_SUMMARY_H
#define LINEWISE_EXPLORE_SUMMARY_H

#include "distillate/trip.h"
#include "explore/run.h"

enum {
    LW_MOST_LAPS = 16
};

/* A slot, or bytes at an address that does not move, that a trip changes. */
typedef struct lw_carried {
    lw_lane *lane;  /* NULL for a slot */
    int64_t offset; /* in the lane, or among the slots */
    unsigned width;
    lw_interval extent; /* the lane's */
    enum {
        LW_CARRIED_FREE,    /* `symbol` */
        LW_CARRIED_CURSOR,  /* `initial` + `symbol`: a pointer that stays in its object */
        LW_CARRIED_STRIDED, /* `initial` + `stride` * the counter, in the low bits of the stride */
        LW_CARRIED_LOST,
    } kind;
    lw_term *initial, *symbol, *stride;

    /* In the latest trial. */
    lw_term *start, *next[LW_MOST_LAPS];
    lw_range next_range; /* holds all of those */
    bool is_written, is_base;
} lw_carried;

/* Bytes of an area that a loop touches. */
typedef struct lw_smear {
    lw_area *area;
    lw_interval bytes;
} lw_smear;

typedef LW_VECTOR(lw_smear) lw_smear_list;

typedef struct lw_summary {
    const lw_loop *loop;
    uint32_t number;                  /* among the summaries on the path, from 1 */
    const struct lw_summary *earlier; /* the one before it on the path */
    lw_repeat repeat;                 /* at first only its counter */
    LW_VECTOR(lw_carried) carried;
    lw_smear_list smears; /* what it writes at moving offsets from a base that stays */
    unsigned effects;
    bool first_trip_forks;
    bool may_widen; /* to the loop around it: see summary.c */
    lw_refusal refusal;

    /* What the latest trial found. */
    lw_lap laps[LW_MOST_LAPS];
    size_t lap_count, exit_count;
    lw_term_list exit_conditions; /* those that all the exits have */
    lw_smear_list found_smears;
    lw_smear_list reads, writes; /* all of them */
    bool has_grown;              /* it changed something that is not carried */
    bool branches, asks;         /* it met a branch, and a comparison of unknowns */

    lw_term *goes_on; /* some lap is taken */
    lw_term *conclusion;
    lw_term *countdown;    /* with a bound: the condition that holds until then */
    lw_term *prerequisite; /* to fork on, or to assume, before trying again */
    bool assumes_prerequisite;
    bool is_endless;
    uint32_t last_write; /* in the store, before the repeat */
} lw_summary;

/* The trial that is running. */
typedef struct lw_trial {
    lw_summary *summary;
    lw_cursor start;
    size_t trace_start, writes_start;
    LW_VECTOR(lw_value) slots; /* at the start */
    lw_map widths;             /* of the slots that it has written */
    lw_term_list conditions;
} lw_trial;

/* Keeps the first reason. Returns false, for `return lw_refuse(...);`. */
static inline bool lw_refuse(lw_summary *summary, lw_refusal refusal)
{
    if (!summary->refusal)
        summary->refusal = refusal;
    return false;
}

static inline bool lw_is_among(lw_term *term, lw_term *const *terms, size_t count)
{
    while (count && terms[count - 1] != term)
        count--;
    return count;
}

/* taint.c: the number of the latest summary whose symbols `term` has, 0, or LW_LOST. */
#define LW_LOST UINT32_MAX
uint32_t lw_taint(lw_run *run, lw_term *term);
lw_term *lw_lost_value(lw_run *run, const lw_loop *loop, unsigned width);
lw_term *lw_loop_symbol(lw_run *run, const lw_summary *summary, size_t index, unsigned width);

/* A symbol for the number of some trip of a repeat that is over. */
lw_term *lw_earlier_trip(lw_run *run, const lw_summary *summary);

/* The offsets from its base that these bytes of a lane can be at. */
lw_interval lw_reach(lw_run *run, const lw_lane *lane, lw_interval bytes);
void lw_apply_smear(lw_run *run, const lw_loop *loop, lw_smear smear);

/* trial.c: explores one trip from the summary's state, and leaves the run as it was. */
void lw_try_trip(lw_run *run, lw_summary *summary);

/* Adds to the list, unless it has these bytes. */
void lw_note_bytes(lw_smear_list *list, lw_smear smear);

/* carry.c */
lw_term *lw_carried_now(lw_run *run, const lw_carried *carried);

/* Puts the run in the state at the start of trip number `trip`. */
void lw_generalise(lw_run *run, lw_summary *summary, lw_term *trip);

/* Makes trials until one trial stands for every trip, and describes that in `repeat`. */
bool lw_find_induction(lw_run *run, lw_summary *summary);

/* kin.c: whether a lap may read what was written through another name for the same pointer. */
bool lw_laps_meet_kin(lw_run *run, lw_summary *summary);

/* count.c: sets the repeat's `bound` if the loop is counted. Or else it may set `prerequisite`. */
void lw_find_bound(lw_run *run, lw_summary *summary);

/* What the loop's counting conditions suggest, without proof. */
typedef struct lw_estimate {
    uint64_t fixed, most; /* a limit that is a number, and any limit; UINT64_MAX for none */
    bool counts;          /* there is such a condition */
    bool only_counts;     /* and no other way out */
} lw_estimate;

lw_estimate lw_estimate_trips(lw_run *run, const lw_summary *summary);

/* Whether every lap has the condition. */
bool lw_is_in_every_lap(const lw_summary *summary, lw_term *condition);

/* worth.c: whether a repeat serves the user better than unrolling does. */
bool lw_is_worth_summarising(lw_run *run, lw_summary *summary);

/* conclusion.c: what is true once the repeat is over. */
lw_term *lw_conclusion(lw_run *run, const lw_summary *summary);

/* `term` with the counter replaced. */
lw_term *lw_on_trip(lw_run *run, const lw_summary *summary, lw_term *term, lw_term *trip);

#endif
