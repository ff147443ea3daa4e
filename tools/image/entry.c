/* The registers and the stack on entry, as terms.
 *
 * A parameter is a symbol of its own width. Callers extend one that is narrower than an int to 32
 * bits, and Clang's code relies on that. All other bits of its register are unknown. */
#include "image/passing.h"

#include "support/bits.h"

enum {
    WORD = 8,
    STACK_ALIGNMENT = 16,
};

/* Stacks lie above the low 4 GB, where executables that are not position-independent go. */
static const uint64_t lowest_stack = UINT64_C(1) << 32, room_above_stack = UINT64_C(1) << 24;

typedef struct entry_state {
    image *image;
    lw_program *program;
    lw_terms *terms;
    /* The bits of parameters in each slot, by position. */
    LW_VECTOR(struct placed_bits {
        int slot;
        unsigned position;
        lw_term *value;
    })
    placed;
} entry_state;

static lw_term *add_input(entry_state *state, const char *name, unsigned width, const lw_type *type,
                          bool is_parameter)
{
    lw_range truth = lw_range_between(0, 1, width);
    lw_symbol symbol = {LW_SYMBOL_INPUT, (uint32_t)state->program->inputs.count, name,
                        type && type->kind == LW_TYPE_BOOL ? &truth : NULL, 0};
    lw_term *term = lw_symbol_term(state->terms, &symbol, width);
    LW_PUSH(state->program->inputs, {term, type, is_parameter});
    return term;
}

static lw_term *promoted(lw_terms *terms, const lw_type *type, lw_term *value)
{
    if (type->kind > LW_TYPE_BOOL || value->width >= 32)
        return value;
    return type->kind == LW_TYPE_SIGNED ? lw_sext(terms, value, 32) : lw_zext(terms, value, 32);
}

/* A bit-field gets no symbol if it is on the stack, or spans two registers. */
static void pass_part(entry_state *state, const image_parameter *parameter, const image_part *part)
{
    bool on_stack = parameter->passing == IMAGE_ON_STACK;
    int slot = on_stack ? 0 : parameter->slots[part->bit_offset / 64];
    bool fits = on_stack ? (part->bit_offset | part->width) % 8 == 0
                         : slot >= 0 && part->bit_offset % 64 + part->width <= 64;
    if (!fits)
        return;
    lw_term *value = add_input(state, part->name, part->width, part->type, true);
    value = promoted(state->terms, parameter->type, value);
    if (on_stack)
        LW_PUSH(state->program->stores,
                {lw_binary_const(state->terms, LW_OP_ADD, state->program->stack_pointer,
                                 parameter->stack_offset + part->bit_offset / 8),
                 value});
    else
        LW_PUSH(state->placed, {slot, part->bit_offset % 64, value});
}

static void pass_parameters(entry_state *state)
{
    image_parameters parameters = {0};
    image_parts parts = {0};
    image_read_parameters(state->image, &parameters);
    LW_EACH (parameter, parameters) {
        parts.count = 0;
        if (parameter->passing != IMAGE_NOT_PASSED)
            image_split(state->image, parameter, &parts);
        LW_EACH (part, parts)
            pass_part(state, parameter, part);
    }
    free(parts.items);
    free(parameters.items);
}

static lw_term *append(lw_terms *terms, lw_term *low, lw_term *high)
{
    return low ? lw_concat(terms, high, low) : high;
}

/* A register whose name a parameter has taken gets an underscore. */
static const char *unused_name(entry_state *state, const char *name)
{
    LW_EACH (input, state->program->inputs)
        if (input->is_parameter && strcmp(input->symbol->symbol->name, name) == 0)
            return unused_name(state, lw_arena_format(&state->image->arena, "%s_", name));
    return name;
}

/* Extends `low`, which may be NULL, to `width` bits with an unknown: `rdi`, or `rdi_from32`. */
static lw_term *pad(entry_state *state, const char *slot, lw_term *low, unsigned width)
{
    unsigned position = low ? low->width : 0;
    if (position >= width)
        return low;
    const char *name =
        position ? lw_arena_format(&state->image->arena, "%s_from%u", slot, position) : slot;
    return append(state->terms, low,
                  add_input(state, unused_name(state, name), width - position, NULL, false));
}

static lw_term *slot_value(entry_state *state, lw_x86_slot slot)
{
    lw_x86_slot_info info = lw_x86_describe_slot(slot);
    if (info.fixed)
        return lw_const(state->terms, info.value, info.width);
    if (slot == LW_X86_RSP)
        return state->program->stack_pointer;
    if (slot == LW_X86_GS_BASE && state->image->fixed_per_cpu)
        return lw_const(state->terms, 0, info.width);
    if (slot == LW_X86_FS_BASE)
        return lw_region_address(state->terms, state->program, IMAGE_THREAD_REGION,
                                 (int64_t)state->image->thread_pointer);
    lw_term *value = NULL;
    LW_EACH (bits, state->placed)
        if (bits->slot == (int)slot)
            value = append(state->terms, pad(state, info.name, value, bits->position), bits->value);
    return pad(state, info.name, value, info.width);
}

/* A real stack can be anywhere, and GCC does not align it for a local function that needs not. */
static lw_range stack_range(const image *image)
{
    const uint64_t page = 4096;
    bool is_real = image->process.entry_module;
    lw_range range = is_real
                         ? lw_range_between(LW_ADDRESS_LOW, LW_ADDRESS_END - page, 64)
                         : lw_range_between(lowest_stack, LW_ADDRESS_END - room_above_stack, 64);
    uint64_t residue = is_real ? image->process.stack_residue : WORD;
    lw_range_meet(&range, lw_range_with_bits(STACK_ALIGNMENT - 1, residue, 64), 64);
    return range;
}

void image_enter(image *image)
{
    lw_program *program = &image->program;
    entry_state state = {.image = image, .program = program, .terms = program->terms};
    lw_range range = stack_range(image);
    program->stack_pointer =
        lw_symbol_term(state.terms, &(lw_symbol){LW_SYMBOL_STACK, 0, "rsp", &range, 0}, 64);
    program->return_address =
        lw_read(state.terms, program->stack_pointer, program->stack_pointer, 64);

    pass_parameters(&state);
    for (lw_x86_slot slot = 0; slot < LW_X86_SLOT_COUNT; slot++)
        LW_PUSH(program->slots, slot_value(&state, slot));
    free(state.placed.items);
}
