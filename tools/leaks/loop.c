/* Loops whose trips are not known, by induction. After a few trips, the state at the head becomes
 * an invariant, which is widened to cover whatever one more trip leads to. Once that is nothing
 * new, the trip stands for all. */
#include "leaks/prover.h"

enum {
    MOST_ATTEMPTS = 100,
    MOST_CHUNKS = 1 << 14, /* of written memory, beyond which no long loop is unrolled */
    FEW_TRIPS = 256,
};

static leak_lap try_again(leak_prover *prover, leak_trips *trips, leak_runner **runner)
{
    leak_state *state = (leak_state *)*runner, *invariant = (leak_state *)trips->invariant;
    trips->is_secret |= leak_is_secret_way(prover, invariant->guard, state->guard);
    uint64_t publishing = invariant->runner.publishing;
    invariant->runner.publishing &= state->runner.publishing;
    if (!leak_widen(prover, trips, state) && publishing == invariant->runner.publishing)
        return LEAK_LAP_FINISH;
    if (++trips->attempts > MOST_ATTEMPTS) {
        leak_note_gap(prover, state,
                      (lw_gap){.end = LW_END_TRIP_BUDGET,
                               .reason = "no invariant was found for this loop",
                               .hint = "bound its count with --assume"});
        return LEAK_LAP_FINISH;
    }
    leak_state_free(prover, state);
    *runner = &leak_state_copy(invariant)->runner;
    return LEAK_LAP_TRIAL;
}

/* A trip is undecided if some path may have left the loop in it. */
leak_lap leak_at_head(leak_schedule *schedule, leak_trips *trips, leak_runner **runner)
{
    leak_prover *prover = (leak_prover *)schedule;
    leak_state *state = (leak_state *)*runner;
    if (trips->invariant)
        return try_again(prover, trips, runner);
    const leak_guard *choice = state->guard ? state->guard->choice : NULL;
    if (trips->count++ && choice != trips->guard) {
        trips->undecided++;
        if (prover->effort.solves && !leak_is_feasible(prover, state->guard))
            return LEAK_LAP_FINISH;
    }
    trips->guard = choice;
    if (trips->undecided < prover->effort.undecided_trips && trips->count < prover->effort.trips &&
        (prover->chunk_count < MOST_CHUNKS || trips->count < FEW_TRIPS))
        return LEAK_LAP_NEXT;
    prover->has_widened = true;
    trips->entry = &leak_state_copy(state)->runner;
    trips->invariant = &leak_state_copy(state)->runner;
    trips->first_symbol = (uint32_t)prover->symbols.count;
    trips->first_term = (uint32_t)lw_terms_count(prover->terms);
    return LEAK_LAP_TRIAL;
}

/* Two runs are in the same trip inside a loop, but a secret may let them leave in different ones.
 * The trial's conditions speak of one trip for both, so they then say nothing of the way out: even
 * an exit at `i == n` is taken or not by what the secret did in the trips before. */
void leak_leave_loop(leak_schedule *schedule, leak_trips *trips, leak_runner **runners,
                     size_t count)
{
    leak_prover *prover = (leak_prover *)schedule;
    leak_state **exits = (leak_state **)runners, *invariant = (leak_state *)trips->invariant;
    if (trips->is_secret) {
        for (size_t i = 0; i < count; i++)
            leak_conceal(prover, trips, exits[i]);
        leak_part_by_secret(prover, invariant->guard, exits, count);
    }
    leak_state_free(prover, (leak_state *)trips->entry);
    leak_state_free(prover, invariant);
}
