/* Loops whose trips are not known, by induction.
 *
 * After a few trips, the state at the head becomes an invariant. Whatever one more trip changes is
 * replaced in it by a variable: first one that covers the values seen, and then one that covers
 * any. Once a trip leads to nothing new, that trip stands for all. A pointer keeps its base, and
 * its constant as the evidence for which variable it is in, for as long as each trip does. */
#include "leaks/prover.h"

enum {
    MOST_ATTEMPTS = 100,
    MOST_CHUNKS = 1 << 14, /* of written memory, beyond which no long loop is unrolled */
    FEW_TRIPS = 256,
    NARROW = 1 << 16, /* a range that is worth trying before any */
};

typedef struct widening {
    leak_prover *prover;
    const leak_trips *trips;
    const leak_guard *guards[2]; /* of the invariant, and of the state after a trip */
} widening;

/* A value as a base, which may be NULL, and an offset from that. */
typedef struct shape {
    leak_value value;
    leak_base base;
    lw_range offsets;
    bool is_secret;
} shape;

static lw_term *variable_in(const widening *job, leak_value value)
{
    lw_linear sum = value.part ? lw_linear_of(value.part) : (lw_linear){0};
    for (unsigned i = 0; i < sum.count; i++) {
        lw_term *atom = sum.summands[i].atom;
        if (leak_is_own_symbol(atom) && atom->symbol->index >= job->trips->first_symbol)
            return atom;
    }
    return NULL;
}

static leak_base base_to_keep(leak_prover *prover, leak_value value, unsigned width)
{
    leak_base base = width == 64 ? leak_base_of(prover, value) : (leak_base){0};
    bool is_kept = base.term && (base.evidence == LEAK_POINTER || base.evidence == LEAK_UNTYPED) &&
                   (base.term->op != LW_OP_ITE || base.evidence == LEAK_POINTER) &&
                   !leak_note_of(prover, base.term).secret;
    return is_kept ? base : (leak_base){0};
}

static void measure(const widening *job, unsigned side, shape *shape, unsigned width)
{
    leak_prover *prover = job->prover;
    leak_focus(prover, job->guards[side]);
    leak_value offset = shape->value;
    if (shape->base.term && offset.part) {
        leak_value rest = leak_value_of(lw_sub(prover->terms, offset.part, shape->base.term));
        offset.part = rest.part;
        offset.constant += rest.constant;
    }
    shape->offsets = leak_range_of(prover, offset, width);
    shape->is_secret = leak_bits_of(prover, shape->value, width).secret;
}

static bool includes(lw_range outer, lw_range inner, unsigned width)
{
    uint64_t start = (inner.low - outer.low) & lw_mask(width);
    uint64_t stride = lw_range_stride(outer);
    bool is_all = outer.span >= lw_mask(width) - (stride - 1);
    return !(outer.zeros & ~inner.zeros) && !(outer.ones & ~inner.ones) &&
           (is_all || (start <= outer.span && inner.span <= outer.span - start));
}

/* Whether the constant of `old` is still evidence for the variable that `next` points into. */
static bool stays_in_variable(const widening *job, const shape *old, const shape *next)
{
    lw_term *base = old->base.term, *variable = variable_in(job, old->value);
    if (!base ||
        (!lw_is_const(base) && (base->op != LW_OP_SYMBOL || base->symbol->kind == LW_SYMBOL_INPUT)))
        return true;
    lw_interval bytes = leak_variable_at(job->prover, base, (int64_t)old->value.constant);
    if (lw_interval_is_empty(bytes) ||
        (variable && next->value.part && lw_has_summand(next->value.part, variable)))
        return true;
    lw_interval reach = next->offsets.span < NARROW
                            ? lw_bytes_at(next->offsets.low, next->offsets.span + 1)
                            : lw_bytes_at(next->value.constant, 1);
    return lw_interval_holds(bytes, reach);
}

static lw_range less(lw_range range, uint64_t constant, unsigned width)
{
    lw_range back = lw_range_exactly(-constant & lw_mask(width), width);
    return lw_range_compute((lw_operation){LW_OP_ADD, width, width, 0},
                            (lw_range[]){range, back, range});
}

static leak_value make_variable(leak_prover *prover, lw_term *base, uint64_t anchor, lw_range range,
                                unsigned width, bool is_secret)
{
    leak_note note = {is_secret ? UINT64_MAX : 0, .evidence = base ? LEAK_NO_POINTER : LEAK_OPAQUE};
    lw_term *sum = leak_symbol(prover, less(range, anchor, width), width, note);
    leak_value value = leak_value_of(base ? lw_add(prover->terms, base, sum) : sum);
    value.constant = (value.constant + anchor) & lw_mask(width);
    return value;
}

