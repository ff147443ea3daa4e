/* Branches, computed jumps, stops and stubs. */
#include "leaks/prover.h"

enum {
    MOST_DEPTH = 8,      /* of arithmetic between a jump table's entry and the target */
    MOST_TARGETS = 4096, /* of one jump */
};

/* Frees a state whose guard cannot hold. */
static bool survives(leak_prover *prover, leak_state *state)
{
    if (leak_focus(prover, state->guard))
        return true;
    leak_state_free(prover, state);
    return false;
}

/* Sets `sides` to the states where a condition is false and true; either may be NULL. */
static void split(leak_prover *prover, leak_state *state, leak_value condition, bool is_public,
                  leak_state *sides[2])
{
    sides[0] = sides[1] = NULL;
    lw_range truth = leak_range_of(prover, condition, 1);
    if (!truth.span) {
        sides[truth.low] = state;
        return;
    }
    lw_term *meaning = leak_term_of(prover, condition, 1), *term = meaning;
    if (is_public)
        term = leak_symbol(prover, lw_range_any(1), 1, (leak_note){0});
    sides[1] = state;
    sides[0] = leak_fork(prover, state, term);
    for (unsigned holds = 0; holds < 2; holds++) {
        if (is_public)
            sides[holds]->guard = leak_guard_with(prover, sides[holds]->guard,
                                                  holds ? meaning : lw_not(prover->terms, meaning));
        if (!survives(prover, sides[holds]))
            sides[holds] = NULL;
    }
}

void leak_branch(leak_prover *prover, leak_state *state, leak_value condition, lw_location taken,
                 lw_location not_taken)
{
    if (leak_is_number(condition) || taken == not_taken) {
        leak_go(&prover->schedule, &state->runner, condition.constant ? taken : not_taken);
        return;
    }
    leak_state *sides[2];
    split(prover, state, condition, leak_observe(prover, state, LW_LEAK_BRANCH, condition, 1),
          sides);
    for (unsigned holds = 0; holds < 2; holds++)
        if (sides[holds])
            leak_go(&prover->schedule, &sides[holds]->runner, holds ? taken : not_taken);
}

/* A term as a choice between two simpler ones. */
typedef struct alternatives {
    lw_term *condition, *arms[2];
} alternatives;

/* The first entry that the facts allow, or else the lookup again with less left. */
static bool peel_lookup(leak_prover *prover, lw_term *lookup, alternatives *found)
{
    lw_term *offset = lookup->operands[0];
    lw_range range = lw_facts_range(&prover->facts, offset);
    lw_term *entry = lw_const(prover->terms, lw_table_read(lookup->table, range.low, lookup->width),
                              lookup->width);
    *found = (alternatives){lw_binary_const(prover->terms, LW_OP_EQ, offset, range.low),
                            {range.span ? lookup : entry, entry}};
    return range.span < lookup->table->size;
}

static bool peel(leak_prover *prover, lw_term *term, unsigned depth, alternatives *found)
{
    if (term->op == LW_OP_ITE) {
        *found = (alternatives){term->operands[0], {term->operands[2], term->operands[1]}};
        return true;
    }
    if (term->op == LW_OP_LOOKUP)
        return peel_lookup(prover, term, found);
    if (depth == MOST_DEPTH || term->op < LW_OP_ADD)
        return false;
    for (unsigned i = 0; i < lw_ops[term->op].arity; i++) {
        if (!peel(prover, term->operands[i], depth + 1, found))
            continue;
        for (unsigned holds = 0; holds < 2; holds++) {
            lw_term *operands[] = {term->operands[0], term->operands[1], term->operands[2]};
            operands[i] = found->arms[holds];
            found->arms[holds] = lw_rebuild(prover->terms, term, operands);
        }
        return true;
    }
    return false;
}

static bool find_location(leak_prover *prover, leak_value target, lw_location *location)
{
    const lw_guidance *guidance = prover->library->guidance;
    for (size_t i = 0; target.part && !target.constant && i < guidance->stubs.count; i++) {
        *location = lw_library_stub_location(prover->library, i);
        if (guidance->stubs.items[i].pointer == target.part)
            return true;
    }
    uint32_t region = 0;
    bool is_known = lw_library_region_at(prover->library, target.part, &region) &&
                    lw_location_offset(target.constant) == target.constant;
    *location = lw_location_at(region, target.constant);
    return is_known;
}

/* A return to the caller ends a path, and so does a jump to a null pointer. */
static bool ends_path(const leak_prover *prover, leak_value target)
{
    return target.part ? target.part == prover->search->program->return_address && !target.constant
                       : target.constant < LW_ADDRESS_LOW;
}

