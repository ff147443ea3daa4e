/* What a run does differently when its lead has a whole state. Private to this folder. */
#ifndef LINEWISE_EXPLORE_STEER_H
#define LINEWISE_EXPLORE_STEER_H

#include "explore/run.h"

/* state.c */
lw_lead lw_lead_for(const lw_state *state);

/* steer.c: remembers which system call a new value from outside is the result of, if any. */
void lw_note_fresh(lw_run *run, lw_term *symbol);

/* Whether the run has a state, whose process has memory where `address` is in the witness. */
bool lw_is_real_pointer(lw_run *run, lw_term *address);

/* These return false if they have forked or ended the path. The first three do nothing
 * unless the run is on a state's own path, and the others need a state. */

/* Comes before a condition joins the path: the side of a fork that is taken,
 * or an assumption, which may not hold. */
bool lw_heed(lw_run *run, lw_term *condition, bool is_fork);

/* Whether the process has the memory that an access of a pointee needs. */
bool lw_check_memory(lw_run *run, lw_value address, uint64_t size, bool writes);

/* Forks on two areas that overlap being as far apart as they really are. */
bool lw_fix_distance(lw_run *run, const lw_area *a, const lw_area *b);

/* Whether the function is still running, at a computed jump that is not its return. */
bool lw_check_frame(lw_run *run);

/* Forks on a computed target being the code that it is in the witness, and if so makes it that. */
bool lw_fix_target(lw_run *run, lw_value *target);

/* As lw_decide(), with nothing to expand into: the other side could be any value. */
lw_answer lw_decide_equal(lw_run *run, lw_term *a, lw_term *b);

/* rehearse.c: runs a repeat on the state, and seeds its symbols with their last values. False if
 * the state is not one that the repeat is for, or the path has ended. */
bool lw_rehearse(lw_run *run, const lw_repeat *repeat);

/* Whether the state breaks a rule of the distillate at or after a repeat, and that loop's head. */
bool lw_find_unfit_loop(const lw_distillate *distillate, const lw_state *state, lw_location *head);

/* Adds to the witness of the state's path what the trips of its repeats read, if they are at most
 * `*trips`. Takes off those that it went through. */
void lw_note_trips(lw_distillate *distillate, const lw_state *state, uint64_t *trips);

/* witness.c: the same, given the path. */
void lw_witness_complete(lw_distillate *distillate, uint32_t leaf, const lw_state *state,
                         uint64_t *trips);

#endif
