/* Opens the inputs and links them. Archives are searched as lld does, wherever they stand. */
#include "image/fact.h"

static image_unit *open_unit(image *image, const lw_image_file *file, lw_error *error)
{
    image_unit *unit = LW_ARENA_NEW(&image->arena, image_unit, 1);
    LW_PUSH(image->units, unit);
    bool read = image_unit_begin(unit, file, error) && image_unit_read(unit, &image->arena, error);
    unit->number = (uint32_t)image->units.count - 1;
    return read ? unit : NULL;
}

image_unit *image_open_member(image *image, const image_archive *archive, size_t offset,
                              lw_error *error)
{
    uint64_t key = (uintptr_t)archive->file.bytes + offset;
    image_unit *unit = lw_map_get_pointer(&image->members, key);
    lw_image_file member;
    if (!unit && image_archive_member(archive, offset, &image->arena, &member, error)) {
        unit = open_unit(image, &member, error);
        lw_map_put_pointer(&image->members, key, unit);
    }
    return unit;
}

static bool add_archive(image *image, const lw_image_file *file, lw_error *error)
{
    image_archive *archive = LW_ARENA_NEW(&image->arena, image_archive, 1);
    LW_PUSH(image->archives, archive);
    if (!image_archive_open(archive, file, error))
        return false;
    if (!archive->index && archive->members.count)
        return LW_FAIL(error, "%s has no index of its symbols; run ranlib on it", file->path);
    for (size_t i = 0; archive->index && i < archive->index_count; i++) {
        image_name *name = image_add_name(image, archive->index[i].as_name);
        if (!name->archive) {
            name->archive = archive;
            name->member = archive->index[i].as_off;
        }
    }
    return true;
}

bool image_is_executable(const image_unit *unit)
{
    GElf_Shdr header;
    GElf_Dyn entry;
    Elf_Data *entries = elf_getdata(image_find_section(unit->elf, ".dynamic", &header), NULL);
    for (int i = 0; gelf_getdyn(entries, i, &entry); i++)
        if (entry.d_tag == DT_FLAGS_1 && (entry.d_un.d_val & DF_1_PIE))
            return true;
    return unit->header.e_type == ET_EXEC;
}

/* An executable goes first: its definitions win, and its code knows where its TLS block is. */
bool image_add_files(image *image, const lw_image_file *files, size_t count, lw_error *error)
{
    const lw_image_file *record =
        count && image_is_record(&files[count - 1]) ? &files[--count] : NULL;
    for (const lw_image_file *file = files; file < files + count; file++)
        if (image_is_archive(file) ? !add_archive(image, file, error)
                                   : !open_unit(image, file, error))
            return false;
    if (record && !image_read_record(image, record, error))
        return false;

    image_begin_threads(image);
    LW_EACH (unit, image->units) {
        if (!image_is_executable(*unit))
            continue;
        if (image->linked.count)
            return LW_FAIL(error, "%s and %s are both executables; give one of them",
                           image->linked.items[0]->path, (*unit)->path);
        if (!image_link_unit(image, *unit, error))
            return false;
    }
    LW_EACH (unit, image->units)
        if (!image_link_unit(image, *unit, error))
            return false;
    image->given_count = image->linked.count;
    return true;
}

static void define_all(image *image, const image_symbol_table *table)
{
    for (image_symbol *symbol = table->items; symbol && symbol < table->items + table->count;
         symbol++)
        if (symbol->name[0] && image_is_defined(symbol))
            image_define(image, symbol);
}

bool image_link_unit(image *image, image_unit *unit, lw_error *error)
{
    if (unit->linked)
        return true;
    unit->linked = true;
    LW_PUSH(image->linked, unit);
    define_all(image, &unit->dynamic_symbols);
    define_all(image, &unit->symbols);
    const image_name *mark = image_find_name(image, "__gnu_lto_slim");
    if (mark && mark->symbols)
        return LW_FAIL(error, "%s holds GCC's LTO code and no machine code; build it without -flto",
                       unit->path);
    return true;
}

static bool pull_members(image *image, const image_unit *unit, lw_error *error)
{
    const image_symbol_table *table =
        image_is_object(unit) ? &unit->symbols : &unit->dynamic_symbols;
    for (size_t i = 0; i < table->count; i++) {
        const image_symbol *symbol = &table->items[i];
        if (image_is_defined(symbol) || symbol->binding != STB_GLOBAL)
            continue;
        const image_name *name = image_find_name(image, symbol->name);
        if (!name || name->winner || !name->archive)
            continue;
        image_unit *member = image_open_member(image, name->archive, name->member, error);
        if (!member || !image_link_unit(image, member, error))
            return false;
    }
    return true;
}

static void place_unit(image *image, image_unit *unit)
{
    if (!image_is_object(unit)) {
        image_add_region(image, &unit->whole, basename(unit->path));
        LW_LAST(image->layout).count = 0; /* its sections go there instead */
        LW_LAST(image->program.regions).fixed = unit->header.e_type == ET_EXEC;
    }
    for (size_t i = 0; i < unit->section_count; i++) {
        image_section *section = &unit->sections[i];
        if (!section->name || section->role == IMAGE_THREAD_LOCAL)
            continue;
        if (image_is_object(unit))
            image_add_region(image, section, image_section_title(image, section));
        else
            image_place(image, section, unit->whole.region);
    }
    image_place_thread_locals(image, unit);
}

bool image_finish_link(image *image, lw_error *error)
{
    for (size_t i = 0; i < image->linked.count; i++)
        if (!pull_members(image, image->linked.items[i], error))
            return false;
    LW_EACH (unit, image->linked)
        place_unit(image, *unit);
    LW_EACH (unit, image->linked)
        if (!image_read_relocations(image, *unit, error))
            return false;
    image->nowhere = image_make_up(image, "(an unknown function)", LW_GLOBAL_EXTERNAL, 0);
    image_add_region(image, image->nowhere->section, "nowhere");
    image_finish_got(image);
    image_finish_threads(image);
    image_sort_layout(image);
    return true;
}