/* Any value with the low bits that all of `range` has. A number stays within 32 bits if it is. */
static lw_range loosen(lw_range range, unsigned width, bool is_number)
{
    uint64_t known = range.span ? lw_range_stride(range) - 1 : 0;
    if (is_number && lw_range_umax(range, width) <= UINT32_MAX)
        known |= ~(uint64_t)UINT32_MAX;
    known &= lw_mask(width);
    return lw_range_with_bits(known, range.ones & known, width);
}

static bool covers(const widening *job, const shape *old, const shape *next, unsigned width)
{
    lw_range needed = less(next->offsets, old->value.constant, width);
    return includes(variable_in(job, old->value)->range, needed, width) &&
           old->is_secret >= next->is_secret &&
           (old->offsets.span < NARROW || stays_in_variable(job, old, next));
}

static bool covers_blur(leak_prover *prover, leak_value mine, leak_value theirs, unsigned width)
{
    if (mine.part || (mine.constant & mine.blur))
        return false;
    leak_bits bits = leak_bits_of(prover, theirs, width);
    return !(bits.possible & ~(mine.constant | mine.blur)) && !(mine.constant & ~bits.ones) &&
           !(bits.secret & ~mine.secret);
}

/* Gives both the base that they share, which may be the heap's, or else none. */
static bool share_base(leak_prover *prover, shape *old, shape *next)
{
    if (old->base.term == next->base.term)
        return false;
    bool is_heap = leak_is_indirect(prover, old->base) && leak_is_indirect(prover, next->base);
    old->base = next->base = (leak_base){0};
    return is_heap;
}

static bool widen(void *context, leak_value *mine, leak_value theirs, unsigned width)
{
    const widening *job = context;
    leak_prover *prover = job->prover;
    leak_focus(prover, job->guards[1]);
    if (leak_looks_same(*mine, theirs) || (mine->blur && covers_blur(prover, *mine, theirs, width)))
        return false;
    shape old = {.value = *mine, .base = base_to_keep(prover, *mine, width)};
    shape next = {.value = theirs, .base = base_to_keep(prover, theirs, width)};
    lw_term *had = old.base.term, *variable = variable_in(job, *mine);
    bool is_heap = share_base(prover, &old, &next);
    measure(job, 1, &next, width);
    measure(job, 0, &old, width);
    bool is_secret = old.is_secret || next.is_secret;
    if (is_heap) {
        if (variable && had == prover->heap->base && old.is_secret == is_secret)
            return false;
        *mine = make_variable(prover, prover->heap->base, 0, lw_range_any(64), 64, is_secret);
        return true;
    }
    if (variable && had == old.base.term && covers(job, &old, &next, width))
        return false;

    lw_term *base = old.base.term;
    lw_range range = lw_range_join(old.offsets, next.offsets, width);
    uint64_t anchor = base ? mine->constant : 0;
    if (range.span >= NARROW || (variable && old.is_secret == is_secret)) {
        if (!stays_in_variable(job, &old, &next))
            base = NULL, anchor = 0, range = lw_range_any(width);
        range = loosen(range, width, !base);
    }
    *mine = make_variable(prover, base, anchor, range, width, is_secret);
    return !leak_looks_same(*mine, old.value);
}

static leak_lap try_again(leak_prover *prover, leak_trips *trips, leak_runner **runner)
{
    leak_state *state = (leak_state *)*runner, *invariant = (leak_state *)trips->invariant;
    widening job = {prover, trips, {invariant->guard, state->guard}};
    trips->is_secret |= leak_is_secret_way(prover, invariant->guard, state->guard);
    uint64_t publishing = invariant->runner.publishing;
    invariant->runner.publishing &= state->runner.publishing;
    if (!leak_combine(prover, invariant, state, widen, &job, false) &&
        publishing == invariant->runner.publishing)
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

static bool conceal(void *context, leak_value *mine, leak_value entry, unsigned width)
{
    (void)entry;
    const widening *job = context;
    if (!mine->blur && (!mine->part || mine->part->id < job->trips->first_term))
        return false;
    leak_base base = base_to_keep(job->prover, *mine, width);
    shape now = {.value = *mine, .base = base};
    measure(job, 0, &now, width);
    *mine = make_variable(job->prover, base.term, base.term ? mine->constant : 0, now.offsets,
                          width, true);
    return true;
}

/* Two runs are in the same trip inside a loop, but a secret may let them leave in different ones.
 */
void leak_leave_loop(leak_schedule *schedule, leak_trips *trips, leak_runner **runners,
                     size_t count)
{
    leak_prover *prover = (leak_prover *)schedule;
    leak_state *entry = (leak_state *)trips->entry;
    for (size_t i = 0; trips->is_secret && i < count; i++) {
        leak_state *state = (leak_state *)runners[i];
        widening job = {prover, trips, {state->guard, state->guard}};
        leak_combine(prover, state, entry, conceal, &job, true);
    }
    leak_state_free(prover, entry);
    leak_state_free(prover, (leak_state *)trips->invariant);
}
