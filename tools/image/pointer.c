/* Finds the variable that a register holds at an instruction, by its DWARF location. */
#include "image/module.h"

#include "image/debug.h"

enum {
    FRAME_TOP = 16 /* above %rbp */
};

typedef struct search {
    image_debug *debug;
    Dwarf_Addr address;
    unsigned operation; /* that names the register */
    bool has_slot;
    int64_t slot; /* from the frame's base */
    lw_pointer_variable *found;
} search;

/* 0 unless the attribute is one operation at the address. */
static Dwarf_Op operation_at(Dwarf_Die *die, unsigned name, Dwarf_Addr address)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *operations;
    size_t count;
    bool found = dwarf_getlocation_addr(dwarf_attr(die, name, &attribute), address, &operations,
                                        &count, 1) == 1;
    return found && count == 1 ? *operations : (Dwarf_Op){0};
}

static void try_variable(search *wanted, Dwarf_Die *variable)
{
    Dwarf_Op place = operation_at(variable, DW_AT_location, wanted->address);
    if (place.atom != wanted->operation &&
        !(wanted->has_slot && place.atom == DW_OP_fbreg && (int64_t)place.number == wanted->slot))
        return;
    const lw_type *type = image_type_of(wanted->debug, variable), *known = wanted->found->target;
    const char *name = dwarf_diename(variable);
    /* Of several, the largest type tells the most. */
    if (name && type && type->kind == LW_TYPE_POINTER && type->target &&
        type->target->size > (known ? known->size : 0))
        *wanted->found = (lw_pointer_variable){name, type->target};
}

static void search_scope(search *wanted, Dwarf_Die *scope, unsigned depth)
{
    Dwarf_Die child;
    IMAGE_EACH_CHILD (&child, scope) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
            try_variable(wanted, &child);
        else if (depth < IMAGE_MAX_NESTING && dwarf_haspc(&child, wanted->address) == 1)
            search_scope(wanted, &child, depth + 1);
    }
}

bool lw_module_pointer(lw_program *module, uint64_t address, int number, int64_t slot,
                       lw_pointer_variable *found)
{
    static const uint8_t dwarf_numbers[] = {0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};
    image_debug *debug = image_debug_of((image *)module, ((image *)module)->linked.items[0]);
    *found = (lw_pointer_variable){0};
    Dwarf_Die function;
    lw_location location = lw_module_location(module, address);
    if (!image_function_around(debug, location, &function))
        return false;
    unsigned base = operation_at(&function, DW_AT_frame_base, address).atom;
    search wanted = {debug,
                     address,
                     DW_OP_reg0 + dwarf_numbers[number],
                     slot && (base == DW_OP_reg6 || base == DW_OP_call_frame_cfa),
                     base == DW_OP_reg6 ? slot : slot - FRAME_TOP,
                     found};
    search_scope(&wanted, &function, 0);
    return found->target;
}
