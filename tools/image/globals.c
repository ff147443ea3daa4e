/* Makes the lw_global for a piece of a section: its name, type, contents and frame. */
#include "image/debug.h"
#include "image/fact.h"
#include "image/kernel.h"

#include "program/names.h"

static const char *demangled(image *image, const char *symbol)
{
    char *plain = lw_demangle_name(symbol);
    const char *suffix = strcmp(plain, symbol) != 0 ? strpbrk(symbol, ".@") : NULL;
    const char *name = lw_arena_format(&image->arena, "%s%s", plain, suffix ? suffix : "");
    free(plain);
    return name;
}

/* Of aliases, the one that the user asked for. */
static const image_symbol *symbol_of(const image *image, const image_piece *piece)
{
    const image_symbol *own = piece->symbol, *entry = image->entry;
    bool is_alias = own && entry && entry->section == own->section &&
                    entry->offset == own->offset && entry->size == own->size;
    return is_alias ? entry : own;
}

/* A static that its plain name would not find is called `file.c:name`. */
const char *image_piece_name(image *image, const image_section *section, const image_piece *piece)
{
    const image_symbol *symbol = symbol_of(image, piece);
    if (!symbol || !symbol->name[0]) {
        const char *title = image_section_title(image, section);
        return piece->offset ? lw_arena_format(&image->arena, "%s+0x%lx", title, piece->offset)
                             : title;
    }
    const char *name = demangled(image, symbol->name);
    if (symbol->binding != STB_LOCAL || !symbol->unit || symbol == image->entry)
        return name;
    const image_symbol *meant = image_find_symbol(image, symbol->name);
    if (meant && meant->section == section && meant->offset == symbol->offset)
        return name;
    return lw_arena_format(&image->arena, "%s:%s",
                           basename(symbol->file ? symbol->file : symbol->unit->path), name);
}

static bool entry_function(image *image, Dwarf_Die *function)
{
    return image->entry && image_function_at(image_debug_of(image, image->entry->unit),
                                             image->program.entry, function);
}

static lw_location entry_static(image *image, const char *name)
{
    Dwarf_Die function;
    return entry_function(image, &function)
               ? image_find_static(image->entry->unit->debug, &function, name)
               : 0;
}

/* Compilers call a function's static `f.count` or `count.0`. We call it `f::count`, or `count`
 * if it is the entry function's and hides nothing. */
static const char *static_name(image *image, image_named *variable, lw_location location)
{
    const char *name = dwarf_diename(&variable->die);
    if (!name || !variable->function)
        return NULL;
    const image_name *known = image_find_name(image, name);
    if (entry_static(image, name) == location && !(known && (known->symbols || known->external)))
        return name;
    return lw_arena_format(&image->arena, "%s::%s", variable->function, name);
}

static void describe_variable(image *image, const image_symbol *symbol, lw_global *global)
{
    image_debug *debug = image_debug_of(image, symbol->unit);
    if (!debug)
        return;
    lw_location location = lw_location_at(global->region, global->offset);
    image_named *variable = symbol->section->unit && !symbol->common
                                ? image_variable_at(debug, location)
                                : image_declaration_of(debug, symbol->name);
    if (!variable)
        return;
    global->type = image_type_of(debug, &variable->die);
    global->alignment = image_die_number(&variable->die, DW_AT_alignment, 0);
    const char *name = static_name(image, variable, location);
    global->name = name ? name : global->name;
}

/* An executable's copy of a library's variable is constant if the original is. */
static void copy_original(image *image, const image_symbol *copy, lw_global *global)
{
    global->kind = LW_GLOBAL_VARIABLE;
    const image_name *name = image_find_name(image, copy->name);
    const image_symbol *original = NULL;
    for (const image_symbol *other = name ? name->symbols : NULL; other; other = other->namesake)
        if (other->exported && other->section && other->unit != copy->unit)
            original = other;
    const lw_global *source =
        original ? image_global_at(image, image_symbol_location(original)) : NULL;
    if (!source || source->size != global->size)
        return;
    global->type = global->type ? global->type : source->type;
    if (source->kind != LW_GLOBAL_CONSTANT)
        return;
    lw_fixup *fixups =
        lw_arena_copy(&image->arena, source->fixups, source->fixup_count * sizeof *fixups);
    for (size_t i = 0; i < source->fixup_count; i++)
        fixups[i].offset += global->offset - source->offset;
    global->kind = LW_GLOBAL_CONSTANT;
    global->bytes = source->bytes;
    global->fixups = fixups;
    global->fixup_count = source->fixup_count;
}

