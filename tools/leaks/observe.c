/* What the prover does where an instruction shows a value, and where it cannot go on. */
#include "leaks/prover.h"

enum {
    MOST_QUESTIONS = 3 /* for inputs that show a site, once it is suspect */
};

static void suspect(leak_prover *prover, const leak_state *state, leak_site *site,
                    unsigned observers)
{
    site->suspected = LW_MAX(site->suspected, observers);
    if (site->doubt || !leak_counts(prover->search->policy, site->report.kind, observers))
        return;
    site->guard = state->guard;
    site->doubt = "no two inputs were found that show it";
    if (site->report.kind == LW_LEAK_BRANCH && prover->effort.work)
        prover->most_work = LW_MIN(prover->most_work, prover->work + prover->effort.work);
}

/* Whether the solver proves that both runs have the same `seen`. If they need not, they are run. */
static bool cancels(leak_prover *prover, const leak_state *state, leak_site *site, lw_term *seen)
{
    lw_verdict verdict = leak_ask(prover, state->guard, seen);
    if (verdict == LW_UNSATISFIABLE)
        return true;
    site->questions += verdict == LW_UNDECIDED ? MOST_QUESTIONS : 1;
    if (verdict == LW_SATISFIABLE && leak_may_try(prover->search))
        leak_try(prover->search, leak_make_pair(prover, (leak_recipe){0}), false);
    return false;
}

static bool is_worth_asking(const leak_prover *prover, const leak_site *site, unsigned observers)
{
    return prover->effort.solves && site->questions < MOST_QUESTIONS &&
           !leak_is_shown(prover->search, site) &&
           leak_counts(prover->search->policy, site->report.kind, observers);
}

bool leak_observe(leak_prover *prover, leak_state *state, lw_leak_kind kind, leak_value value,
                  unsigned width)
{
    if (!leak_bits_of(prover, value, width).secret)
        return false;
    if (!leak_range_of(prover, value, width).span ||
        leak_is_public_line(&prover->search->codes, prover->instruction))
        return true;
    leak_site *site = leak_site_at(prover->search, prover->instruction, kind);
    if (!value.blur && is_worth_asking(prover, site, LW_OBSERVER_COUNT) &&
        cancels(prover, state, site, leak_term_of(prover, value, width)))
        return true;
    suspect(prover, state, site, LW_OBSERVER_COUNT);
    return false;
}

/* What the policy's observer sees of the first and the last byte, as one term. */
static lw_term *sight_of(leak_prover *prover, leak_value guard, leak_value address, uint32_t size)
{
    lw_terms *terms = prover->terms;
    unsigned shift = lw_observer_shift(prover->search->policy->observer);
    lw_term *first = leak_term_of(prover, address, 64), *seen = first;
    if (shift) {
        lw_term *last = lw_binary_const(terms, LW_OP_ADD, first, size - 1);
        seen = lw_concat(terms, lw_extract(terms, first, shift, 64 - shift),
                         lw_extract(terms, last, shift, shift));
    }
    return lw_ite(terms, leak_term_of(prover, guard, 1), seen, lw_const(terms, 0, 64));
}

void leak_observe_access(leak_prover *prover, leak_state *state, leak_value guard,
                         leak_value address, uint32_t size)
{
    leak_bits first = leak_bits_of(prover, address, 64);
    uint64_t secret = leak_bits_of(prover, guard, 1).secret ? UINT64_MAX : first.secret;
    if (!secret || leak_is_public_line(&prover->search->codes, prover->instruction))
        return;
    unsigned observers =
        lw_observers_of(secret | leak_spread_sum(first, leak_bits_exactly(size - 1), 64).secret);
    leak_site *site = leak_site_at(prover->search, prover->instruction, LW_LEAK_ADDRESS);
    if (!address.blur && is_worth_asking(prover, site, observers) &&
        cancels(prover, state, site, sight_of(prover, guard, address, size)))
        observers = prover->search->policy->observer;
    suspect(prover, state, site, observers);
}

void leak_note_gap(leak_prover *prover, const leak_state *state, lw_gap gap)
{
    LW_EACH (known, prover->gaps)
        if (known->report.end == gap.end &&
            known->report.instruction.location == prover->instruction)
            return;
    if (prover->effort.solves && !prover->is_exhausted && !leak_is_feasible(prover, state->guard))
        return;
    gap.instruction = lw_library_describe(prover->library, prover->instruction);
    LW_PUSH(prover->gaps, {gap, state->guard});
}
