/* Forks, and the joins that undo them. The guards of all paths form a tree, and no input meets the
 * selectors of two paths, so a joined value is a choice by those of one side. */
#include "leaks/prover.h"

#define WHOLE (UINT64_C(1) << 63)

static uint32_t depth_of(const leak_guard *guard)
{
    return guard ? guard->depth : 0;
}

static const leak_guard *extend(leak_prover *prover, leak_guard model)
{
    leak_guard *guard = lw_arena_copy(&prover->arena, &model, sizeof model);
    guard->depth = depth_of(guard->parent) + 1;
    guard->choice = guard->selector ? guard : guard->parent ? guard->parent->choice : NULL;
    return guard;
}

const leak_guard *leak_guard_with(leak_prover *prover, const leak_guard *guard, lw_term *condition)
{
    return extend(prover, (leak_guard){guard, .condition = condition, .share = WHOLE});
}

bool leak_focus(leak_prover *prover, const leak_guard *guard)
{
    size_t kept = depth_of(guard), count = prover->learned.count,
           facts = prover->facts.learned.count;
    if (kept == count && (!guard || LW_LAST(prover->learned).guard == guard))
        return true;
    LW_EXTEND(prover->learned, kept);
    struct leak_learned *learned = prover->learned.items;
    const leak_guard *next = guard;
    for (; next && (kept > count || learned[kept - 1].guard != next); next = next->parent)
        learned[--kept].guard = next;
    lw_facts_undo(&prover->facts, kept < count ? learned[kept].facts : facts);

    prover->learned.count = depth_of(guard);
    prover->facts.is_contradicted = false;
    for (; kept < prover->learned.count; kept++) {
        learned[kept].facts = prover->facts.learned.count;
        lw_facts_learn(&prover->facts, learned[kept].guard->condition);
        prover->work += 16;
    }
    return !prover->facts.is_contradicted;
}

/* The guard of one side of a fork. */
static const leak_guard *side_of(leak_prover *prover, const leak_guard *guard, lw_term *condition)
{
    return extend(prover, (leak_guard){guard, NULL, condition, condition, WHOLE / 2, 0});
}

leak_state *leak_fork(leak_prover *prover, leak_state *state, lw_term *condition)
{
    leak_state *other = leak_state_copy(state);
    other->guard = side_of(prover, state->guard, lw_not(prover->terms, condition));
    state->guard = side_of(prover, state->guard, condition);
    prover->work += 100 + state->chunks.count;
    return other;
}

void leak_part_by_secret(leak_prover *prover, const leak_guard *guard, leak_state **states,
                         size_t count)
{
    for (size_t i = 0; i + 1 < count; i++) {
        lw_term *is_chosen = leak_term_of(prover, leak_anything(1, true), 1);
        states[i]->guard = side_of(prover, guard, is_chosen);
        guard = side_of(prover, guard, lw_not(prover->terms, is_chosen));
    }
    if (count)
        states[count - 1]->guard = guard;
}

static const leak_guard *common_ancestor(const leak_guard *a, const leak_guard *b)
{
    while (a != b) {
        if (depth_of(a) >= depth_of(b))
            a = a->parent;
        else
            b = b->parent;
    }
    return a;
}

bool leak_is_secret_way(leak_prover *prover, const leak_guard *ancestor, const leak_guard *guard)
{
    for (; depth_of(guard) > depth_of(ancestor); guard = guard->parent)
        if (guard->selector && leak_note_of(prover, guard->selector).secret)
            return true;
    return false;
}

/* The guards after an ancestor as one, with the first of them as its `choice`. */
static leak_guard way_from(leak_prover *prover, const leak_guard *ancestor, const leak_guard *guard)
{
    lw_term *always = lw_const(prover->terms, 1, 1);
    leak_guard way = {ancestor, NULL, always, always, WHOLE, 0};
    for (; guard != ancestor; guard = guard->parent) {
        way.condition = lw_and(prover->terms, guard->condition, way.condition);
        if (guard->selector)
            way.selector = lw_and(prover->terms, guard->selector, way.selector);
        way.share = (uint64_t)((__uint128_t)way.share * guard->share / WHOLE);
        way.choice = guard;
        prover->work += 16;
    }
    return way;
}

typedef struct merger {
    leak_prover *prover;
    leak_value selector;
} merger;

static bool choose(void *context, leak_value *mine, leak_value theirs, unsigned width)
{
    const merger *merger = context;
    *mine = leak_choose(merger->prover, merger->selector, *mine, theirs, width);
    return true;
}

static void merge(leak_prover *prover, leak_state *state, leak_state *other)
{
    lw_terms *terms = prover->terms;
    const leak_guard *ancestor = common_ancestor(state->guard, other->guard);
    leak_guard mine = way_from(prover, ancestor, state->guard);
    leak_guard theirs = way_from(prover, ancestor, other->guard);
    bool are_sides = mine.choice && theirs.choice && mine.choice->share == WHOLE / 2 &&
                     lw_not(terms, mine.choice->selector) == theirs.choice->selector;
    lw_term *selector = are_sides ? mine.choice->selector : mine.selector;

    leak_focus(prover, ancestor);
    merger merger = {prover, leak_value_of(selector)};
    leak_combine(prover, state, other, choose, &merger, leak_note_of(prover, selector).secret);
    leak_state_free(prover, other);

    leak_guard either = {ancestor,
                         NULL,
                         lw_or(terms, mine.condition, theirs.condition),
                         lw_or(terms, mine.selector, theirs.selector),
                         mine.share + theirs.share,
                         0};
    state->guard = either.share == WHOLE ? ancestor : extend(prover, either);
}

/* Those that parted last are joined first, so that their conditions cancel. */
leak_runner *leak_join(leak_schedule *schedule, leak_runner **runners, size_t count)
{
    leak_state **states = (leak_state **)runners;
    for (; count > 1; count--) {
        size_t deepest = 0, nearest = 0;
        for (size_t i = 1; i < count; i++)
            if (depth_of(states[i]->guard) > depth_of(states[deepest]->guard))
                deepest = i;
        leak_state *state = states[deepest];
        states[deepest] = states[count - 1];

        uint32_t best = 0;
        for (size_t i = 0; i + 1 < count; i++) {
            if (depth_of(states[i]->guard) <= best)
                continue;
            uint32_t shared = depth_of(common_ancestor(state->guard, states[i]->guard));
            if (shared >= best)
                best = shared, nearest = i;
        }
        merge((leak_prover *)schedule, states[nearest], state);
    }
    return runners[0];
}
