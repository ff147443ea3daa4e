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
    bool is_written, is_base;
} lw_carried;

/* Bytes of an area that a loop writes at moving addresses. */
typedef struct lw_smear {
    lw_area *area;
    lw_interval bytes;
} lw_smear;

typedef LW_VECTOR(lw_smear) lw_smear_list;

typedef struct lw_summary {
    const lw_loop *loop;
    uint32_t number; /* among the summaries on the path, from 1 */
    lw_term *counter;
    LW_VECTOR(lw_carried) carried;
    lw_smear_list smears;
    unsigned effects;

    /* What the latest trial found. */
    lw_lap laps[LW_MOST_LAPS];
    size_t lap_count, exit_count;
    lw_smear_list found_smears;
    bool has_grown; /* it changed something that is not carried */
    bool has_failed;
    bool branches, asks; /* it met a branch, and a comparison of unknowns */

    lw_term *goes_on; /* some lap is taken */
    lw_term *bound, *exhausted;
    lw_term *prerequisite; /* to fork on, or to assume, before trying again */
    bool assumes_prerequisite;
    bool is_endless;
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

/* taint.c: the number of the latest summary whose symbols `term` has, 0, or LW_LOST. */
#define LW_LOST UINT32_MAX
uint32_t lw_taint(lw_run *run, lw_term *term);
lw_term *lw_lost_value(lw_run *run, const lw_loop *loop, unsigned width);
lw_term *lw_loop_symbol(lw_run *run, const lw_summary *summary, size_t index, unsigned width);

/* The offsets from its base that these bytes of a lane can be at. */
lw_interval lw_reach(lw_run *run, const lw_lane *lane, lw_interval bytes);
void lw_apply_smear(lw_run *run, const lw_loop *loop, lw_smear smear);

/* trial.c: explores one trip from the summary's state, and leaves the run as it was. */
void lw_try_trip(lw_run *run, lw_summary *summary);

/* carry.c */
lw_term *lw_carried_now(lw_run *run, const lw_carried *carried);

/* Puts the run in the state at the start of trip number `trip`. */
void lw_generalise(lw_run *run, lw_summary *summary, lw_term *trip);

/* Makes trials until one trial stands for every trip. False if none does. */
bool lw_find_induction(lw_run *run, lw_summary *summary, bool *first_trip_forks);

/* count.c: sets `bound` and `exhausted` if the loop is counted. Or else it may set
 * `prerequisite`. */
void lw_find_bound(lw_run *run, lw_summary *summary);

/* Whether some condition ends the loop after a fixed number of trips, and the least such. */
bool lw_fixed_bound(lw_run *run, const lw_summary *summary, uint64_t *trips);

#endif
