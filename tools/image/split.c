/* Finds the rest of a unit that was compiled with -gsplit-dwarf.
 *
 * Only libdw can join a skeleton with its split unit, and it does so only for a plain .dwo file at
 * the path that the skeleton gives. So we find the unit, make such a file of it, and have the
 * skeleton give that file's path while libdw looks. */
#include "image/debug.h"
#include "image/dwo.h"

#include <stdio.h>
#include <unistd.h>

enum {
    PATH_ROOM = sizeof "/proc/self/fd/2147483647"
};

static bool has_unit(int file, uint64_t id)
{
    Dwarf *dwarf = dwarf_begin(file, DWARF_C_READ);
    uint64_t found = ~id;
    uint8_t kind;
    for (Dwarf_CU *unit = NULL;
         found != id && dwarf_get_units(dwarf, unit, &unit, NULL, &kind, NULL, NULL) == 0;)
        if (kind == DW_UT_split_compile)
            dwarf_cu_info(unit, NULL, NULL, NULL, NULL, &found, NULL, NULL);
    dwarf_end(dwarf);
    return found == id;
}

/* These give a file's descriptor, or -1. A file from another build has another id. */
static int take_from(Elf *holder, uint64_t id, lw_arena *arena)
{
    int file = holder ? image_make_dwo(holder, id, arena) : -1;
    if (file < 0 || has_unit(file, id))
        return file;
    close(file);
    return -1;
}

static int try_file(const char *folder, const char *name, uint64_t id)
{
    lw_arena arena = {0};
    Elf *holder =
        image_open_elf(*name == '/' ? name : lw_arena_format(&arena, "%s/%s", folder, name));
    int file = take_from(holder, id, &arena);
    elf_end(holder);
    lw_arena_free(&arena);
    return file;
}

/* For a build that has moved, or that gave its folder as ".". */
static int try_nearby(const char *path, const char *name, uint64_t id)
{
    char *folder = realpath(path, NULL);
    int file = -1;
    for (char *slash; file < 0 && folder && (slash = strrchr(folder, '/'));) {
        *slash = '\0';
        file = try_file(folder, name, id);
        file = file < 0 ? try_file(folder, basename(name), id) : file;
    }
    free(folder);
    return file;
}

static int try_package(image_debug *debug, uint64_t id)
{
    if (!debug->package) {
        char *path = lw_format("%s.dwp", debug->unit->path);
        debug->package = image_open_elf(path);
        free(path);
    }
    return take_from(debug->package, id, &debug->image->arena);
}

static const char *text_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr(die, name, &attribute));
}

static const char *name_in(Dwarf_Die *skeleton)
{
    const char *name = text_of(skeleton, DW_AT_dwo_name);
    return name ? name : text_of(skeleton, DW_AT_GNU_dwo_name);
}

static int find_unit(image_debug *debug, Dwarf_Die *skeleton, uint64_t id)
{
    const char *name = name_in(skeleton), *folder = text_of(skeleton, DW_AT_comp_dir);
    int file = try_package(debug, id);
    file = file < 0 && name ? try_file(folder ? folder : ".", name, id) : file;
    return file < 0 && name ? try_nearby(debug->unit->path, name, id) : file;
}

/* The skeleton's name for its file, where a path can be written over it; or NULL. */
static char *writable_name(image_debug *debug, Dwarf_Die *skeleton)
{
    Elf *elf = dwarf_getelf(debug->dwarf);
    GElf_Shdr header;
    Elf_Scn *section = image_find_section(elf, ".debug_str", &header);
    section = section ? section : image_find_section(elf, ".zdebug_str", &header);
    Elf_Data *strings = elf_getdata(section, NULL);
    if (!strings || !strings->d_buf)
        return NULL;
    if (!debug->strings) {
        debug->strings = lw_arena_allocate(&debug->image->arena, strings->d_size + PATH_ROOM);
        memcpy(debug->strings, strings->d_buf, strings->d_size);
        elf_rawdata(section, NULL)->d_buf = strings->d_buf = debug->strings;
    }
    size_t offset = (uintptr_t)name_in(skeleton) - (uintptr_t)debug->strings;
    return offset < strings->d_size ? debug->strings + offset : NULL;
}

Dwarf_Die image_contents_of(image_debug *debug, Dwarf_Die *root)
{
    uint8_t kind = 0;
    uint64_t id;
    dwarf_cu_info(root->cu, NULL, &kind, NULL, NULL, &id, NULL, NULL);
    char *name = kind == DW_UT_skeleton ? writable_name(debug, root) : NULL;
    int file = name ? find_unit(debug, root, id) : -1;
    if (file < 0)
        return *root;
    char saved[PATH_ROOM];
    Dwarf_Die contents = {0};
    memcpy(saved, name, sizeof saved);
    snprintf(name, sizeof saved, "/proc/self/fd/%d", file);
    dwarf_cu_info(root->cu, NULL, NULL, NULL, &contents, NULL, NULL, NULL);
    memcpy(name, saved, sizeof saved);
    close(file);
    return contents.addr ? contents : *root;
}