static void arrive(leak_prover *prover, leak_state *state, lw_location location)
{
    prover->is_outdated |=
        leak_reorder(&prover->search->codes, state->runner.code, prover->instruction, location);
    leak_go(&prover->schedule, &state->runner, location);
}

static void dispatch(leak_prover *prover, leak_state *state, lw_term *term, bool is_public,
                     unsigned *fuel)
{
    for (leak_state *sides[2]; state; state = sides[0]) {
        leak_focus(prover, state->guard);
        leak_value target = leak_value_of(term);
        lw_location location;
        alternatives choice;
        if (ends_path(prover, target))
            break;
        if (find_location(prover, target, &location)) {
            arrive(prover, state, location);
            return;
        }
        if (!*fuel || !peel(prover, term, 0, &choice)) {
            bool has_name = lw_is_unknown(term) && !leak_is_own_symbol(term);
            leak_note_gap(prover, state,
                          (lw_gap){LW_END_UNKNOWN_TARGET, .target = has_name ? term : NULL});
            break;
        }
        --*fuel;
        split(prover, state, leak_value_of(choice.condition), is_public, sides);
        dispatch(prover, sides[1], choice.arms[1], is_public, fuel);
        term = choice.arms[0];
    }
    if (state)
        leak_state_free(prover, state);
}

void leak_jump_to(leak_prover *prover, leak_state *state, leak_value target)
{
    lw_location location;
    if (!target.blur && !ends_path(prover, target) && find_location(prover, target, &location)) {
        arrive(prover, state, location);
        return;
    }
    bool is_public = leak_observe(prover, state, LW_LEAK_BRANCH, target, 64);
    dispatch(prover, state, leak_term_of(prover, target, 64), is_public, &(unsigned){MOST_TARGETS});
}

/* The path goes on without learning that it did not stop, which only adds inputs to it. A division
 * that traps has shown its operands already. */
bool leak_stop_if(leak_prover *prover, leak_state *state, const lw_uop *uop, leak_value condition)
{
    lw_end end = uop->operation.immediate;
    lw_range truth = leak_range_of(prover, condition, 1);
    if (!truth.span && !truth.low)
        return true;
    if (end != LW_END_TRAP)
        leak_observe(prover, state, LW_LEAK_BRANCH, condition, 1);
    if (!lw_end_is_complete(end))
        leak_note_gap(prover, state, (lw_gap){end, .detail = uop->text});
    return truth.span;
}

typedef struct call {
    leak_prover *prover;
    const leak_state *state;
    lw_term *result;
} call;

static lw_term *value_in_call(void *context, lw_term *unknown)
{
    const call *call = context;
    if (unknown->op != LW_OP_SYMBOL || unknown->symbol->kind != LW_SYMBOL_LOCAL)
        return NULL;
    uint32_t index = unknown->symbol->index;
    if (index == LW_STUB_RESULT)
        return call->result;
    uint32_t slot = call->prover->search->program->convention->arguments[index];
    return leak_term_of(call->prover, call->state->slots[slot], 64);
}

static lw_term *in_call(call call, lw_term *term)
{
    lw_copier copier = {.to = call.prover->terms, .replace = value_in_call, .context = &call};
    lw_term *copy = lw_copy(&copier, term);
    lw_copier_free(&copier);
    return copy;
}

bool leak_call_stub(leak_prover *prover, leak_state *state, size_t index)
{
    const lw_stand_in *stub = &prover->library->guidance->stubs.items[index];
    if (stub->kind == LW_STUB_NOTHING || stub->kind == LW_STUB_NO_RETURN)
        return stub->kind == LW_STUB_NOTHING;
    LW_EXTEND(prover->stub_calls, index + 1);
    call call = {prover, state,
                 leak_stub_result(prover->search, index, prover->stub_calls.items[index]++)};
    bool is_given = stub->kind == LW_STUB_VALUE;
    leak_value first = leak_value_of(is_given ? in_call(call, stub->term) : call.result);
    if (!is_given && stub->term)
        state->guard = leak_guard_with(prover, state->guard, in_call(call, stub->term));
    LW_EACH (place, prover->search->program->convention->results) {
        leak_value second = is_given ? leak_number(0) : leak_anything(place->width, false);
        bool is_first =
            stub->term ? lw_is_first_word(place->word) : place->word == LW_RESULT_INTEGER;
        state->slots[place->slot] = is_first ? first : second;
    }
    if (leak_focus(prover, state->guard))
        return true;
    leak_note_gap(prover, state, (lw_gap){LW_END_RULED_OUT, .detail = stub->name});
    return false;
}
