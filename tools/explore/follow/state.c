/* A state's values, and a state as a lead. */
#include "explore/follow/steer.h"

static bool read_memory(const lw_state *state, uint64_t address, unsigned size, uint64_t *value)
{
    uint8_t bytes[sizeof *value] = {0};
    if (!state->real->read(state->real->context, address, bytes, size))
        return false;
    for (size_t next = 0; next < state->change_count; next++) {
        const lw_change *change = &state->changes[next];
        for (unsigned i = 0; i < change->size; i++)
            if (change->place + i - address < size)
                bytes[change->place + i - address] = (uint8_t)(change->value >> 8 * i);
    }
    memcpy(value, bytes, sizeof bytes);
    return true;
}

static uint64_t input_value(const lw_state *state, uint32_t index)
{
    for (size_t i = 0; i < state->change_count; i++)
        if (!state->changes[i].size && state->changes[i].place == index)
            return state->changes[i].value;
    return state->real->inputs[index];
}

/* What the kernel would have said to another state is not known. */
static bool outside_value(const lw_state *state, lw_term *symbol, uint64_t *value)
{
    const lw_real *real = state->real;
    uint64_t number = state->change_count ? 0 : lw_map_get(real->outside, symbol->hash);
    return number && real->system_call(real->context, number - 1, value);
}

bool lw_state_value(const lw_state *state, lw_term *unknown, uint64_t address, uint64_t *value)
{
    *value = 0;
    if (unknown->op == LW_OP_READ)
        return read_memory(state, address, unknown->width / 8U, value);
    switch (unknown->symbol->kind) {
    case LW_SYMBOL_INPUT:
        *value = input_value(state, unknown->symbol->index);
        return true;
    case LW_SYMBOL_REGION:
        *value = state->real->regions[unknown->symbol->index];
        return *value;
    case LW_SYMBOL_STACK:
        *value = state->real->stack_pointer;
        return true;
    default:
        return outside_value(state, unknown, value);
    }
}

uint64_t lw_state_unknown(void *state, lw_term *unknown, uint64_t address)
{
    uint64_t value;
    lw_state_value(state, unknown, address, &value);
    return value;
}

static bool reveal(lw_lead *lead, lw_path *path, lw_term *unknown, uint64_t *value)
{
    uint64_t address = unknown->op == LW_OP_READ ? lw_path_value(path, unknown->operands[0]) : 0;
    uint64_t known;
    if (!lw_state_value(lead->state, unknown, address, &known))
        return false;
    *value = known;
    return true;
}

lw_lead lw_lead_for(const lw_state *state)
{
    return (lw_lead){.reveal = reveal, .state = state};
}
