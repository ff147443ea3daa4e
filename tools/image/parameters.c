/* Reads the entry function's parameters from DWARF.
 *
 * The ABI says where they are, unless the compiler has changed the function: it may drop a static
 * function's parameters, or pass what one points at in its place. Then only those count that the
 * debug info itself puts in a register on entry. */
#include "image/passing.h"

enum {
    WORD = 8,
    NO_SLOT = -1,
};

typedef struct declared {
    Dwarf_Die die;
    int slot; /* the register that the debug info names, or NO_SLOT */
} declared;

typedef LW_VECTOR(declared) declared_list;

static int slot_of(unsigned atom)
{
    static const int general[] = {LW_X86_RAX, LW_X86_RDX, LW_X86_RCX, LW_X86_RBX, LW_X86_RSI,
                                  LW_X86_RDI, LW_X86_RBP, NO_SLOT,    LW_X86_R8,  LW_X86_R9};
    if (atom - DW_OP_reg0 < LW_COUNT(general))
        return general[atom - DW_OP_reg0];
    return atom >= DW_OP_reg17 && atom <= DW_OP_reg24
               ? (int)lw_x86_vector_slot(atom - DW_OP_reg17, 0)
               : NO_SLOT;
}

static int slot_on_entry(Dwarf_Die *parameter, Dwarf_Addr entry)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *operations;
    size_t count;
    bool found = dwarf_getlocation_addr(dwarf_attr(parameter, DW_AT_location, &attribute), entry,
                                        &operations, &count, 1) == 1;
    return found && count == 1 ? slot_of(operations->atom) : NO_SLOT;
}

static void list_parameters(Dwarf_Die *scope, declared_list *list)
{
    Dwarf_Die child, packed;
    IMAGE_EACH_CHILD (&child, scope) {
        if (dwarf_tag(&child) == DW_TAG_formal_parameter)
            LW_PUSH(*list, {child, NO_SLOT});
        if (dwarf_tag(&child) == DW_TAG_GNU_formal_parameter_pack)
            IMAGE_EACH_CHILD (&packed, &child)
                LW_PUSH(*list, {packed, NO_SLOT});
    }
}

/* The instance of a function that is also inlined may leave parameters out, or reorder them. */
static void list_declared(Dwarf_Die *function, Dwarf_Addr entry, declared_list *list)
{
    declared_list instances = {0};
    Dwarf_Die abstract = *function, origin;
    image_die_reference(function, DW_AT_abstract_origin, &abstract);
    list_parameters(&abstract, list);
    list_parameters(function, &instances);
    LW_EACH (instance, instances) {
        origin = instance->die;
        image_die_reference(&instance->die, DW_AT_abstract_origin, &origin);
        LW_EACH (parameter, *list)
            if (parameter->die.addr == origin.addr)
                *parameter = (declared){instance->die, slot_on_entry(&instance->die, entry)};
    }
    free(instances.items);
}

/* GCC declares hidden parameters of constructors and destructors that most variants lack. */
static bool is_phantom(Dwarf_Die *parameter)
{
    return image_die_flag(parameter, DW_AT_artificial) &&
           !dwarf_hasattr(parameter, DW_AT_location) && dwarf_diename(parameter) &&
           strcmp(dwarf_diename(parameter), "this") != 0;
}

static bool is_scalar(const lw_type *type)
{
    return type && type->kind <= LW_TYPE_POINTER && type->size && type->size <= WORD;
}

static bool follows_abi(const image_symbol *symbol, Dwarf_Die *function, const declared_list *list,
                        const image_parameter *assigned)
{
    if (strchr(symbol->name, '.') ||
        image_die_number(function, DW_AT_calling_convention, DW_CC_normal) != DW_CC_normal)
        return false;
    if (image_die_flag(function, DW_AT_external))
        return true;
    for (size_t i = 0; i < list->count; i++) {
        declared *parameter = &list->items[i];
        bool elsewhere =
            assigned[i].passing != IMAGE_IN_REGISTERS || assigned[i].slots[0] != parameter->slot;
        if (!dwarf_hasattr(&parameter->die, DW_AT_location) ||
            (parameter->slot != NO_SLOT && is_scalar(assigned[i].type) && elsewhere))
            return false;
    }
    return true;
}

static void use_debug_places(const declared_list *list, image_parameter *parameters)
{
    for (size_t i = 0; i < list->count; i++) {
        int slot = list->items[i].slot;
        bool passed = slot != NO_SLOT && is_scalar(parameters[i].type);
        for (size_t j = 0; j < i; j++)
            passed &= list->items[j].slot != slot;
        parameters[i].passing = passed ? IMAGE_IN_REGISTERS : IMAGE_NOT_PASSED;
        parameters[i].slots[0] = slot;
    }
}

/* Unnamed parameters go by their place, and so do those of a pack, which share a name. */
static const char *name_of(image *image, Dwarf_Die *die, const image_parameters *earlier)
{
    const char *name = dwarf_diename(die);
    bool usable = name;
    LW_EACH (other, *earlier)
        usable = usable && strcmp(other->name, name) != 0;
    return usable ? name
                  : lw_arena_format(&image->arena, "%s%zu", name ? name : "arg", earlier->count);
}

void image_read_parameters(image *image, image_parameters *parameters)
{
    image_debug *debug = image_debug_of(image, image->entry->unit);
    Dwarf_Die function;
    if (!image_function_at(debug, image->program.entry, &function))
        return;
    declared_list all = {0}, list = {0};
    list_declared(&function, image->program.entry - debug->origin, &all);
    LW_EACH (parameter, all) {
        if (is_phantom(&parameter->die))
            continue;
        LW_PUSH(list, *parameter);
        LW_PUSH(*parameters, {.name = name_of(image, &parameter->die, parameters),
                              .type = image_type_of(debug, &parameter->die)});
    }
    image_assign_places(image, image_type_of(debug, &function), parameters);
    if (parameters->count) {
        image_parameter *own = parameters->items + (parameters->count - list.count);
        if (!follows_abi(image->entry, &function, &list, own) ||
            (list.count && own[list.count - 1].passing == IMAGE_NOT_PASSED)) {
            parameters->items[0].passing = IMAGE_NOT_PASSED;
            use_debug_places(&list, own);
        }
    }
    free(all.items);
    free(list.items);
}
