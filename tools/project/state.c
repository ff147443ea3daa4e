/* An unknown's value is kept by its term, which is quick. A read that a loop moves is another read
 * on each trip, so those go by address. */
#include "project/state.h"

#include "support/bits.h"
#include "support/hash.h"

struct lw_known_value {
    uint64_t pass, value;
};

lw_entry_state *lw_entry_state_new(const lw_distillate *distillate)
{
    lw_entry_state *state = LW_NEW(lw_entry_state, 1);
    lw_program program = {.regions = {distillate->regions.items, distillate->regions.count, 0}};
    size_t count = lw_terms_count(distillate->terms);
    *state = (lw_entry_state){.distillate = distillate,
                              .uses = lw_term_uses(distillate),
                              .term_count = count,
                              .values = LW_NEW(struct lw_known_value, count),
                              .pass = 1,
                              .layout = lw_program_layout(&program, 0),
                              .regions = LW_NEW(lw_term *, distillate->regions.count),
                              .evaluator = {.unknown = lw_entry_state_value, .context = state}};
    for (size_t id = 0; id < count; id++) {
        lw_term *term = lw_terms_at(distillate->terms, id);
        if (term->op == LW_OP_SYMBOL && term->symbol->kind == LW_SYMBOL_REGION)
            state->regions[term->symbol->index] = term;
    }
    return state;
}

void lw_entry_state_free(lw_entry_state *state)
{
    free(state->uses);
    lw_map_free(&state->pins);
    free(state->pinned.items);
    free(state->values);
    lw_map_free(&state->bytes);
    free(state->layout);
    free((void *)state->regions);
    lw_evaluator_free(&state->evaluator);
    free(state);
}

void lw_entry_state_pin(lw_entry_state *state, lw_term *unknown, uint64_t value)
{
    LW_PUSH(state->pinned, {unknown, value & lw_mask(unknown->width)});
    *lw_map_at(&state->pins, unknown->id) = state->pinned.count;
}

void lw_entry_state_set(lw_entry_state *state, lw_term *unknown, uint64_t value)
{
    if (unknown->id < state->term_count)
        state->values[unknown->id] = (struct lw_known_value){state->pass, value};
}

static bool is_by_address(const lw_entry_state *state, lw_term *term)
{
    return term->op == LW_OP_READ &&
           (term->id >= state->term_count || state->uses[term->id].roles & LW_ROLE_MOVES);
}

static void store(lw_entry_state *state, lw_binding read)
{
    uint64_t address = lw_evaluate(&state->evaluator, read.unknown->operands[0]);
    for (unsigned i = 0; i < read.unknown->width / 8; i++)
        *lw_map_at(&state->bytes, address + i) = read.value >> 8 * i & UINT8_MAX;
}

void lw_entry_state_load(lw_entry_state *state, lw_witness witness)
{
    state->pass++;
    state->noise_mask = 0;
    lw_map_clear(&state->bytes);
    for (size_t i = 0; i < witness.count; i++)
        lw_entry_state_set(state, witness.bindings[i].unknown, witness.bindings[i].value);
    LW_EACH (pin, state->pinned)
        lw_entry_state_set(state, pin->unknown, pin->value);
    if (!state->distillate->repeats.count)
        return;
    lw_evaluator_restart(&state->evaluator);
    for (size_t i = 0; i < witness.count; i++)
        if (witness.bindings[i].unknown->op == LW_OP_READ)
            store(state, witness.bindings[i]);
}

static uint64_t load(const lw_entry_state *state, lw_term *read, uint64_t address)
{
    if (state->noise_mask && read->id < state->term_count && lw_is_index(state->uses, read) &&
        !(state->uses[read->id].roles & LW_ROLE_TIED))
        return lw_hash_mix(state->noise, address) & state->noise_mask;
    uint64_t value = 0;
    for (unsigned i = 0; state->bytes.count && i < read->width / 8; i++)
        value |= lw_map_get(&state->bytes, address + i) << 8 * i;
    return value;
}

uint64_t lw_entry_state_value(void *context, lw_term *unknown, uint64_t address)
{
    const lw_entry_state *state = context;
    if (is_by_address(state, unknown) && !lw_map_get(&state->pins, unknown->id))
        return load(state, unknown, address);
    if (unknown->id < state->term_count && state->values[unknown->id].pass == state->pass)
        return state->values[unknown->id].value;
    if (unknown->op == LW_OP_READ)
        return load(state, unknown, address);
    if (unknown->symbol->kind == LW_SYMBOL_REGION)
        return state->layout[unknown->symbol->index];
    return lw_range_fit(unknown->range, 0, unknown->width);
}

uint64_t lw_entry_state_region(lw_entry_state *state, uint32_t region)
{
    lw_term *symbol = state->regions[region];
    return symbol ? lw_entry_state_value(state, symbol, 0) : state->layout[region];
}

bool lw_entry_state_locate(lw_entry_state *state, uint64_t address, uint32_t *region)
{
    const lw_distillate *distillate = state->distillate;
    for (*region = 0; address >= LW_ADDRESS_LOW && *region < distillate->regions.count; ++*region) {
        const lw_region *area = &distillate->regions.items[*region];
        if (area->name && address - lw_entry_state_region(state, *region) < lw_region_room(area))
            return true;
    }
    return false;
}
