/* Reads /proc/PID/maps, and the program headers of the files that it names. */
#include "snapshot/maps.h"

#include "image/mapped.h"
#include "support/search.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static char *after_field(char *text)
{
    text += strcspn(text, " ");
    return text + strspn(text, " ");
}

/* START-END RIGHTS OFFSET DEVICE INODE NAME */
static lw_mapping parse_mapping(char *line, lw_arena *arena)
{
    line[strcspn(line, "\n")] = '\0';
    char *rights = after_field(line), *offset = after_field(rights), *dash;
    uint64_t start = strtoull(line, &dash, 16);
    return (lw_mapping){
        .start = start,
        .end = strtoull(dash + 1, NULL, 16),
        .offset = strtoull(offset, NULL, 16),
        .is_readable = rights[0] == 'r',
        .is_writable = rights[1] == 'w',
        .is_executable = rights[2] == 'x',
        .name = lw_arena_string(arena, after_field(after_field(after_field(offset)))),
    };
}

static void add_module(lw_maps *maps, const lw_mapping *code)
{
    LW_EACH (known, maps->modules)
        if (strcmp(known->path, code->name) == 0)
            return;
    int descriptor = open(code->name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
    uint64_t bias;
    if (lw_find_load_bias(elf, code->start, code->offset, &bias))
        LW_PUSH(maps->modules, {code->name, bias});
    elf_end(elf);
    close(descriptor);
}

/* Libraries are mapped downwards, so from the top they come much as they were loaded. */
static void find_modules(lw_maps *maps, pid_t thread)
{
    char *executable = realpath(lw_arena_format(&maps->arena, "/proc/%d/exe", thread), NULL);
    LW_EACH (mapping, maps->mappings)
        if (mapping->is_executable && executable && strcmp(mapping->name, executable) == 0)
            add_module(maps, mapping);
    free(executable);
    for (size_t i = maps->mappings.count; i-- > 0;)
        if (maps->mappings.items[i].is_executable && maps->mappings.items[i].name[0] == '/')
            add_module(maps, &maps->mappings.items[i]);
}

bool lw_maps_read(lw_maps *maps, pid_t thread, lw_error *error)
{
    const char *path = lw_arena_format(&maps->arena, "/proc/%d/maps", thread);
    FILE *file = fopen(path, "re");
    if (!file)
        return LW_FAIL(error, "cannot read %s: %m", path);
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, file) > 0;)
        LW_PUSH(maps->mappings, parse_mapping(line, &maps->arena));
    free(line);
    fclose(file);
    find_modules(maps, thread);
    return true;
}

void lw_maps_free(lw_maps *maps)
{
    lw_arena_free(&maps->arena);
    free(maps->mappings.items);
    free(maps->modules.items);
    *maps = (lw_maps){0};
}

const lw_mapping *lw_mapping_at(const lw_maps *maps, uint64_t address)
{
    const lw_mapping *all = maps->mappings.items;
    size_t first;
    LW_PARTITION(first, maps->mappings.count, all[first].end <= address);
    return first < maps->mappings.count && all[first].start <= address ? &all[first] : NULL;
}