/* A compiler puts a constant in RELRO only because it holds addresses. What holds none is there
 * because start-up code sets it, as glibc does the page size. */
static bool is_set_at_start(const image_section *section, const image_piece *piece,
                            size_t relocation_count)
{
    if (section->role != IMAGE_RELRO || !piece->symbol)
        return false;
    if (strcmp(piece->symbol->name, "_rtld_global_ro") == 0)
        return true;
    const uint8_t *bytes = section->bytes + piece->offset;
    bool is_zero = bytes[0] == 0 && memcmp(bytes, bytes + 1, piece->size - 1) == 0;
    return relocation_count == 0 && (is_zero || section->unit->header.e_type != ET_EXEC);
}

static void fill_contents(image *image, image_section *section, const image_piece *piece,
                          lw_global *global)
{
    size_t count;
    const image_relocation *first =
        image_relocations_in(section, piece->offset, piece->size, &count);
    const image_fact *fact = image_fact_at(image, section, piece->offset);
    if (first && first->type == R_X86_64_COPY) {
        copy_original(image, first->symbol, global);
    } else if (piece->symbol && piece->symbol == image->cpu_offset &&
               piece->size == sizeof(uint64_t)) {
        static const uint8_t zeros[sizeof(uint64_t)];
        global->kind = LW_GLOBAL_CONSTANT;
        global->bytes = zeros;
    } else if (fact && fact->kind == IMAGE_FACT_TUNABLE && piece->size <= sizeof fact->value) {
        global->kind = LW_GLOBAL_CONSTANT;
        global->bytes = (const uint8_t *)&fact->value;
    } else if ((fact && fact->kind == IMAGE_FACT_CHANGED) ||
               is_set_at_start(section, piece, count)) {
        global->kind = LW_GLOBAL_VARIABLE;
    } else if (global->kind == LW_GLOBAL_CONSTANT || global->kind == LW_GLOBAL_CODE) {
        image_fixups fixups = {0};
        image_relocate(image, section, piece->offset, piece->size, &fixups);
        global->bytes = section->bytes + piece->offset;
        if (global->kind == LW_GLOBAL_CODE)
            image_patch(image, global, &fixups);
        global->fixups =
            lw_arena_copy(&image->arena, fixups.items, fixups.count * sizeof(lw_fixup));
        global->fixup_count = fixups.count;
        free(fixups.items);
    }
}

static void make_global(image *image, image_section *section, image_piece *piece)
{
    const image_symbol *symbol = symbol_of(image, piece);
    lw_global *global = piece->global = LW_ARENA_NEW(&image->arena, lw_global, 1);
    LW_PUSH(image->made, piece);
    *global = (lw_global){.name = image_piece_name(image, section, piece),
                          .kind = section->kind,
                          .region = section->region,
                          .offset = section->offset + piece->offset,
                          .size = piece->size};
    if (symbol && symbol->type == STT_OBJECT && global->kind == LW_GLOBAL_CODE)
        global->kind = LW_GLOBAL_CONSTANT;
    if (symbol && global->kind != LW_GLOBAL_CODE)
        describe_variable(image, symbol, global);
    fill_contents(image, section, piece, global);

    /* `f.cold` is a part of f, and runs in its frame. */
    bool is_function = symbol && symbol->type == STT_FUNC && !strstr(symbol->name, ".cold");
    if (is_function && global->kind == LW_GLOBAL_CODE)
        global->frame = image_frame_of(image, image_debug_of(image, symbol->unit), global);
}

const lw_global *image_global_at(image *image, lw_location location)
{
    image_section *section;
    image_piece *piece = image_piece_at(image, location, &section);
    if (piece && !piece->global)
        make_global(image, section, piece);
    return piece ? piece->global : NULL;
}

const lw_global *image_global_named(image *image, const char *name)
{
    lw_location location = entry_static(image, name);
    if (location)
        return image_global_at(image, location);
    const image_symbol *symbol = image_find_symbol(image, name);
    return symbol ? image_global_at(image, image_start_of(image, symbol)) : NULL;
}
