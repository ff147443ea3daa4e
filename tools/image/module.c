/* An image that has one linked file in it, and no function to explore. */
#include "image/module.h"

#include "image/debug.h"
#include "support/hash.h"

static image_unit *unit_of(lw_program *module)
{
    return ((image *)module)->linked.items[0];
}

static bool link_alone(image *opened, const lw_image_file *file, lw_error *error)
{
    if (!image_add_files(opened, file, 1, error))
        return false;
    if (opened->linked.count != 1 || image_is_object(opened->linked.items[0]))
        return LW_FAIL(error, "%s is neither an executable nor a shared library", file->path);
    return image_finish_link(opened, error);
}

lw_program *lw_image_open_module(const lw_image_file *file, lw_error *error)
{
    image *opened = image_new("");
    if (link_alone(opened, file, error))
        return &opened->program;
    lw_program_free(&opened->program);
    return NULL;
}

lw_location lw_module_location(lw_program *module, uint64_t address)
{
    return image_symbol_location(&unit_of(module)->base) + lw_location_offset(address);
}

static uint64_t place_key(const char *name, uint64_t line, uint64_t size)
{
    return lw_hash_mix(lw_hash_mix(lw_hash_bytes(name, strlen(name)), line), size);
}

static void place_records(image_debug *debug, Dwarf_Die *scope, unsigned depth)
{
    Dwarf_Die child;
    IMAGE_EACH_CHILD (&child, scope) {
        int tag = dwarf_tag(&child);
        if (image_is_record_tag(tag)) {
            const char *name = dwarf_diename(&child);
            uint64_t *known =
                lw_map_at(&debug->by_place,
                          place_key(name ? name : "", image_die_number(&child, DW_AT_decl_line, 0),
                                    image_die_number(&child, DW_AT_byte_size, 0)));
            if (!*known)
                *known = (uintptr_t)lw_arena_copy(
                    &debug->image->arena, &(image_named){.die = child}, sizeof(image_named));
        }
        if (depth < IMAGE_MAX_NESTING && tag != DW_TAG_inlined_subroutine)
            place_records(debug, &child, depth + 1);
    }
}

/* With -fdebug-types-section. */
static void place_type_units(image_debug *debug, Dwarf *dwarf)
{
    uint8_t kind;
    Dwarf_Die root;
    for (Dwarf_CU *unit = NULL; dwarf_get_units(dwarf, unit, &unit, NULL, &kind, &root, NULL) == 0;)
        if (kind == DW_UT_type || kind == DW_UT_split_type)
            place_records(debug, &root, 0);
}

const lw_type *lw_module_record(lw_program *module, const char *name, uint64_t line, uint64_t size)
{
    image_debug *debug = image_debug_of((image *)module, unit_of(module));
    if (!debug)
        return NULL;
    uint64_t key = place_key(name, line, size);
    while (!lw_map_get(&debug->by_place, key) && debug->next_placed < debug->sources.count) {
        image_source *source = &debug->sources.items[debug->next_placed++];
        image_index_source(debug, source);
        place_records(debug, &source->contents, 0);
        Dwarf *dwarf = dwarf_cu_getdwarf(source->contents.cu);
        if (dwarf != debug->dwarf || source == debug->sources.items)
            place_type_units(debug, dwarf);
    }
    image_named *found = lw_map_get_pointer(&debug->by_place, key);
    return found ? image_type_at(debug, &found->die) : NULL;
}
