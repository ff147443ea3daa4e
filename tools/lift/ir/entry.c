/* The state in which the explored function starts. Each part of each argument is an input, with the
 * name and the type that debug info gives the parameter, or the piece of one, that it carries. */
#include "lift/ir/body.h"

#include "bridge/values.h"
#include "ir/source.h"
#include "support/bits.h"

enum {
    /* So that the padding in frames is known, however their variables are aligned. */
    ENTRY_ALIGNMENT = 4096
};

typedef struct naming {
    lw_ir_program *program;
    const lw_ir_symbol *function;
    unsigned count;
    lw_llvm_binding *arguments;
} naming;

static void inspect(void *context)
{
    const naming *names = context;
    lw_ir_bind_arguments(names->function->value, names->arguments);
}

typedef struct piece {
    const char *name;
    const lw_type *type;
    uint64_t bit_offset;
} piece;

/* Steps into the member or element that holds all `width` bits, if there is one. */
static bool descend(lw_arena *arena, piece *part, unsigned width)
{
    const lw_type *type = part->type, *element = type->target;
    if (type->kind == LW_TYPE_ARRAY && element && 8 * element->size >= width) {
        uint64_t bits = 8 * element->size;
        *part = (piece){lw_arena_format(arena, "%s[%lu]", part->name, part->bit_offset / bits),
                        element, part->bit_offset % bits};
        return true;
    }
    for (size_t i = 0; i < type->member_count; i++) {
        const lw_member *member = &type->members[i];
        if (!member->type || member->bit_size || part->bit_offset < member->bit_offset ||
            part->bit_offset + width > member->bit_offset + 8 * member->type->size)
            continue;
        *part = (piece){member->name ? lw_arena_format(arena, "%s.%s", part->name, member->name)
                                     : part->name,
                        member->type, part->bit_offset - member->bit_offset};
        return true;
    }
    return false;
}

/* `s.x` or `v[2]` if the bits are just that; otherwise `s`, `s_8` and so on by their offset. */
static piece narrow(lw_arena *arena, piece whole, unsigned width)
{
    const unsigned max_depth = 64;
    piece part = whole;
    for (unsigned depth = 0; depth < max_depth && part.type && descend(arena, &part, width);)
        depth++;
    if (!part.bit_offset && part.type && part.type->size == lw_align_up(width, 8) / 8)
        return part;
    if (whole.bit_offset)
        whole.name = lw_arena_format(arena, "%s_%lu", whole.name, whole.bit_offset / 8);
    return (piece){.name = whole.name};
}

static bool is_taken(const lw_program *base, const char *name)
{
    LW_EACH (input, base->inputs)
        if (strcmp(input->symbol->symbol->name, name) == 0)
            return true;
    return false;
}

static lw_term *add_input(lw_ir_program *program, piece part, unsigned width)
{
    lw_program *base = &program->base;
    lw_symbol symbol = {LW_SYMBOL_INPUT, (uint32_t)base->inputs.count, .name = part.name};
    while (is_taken(base, symbol.name))
        symbol.name = lw_arena_format(&program->arena, "%s_%u", symbol.name, symbol.index);
    lw_term *input = lw_symbol_term(base->terms, &symbol, width);
    LW_PUSH(base->inputs, (lw_input){input, part.type, .is_parameter = true});
    return lw_zext(base->terms, input, 64);
}

static piece describe_argument(const naming *names, unsigned index)
{
    lw_ir_program *program = names->program;
    const lw_llvm_binding *binding = &names->arguments[index];
    LLVMValueRef argument = LLVMGetParam(names->function->value, index);
    piece whole = {binding->name, lw_ir_source_type(program, binding->type), binding->bit_offset};
    if (binding->is_address)
        whole.type = lw_ir_pointer_to(program, whole.type);
    if (!whole.name && lw_llvm_is_result_pointer(argument))
        whole.name = "result";
    if (!whole.name && *lw_ir_name_of(argument))
        whole.name = lw_ir_name_of(argument);
    if (!whole.name)
        whole.name = lw_arena_format(&program->arena, "arg%u", index);
    return whole;
}

static bool add_argument(const naming *names, unsigned index, lw_error *error)
{
    lw_ir_program *program = names->program;
    lw_ir_reader reader = {program->base.terms, &program->arena,
                           .layout = names->function->unit->layout};
    lw_ir_value shape =
        lw_ir_zero(&reader, LLVMTypeOf(LLVMGetParam(names->function->value, index)));
    piece whole = describe_argument(names, index);
    if (!shape.parts)
        return LW_FAIL(error,
                       "the parameter '%s' of '%s' has a type that is too large or has no "
                       "fixed size",
                       whole.name, program->base.function);
    for (unsigned i = 0; i < shape.count; i++) {
        unsigned width = shape.parts[i]->width;
        LW_PUSH(program->base.slots,
                add_input(program, narrow(&program->arena, whole, width), width));
        whole.bit_offset += lw_align_up(width, 8);
    }
    return true;
}

static lw_term *stack_pointer(lw_terms *terms)
{
    const uint64_t room = UINT64_C(1) << 32;
    lw_range range = lw_range_between(LW_ADDRESS_LOW + room, LW_ADDRESS_END - room, 64);
    lw_range_meet(&range, lw_range_with_bits(ENTRY_ALIGNMENT - 1, 0, 64), 64);
    return lw_symbol_term(terms, &(lw_symbol){LW_SYMBOL_STACK, .name = "sp", .range = &range}, 64);
}

/* Variadic arguments are all in memory, at the address `varargs`. */
static void fill_convention(lw_ir_program *program, const lw_ir_symbol *function)
{
    lw_program *base = &program->base;
    lw_term **slots = base->slots.items;
    for (unsigned i = 0; i < LW_IR_SLOT_VALUES; i++)
        slots[i] = lw_const(base->terms, 0, 64);
    slots[LW_IR_SLOT_STACK] = base->stack_pointer = stack_pointer(base->terms);
    slots[LW_IR_SLOT_COUNT] = lw_const(base->terms, function->body->argument_parts, 64);
    if (LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function->value))) {
        slots[LW_IR_SLOT_VARARGS] = add_input(program, (piece){.name = "varargs"}, 64);
        slots[LW_IR_SLOT_REGISTERS] = lw_const(base->terms, LW_IR_ALL_REGISTERS, 64);
    }
}

bool lw_ir_enter(lw_ir_program *program, lw_ir_symbol *function, lw_error *error)
{
    naming names = {program, function, .count = LLVMCountParams(function->value)};
    names.arguments = LW_ARENA_NEW(&program->arena, lw_llvm_binding, names.count);
    program->base.entry = lw_location_at(function->global.region, 0);
    LW_EXTEND(program->base.slots, LW_IR_SLOT_VALUES);

    bool entered = lw_ir_read_body(program, function, inspect, &names, error);
    for (unsigned i = 0; entered && i < names.count; i++)
        entered = add_argument(&names, i, error);
    if (entered)
        fill_convention(program, function);
    return entered;
}
