/* From an address to a file's offset, to the address that its symbol table uses, to a name. */
#include "counters/code_map.h"

#include "image/image.h"

#include <elfutils/libdwfl.h>
#include <fcntl.h>

typedef lw_code_mapping mapping;

void lw_code_map_add(lw_code_map *map, const struct perf_event_header *record)
{
    const struct {
        struct perf_event_header header;
        uint32_t process, thread;
        uint64_t start, size, offset;
        char path[];
    } *told = (const void *)record;
    LW_PUSH(map->mappings, (mapping){.process = told->process,
                                     .start = told->start,
                                     .size = told->size,
                                     .offset = told->offset,
                                     .path = lw_arena_string(&map->arena, told->path)});
}

/* A forked process has its parent's mappings, of which perf does not tell again. */
static mapping *mapping_at(const lw_code_map *map, uint32_t process, uint64_t address)
{
    mapping *found = NULL;
    LW_EACH (each, map->mappings)
        if (address - each->start < each->size &&
            (!found || found->process != process || each->process == process))
            found = each;
    return found;
}

/* The standard search would also ask a debuginfod server. */
static int find_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                           const char *path, const char *link, GElf_Word checksum, char **found)
{
    (void)data, (void)name, (void)base, (void)link, (void)checksum;
    GElf_Addr bias;
    *found = lw_image_debug_path(dwfl_module_getelf(module, &bias), path);
    return *found ? open(*found, O_RDONLY | O_CLOEXEC) : -1;
}

static Dwfl_Module *module_of(mapping *code)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_debug_file};
    if (!code->session && (code->session = dwfl_begin(&callbacks))) {
        code->module = dwfl_report_elf(code->session, code->path, code->path, -1, 0, true);
        dwfl_report_end(code->session, NULL, NULL);
    }
    return code->module;
}

static const char *symbol_at(Dwfl_Module *module, uint64_t offset)
{
    GElf_Addr bias;
    Elf *elf = dwfl_module_getelf(module, &bias);
    GElf_Phdr segment;
    for (int i = 0; elf && gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz)
            return dwfl_module_addrname(module, bias + segment.p_vaddr + offset - segment.p_offset);
    return NULL;
}

const char *lw_code_map_name(lw_code_map *map, uint32_t process, uint64_t address)
{
    mapping *code = mapping_at(map, process, address);
    if (!code)
        return "[unknown]";
    Dwfl_Module *module = module_of(code);
    const char *symbol = module ? symbol_at(module, address - code->start + code->offset) : NULL;
    return symbol ? symbol : basename(code->path);
}

void lw_code_map_free(lw_code_map *map)
{
    LW_EACH (code, map->mappings)
        dwfl_end(code->session);
    free(map->mappings.items);
    lw_arena_free(&map->arena);
}
