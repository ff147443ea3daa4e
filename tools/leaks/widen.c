/* Makes a loop's invariant cover another state. A value that differs is replaced by a variable:
 * first one that covers the values seen, and then one that covers any. A pointer keeps its base,
 * and its constant as the evidence for which variable it is in, for as long as each trip does. One
 * that moves between objects becomes a free choice among them. */
#include "leaks/prover.h"

enum {
    MOST_ARMS = 8,
    MOST_LEAVES = 512,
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

static bool is_variable(const widening *job, lw_term *term)
{
    return leak_is_own_symbol(term) && term->symbol->index >= job->trips->first_symbol;
}

/* The variable of a value that is nothing but that, a constant and perhaps a base. */
static lw_term *variable_in(const widening *job, leak_value value)
{
    lw_linear sum = value.part ? lw_linear_of(value.part) : (lw_linear){0};
    for (unsigned i = 0; sum.count <= 2 && i < sum.count; i++)
        if (is_variable(job, sum.summands[i].atom) &&
            lw_is_unknown(sum.summands[sum.count - 1 - i].atom))
            return sum.summands[i].atom;
    return NULL;
}

static leak_base base_to_keep(leak_prover *prover, leak_value value, unsigned width)
{
    leak_base base = width == 64 ? leak_base_of(prover, value) : (leak_base){0};
    bool is_kept = base.term && (base.evidence == LEAK_POINTER || base.evidence == LEAK_UNTYPED) &&
                   base.term->op != LW_OP_ITE && !leak_note_of(prover, base.term).secret;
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

static bool widen_simple(const widening *job, leak_value *mine, leak_value theirs, unsigned width)
{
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

typedef LW_VECTOR(leak_value) value_list;

static lw_term *choice_in(leak_prover *prover, leak_value value)
{
    leak_base base = leak_base_of(prover, value);
    return base.evidence == LEAK_POINTER && base.term->op == LW_OP_ITE ? base.term : NULL;
}

/* False if there are too many, or one is neither null nor a pointer into a known object. */
static bool list_arms(leak_prover *prover, leak_value value, value_list *arms)
{
    lw_term *choice = choice_in(prover, value);
    if (choice)
        return list_arms(prover, leak_in_arm(prover, value, choice, true), arms) &&
               list_arms(prover, leak_in_arm(prover, value, choice, false), arms);
    LW_PUSH(*arms, value);
    return arms->count <= MOST_LEAVES &&
           (leak_is_number(value) || base_to_keep(prover, value, 64).term);
}

static bool is_same_object(leak_prover *prover, leak_value a, leak_value b)
{
    leak_base first = base_to_keep(prover, a, 64), second = base_to_keep(prover, b, 64);
    if (!first.term || !second.term)
        return leak_looks_same(a, b);
    if (first.term != second.term)
        return leak_is_indirect(prover, first) && leak_is_indirect(prover, second);
    return leak_variable_at(prover, first.term, (int64_t)a.constant).low ==
           leak_variable_at(prover, first.term, (int64_t)b.constant).low;
}

/* A new arm must not speak of the loop's variables, so it starts as its anchor. */
static bool cover_arm(const widening *job, value_list *arms, leak_value arm)
{
    leak_prover *prover = job->prover;
    LW_EACH (known, *arms)
        if (is_same_object(prover, *known, arm))
            return widen_simple(job, known, arm, 64);
    leak_base base = base_to_keep(prover, arm, 64);
    if (leak_is_indirect(prover, base) && base.term->id >= job->trips->first_term)
        base.term = prover->heap->base;
    LW_PUSH(*arms,
            {.part = base.term ? leak_value_of(base.term).part : NULL, .constant = arm.constant});
    widen_simple(job, &LW_LAST(*arms), arm, 64);
    return true;
}

static leak_value free_choice(leak_prover *prover, const value_list *arms, bool is_secret)
{
    lw_term *choice = leak_term_of(prover, arms->items[0], 64);
    for (size_t i = 1; i < arms->count; i++)
        choice = lw_ite(prover->terms, leak_term_of(prover, leak_anything(1, is_secret), 1),
                        leak_term_of(prover, arms->items[i], 64), choice);
    return leak_value_of(choice);
}

static bool is_free_choice(const widening *job, leak_value value)
{
    return value.part && value.part->op == LW_OP_ITE && is_variable(job, value.part->operands[0]);
}

/* Sets `*has_changed` and returns true, if both are choices among a few objects. */
static bool widen_choice(const widening *job, leak_value *mine, leak_value theirs,
                         bool *has_changed)
{
    leak_prover *prover = job->prover;
    value_list old = {0}, next = {0}, arms = {0};
    bool is_listed = list_arms(prover, *mine, &old) && list_arms(prover, theirs, &next);
    bool was_free = is_free_choice(job, *mine);
    const widening first = {prover, job->trips, {job->guards[0], job->guards[0]}};
    for (size_t i = 0; is_listed && i < old.count; i++) {
        if (was_free || variable_in(job, old.items[i]))
            LW_PUSH(arms, old.items[i]);
        else
            cover_arm(&first, &arms, old.items[i]);
    }
    bool was_secret = was_free && leak_note_of(prover, mine->part->operands[0]).secret;
    bool is_secret =
        leak_bits_of(prover, *mine, 64).secret | leak_bits_of(prover, theirs, 64).secret;
    *has_changed = !was_free || is_secret != was_secret;
    for (size_t i = 0; is_listed && i < next.count; i++)
        *has_changed |= cover_arm(job, &arms, next.items[i]);
    is_listed = is_listed && arms.count <= MOST_ARMS;
    if (is_listed && *has_changed)
        *mine = free_choice(prover, &arms, is_secret);
    free(old.items);
    free(next.items);
    free(arms.items);
    return is_listed;
}

static bool changes_object(leak_prover *prover, leak_value mine, leak_value theirs)
{
    leak_base old = leak_base_of(prover, mine), next = leak_base_of(prover, theirs);
    if (choice_in(prover, mine) || choice_in(prover, theirs))
        return true;
    return old.evidence == LEAK_POINTER && next.evidence == LEAK_POINTER && old.term != next.term &&
           !is_same_object(prover, mine, theirs);
}

static bool widen(void *context, leak_value *mine, leak_value theirs, unsigned width)
{
    const widening *job = context;
    bool has_changed;
    if (width == 64 && !leak_looks_same(*mine, theirs) &&
        changes_object(job->prover, *mine, theirs) && widen_choice(job, mine, theirs, &has_changed))
        return has_changed;
    return widen_simple(job, mine, theirs, width);
}

bool leak_widen(leak_prover *prover, const leak_trips *trips, const leak_state *state)
{
    leak_state *invariant = (leak_state *)trips->invariant;
    widening job = {prover, trips, {invariant->guard, state->guard}};
    return leak_combine(prover, invariant, state, widen, &job, false);
}

/* A term that is older than the trial is the same in every trip, unless it has a stub's result in
 * it: an earlier pass made the same symbol for that call. */
static bool may_vary_by_trip(const widening *job, leak_value value)
{
    return value.blur || (value.part && (value.part->id >= job->trips->first_term ||
                                         job->prover->stub_calls.count));
}

/* A pointer keeps its base, unless each trip may have read another. */
static bool conceal(void *context, leak_value *mine, leak_value entry, unsigned width)
{
    (void)entry;
    const widening *job = context;
    if (!may_vary_by_trip(job, *mine))
        return false;
    leak_base base = base_to_keep(job->prover, *mine, width);
    if (base.term && leak_is_indirect(job->prover, base) &&
        may_vary_by_trip(job, leak_value_of(base.term))) {
        *mine = make_variable(job->prover, job->prover->heap->base, 0, lw_range_any(64), 64, true);
        return true;
    }
    shape now = {.value = *mine, .base = base};
    measure(job, 0, &now, width);
    *mine = make_variable(job->prover, base.term, base.term ? mine->constant : 0, now.offsets,
                          width, true);
    return true;
}

void leak_conceal(leak_prover *prover, const leak_trips *trips, leak_state *state)
{
    widening job = {prover, trips, {state->guard, state->guard}};
    leak_combine(prover, state, (leak_state *)trips->entry, conceal, &job, true);
}
